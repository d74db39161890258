import { messageOf, Refusal } from '../../shared/refusal'
import type { BrowserRecord } from '../state/model'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import { Emitter } from '../system/emitter'
import type { Log } from '../system/log'
import { Browser } from './browser'
import type { BrowserTab, Target } from './browser-tab'
import { RenderKeepAlive } from './render-keep-alive'
import { Seals } from './seal/seals'
import { Secrets } from './seal/secrets'
import { TabHealth } from './tab-health'
import { urlOfFrame } from './target-info'
import type { Transport } from './transport'

/** The sweep also keeps an idle remote connected: Browserbase drops one after ten minutes with no command. */
const SWEEP_MS = 30_000
const SWEEP_TIMEOUT_MS = 20_000

export type BrowserFacts = Omit<BrowserRecord, 'product' | 'startedAt'> & Partial<Pick<Browser, 'hidesOtherTabs'>>

/** Whether it is a Chrome that the host started. */
const isOurs = ({ kind }: BrowserFacts): boolean => kind === 'shared' || kind === 'session'

export interface OpenBrowsersEvents {
  /** Before its tabs are reported. */
  'browser-started': [browser: Browser]
  'browser-gone': [browser: Browser, reason: string]
  /** The tab is in the state, and if it is new, still paused: `tab.keepPaused()` keeps it so. */
  'tab-opened': [tab: BrowserTab]
  orphans: [count: number]
}

/** The running browsers of every kind, and what they report, turned into state. */
export class OpenBrowsers extends Emitter<OpenBrowsersEvents> {
  readonly browsersById = new Map<string, Browser>()
  readonly keepAlive: RenderKeepAlive
  readonly health: TabHealth
  readonly secrets: Secrets
  readonly seals: Seals
  readonly #starting = new Set<Browser>()
  /** A Chrome is removed when its pipe closes, and goes on writing its profile for a while. */
  readonly #leaving = new Set<Browser>()
  readonly #silent = new WeakSet<Browser>()
  readonly #sweeper = setInterval(() => void this.sweep(), SWEEP_MS)
  #closed = false

  constructor(
    private readonly store: Store,
    private readonly log: Log,
  ) {
    super()
    this.secrets = new Secrets(store)
    this.seals = new Seals(store, this.secrets, (id) => this.tab(id))
    this.keepAlive = new RenderKeepAlive(store)
    this.health = new TabHealth(store, () => [...store.state.tabs.keys()].flatMap((id) => this.tab(id) ?? []))
  }

  /** Puts a browser in the state with its tabs, until its transport closes. On failure the transport is closed. */
  async add(
    { hidesOtherTabs = false, ...facts }: BrowserFacts,
    transport: Transport,
    timeoutMs?: number,
  ): Promise<Browser> {
    const browser = new Browser(facts.id, transport)
    browser.connection.on('fault', (error) => this.log.error({ browser: facts.id, err: error }, 'message failed'))
    browser.opensWindows = facts.kind === 'session' && facts.headless
    browser.hidesOtherTabs = hidesOtherTabs
    this.#starting.add(browser)
    try {
      if (this.#closed) throw new Refusal('unavailable', 'The host is shutting down.')
      await browser.start(timeoutMs)
      if (browser.root.closed) throw new Error('The browser went away as it started.')
      if (this.browsersById.has(facts.id))
        throw new Refusal('conflict', `A browser named ${facts.id} is already running.`)
      this.#track(browser, facts)
      await Promise.all([browser.attach(), isOurs(facts) && browser.firstSessions.start(browser.connection)])
      return browser
    } catch (error) {
      await browser.close()
      throw error
    } finally {
      this.#starting.delete(browser)
    }
  }

  tab(id: string): BrowserTab | undefined {
    const browser = this.store.state.tabs.get(id)?.browser
    return browser === undefined ? undefined : this.browsersById.get(browser)?.tabsById.get(id)
  }

  target(targetId: string): Target | undefined {
    for (const browser of this.browsersById.values()) {
      const target = browser.targetsById.get(targetId)
      if (target) return target
    }
    return undefined
  }

  /** Drops mappings to targets that no longer exist, and ends a browser that has missed two sweeps in a row. */
  async sweep(timeoutMs = SWEEP_TIMEOUT_MS): Promise<void> {
    const sweepOne = async (browser: Browser): Promise<void> => {
      try {
        this.emit('orphans', await browser.sweep(timeoutMs))
        this.#silent.delete(browser)
      } catch (error) {
        if (browser.root.closed) return
        this.log.warn({ browser: browser.id, reason: messageOf(error) }, 'sweep failed')
        // One miss may be a laptop that slept through the deadline.
        if (!this.#silent.has(browser)) return void this.#silent.add(browser)
        const message = `The browser "${browser.id}" stopped answering, so Tabyard ended it. It starts again when an agent needs it.`
        this.store.dispatch({ type: 'notice-posted', notice: { id: `hung:${browser.id}`, message, at: Date.now() } })
        await browser.close()
      }
    }
    await Promise.all([...this.browsersById.values()].map(sweepOne))
  }

  async close(): Promise<void> {
    this.#closed = true
    clearInterval(this.#sweeper)
    this.health.close()
    await Promise.all(
      [...this.browsersById.values(), ...this.#starting, ...this.#leaving].map((browser) =>
        browser.close().catch(ignore),
      ),
    )
  }

  async #awaitExit(browser: Browser): Promise<void> {
    this.#leaving.add(browser)
    await browser.close()
    this.#leaving.delete(browser)
  }

  #track(browser: Browser, facts: BrowserFacts): void {
    const { store } = this
    this.browsersById.set(browser.id, browser)
    browser.on('closed', (reason) => {
      this.log.info({ browser: browser.id, reason }, 'browser gone')
      this.browsersById.delete(browser.id)
      if (isOurs(facts)) void this.#awaitExit(browser)
      this.emit('browser-gone', browser, reason)
      store.dispatch({ type: 'browser-gone', browser: browser.id })
    })
    browser.on('tab-closed', (tab) => store.dispatch({ type: 'tab-closed', tab: tab.id }))
    browser.on('tab-opened', (tab, origin) => {
      const { id, context, url } = tab
      tab.record = () => store.state.tabs.get(id)
      // A form that is sent with GET puts its secrets in the address, and the state is saved and shown.
      const hide = (text: string): string => this.secrets.hide(text, { tab: id })
      tab.on('described', (info) =>
        store.dispatch({ type: 'tab-described', tab: id, url: hide(info.url), title: hide(info.title) }),
      )
      tab.on('navigated', (frame) => {
        const url = hide(urlOfFrame(frame))
        if (frame.parentId === undefined) this.secrets.leftPage(id)
        store.dispatch({ type: 'frame-navigated', tab: id, url, isMainFrame: frame.parentId === undefined })
      })
      tab.on('crashed', () => store.dispatch({ type: 'tab-crashed', tab: id }))
      tab.on('dialog', (open) => {
        const dialog = open && { type: open.type, message: open.message, defaultPrompt: open.defaultPrompt ?? '' }
        store.dispatch({ type: 'dialog-changed', tab: id, dialog })
      })
      const viewOnly = facts.kind === 'playwright'
      store.dispatch({
        type: 'tab-opened',
        id,
        browser: browser.id,
        context,
        url,
        title: tab.page.info.title,
        at: Date.now(),
        viewOnly,
        ...origin,
      })
      this.keepAlive.add(tab, isOurs(facts) && facts.headless)
      this.emit('tab-opened', tab)
    })
    store.dispatch({
      type: 'browser-started',
      browser: { ...facts, product: browser.version.product, startedAt: Date.now() },
    })
    this.emit('browser-started', browser)
  }
}
