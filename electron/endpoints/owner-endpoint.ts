import { randomBytes } from 'node:crypto'
import { sessionOf } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { Browser } from '../browsers/browser'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Metrics } from '../http/metrics'
import type { SocketRequest } from '../http/sockets'
import type { Client, LaunchSettings } from '../relay/client'
import type { Relay } from '../relay/relay'
import { isBrowserPage } from '../relay/rules/page'
import type { Leases } from '../sessions/leases'
import type { Pool } from '../sessions/pool'
import type { Tab } from '../state/model'
import { tabsOf } from '../state/owners'
import { hasJar, hasOwnChrome } from '../state/session-kind'
import type { Store } from '../state/store'
import { foregroundFromEnvironment } from '../system/environment'
import { BROWSER_PAGES_CLOSED, type Discoverable } from './discovery'

export interface EndpointDeps {
  store: Store
  metrics: Metrics
  openBrowsers: OpenBrowsers
  relay: Relay
  pool: Pool
  leases: Leases
}

/** The connection that follows discovery should find the Chrome still there. */
const DISCOVERY_MS = 1000
export const BLANK = 'about:blank'

export interface EndpointOptions {
  /** Opens a blank tab for a caller that would find none, as a Chrome always has one. */
  hasFirstTab?: boolean
  foreground?: boolean
  /** By default each connection gets an id that makes it a lease of its own. */
  nextClientId?(): string
  launch?: LaunchSettings
  onClient?(client: Client): void
}

/** A session, or one launch in it, as a Chrome's debugging port shows it: sockets and discovery for one owner's tabs. */
export class OwnerEndpoint {
  readonly #key: string
  #openingFirstTab: Promise<unknown> | undefined
  #firstTab: string | undefined

  constructor(
    private readonly deps: EndpointDeps,
    private readonly owner: string,
    private readonly options: EndpointOptions = {},
  ) {
    this.#key = sessionOf(owner)
  }

  /** Connects a client to the browser, or with `tab` to that one page. */
  async connect(upgrade: SocketRequest['upgrade'], tab?: string): Promise<void> {
    const { store, openBrowsers, relay, pool, leases, metrics } = this.deps
    const { launch, nextClientId, onClient } = this.options
    const page = tab === undefined ? undefined : openBrowsers.tab(this.#own(tab).id)
    const id = nextClientId?.() ?? `cdp-${randomBytes(4).toString('hex')}`
    const isolate = (): boolean => hasJar(store.state, pool.session(this.#key))
    const admission = { id, owner: this.owner, isolate, offers: false, foreground: this.#foreground, launch, page }
    const browser = (): Promise<Browser> => this.#startWithTab()
    const client = await leases.during(this.#key, id, () =>
      metrics.allocation(relay.connect({ ...admission, browser }, upgrade)),
    )
    if (client) onClient?.(client)
  }

  /** `socketUrl` is the browser's, and pages' sockets are under `base`. */
  discovery(socketUrl: string, base: string): Discoverable {
    const { store, pool, leases } = this.deps
    // A launch is covered by the lease of its `tabyard run`, and must leave none behind.
    const leased = <Result>(job: () => Promise<Result>): Promise<Result> =>
      this.options.launch ? job() : leases.during(this.#key, 'a client', job, DISCOVERY_MS)
    return {
      version: () => leased(async () => ({ browser: (await pool.start(this.#key)).browser, socketUrl })),
      pageUrl: (tab) => `${base}/devtools/page/${tab}`,
      tabs: () => leased(() => this.#startWithTab().then(() => tabsOf(store.state, this.owner))),
      tab: (id) => (this.#checkGate(this.#own(id).id), this.#own(id)),
      open: (address) => leased(() => this.open(address)),
    }
  }

  /** Returns the new tab's id. The caller has a lease meanwhile. */
  async open(url: string): Promise<string> {
    const { placement, browser } = await this.deps.pool.start(this.#key)
    if (url !== BLANK) this.#checkGate(undefined)
    if (!hasOwnChrome(placement) && isBrowserPage(url)) throw new Refusal('forbidden', BROWSER_PAGES_CLOSED)
    const context = this.options.launch?.context ?? placement.context
    const browserContextId = this.deps.store.state.contexts.has(context) ? context : undefined
    return (await browser.openTab({ url, browserContextId, background: !this.#foreground }, this.owner)).id
  }

  /** Closes the blank tab that it opened, unless a tool or the person has used it. */
  async closeFirstTab(): Promise<void> {
    const tab = this.deps.store.state.tabs.get(this.#firstTab ?? '')
    if (tab?.url === BLANK && tab.owner === this.owner && tab.controlMode === 'agent')
      await this.deps.openBrowsers.tab(tab.id)?.close()
  }

  get #foreground(): boolean {
    return this.options.foreground === true || foregroundFromEnvironment()
  }

  async #startWithTab(): Promise<Browser> {
    const { browser } = await this.deps.pool.start(this.#key)
    if (this.options.hasFirstTab && tabsOf(this.deps.store.state, this.owner).length === 0) {
      await (this.#openingFirstTab ??= this.open(BLANK)
        .then((id) => (this.#firstTab = id))
        .finally(() => (this.#openingFirstTab = undefined)))
    }
    return browser
  }

  #own(id: string): Tab {
    const tab = this.deps.store.state.tabs.get(id)
    if (tab?.owner === this.owner) return tab
    throw tab?.owner
      ? new Refusal('conflict', `Target ${id} is owned by ${tab.owner}`)
      : new Refusal('not-found', `No such target id: ${id}`)
  }

  /** An HTTP request cannot wait at the gate as a command does, so it is refused. */
  #checkGate(tab: string | undefined): void {
    const reason = this.deps.relay.gate.reasonToWait(this.owner, tab)
    if (reason) throw new Refusal('conflict', reason)
  }
}
