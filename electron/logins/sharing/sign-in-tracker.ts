// Finds the sites whose cookies or storage changed while the person had a tab.
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import type { OpenBrowsers } from '../../browsers/open-browsers'
import type { Tab } from '../../state/model'
import type { Change, Store } from '../../state/store'
import { ignore, settlesWithin } from '../../system/deadline'
import { fromData, isSameValue, sitesOf, type Cookie } from '../logins'
import { readCookies, type LiveJar } from '../origin-pages'
import { siteOf, webOriginOf } from '../sites'

const SET_UP_MS = 1000

/** One take-over of a tab, with its popups. */
interface TakeOver {
  jar: LiveJar
  cookiesBefore: Promise<Cookie[] | void>
  /** Where its pages went, redirects included. An agent's other tabs change cookies too, and those do not count. */
  origins: Set<string>
  originsWithNewStorage: Set<string>
}

export interface SignIn {
  sites: string[]
  origins: string[]
}

function sitesWithNewCookies(earlier: Cookie[], later: Cookie[]): string[] {
  const [before, after] = [earlier, later].map((cookies) => fromData({ cookies, origins: [] }, () => 0))
  return sitesOf([...(after ?? [])].flatMap(([id, entry]) => (isSameValue(before?.get(id), entry) ? [] : entry.item)))
}

export class SignInTracker {
  readonly #watchesByTab = new Map<string, { takeOver: TakeOver; session: Promise<CdpSession | void> }>()
  /** The last take-over of each open tab that changed something. */
  readonly #signInsByTab = new Map<string, SignIn>()

  constructor(
    private readonly store: Store,
    private readonly openBrowsers: OpenBrowsers,
  ) {
    store.react((change) => this.#react(change))
  }

  /** What changed in the tab's present take-over, or else in the last one that changed anything. */
  async signInOf(tab: string): Promise<SignIn> {
    const takeOver = this.#watchesByTab.get(tab)?.takeOver
    const present = takeOver && (await this.#changesIn(takeOver))
    return present?.sites.length ? present : (this.#signInsByTab.get(tab) ?? { sites: [], origins: [] })
  }

  #react({ tabs }: Change): void {
    for (const { key, after } of tabs) {
      const watch = this.#watchesByTab.get(key)
      if (!after) this.#signInsByTab.delete(key)
      if (after?.controlMode === 'person' && !watch) this.#begin(after)
      if (after?.controlMode === 'person' || !watch) continue
      this.#watchesByTab.delete(key)
      void watch.session.then((session) => session?.detach())
      const isLast = ![...this.#watchesByTab.values()].some(({ takeOver }) => takeOver === watch.takeOver)
      if (after && isLast) void this.#offer(this.#openerOrSelf(after, tabs), watch.takeOver)
    }
  }

  /** A popup is handed back with its opener, and the offer belongs to the opener. */
  #openerOrSelf(tab: Tab, changes: Change['tabs']): string {
    const opener = changes.find(({ key, before }) => key === tab.opener && before?.controlMode === 'person')?.after
    return opener ? this.#openerOrSelf(opener, changes) : tab.id
  }

  #begin({ id, opener, browser: browserId, context }: Tab): void {
    const browser = this.openBrowsers.browsersById.get(browserId)
    const tab = browser?.tabsById.get(id)
    if (!browser || !tab || this.store.state.browsers.get(browserId)?.personal) return
    const takeOver = this.#watchesByTab.get(opener ?? '')?.takeOver ?? {
      jar: { browser, context },
      cookiesBefore: readCookies({ browser, context }).catch(ignore),
      origins: new Set<string>(),
      originsWithNewStorage: new Set<string>(),
    }
    const session = this.#watch(tab, takeOver).catch(ignore)
    this.#watchesByTab.set(id, { takeOver, session })
    // A popup's first redirects often go through the identity provider.
    void settlesWithin(session, SET_UP_MS).then(tab.keepPaused())
  }

  async #watch(tab: BrowserTab, { origins, originsWithNewStorage }: TakeOver): Promise<CdpSession> {
    const session = await tab.openSession()
    const visit = (url: string): void => {
      const origin = webOriginOf(url)
      if (!origin) return
      origins.add(origin)
      session.send('Storage.trackIndexedDBForOrigin', { origin }).catch(ignore)
    }
    const change = (url = ''): void => void originsWithNewStorage.add(webOriginOf(url) ?? '')
    session.on('Network.requestWillBeSent', ({ type, request }) => type === 'Document' && visit(request.url))
    for (const event of ['DOMStorage.domStorageItemAdded', 'DOMStorage.domStorageItemUpdated'] as const)
      session.on(event, ({ storageId }) => storageId.isLocalStorage && change(storageId.securityOrigin))
    session.on('Storage.indexedDBContentUpdated', ({ origin }) => change(origin))
    visit(tab.url)
    // Not awaited: a paused or blocked page answers late.
    session.send('Network.enable', { maxTotalBufferSize: 0, maxPostDataSize: 0 }).catch(ignore)
    session.send('DOMStorage.enable').catch(ignore)
    return session
  }

  async #changesIn({ jar, cookiesBefore, origins, originsWithNewStorage }: TakeOver): Promise<SignIn> {
    const [before, after] = await Promise.all([cookiesBefore, readCookies(jar).catch(ignore)])
    const withNewCookies = before && after ? sitesWithNewCookies(before, after) : []
    const siteOfOrigin = (origin: string): string => siteOf(new URL(origin).hostname)
    const changed = [...origins].filter(
      (origin) => originsWithNewStorage.has(origin) || withNewCookies.includes(siteOfOrigin(origin)),
    )
    return { sites: [...new Set(changed.map(siteOfOrigin))], origins: [...origins] }
  }

  async #offer(tab: string, takeOver: TakeOver): Promise<void> {
    const signIn = await this.#changesIn(takeOver)
    if (signIn.sites.length === 0 || !this.store.state.tabs.has(tab)) return
    this.#signInsByTab.set(tab, signIn)
    this.store.dispatch({ type: 'login-offered', tab, sites: signIn.sites })
  }
}
