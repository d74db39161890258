import { once } from 'node:events'
import { messageOf, Refusal } from '../../../shared/refusal'
import { noSuchRemote } from '../../state/remote-sessions'
import { settlesWithin } from '../../system/deadline'
import { readStored, writeStored } from '../../system/stored-file'
import type { Browser } from '../browser'
import { checkEndpoint, isEveryday, originOf, remotesFile, type Endpoint } from './endpoint'
import { Remote, type RemoteDeps } from './remote'

const FIRST_TRY_MS = 5000

/** The remotes that the person has added. Their secrets are here and in their file, and nowhere in the state. */
export class Remotes {
  readonly #remotesByName = new Map<string, Remote>()
  readonly #deps: RemoteDeps
  /** Why the file could not be read. It is then never written, as that would lose what it holds. */
  readonly #fault: string | undefined

  constructor(
    private readonly path: string,
    deps: Omit<RemoteDeps, 'arriving'>,
  ) {
    this.#deps = { ...deps, arriving: new Set() }
    try {
      for (const endpoint of readStored(path, remotesFile)?.remotes ?? []) this.#admit(endpoint)
    } catch (error) {
      const message = `${messageOf(error)} Remote browsers are off until it is mended or deleted, and Tabyard restarted.`
      this.#fault = message
      deps.store.dispatch({ type: 'notice-posted', notice: { id: 'remotes', message, at: Date.now() } })
    }
  }

  open(name: string, owner: string, cancel?: AbortSignal): Promise<Browser> | null {
    return this.#remotesByName.get(name)?.open(owner, cancel) ?? null
  }

  /** The connection to the person's own Chrome. It is not made here, as that would prompt them. */
  everydayBrowser(name: string): Browser {
    if (!isEveryday(this.#named(name).endpoint.url))
      throw new Refusal('conflict', `"${name}" is not your own Chrome, so all its tabs are open to agents already.`)
    const browser = this.#deps.openBrowsers.browsersById.get(name)
    if (browser) return browser
    throw new Refusal('conflict', `"${name}" is not connected. Run \`tabyard browser connect ${name}\`.`)
  }

  isConnecting(id: string): boolean {
    return [...this.#remotesByName.values()].some((remote) => remote.isConnecting(id))
  }

  /** Connects the remotes that all agents share, as after a restart. */
  connectAll(): void {
    for (const remote of this.#remotesByName.values()) remote.keepConnected()
  }

  async connect(name: string): Promise<void> {
    const remote = this.#named(name)
    if (remote.endpoint.perOwner)
      throw new Refusal(
        'conflict',
        `"${name}" has a connection for each owner, which opens when that owner asks for it.`,
      )
    await remote.open('')
  }

  /** A remote for all is tried at once, so that a mistake in it shows now. Cancelling during that try removes it again. */
  async add(endpoint: Endpoint, cancel?: AbortSignal): Promise<void> {
    cancel?.throwIfAborted()
    checkEndpoint(endpoint)
    if (this.#remotesByName.has(endpoint.name)) {
      const remedy = `Remove it first with \`tabyard browser rm ${endpoint.name}\`.`
      throw new Refusal('conflict', `There is a remote browser named "${endpoint.name}" already. ${remedy}`)
    }
    this.#save([...this.#endpoints(), endpoint])
    const remote = this.#admit(endpoint)
    if (endpoint.perOwner) return
    await settlesWithin(Promise.race([remote.open(''), ...(cancel ? [once(cancel, 'abort')] : [])]), FIRST_TRY_MS)
    if (cancel?.aborted && this.#remotesByName.get(endpoint.name) === remote) await this.remove(endpoint.name)
  }

  async remove(name: string): Promise<void> {
    const remote = this.#named(name)
    this.#save(this.#endpoints().filter((endpoint) => endpoint !== remote.endpoint))
    this.#remotesByName.delete(name)
    this.#deps.store.dispatch({ type: 'remote-removed', name })
    await remote.close()
  }

  async close(): Promise<void> {
    await Promise.all([...this.#remotesByName.values()].map((remote) => remote.close()))
  }

  #named(name: string): Remote {
    const remote = this.#remotesByName.get(name)
    if (remote) return remote
    throw noSuchRemote(name)
  }

  #endpoints(): Endpoint[] {
    return [...this.#remotesByName.values()].map(({ endpoint }) => endpoint)
  }

  #save(remotes: Endpoint[]): void {
    if (this.#fault) throw new Refusal('conflict', this.#fault)
    writeStored(this.path, { version: 1, remotes })
  }

  #admit(endpoint: Endpoint): Remote {
    const { name, url, perOwner, withLogins } = endpoint
    const remote = new Remote(endpoint, this.#deps)
    this.#remotesByName.set(name, remote)
    this.#deps.store.dispatch({
      type: 'remote-added',
      remote: {
        name,
        origin: originOf(url),
        perOwner,
        problem: null,
        ...(withLogins && { withLogins }),
        ...(isEveryday(url) && { isEveryday: true }),
      },
    })
    return remote
  }
}
