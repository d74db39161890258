// MCP over HTTP, for `--port`: the addresses, host check and heartbeat of @playwright/mcp, with a router for each client.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { isIPv6, type AddressInfo } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import { Refusal } from '../../shared/refusal'
import { hostElsewhere } from '../client/control-client'
import { checkOrigin, checkUser, LOOPBACK_NAMES } from '../http/guard'
import { loadTokens } from '../http/tokens'
import { ignore, settlesWithin } from '../system/deadline'
import { createHome, resolveHome } from '../system/home'
import { warn } from '../system/terminal'
import { httpTransports, type ServerConfig } from './playwright'
import type { McpRouter, Send } from './router'

const PING_EVERY_MS = 3000
const PING_TIMEOUT_MS = Number(process.env.PLAYWRIGHT_MCP_PING_TIMEOUT_MS ?? 5000)

/** A streamable client may vanish without a word, so one that stops answering is closed. */
async function closeWhenSilent(router: McpRouter, transport: Transport): Promise<void> {
  if (!(PING_TIMEOUT_MS > 0)) return
  do await delay(PING_EVERY_MS)
  while (await settlesWithin(router.request('ping'), PING_TIMEOUT_MS))
  await transport.close()
}

/** That of the host that this process uses, which may not have started yet. */
function agentToken(): string | undefined {
  const elsewhere = hostElsewhere()
  if (elsewhere) return elsewhere.token || undefined
  createHome(resolveHome())
  return loadTokens(resolveHome()).agent
}

export async function serveHttp(
  { port, host, allowedHosts }: ServerConfig['server'],
  createRouter: (send: Send) => McpRouter,
): Promise<void> {
  const { SSEServerTransport, StreamableHTTPServerTransport } = httpTransports()
  type Client<Kind> = { transport: Kind; router: McpRouter; isPinged?: boolean }
  const sseClients = new Map<string, Client<InstanceType<typeof SSEServerTransport>>>()
  const streamClients = new Map<string, Client<InstanceType<typeof StreamableHTTPServerTransport>>>()

  function admit<Kind extends Transport>(clients: Map<string, Client<Kind>>, id: string, transport: Kind): void {
    const send: Send = (message, relatedRequestId) =>
      void transport.send(message as JSONRPCMessage, { relatedRequestId }).catch(ignore)
    const router = createRouter(send)
    clients.set(id, { transport, router })
    transport.onmessage = (message) => void router.receive(message).then((reply) => reply && send(reply))
    transport.onclose = () => void (clients.delete(id) && router.close())
  }

  async function serveSse(request: IncomingMessage, response: ServerResponse, id: string | null): Promise<unknown> {
    if (request.method === 'GET') {
      // The client sends its messages to this address, so a token in its own must be repeated there.
      const given = new URLSearchParams(request.url?.split('?')[1]).get('token')
      const transport = new SSEServerTransport(`/sse${given ? `?token=${encodeURIComponent(given)}` : ''}`, response)
      admit(sseClients, transport.sessionId, transport)
      return transport.start()
    }
    if (request.method !== 'POST') return response.writeHead(405).end('Method not allowed')
    if (!id) return response.writeHead(400).end('Missing sessionId')
    const client = sseClients.get(id)
    return client
      ? client.transport.handlePostMessage(request, response)
      : response.writeHead(404).end('Session not found')
  }

  async function serveStreamable(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const id = request.headers['mcp-session-id']
    if (id === undefined) {
      if (request.method !== 'POST') return response.writeHead(400).end('Invalid request')
      const transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (made): void => admit(streamClients, made, transport),
      })
      return transport.handleRequest(request, response)
    }
    const client = streamClients.get(String(id))
    if (!client) return response.writeHead(404).end('Session not found')
    // A ping reaches only a client that listens on a stream of its own.
    if (request.method === 'GET' && !client.isPinged) {
      client.isPinged = true
      void closeWhenSilent(client.router, client.transport)
    }
    return client.transport.handleRequest(request, response)
  }

  const token = agentToken()
  const server = createServer()
  await once(server.listen(port, host ?? 'localhost'), 'listening')
  const bound = (server.address() as AddressInfo).port
  const name = !host || host === '0.0.0.0' || host === '::' ? 'localhost' : isIPv6(host) ? `[${host}]` : host
  const own = new Set([...LOOPBACK_NAMES, name].map((each) => `${each}:${bound}`))
  const allowed = (allowedHosts ?? [...own]).map((each) => each.toLowerCase())

  server.on('request', (request, response) => {
    const asked = request.headers.host?.toLowerCase()
    if (asked && !allowed.includes('*') && !allowed.includes(asked))
      return void response.writeHead(403).end(`Access is only allowed at ${allowed.join(', ')}`)
    const [path = '', query] = (request.url ?? '').split('?')
    const serve = async (): Promise<unknown> => {
      checkOrigin(request)
      await checkUser(request, token)
      if (!path.startsWith('/sse')) return serveStreamable(request, response)
      return serveSse(request, response, new URLSearchParams(query).get('sessionId'))
    }
    serve().catch((error: unknown) =>
      error instanceof Refusal ? response.writeHead(error.status).end(error.message) : response.destroy(),
    )
  })

  const url = `http://${name}:${bound}`
  const entry = JSON.stringify({ mcpServers: { playwright: { url: `${url}/mcp` } } }, null, 2)
  warn(`Listening on ${url}\nPut this in your client config:\n${entry}\nFor the older SSE transport, use ${url}/sse.`)
}
