// Knows which origins' storage may have changed in a running jar, and reads those.
import type { BrowserTab } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { isolatedWorld } from '../browsers/page-script'
import { ignore } from '../system/deadline'
import type { LoginData, OriginData } from './logins'
import { onEachTab, readCookies, readIn, readOrigins, tabsIn, type LiveJar, type OriginRead } from './origin-pages'
import { siteOfUrl, webOriginOf } from './sites'

/** A page that spins or shows a dialog does not answer. */
const TAB_MS = 2000

const STORAGE_EVENTS = [
  'DOMStorage.domStorageItemAdded',
  'DOMStorage.domStorageItemUpdated',
  'DOMStorage.domStorageItemRemoved',
  'DOMStorage.domStorageItemsCleared',
] as const

const isSameSite = (...urls: [string, string]): boolean =>
  urls.every((url) => webOriginOf(url) !== null) && siteOfUrl(urls[0]) === siteOfUrl(urls[1])

export class JarWatcher {
  /** The origins whose pages have been open. */
  readonly visited = new Set<string>()
  /** The origins that the last read left for later. */
  unread: string[] = []
  /** Each with whether its databases may have changed too. */
  readonly #changedOrigins = new Map<string, boolean>()
  /** A database that could not be copied is not read again in this run. */
  readonly #opaqueByOrigin = new Map<string, string[]>()
  readonly #watched = new WeakSet<CdpSession>()
  readonly #stopWatchingNewTabs: () => void
  #isClosed = false

  constructor(
    private readonly jar: LiveJar,
    private readonly onChange: () => void,
  ) {
    this.#stopWatchingNewTabs = onEachTab(jar, (tab) => {
      this.#watch(tab)
      let topUrl = tab.url
      tab.on('navigated', ({ parentId, url }) => {
        if (parentId === undefined) topUrl = url
        // A frame of the page's own site has its origin's ordinary storage.
        if (isSameSite(url, topUrl)) this.#watch(tab, url)
      })
      tab.on('swapped', () => this.#watch(tab, (topUrl = tab.page.info.url)))
      // A popup can write and close before its navigation is reported.
      tab.tabSession.on('closed', () => {
        const origin = webOriginOf(tab.page.info.url)
        if (origin !== null && !tab.isRebuildingHistory && !this.visited.has(origin)) this.#note(origin, true)
      })
    })
  }

  /** Has the next read look at the origin. */
  mark(origin: string, withDatabases = true): void {
    this.#changedOrigins.set(origin, withDatabases || this.#changedOrigins.get(origin) === true)
  }

  /** All cookies, and the origins that may have changed. Unless `isThorough`, an origin whose tab is busy is left for later. */
  async read(isThorough: boolean): Promise<LoginData> {
    const wanted = [...this.#changedOrigins].map(([origin, withDatabases]): OriginRead => {
      return { origin, withDatabases, opaque: this.#opaqueByOrigin.get(origin) ?? [] }
    })
    this.#changedOrigins.clear()
    const found = new Map<string, OriginData>()
    try {
      const elsewhere: OriginRead[] = []
      const askTab = async (each: OriginRead): Promise<void> => {
        const tab = tabsIn(this.jar).find(({ url }) => webOriginOf(url) === each.origin)
        const isFree = tab && !tab.dialog && !tab.liveness.isNavigating
        const data = isFree && (await readIn(isolatedWorld(tab), each, { timeoutMs: TAB_MS }).catch(ignore))
        if (data) found.set(each.origin, data)
        else if (!tab || isThorough) elsewhere.push(each)
      }
      await Promise.all(wanted.map(askTab))
      for (const data of await readOrigins(this.jar, elsewhere, isThorough).catch(() => []))
        found.set(data.origin, data)
      return { cookies: await readCookies(this.jar), origins: [...found.values()] }
    } finally {
      this.unread = []
      for (const { origin, withDatabases } of wanted) {
        const { databases } = found.get(origin) ?? {}
        if (!found.has(origin) || (withDatabases && !databases)) {
          this.mark(origin, withDatabases)
          this.unread.push(origin)
        }
        const opaque = databases?.flatMap(({ name, stores }) => (stores === null ? (name ?? []) : []))
        if (opaque) this.#opaqueByOrigin.set(origin, opaque)
      }
    }
  }

  close(): void {
    this.#isClosed = true
    this.#stopWatchingNewTabs()
  }

  #note(origin: string | null, withDatabases: boolean): void {
    if (origin === null || this.#isClosed) return
    this.visited.add(origin)
    this.mark(origin, withDatabases)
    this.onChange()
  }

  #watch({ session, url: shown, isRebuildingHistory }: BrowserTab, url = shown): void {
    const origin = webOriginOf(url)
    if (origin === null || isRebuildingHistory || this.#isClosed) return
    if (!this.#watched.has(session)) {
      this.#watched.add(session)
      // The storage of a frame in another site's page has a key with `^`, and is not kept.
      const originOfKey = (key = ''): string | null => (key.includes('^') ? null : webOriginOf(key))
      for (const event of STORAGE_EVENTS)
        session.on(
          event,
          ({ storageId }) => storageId.isLocalStorage && this.#note(originOfKey(storageId.storageKey), false),
        )
      for (const event of ['Storage.indexedDBContentUpdated', 'Storage.indexedDBListUpdated'] as const)
        session.on(event, ({ storageKey }) => this.#note(originOfKey(storageKey), true))
      session.send('DOMStorage.enable').catch(ignore)
    }
    session.send('Storage.trackIndexedDBForOrigin', { origin }).catch(ignore)
    // The page's first script may have run before either was in place.
    this.#note(origin, true)
  }
}
