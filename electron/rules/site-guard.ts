import { setImmediate } from 'node:timers/promises'
import type { Protocol } from 'devtools-protocol'
import { hasEntries, type SiteRules } from '../../shared/site-rules'
import type { Browser } from '../browsers/browser'
import type { BrowserTab, Target } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { beforeEachPart, beforeEachSharedWorker } from '../browsers/frame-sessions'
import type { Relay } from '../relay/relay'
import { Emitter } from '../system/emitter'
import type { LiveSettings } from '../system/live-settings'
import { entriesOf } from './ask-first/entries'
import { questionAbout } from './ask-first/request-check'
import { interceptBrowser } from './browser-requests'
import type { PausedRequest, Verdict } from './interceptor'
import { keepTabsOff } from './open-pages'
import { sourcesOf, type Source } from './request-sources'
import { bindsTab, hasRules, mayVisit, ruleNamesOf } from './site-rules'
import { guardSockets, type SocketRules } from './socket-rules'

/** `allow` lets these come from any host, so that sites work. `block` covers them too. */
const PAGE_PARTS = new Set<Protocol.Network.ResourceType>([
  'Script',
  'Stylesheet',
  'Image',
  'Font',
  'Media',
  'TextTrack',
  'Manifest',
])

/** For each owner, until the rules change. A page can make up hosts without end. */
const HOSTS_REPORTED = 200

const PARTS_KEPT = 2000

export interface Refused {
  tab: string | null
  owner: string | null
  url: string
  /** `page` is a navigation, and `open-page` one that was open already. */
  kind: 'page' | 'open-page' | 'request'
}

/** Holds agents' tabs and workers to the site rules, and asks before the requests that they name. With no rules it intercepts nothing. */
export class SiteGuard extends Emitter<{ refused: [Refused] }> {
  #rules: SiteRules = {}
  /** The functions that stop guarding, by what they guard. */
  readonly #stops: Record<'rules' | 'asking' | 'workers', Map<Browser, () => unknown>> = {
    rules: new Map(),
    asking: new Map(),
    workers: new Map(),
  }
  readonly #socketStops = new Map<BrowserTab | CdpSession, () => void>()
  readonly #reportedByOwner = new Map<string | null, Set<string>>()
  readonly #targetsBeforeRules = new WeakSet<Target>()
  /** The addresses of the latest parts of pages. When a service worker fetches one for its page, Chrome calls that a `fetch`. */
  readonly #partUrls = new Set<string>()
  readonly #lookAgain: (tab: BrowserTab) => void

  constructor(
    private readonly relay: Pick<Relay, 'store' | 'openBrowsers' | 'approvals' | 'inbox'>,
    private readonly settings: LiveSettings,
  ) {
    super()
    const { store, openBrowsers } = relay
    this.#lookAgain = keepTabsOff(store, openBrowsers, {
      binds: (tab) => this.#rulesOf(tab.record()).length > 0,
      closes: (tab, url) => this.#refuses(tab.record(), url),
      left: (tab, url, wasOpen) => this.#report(tab.record(), url, wasOpen ? 'open-page' : 'page'),
    })
    this.#follow()
    settings.on('changed', () => this.#follow())
    openBrowsers.on('browser-started', (browser) => {
      browser.root.on('closed', () => Object.values(this.#stops).forEach((stops) => stops.delete(browser)))
      this.#guard(browser)
      this.#guardSockets(browser)
    })
    openBrowsers.on('tab-opened', (tab) => tab.tabSession.on('closed', () => this.#socketStops.delete(tab)))
    store.react(({ tabs }) => {
      for (const { key, before, after } of hasRules(this.#rules) ? tabs : []) {
        const tab =
          before?.owner !== after?.owner || before?.controlMode !== after?.controlMode
            ? openBrowsers.tab(key)
            : undefined
        const browser = tab && openBrowsers.browsersById.get(tab.browser.id)
        if (browser) this.#guardSockets(browser, [tab])
      }
    })
  }

  /** Refuses the requests that wait for the person. Chrome would send them when the interception ends. */
  async close(): Promise<void> {
    for (const stop of this.#stops.asking.values()) stop()
    await setImmediate()
  }

  #follow(): void {
    const { siteRules } = this.settings.current
    if (JSON.stringify(siteRules) === JSON.stringify(this.#rules)) return
    this.#rules = siteRules
    this.#reportedByOwner.clear()
    for (const browser of this.relay.openBrowsers.browsersById.values()) {
      this.#guard(browser)
      this.#guardSockets(browser)
      browser.tabsById.forEach(this.#lookAgain)
    }
  }

  /** Starts or stops each of the browser's checks. One that goes on is left alone, so that no request slips by. */
  #guard(browser: Browser): void {
    const { store } = this.relay
    if (!this.#stops.rules.has(browser)) browser.targetsById.forEach((target) => this.#targetsBeforeRules.add(target))
    const keep = (stops: Map<Browser, () => unknown>, isNeeded: boolean, start: () => () => unknown): void => {
      if (isNeeded === stops.has(browser)) return
      stops.get(browser)?.()
      if (isNeeded) stops.set(browser, start())
      else stops.delete(browser)
    }
    keep(
      this.#stops.rules,
      hasRules(this.#rules),
      () =>
        interceptBrowser(store, browser, {
          stage: 'site-rules',
          concerns: (tab, { request }) => this.#refuses(tab.record(), request.url),
          decide: (request, tab) => this.#check(browser, request, tab),
        }).stop,
    )
    keep(
      this.#stops.asking,
      hasEntries(this.#rules, 'askBeforeRequest'),
      () =>
        interceptBrowser(store, browser, {
          stage: 'ask-first',
          concerns: (tab, { resourceType }) =>
            resourceType === 'Document' &&
            entriesOf(this.#rules, store.state, tab.record()?.owner ?? null, 'askBeforeRequest').length > 0,
          decide: (request, tab, stopped) => this.#askFirst(browser, request, tab, stopped),
        }).stop,
    )
    keep(this.#stops.workers, hasRules(this.#rules), () =>
      beforeEachSharedWorker(browser, (session) => {
        session.on('closed', () => this.#socketStops.delete(session))
        this.#guardWorker(browser, session)
        return () => this.#replaceStop(session, false)
      }),
    )
  }

  #check(browser: Browser, event: PausedRequest, tab: BrowserTab | undefined): Verdict | void {
    const { resourceType, request } = event
    // A document with no tab is one of the host's own hidden pages.
    if (resourceType === 'Document' && !tab) return
    const sources = sourcesOf(this.relay.store.state, browser, event, tab?.id)
    const isPart = PAGE_PARTS.has(resourceType) || (!tab && request.method === 'GET' && this.#partUrls.has(request.url))
    const refused = sources.find((source) => this.#refuses(source, request.url, isPart))
    if (!refused) return
    this.#report(refused, request.url, resourceType === 'Document' ? 'page' : 'request')
    return { fail: 'BlockedByClient' }
  }

  async #askFirst(
    browser: Browser,
    event: PausedRequest,
    tab: BrowserTab | undefined,
    stopped: AbortSignal,
  ): Promise<Verdict | void> {
    // Those visits get an empty page, and reach no site.
    if (tab?.isRebuildingHistory) return
    const { store, approvals } = this.relay
    const question = questionAbout(
      this.#rules,
      store.state,
      sourcesOf(store.state, browser, event, tab?.id),
      event.request,
    )
    if (!question || (await approvals.ask(question, stopped)).outcome === 'allowed') return
    // An aborted navigation leaves the page as it was, with whatever its form holds.
    return { fail: event.resourceType === 'Document' ? 'Aborted' : 'BlockedByClient' }
  }

  /** Sets the sockets of these tabs, and of the browser's workers, to the rules as they are now. */
  #guardSockets(browser: Browser, tabs = [...browser.tabsById.values()]): void {
    for (const tab of tabs) {
      const rules = this.#socketRules([tab.record() ?? []].flat())
      this.#replaceStop(
        tab,
        rules.rules.length > 0 && beforeEachPart(tab, (session) => this.#guardPart(session, rules)),
      )
    }
    for (const session of browser.workerSessions.workersBySession.keys()) this.#guardWorker(browser, session)
  }

  #replaceStop(subject: BrowserTab | CdpSession, stop: (() => void) | false): void {
    this.#socketStops.get(subject)?.()
    if (stop) this.#socketStops.set(subject, stop)
    else this.#socketStops.delete(subject)
  }

  #socketRules(sources: Source[]): SocketRules {
    const refuser = (url: string): Source | undefined => sources.find((source) => this.#refuses(source, url))
    return {
      rules: [...new Set(sources.flatMap((source) => this.#rulesOf(source)))],
      refuses: (url) => refuser(url) !== undefined,
      report: (url) => this.#report(refuser(url), url, 'request'),
    }
  }

  #guardWorker(browser: Browser, session: CdpSession): void {
    const worker = browser.workerSessions.workersBySession.get(session)
    if (!worker || !hasRules(this.#rules)) return
    const rules = this.#socketRules(sourcesOf(this.relay.store.state, browser, { frameId: worker.info.targetId }))
    const coversHttp = worker.info.type === 'shared_worker' && this.#targetsBeforeRules.has(worker)
    this.#replaceStop(session, guardSockets(session, { ...rules, coversHttp }))
  }

  #guardPart(session: CdpSession, rules: SocketRules): () => void {
    const parts = this.#partUrls
    const stops = [
      guardSockets(session, rules),
      session.on('Network.requestWillBeSent', ({ type = 'Other', request: { url } }) => {
        if (PAGE_PARTS.has(type) && rules.refuses(url)) parts.add(url)
        if (parts.size > PARTS_KEPT) parts.delete(parts.values().next().value as string)
      }),
    ]
    return () => stops.forEach((stop) => stop())
  }

  #rulesOf(source: Source | undefined): SocketRules['rules'] {
    const names = source && bindsTab(source) ? ruleNamesOf(this.relay.store.state, source.owner) : []
    return names
      .flatMap((name) => (Object.hasOwn(this.#rules, name) && this.#rules[name]) || [])
      .filter((rule) => hasRules({ rule }))
  }

  #refuses(source: Source | undefined, url: string, isPagePart = false): boolean {
    return source !== undefined && !mayVisit(this.#rules, this.relay.store.state, source, url, isPagePart)
  }

  /** A page's request is reported once for each host, since a page may repeat it without end. */
  #report(source: Source | undefined, url: string, kind: Refused['kind']): void {
    if (!source) return
    const { id: tab, owner } = source
    const { host } = new URL(url)
    const reported = this.#reportedByOwner.get(owner) ?? new Set()
    const isNews = !reported.has(host) && reported.size < HOSTS_REPORTED
    if (isNews) this.#reportedByOwner.set(owner, reported.add(host))
    if (isNews || kind !== 'request') this.emit('refused', { tab, owner, url, kind })
    if (owner === null || !(isNews || kind === 'open-page')) return
    const what =
      kind === 'open-page'
        ? 'closed your page on'
        : kind === 'page'
          ? 'refused a page of'
          : "refused your page's request to"
    this.relay.inbox.note(
      owner,
      `A site rule ${what} ${JSON.stringify(host)}. If you need that host, ask the person to allow it.`,
    )
  }
}
