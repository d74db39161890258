// Keeps `pages.json` in step with a running session's pages, and puts a saved page's contents back.
import type { BrowserTab } from '../../browsers/browser-tab'
import { isolatedWorld, runInPage } from '../../browsers/page-script'
import { inSavedOrder, tabsOfPlacement } from '../../state/saved-tabs'
import { isInPersonsChrome } from '../../state/session-kind'
import { ignore } from '../../system/deadline'
import { KeyedMutex } from '../../system/keyed-mutex'
import type { PoolDeps } from '../deps'
import { answerIsBound, IS_BOUND } from './bound-fields'
import { nextOf } from './load-tab'
import { fieldsOfPage, fillPage, type Unfilled } from './page-scripts'
import { readPage } from './read-page'
import { blankPage, type SavedPage, type SavedPages, type Unrestored } from './saved-pages'

/** A session is saved once it has been idle this long, or has been busy for `mostMs`. */
const IDLE = { ms: 1000, mostMs: 5000 }
/** How long a loaded page has to draw its saved fields, and how much of that anybody waits for. */
const FILL = { watchMs: 10_000, waitMs: 1000 }

export const pathOf = (url: string): string => url.split(/[?#]/)[0] ?? ''

/** A field or an item with a secret in it is left out, as its hidden form would be put back as text. */
function withoutSecrets({ content, ...page }: SavedPage, hide: (text: string) => string): SavedPage {
  const isPlain = (parts: unknown[]): boolean => parts.flat().every((part) => hide(String(part)) === String(part))
  return {
    ...page,
    back: page.back.map(hide),
    forward: page.forward.map(hide),
    content: content && {
      ...content,
      fields: content.fields.filter(isPlain),
      sessionStorage: content.sessionStorage.filter(isPlain),
    },
  }
}

export class PageKeeper {
  /** Each tab as it was last read, or as it was saved if it has not been read since it reopened. */
  readonly #pagesByTab = new WeakMap<BrowserTab, SavedPage>()
  /** What a reopened tab has not got back yet. It stays saved, and is put back when its page next loads. */
  readonly #unrestoredByTab = new WeakMap<BrowserTab, Unrestored>()
  /** Their pages are empty ones, or on their way. */
  readonly #reopening = new WeakSet<BrowserTab>()
  readonly #dueByKey = new Map<string, { since: number; timer: NodeJS.Timeout }>()
  readonly #mutex = new KeyedMutex()

  constructor(
    private readonly deps: Pick<PoolDeps, 'store' | 'openBrowsers'>,
    readonly saved: SavedPages,
  ) {}

  keepSoon(key: string): void {
    const due = this.#dueByKey.get(key)
    if (due) return void (performance.now() - due.since < IDLE.mostMs && due.timer.refresh())
    const keep = (): void => {
      this.#dueByKey.delete(key)
      if (this.deps.store.state.sessions.get(key)?.phase === 'running') this.keep(key).catch(ignore)
    }
    this.#dueByKey.set(key, { since: performance.now(), timer: setTimeout(keep, IDLE.ms).unref() })
  }

  /** Saves the session's pages, and says why if the file cannot be written. `isFinal` is for a stop. */
  keep(key: string, { isFinal = false } = {}): Promise<string | null> {
    return this.#mutex.run(key, async () => {
      const { store } = this.deps
      const { placement, isParked = false } = store.state.sessions.get(key) ?? {}
      await Promise.all(this.#tabsOf(key).map((tab) => this.#read(tab, isFinal, isFinal && isParked)))
      // The tabs of a browser that has gone are saved as they last were.
      const session = store.state.sessions.get(key)
      if (!placement || session?.placement?.id !== placement.id || (!isFinal && session.phase !== 'running'))
        return null
      const pages = this.#tabsOf(key).map((tab): SavedPage => {
        const page = this.#pagesByTab.get(tab)
        const isCurrent = page && (page.url === tab.url || this.#reopening.has(tab))
        return { ...(isCurrent ? page : blankPage(tab.url)), unrestored: this.#unrestoredByTab.get(tab) }
      })
      return isInPersonsChrome(placement) ? null : this.saved.save(key, pages)
    })
  }

  /** The tab is being reopened for this page. Until `putBack`, that stays saved as it is. */
  expect(tab: BrowserTab, { picture, ...page }: SavedPage): void {
    this.#pagesByTab.set(tab, page)
    this.#reopening.add(tab)
    if (page.unrestored) this.#unrestoredByTab.set(tab, page.unrestored)
  }

  /**
   * Fills the tab's page if it has loaded. Gives how many fields are still to be put back, how many never will be, and
   * whether the tab is elsewhere.
   */
  async putBack(
    tab: BrowserTab,
    hasLoaded: boolean,
  ): Promise<{ fields: number; dropped: number; isElsewhere: boolean }> {
    const { url = '', content, unrestored } = this.#pagesByTab.get(tab) ?? {}
    const earlier = unrestored && pathOf(unrestored.url) === pathOf(url) ? unrestored : undefined
    const fields = [...new Map([...(earlier?.fields ?? []), ...(content?.fields ?? [])])]
    const scrolls = content?.scrolls.length ? content.scrolls : (earlier?.scrolls ?? [])
    const isOwnPage = !unrestored || earlier !== undefined
    if (isOwnPage && fields.length + scrolls.length > 0) this.#unrestoredByTab.set(tab, { url, fields, scrolls })
    const dropped = hasLoaded ? await this.#fill(tab, isOwnPage ? undefined : { url, fields, scrolls }) : 0
    this.#reopening.delete(tab)
    const stop = tab.on('navigated', ({ parentId, url: address, unreachableUrl }) => {
      const waiting = this.#unrestoredByTab.get(tab)
      if (!waiting) stop()
      else if (parentId === undefined && !unreachableUrl && pathOf(address) === pathOf(waiting.url))
        void nextOf(tab, 'Page.loadEventFired').then(() => this.#fill(tab))
    })
    const left = isOwnPage ? (this.#unrestoredByTab.get(tab)?.fields.length ?? 0) : 0
    return { fields: left, dropped, isElsewhere: hasLoaded && pathOf(tab.url) !== pathOf(url) }
  }

  /** Gives how many fields it dropped, after `FILL.waitMs` at most, and goes on for fields that are drawn later. */
  async #fill(tab: BrowserTab, other?: Unrestored): Promise<number> {
    const wanted = other ?? this.#unrestoredByTab.get(tab)
    if (!wanted) return 0
    let dropped = 0
    const attempt = async (rest: Unfilled, ms: number): Promise<Unfilled | null> => {
      // Not awaited, as a page runs its commands in order.
      if (rest.fields.some(([, value]) => typeof value !== 'string'))
        runInPage(tab.session, answerIsBound, [IS_BOUND, ms * 2]).catch(ignore)
      const args = [fieldsOfPage, IS_BOUND, pathOf(wanted.url), rest, ms] satisfies Parameters<typeof fillPage>
      const left = await runInPage(isolatedWorld(tab), fillPage, args, { timeoutMs: ms * 2 }).catch(() => null)
      if (!left) return null
      dropped += left.dropped
      if (!other && left.fields.length > 0) this.#unrestoredByTab.set(tab, { ...wanted, fields: left.fields })
      else if (!other) this.#unrestoredByTab.delete(tab)
      return left.isInUse || left.fields.length + left.scrolls.length === 0 ? null : { ...rest, fields: left.fields }
    }
    const rest = await attempt({ fields: wanted.fields, scrolls: wanted.scrolls }, FILL.waitMs)
    if (rest) void attempt(rest, FILL.watchMs)
    return dropped
  }

  #tabsOf(key: string): BrowserTab[] {
    const { store, openBrowsers } = this.deps
    const placement = store.state.sessions.get(key)?.placement
    // The person's Chrome keeps its own tabs.
    if (!placement || isInPersonsChrome(placement)) return []
    return inSavedOrder(tabsOfPlacement(store.state, key, placement)).flatMap(({ id }) => openBrowsers.tab(id) ?? [])
  }

  async #read(tab: BrowserTab, isFinal: boolean, withPicture: boolean): Promise<void> {
    // What the person types reaches the disk only at a stop.
    const isBusy = this.deps.openBrowsers.seals.isOn(tab.id) || tab.dialog !== null || tab.liveness.isNavigating
    if (this.#reopening.has(tab) || (isBusy && !isFinal)) return
    const { secrets, seals } = this.deps.openBrowsers
    const read = await readPage(tab, withPicture && !seals.isOn(tab.id))
    const page = withoutSecrets(read, (text) => secrets.hide(text, { tab: tab.id }))
    const last = this.#pagesByTab.get(tab)
    this.#pagesByTab.set(tab, { ...page, content: page.content ?? (last?.url === page.url ? last.content : null) })
    const waiting = this.#unrestoredByTab.get(tab)
    if (!waiting || pathOf(waiting.url) !== pathOf(page.url)) return
    // What has been typed anew takes the place of what was saved.
    const typed = new Map(page.content?.fields)
    this.#unrestoredByTab.set(tab, { ...waiting, fields: waiting.fields.filter(([name]) => !typed.has(name)) })
  }
}
