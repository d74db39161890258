// A command's lasting socket to the host, as `tabyard mcp` and `tabyard run` have.
import { Reconnector } from '../../shared/reconnector'
import { Refusal } from '../../shared/refusal'
import { ignore } from '../system/deadline'
import { resolveHome } from '../system/home'
import { release } from '../system/package'
import { otherRelease, rpcOver, SESSION_DELETED, Unreachable, type Rpc } from '../system/rpc'
import { ControlClient, readHostFile } from './control-client'
import { spawnHost } from './spawn-host'

const TRIES = 3

export interface LinkOptions<Host extends object, Taken> {
  /** The socket's path, without the release. */
  path: string
  /** What the host may call. */
  functions: object
  /** Runs first on each new socket. */
  take(host: Rpc<Host>): Promise<Taken>
  /** A host on another machine, in place of the home's. */
  elsewhere?: ControlClient | null
}

export interface Link<Host extends object, Taken> {
  host: Rpc<Host>
  taken: Taken
  client: ControlClient
  closed: Promise<unknown>
  isOpen(): boolean
  close(): void
}

/** The home's host, if its process is there. Whether it answers shows when its socket is opened. */
export function localHost(): ControlClient | null {
  const file = readHostFile(resolveHome())
  return file && URL.canParse(file.url) ? new ControlClient(file) : null
}

/** Connects on demand, and again to each next host. */
export class HostLink<Host extends object, Taken> {
  readonly #reconnector = new Reconnector(() => this.#findNextHost(), { maxWaitMs: 4000, unref: true })
  #link: Link<Host, Taken> | undefined
  #opening: Promise<Link<Host, Taken>> | undefined

  constructor(private readonly options: LinkOptions<Host, Taken>) {}

  get current(): Link<Host, Taken> | undefined {
    return this.#link?.isOpen() ? this.#link : undefined
  }

  /** Starts a host if none runs. */
  async connect(): Promise<Link<Host, Taken>> {
    // A try that is under way may be the reconnector's, which starts no host. Its failure is not the caller's.
    await this.#opening?.catch(ignore)
    return this.current ?? this.#once(() => this.#reach())
  }

  /** A clean close ends a lease at once. After a drop, the host waits to see whether the holder returns. */
  async close(farewell?: (host: Rpc<Host>) => Promise<unknown>): Promise<void> {
    this.#reconnector.stop()
    await this.#opening?.catch(ignore)
    const link = this.#link
    if (link) await farewell?.(link.host).catch(ignore)
    link?.close()
    await link?.closed
  }

  #once(open: () => Promise<Link<Host, Taken>>): Promise<Link<Host, Taken>> {
    return (this.#opening ??= open().finally(() => (this.#opening = undefined)))
  }

  async #reach(): Promise<Link<Host, Taken>> {
    const { elsewhere } = this.options
    for (let tries = 1; ; tries++) {
      const client = elsewhere ?? localHost()
      try {
        if (client) return await this.#open(client)
        throw new Unreachable('it has exited')
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error
        if (elsewhere || tries > TRIES) {
          const remedy = elsewhere
            ? 'Check TABYARD_URL, and run `tabyard serve --host <address>` there.'
            : 'Run `tabyard doctor`.'
          const where = client ? ` at ${client.url}` : ''
          throw new Error(`Cannot reach Tabyard's host${where}: ${error.message}. ${remedy}`, { cause: error })
        }
      }
      await spawnHost(resolveHome())
    }
  }

  async #open(client: ControlClient): Promise<Link<Host, Taken>> {
    const { path, functions, take } = this.options
    const ws = await client.open(`${path}/${release}`).catch((error: unknown) => {
      const isUnknownPath = error instanceof Refusal && error.code === 'not-found'
      throw isUnknownPath ? new Error(otherRelease(release, client.release)) : error
    })
    const closed = new Promise<number>((resolve) => ws.on('close', resolve))
    const host = rpcOver<Host>(ws, functions)
    try {
      const taken = await take(host)
      this.#reconnector.connected()
      // A session that a person deleted comes back only if its agent goes on to use it.
      void closed.then((code) => code === SESSION_DELETED || this.#reconnector.retry())
      const isOpen = (): boolean => ws.readyState === ws.OPEN
      return (this.#link = { host, taken, client, closed, isOpen, close: () => ws.close() })
    } catch (error) {
      ws.close()
      throw error
    }
  }

  /** Starts no host: the person may have quit Tabyard on purpose. */
  async #findNextHost(): Promise<void> {
    if (this.current) return
    const client = this.options.elsewhere ?? localHost()
    if (!client || this.#opening) throw new Unreachable()
    await this.#once(() => this.#open(client))
  }
}
