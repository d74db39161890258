import { createServer, type Server } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { messageOf } from '../../shared/refusal'
import { errorCode } from '../system/stored-file'
import type { App } from './app'
import type { Sockets } from './sockets'

const FREE_PORT_TRIES = 5

export interface Listening {
  port: number
  close(): Promise<void>
}

/** Loopback always, since the CLI and the dashboard come that way. */
function addressesFor(host: string | undefined): string[] {
  if (host === '::') return [host]
  if (host === '0.0.0.0') return [host, '::1']
  return [...new Set(['127.0.0.1', '::1', ...(host === undefined || host === 'localhost' ? [] : [host])])]
}

async function closeAll(servers: Server[]): Promise<void> {
  for (const server of servers) server.close().closeAllConnections()
}

export async function listen(app: App, sockets: Sockets, wanted: number, host?: string): Promise<Listening> {
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  for (let tries = 1; ; tries++) {
    const servers: Server[] = []
    let port = wanted
    try {
      for (const address of addressesFor(host)) {
        const server = createServer((request, response) => void listener(request, response))
        server.on('upgrade', (request, stream, head) => void sockets.handle(request, stream as Socket, head))
        try {
          await new Promise<void>((resolve, reject) => server.on('error', reject).listen(port, address, resolve))
        } catch (error) {
          // A machine may have no IPv6.
          if (address === '::1' && errorCode(error) !== 'EADDRINUSE') continue
          throw error
        }
        servers.push(server)
        port = (server.address() as AddressInfo).port
      }
      return { port, close: () => closeAll(servers) }
    } catch (error) {
      await closeAll(servers)
      const isTaken = errorCode(error) === 'EADDRINUSE'
      // A port that is free on one address may be taken on the next.
      if (isTaken && wanted === 0 && tries < FREE_PORT_TRIES) continue
      const fault = isTaken
        ? `Port ${port} is already in use by another program.`
        : `Cannot listen on port ${port}: ${messageOf(error)}.`
      throw new Error(`${fault} Choose another with --port, TABYARD_PORT or \`tabyard config set port <n>\`.`, {
        cause: error,
      })
    }
  }
}
