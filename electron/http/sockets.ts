import { STATUS_CODES, type IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { WebSocketServer, type WebSocket } from 'ws'
import { SUBPROTOCOL } from '../../shared/api'
import { Refusal } from '../../shared/refusal'
import type { Upgraded } from '../relay/socket'
import { ignore, settlesWithin } from '../system/deadline'
import type { Log } from '../system/log'
import { asRefusal, errorBody } from './app'
import { isLocalProgram, type Guard } from './guard'

const KEEP_ALIVE_MS = 30_000
const FAREWELL_MS = 500

export interface SocketRequest {
  /** Aborts when the caller has gone. */
  hungUp: AbortSignal
  request: IncomingMessage
  url: URL
  /** The path pattern's groups, decoded. */
  groups: string[]
  /** Completes the handshake; null if the peer has hung up. Until then a thrown Refusal is the HTTP answer. */
  upgrade(): Upgraded | null
}

export interface SocketRoute {
  path: RegExp
  /** Which token it needs. `secret` needs none, as its URL has its own; `extension` and `devtools` check even the Origin themselves. */
  access: 'control' | 'agent' | 'secret' | 'extension' | 'devtools'
  maxPayload?: number
  open(request: SocketRequest): unknown
}

function decode(part = ''): string {
  try {
    return decodeURIComponent(part)
  } catch {
    throw new Refusal('bad-request', 'The URL has a % that is not followed by a character code. Write it as %25.')
  }
}

/** The host's WebSocket routes. */
export class Sockets {
  readonly #routes: (SocketRoute & { server: WebSocketServer })[] = []
  readonly #open = new Set<WebSocket>()

  constructor(
    private readonly guard: Guard,
    private readonly log: Log,
  ) {}

  add(route: SocketRoute): void {
    const server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: route.maxPayload ?? 1 << 20,
      // Never the first one offered, which could be the token.
      handleProtocols: (offered) => offered.has(SUBPROTOCOL) && SUBPROTOCOL,
    })
    this.#routes.push({ ...route, server })
  }

  async handle(request: IncomingMessage, stream: Socket, head: Buffer): Promise<void> {
    // Keep-alive probes find a peer that vanished, without troubling one that is only stopped at a breakpoint.
    stream.on('error', ignore).setKeepAlive(true, KEEP_ALIVE_MS)
    const hangUp = new AbortController()
    stream.once('end', () => hangUp.abort()).once('close', () => hangUp.abort())
    let upgraded: Upgraded | null = null
    try {
      this.guard.checkHost(request)
      const url = new URL(`http://${request.headers.host}${request.url}`)
      const route = this.#routes.find(({ path }) => path.test(url.pathname))
      if (route?.access !== 'extension' && route?.access !== 'devtools') this.guard.checkOrigin(request)
      if (!route)
        throw new Refusal('not-found', 'There is no WebSocket at this path. Agents connect to /cdp/<clientId>.')
      if (route.access === 'control') this.guard.checkControl(request)
      if (route.access === 'agent') await this.guard.checkAgent(request)
      const upgrade = (): Upgraded | null => {
        route.server.handleUpgrade(request, stream, head, (ws) => {
          this.#open.add(ws.on('error', ignore).on('close', () => this.#open.delete(ws)))
          upgraded = { ws, stream, isLocal: () => isLocalProgram(request) }
        })
        return upgraded
      }
      await route.open({
        hungUp: hangUp.signal,
        request,
        url,
        groups: (route.path.exec(url.pathname) as string[]).slice(1).map((part) => decode(part)),
        upgrade,
      })
    } catch (error) {
      const refusal = asRefusal(error, this.log)
      if (upgraded) return void stream.destroy()
      const body = JSON.stringify(errorBody(refusal))
      const headers = `Connection: close\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`
      stream.end(`HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\n${headers}\r\n\r\n${body}`, () =>
        stream.destroy(),
      )
    }
  }

  async close(): Promise<void> {
    const closed = [...this.#open].map(
      (ws) => new Promise((resolve) => ws.on('close', resolve).close(1001, 'Tabyard is shutting down.')),
    )
    await settlesWithin(Promise.all(closed), FAREWELL_MS)
    for (const ws of this.#open) ws.terminate()
  }
}
