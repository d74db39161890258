// Where the command's tools ask for a browser: Playwright as it would ask a Selenium hub, and the rest through the
// stand-in for Chrome. It listens on loopback, under a path that only the command's environment has.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import { messageOf } from '../../shared/refusal'
import type { LaunchRequest } from '../../shared/run'
import { isOwnUser } from '../http/peer'
import { planLaunch } from './launch-flags'
import type { OpenLaunch } from './run-lease'

const args = z.array(z.string())
const options = z.object({ args }).optional()
const newSession = z.object({
  capabilities: z.object({ alwaysMatch: z.object({ 'goog:chromeOptions': options, 'ms:edgeOptions': options }) }),
})
const PROXY_VARIABLE = /^(https?|all)_proxy$/i

export interface LaunchServerDeps {
  /** The name of the command's program. */
  program: string
  launch(request: LaunchRequest): Promise<OpenLaunch>
  /** Answers a real WebDriver client. `path` is beneath the server's URL. */
  serveWebDriver(request: IncomingMessage, response: ServerResponse, path: string): Promise<void>
  warn(message: string): void
}

export const hasProxyVariable = (): boolean =>
  Object.entries(process.env).some(([name, value]) => value && PROXY_VARIABLE.test(name))

export class LaunchServer {
  readonly #prefix = `/${randomBytes(24).toString('hex')}`
  readonly #launchesById = new Map<string, OpenLaunch>()
  readonly #namedFlags = new Set<string>()
  readonly #server = createServer((request, response) => {
    this.#route(request, response).catch((error: unknown) => {
      const message = messageOf(error)
      // Most tools hide what their browser says.
      this.deps.warn(message)
      if (response.headersSent) return void response.destroy()
      reply(response, 500, { error: 'session not created', message, stacktrace: '' })
    })
  })

  constructor(private readonly deps: LaunchServerDeps) {}

  /** Returns its URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${this.#prefix}`
  }

  close(): void {
    this.#server.close().closeAllConnections()
  }

  async #route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url = '', headers } = request
    if (!(await isOwnUser(request.socket)))
      return void response
        .writeHead(403)
        .end('This serves only the command of `tabyard run`. Use the host, with the agent token.')
    if (!url.startsWith(`${this.#prefix}/`)) return void response.writeHead(404).end()
    const path = url.slice(this.#prefix.length)
    if (/^selenium\//i.test(headers['user-agent'] ?? '')) return this.deps.serveWebDriver(request, response, path)
    if (method === 'POST' && path === '/chrome') return this.#serveStandIn(request, response)
    if (method === 'POST' && path === '/session') return this.#servePlaywright(request, response)
    if (method !== 'DELETE') return void response.writeHead(404).end()
    await this.#launchesById.get(path.replace('/session/', ''))?.end()
    reply(response, 200, null)
  }

  async #servePlaywright(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { alwaysMatch } = newSession.parse(await json(request)).capabilities
    const { args = [] } = alwaysMatch['goog:chromeOptions'] ?? alwaysMatch['ms:edgeOptions'] ?? {}
    const { id, url } = await this.#launch(args, {
      name: 'Playwright',
      urls: [],
      port: undefined,
      endsWithClient: true,
    })
    reply(response, 200, { sessionId: id, capabilities: { 'se:cdp': url } })
  }

  /** The response has one line, and stays open for as long as the launch lasts. Either side may end it. */
  async #serveStandIn(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = once(response, 'close')
    const launch = await this.#launch(args.parse(await json(request)))
    response.write(`${JSON.stringify({ value: { url: launch.url } })}\n`)
    await Promise.race([launch.ended, gone])
    response.end()
    await launch.end()
  }

  async #launch(args: string[], overrides: Partial<LaunchRequest> = {}): Promise<OpenLaunch> {
    const { program, warn } = this.deps
    const { request, ignored } = planLaunch(args, program)
    const unnamed = ignored.filter((flag) => !this.#namedFlags.has(flag))
    for (const flag of unnamed) this.#namedFlags.add(flag)
    if (unnamed.length > 0) warn(`The session's Chrome is shared, so these flags are ignored: ${unnamed.join(' ')}`)
    if (!request.proxy && hasProxyVariable())
      warn("This command's proxy variables do not reach the session's Chrome. Launch with --proxy-server to use one.")
    const launch = await this.deps.launch({ ...request, ...overrides })
    this.#launchesById.set(launch.id, launch)
    void launch.ended.then(() => this.#launchesById.delete(launch.id))
    return launch
  }
}

/** In WebDriver's shape. */
function reply(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify({ value })}\n`)
}
