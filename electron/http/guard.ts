import type { IncomingMessage } from 'node:http'
import { isIP } from 'node:net'
import { hostname } from 'node:os'
import { TOKEN_SUBPROTOCOL } from '../../shared/api'
import { Refusal } from '../../shared/refusal'
import type { LiveSettings } from '../system/live-settings'
import { isOwnUser } from './peer'
import { isSameSecret, type Tokens } from './tokens'

export const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]']
const CONTAINER_NAMES = ['host.docker.internal', 'host.containers.internal']

function isLoopback(address: string): boolean {
  return address === 'localhost' || address === '::1' || (isIP(address) === 4 && address.startsWith('127.'))
}

function bearer({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1]
}

/** Whether the request has this token, as a Bearer header or as `?token=`. */
export function hasToken(request: IncomingMessage, token: string): boolean {
  const query = new URLSearchParams(request.url?.split(/\?(.*)/s)[1])
  return [bearer(request), query.get('token') ?? undefined].some((given) => isSameSecret(given, token))
}

/** For a listener that has no secret of its own. */
export async function checkUser(request: IncomingMessage, agentToken: string | undefined): Promise<void> {
  if ((agentToken !== undefined && hasToken(request, agentToken)) || (await isOwnUser(request.socket))) return
  throw new Refusal(
    'forbidden',
    'Without a token, Tabyard serves only local processes of the user who runs it. Send the agent token, as ?token= or a Bearer header. It is "agent" in the home\'s tokens.json.',
  )
}

/** A browser names the page that asks in `Origin`, and for images and links only in `Sec-Fetch-Site`. */
export function checkOrigin({ headers }: IncomingMessage): void {
  const { origin, host = '', 'sec-fetch-site': site = 'none' } = headers
  const port = /:\d+$/.exec(host)?.[0] ?? ''
  const own = [host, ...LOOPBACK_NAMES.map((name) => name + port)].map((authority) => `http://${authority}`)
  if (origin === undefined ? site === 'none' || site === 'same-origin' : own.includes(origin)) return
  throw new Refusal(
    'forbidden',
    `Web pages may not use Tabyard, and this request has the Origin of ${origin ?? 'another site'}. Send it without one.`,
  )
}

/** Whether a program of this user's sent it. A page does not count, though its browser is one: any agent may drive that. */
export async function isLocalProgram({ headers, socket }: IncomingMessage): Promise<boolean> {
  const isPage = 'sec-fetch-site' in headers || ('origin' in headers && 'pragma' in headers)
  return !isPage && isOwnUser(socket)
}

/** Who may ask what. Each check throws a Refusal that says why not. */
export class Guard {
  readonly #names: Set<string>
  readonly #isExposed: boolean

  constructor(
    readonly tokens: Tokens,
    private readonly settings: LiveSettings,
    /** The address of `serve --host`. */
    address = 'localhost',
  ) {
    this.#isExposed = !isLoopback(address)
    const outside = this.#isExposed ? [hostname(), `${hostname()}.local`, ...CONTAINER_NAMES] : []
    this.#names = new Set([...LOOPBACK_NAMES, address, ...outside].map((name) => name.toLowerCase()))
  }

  /** The token that agents must send, where they must. */
  get agentToken(): string | null {
    return this.#isExposed || this.settings.current.requireToken ? this.tokens.agent : null
  }

  /** A site that points its own name at this machine is then same-origin with us; its name gives it away. */
  checkHost({ headers: { host = '' } }: IncomingMessage): void {
    const name = /^(\[[0-9a-f:.]+\]|[\w.-]+)(:\d+)?$/.exec(host.toLowerCase())?.[1] ?? ''
    if (this.#names.has(name) || (this.#isExposed && isIP(name.replace(/^\[|\]$/g, '')) !== 0)) return
    throw new Refusal(
      'forbidden',
      `The Host header ${JSON.stringify(host)} is not this host's. Connect to localhost, or to its IP address.`,
    )
  }

  readonly checkOrigin = checkOrigin

  checkControl(request: IncomingMessage): void {
    const offered = request.headers['sec-websocket-protocol']?.split(',').map((name) => name.trim())
    const token =
      bearer(request) ?? offered?.find((name) => name.startsWith(TOKEN_SUBPROTOCOL))?.slice(TOKEN_SUBPROTOCOL.length)
    if (isSameSecret(token, this.tokens.control)) return
    throw new Refusal(
      'unauthorized',
      "This needs the control token: send `Authorization: Bearer <token>`, with the token in the home's host.json.",
    )
  }

  async checkAgent(request: IncomingMessage): Promise<void> {
    if (this.agentToken === null) return checkUser(request, this.tokens.agent)
    if (hasToken(request, this.tokens.agent)) return
    throw new Refusal(
      'unauthorized',
      'This host needs the agent token, as ?token= or a Bearer header. It is "agent" in the home\'s tokens.json.',
    )
  }
}
