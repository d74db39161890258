// One of `ownPorts` in one session's Chrome. Chrome reads its address rules only at launch, so they name this, and it
// picks the server.
import { once } from 'node:events'
import { createServer, type AddressInfo, type Socket } from 'node:net'
import { Transform } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setImmediate } from 'node:timers/promises'
import { ignore } from '../system/deadline'
import type { Worktree } from '../system/git'
import { isAlive } from '../system/processes'
import { lookUp, type Choice } from './choice'
import { dial, LOOPBACK, type Server } from './servers'

/** How long a choice is used before it is checked. Traffic does not wait for the routine check of a sure one. */
const SURE_MS = 2000
const UNSURE_MS = 250
const REAL_PORT: Choice = { holders: [], own: [], isSure: false }

const routeOf = ({ own }: Choice): string => own.map(({ pid, port }) => `${pid}:${port}`).join()

export class Forwarder {
  readonly #listener = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => void this.#serve(socket))
  readonly #connections = new Set<Socket>()
  #choice = REAL_PORT
  #chosenAt = -Infinity
  #last: Server | undefined
  #checking: Promise<Choice> | undefined
  /** The last `check`, until it has ended. */
  #awaited: Promise<Choice> | undefined

  constructor(
    private readonly port: number,
    /** Null while the port is to be the real one. */
    private readonly worktree: () => Worktree | null,
  ) {}

  /** Returns Chrome's rules that lead here. */
  async listen(): Promise<string[]> {
    await once(this.#listener.listen(0, '127.0.0.1'), 'listening')
    const { port } = this.#listener.address() as AddressInfo
    return ['localhost', '*.localhost', '127.0.0.1', '[::1]', '0.0.0.0'].map(
      (host) => `MAP ${host}:${this.port} 127.0.0.1:${port}`,
    )
  }

  /** Looks the server up anew, as for a navigation. Traffic waits meanwhile. */
  check(): Promise<Choice> {
    // A look-up that is under way may have begun before a server came or went.
    const checked: Promise<Choice> = Promise.resolve(this.#checking)
      .then(() => this.#lookUp())
      .finally(() => {
        if (this.#awaited === checked) this.#awaited = undefined
      })
    return (this.#awaited = checked)
  }

  /** Chrome keeps idle connections, so those to a server that is no longer meant are cut. */
  #lookUp(): Promise<Choice> {
    const worktree = this.worktree()
    const finding = async (): Promise<Choice> => (worktree ? lookUp(this.port, worktree, this.#last) : REAL_PORT)
    return (this.#checking ??= finding()
      .catch(() => REAL_PORT)
      .then((choice) => {
        if (routeOf(choice) !== routeOf(this.#choice)) this.#cut()
        if (choice.isSure) this.#last = choice.own[0]
        this.#checking = undefined
        this.#chosenAt = performance.now()
        return (this.#choice = choice)
      }))
  }

  close(): void {
    this.#listener.close()
    this.#cut()
  }

  #cut(): void {
    for (const socket of this.#connections) socket.destroy()
  }

  async #current(): Promise<Choice> {
    // A request and Chrome's report of its navigation can come in one turn of the event loop.
    await setImmediate()
    if (this.#awaited) return this.#awaited
    const age = performance.now() - this.#chosenAt
    if (!this.#choice.isSure && age > UNSURE_MS) return this.#lookUp()
    if (age > SURE_MS) void this.#lookUp()
    return this.#choice
  }

  async #dial({ own: [server, ...others] }: Choice): Promise<Socket | null> {
    return others.length > 0 ? null : dial(server?.port ?? this.port, server?.hosts ?? LOOPBACK)
  }

  /** Another worktree's server may have taken the port of one that has exited. */
  async #reach(): Promise<Socket | null> {
    const choice = await this.#current()
    const socket = choice.own.every(({ pid }) => isAlive(pid)) ? await this.#dial(choice) : null
    return socket ?? this.#dial(await this.check())
  }

  async #serve(browser: Socket): Promise<void> {
    browser.on('error', ignore)
    const server = await this.#reach()
    if (!server || browser.destroyed) return void (server?.destroy(), browser.destroy())
    this.#connections.add(browser)
    const checked = new Transform({
      transform: (chunk, _, done) => void this.#current().then(() => done(null, browser.destroyed ? undefined : chunk)),
    })
    await Promise.all([pipeline(browser, checked, server), pipeline(server, browser)]).catch(ignore)
    this.#connections.delete(browser)
    server.destroy()
    browser.destroy()
  }
}
