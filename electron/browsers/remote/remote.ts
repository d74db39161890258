import { DEFAULT_CONTEXT } from '../../../shared/api'
import { Reconnector, type BackOff } from '../../../shared/reconnector'
import { Refusal } from '../../../shared/refusal'
import { connectionsOf, remoteBrowserId } from '../../state/remotes'
import type { Store } from '../../state/store'
import type { LiveSettings } from '../../system/live-settings'
import type { Browser } from '../browser'
import type { OpenBrowsers } from '../open-browsers'
import type { Transport } from '../transport'
import { Attempt } from './attempt'
import { DialError } from './dial'
import { billsForEachBrowser, endingNote } from './endings'
import { isEveryday, originOf, type Endpoint } from './endpoint'
import { EverydayTransport } from './everyday-transport'
import { Line } from './line'
import type { SocketTransport } from './socket-transport'

/** About five minutes of tries after a connection is lost. After that, the next client that asks makes one. */
const BACK_OFF: BackOff = { maxWaitMs: 30_000, steadyMs: 10_000, maxTries: 16 }

export interface RemoteDeps {
  store: Store
  openBrowsers: OpenBrowsers
  settings: LiveSettings
  /** The default contexts of the browsers that are being connected to now, by any remote. */
  arriving: Set<string>
}

interface Connecting {
  attempt: Attempt
  browser: Promise<Browser>
}

/** One remote endpoint and its connections: one for all, or one for each owner. */
export class Remote {
  readonly #connectingById = new Map<string, Connecting>()
  readonly #line = new Line()
  readonly #reconnector = new Reconnector(() => this.#connectUnasked(), BACK_OFF)
  /** Set by a refusal that another try would not change, or by a sign that each connection starts a browser. */
  #waitsToBeAsked = false
  #closed = false

  constructor(
    readonly endpoint: Endpoint,
    private readonly deps: RemoteDeps,
  ) {}

  /** `cancel` ends the wait of this asker. A connection for all is still made. */
  open(asker: string, cancel?: AbortSignal): Promise<Browser> {
    const owner = this.endpoint.perOwner ? asker : null
    const id = remoteBrowserId(this.endpoint.name, owner)
    const running = this.deps.openBrowsers.browsersById.get(id)
    let connecting = this.#connectingById.get(id)
    if (running && !connecting) return Promise.resolve(running)
    if (!connecting || connecting.attempt.isAbandoned) {
      const attempt = new Attempt(this.endpoint, this.#line, () => this.#showWaits())
      connecting = { attempt, browser: this.#connect(id, owner, attempt) }
      this.#connectingById.set(id, connecting)
    }
    return connecting.attempt.join(asker, connecting.browser, cancel)
  }

  /** Connects now, and keeps trying as after a lost connection, unless that would cost money or prompt the person. */
  keepConnected(): void {
    this.#connectUnasked().catch(() => this.#reconnector.retry())
  }

  isConnecting(id: string): boolean {
    return this.#connectingById.has(id)
  }

  async close(): Promise<void> {
    const { store, openBrowsers } = this.deps
    this.#closed = true
    this.#reconnector.stop()
    const connecting = [...this.#connectingById.values()]
    for (const { attempt } of connecting) attempt.abandon()
    const browsers = connectionsOf(store.state, this.endpoint.name).map(({ id }) => openBrowsers.browsersById.get(id))
    await Promise.allSettled([...connecting.map(({ browser }) => browser), ...browsers.map((each) => each?.close())])
  }

  async #connectUnasked(): Promise<void> {
    const { url, perOwner } = this.endpoint
    if (!(perOwner || this.#waitsToBeAsked || isEveryday(url) || billsForEachBrowser(url))) await this.open('')
  }

  async #connect(id: string, owner: string | null, attempt: Attempt): Promise<Browser> {
    const { store, settings } = this.deps
    const { name, url } = this.endpoint
    try {
      const browser = await attempt.run(settings.current.launchTimeoutMs, async (transport, context) => {
        const adopted = await this.#adopt(id, owner, transport, context)
        this.#follow(adopted, owner, transport)
        return adopted
      })
      this.#waitsToBeAsked = false
      store.dispatch({ type: 'remote-tried', name, problem: null })
      return browser
    } catch (error) {
      const known = error instanceof DialError ? error : undefined
      if (known?.status === 401 || known?.status === 403) this.#waitsToBeAsked = true
      const cause = known?.message ?? "it is not a whole browser's CDP endpoint. Check its URL."
      const problem = `Cannot connect to the remote browser "${name}" at ${originOf(url)}: ${cause}`
      if (!this.#closed && !attempt.isAbandoned) store.dispatch({ type: 'remote-tried', name, problem })
      throw new Refusal('unavailable', problem)
    } finally {
      if (this.#connectingById.get(id)?.attempt === attempt) this.#connectingById.delete(id)
      this.#showWaits()
    }
  }

  #showWaits(): void {
    const attempts = [...this.#connectingById.values()]
      .map(({ attempt }) => attempt)
      .filter(({ isWaiting }) => isWaiting)
    const waiting = attempts.length > 0 ? attempts.flatMap(({ askers }) => askers.filter(Boolean)) : undefined
    if (!this.#closed) this.deps.store.dispatch({ type: 'remote-awaited', name: this.endpoint.name, waiting })
  }

  /** Two connections to one browser would both report each tab, and could give it to the wrong owner. */
  async #adopt(id: string, owner: string | null, socket: SocketTransport, context?: string): Promise<Browser> {
    const { store, openBrowsers, arriving } = this.deps
    const { name, url } = this.endpoint
    const known = [...arriving, ...[...openBrowsers.browsersById.values()].map((browser) => browser.defaultContextId)]
    if (context !== undefined && known.includes(context)) {
      const remedy =
        owner === null ? 'Use that one.' : 'It starts no browser per connection: add it without --per-owner.'
      throw new DialError(`this host has that same browser already. ${remedy}`)
    }
    if (context !== undefined) arriving.add(context)
    try {
      const everyday = isEveryday(url)
      // Others may use a browser that was there before us, so the tabs that they opened are never ours to close.
      const facts = { id, name, owner, pid: null, headless: !everyday, personal: owner === null }
      // A service's browser comes with a blank tab, which a session would save and reopen as one more each time.
      const hidesOtherTabs = everyday || store.state.sessions.has(owner ?? '')
      return await openBrowsers.add(
        { ...facts, kind: 'remote', hidesOtherTabs },
        everyday ? this.#guarded(id, socket) : socket,
      )
    } finally {
      arriving.delete(context ?? '')
    }
  }

  #guarded(id: string, socket: SocketTransport): Transport {
    const browser = (): Browser | undefined => this.deps.openBrowsers.browsersById.get(id)
    const sharedTabs = () =>
      [...(browser()?.tabsById.values() ?? [])]
        .filter(({ context }) => context === DEFAULT_CONTEXT)
        .map(({ url, session }) => ({ url, sessionId: session.id }))
    const isInMadeContext = (sessionId: string): boolean => {
      const target = browser()?.connection.session(sessionId)?.target
      return target !== undefined && browser()?.contextOf(target) !== DEFAULT_CONTEXT
    }
    return new EverydayTransport(socket, sharedTabs, isInMadeContext)
  }

  #follow(browser: Browser, owner: string | null, transport: SocketTransport): void {
    const { store } = this.deps
    const { name } = this.endpoint
    const since = performance.now()
    if (owner === null) this.#reconnector.connected()
    browser.on('closed', () => {
      this.#line.roomMade()
      if (transport.wasClosed) return
      const message = endingNote(name, performance.now() - since, transport.metTimeLimit)
      if (owner !== null) store.dispatch({ type: 'session-changed', key: owner, values: { remoteEnding: message } })
      if (transport.metTimeLimit) {
        this.#waitsToBeAsked = true
        store.dispatch({ type: 'notice-posted', notice: { id: `time-limit:${name}`, message, at: Date.now() } })
      }
      if (owner === null) this.#reconnector.retry()
    })
  }
}
