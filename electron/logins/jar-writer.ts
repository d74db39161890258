// The one writer of logins into a running browser.
import { isDeepStrictEqual } from 'node:util'
import { count } from '../../shared/words'
import type { BrowserTab } from '../browsers/browser-tab'
import { runInPage } from '../browsers/page-script'
import type { Relay } from '../relay/relay'
import { intercept, type Interception, type PausedRequest, type RequestCheck } from '../rules/interceptor'
import { ignore } from '../system/deadline'
import { KeyedMutex } from '../system/keyed-mutex'
import { idOf, originOf, type Cookie, type Entry } from './logins'
import { contextIdOf, inOrigins, onEachTab, ORIGIN_MS, readCookies, type LiveJar } from './origin-pages'
import { someOf, webOriginOf } from './sites'
import { settled, writeOrigin, type OriginWrite } from './storage-scripts'

/** How one batch of entries fared, by their ids. */
export interface Written {
  done: string[]
  /** Cookies that Chrome will not have. */
  refused: string[]
  /** Storage that could not be written now. It stays unwritten. */
  failed: string[]
  warnings: string[]
}

export interface WriterOptions {
  /** Another relay may stand before a remote browser, and lets only each tab's own CDP session intercept. */
  isRemote?: boolean
  /** Tells when an agent begins to serve a tab's requests itself. */
  relay?: Pick<Relay, 'on'>
  /** `isLate` is for a write just before an origin's first document, whose warnings no caller gets. */
  onWritten?(written: Written, isLate: boolean): void
}

/** Setting a cookie with this expiry deletes it. */
const EXPIRED = 1

/** Chrome drops the dot of a domain that cannot have subdomains, and changes its case. */
const looseId = ({ domain, path, name, partitionKey }: Cookie): string =>
  JSON.stringify([domain.replace(/^\./, '').toLowerCase(), path, name, partitionKey !== undefined])

/** A page on `http://localhost` may set a secure cookie, but CDP refuses one that says so. */
const settable = (cookie: Cookie): Cookie => (cookie.secure ? { ...cookie, sourceScheme: 'Secure' } : cookie)

async function setCookies(jar: LiveJar, cookies: Cookie[]): Promise<void> {
  const { root } = jar.browser
  try {
    await root.send('Storage.setCookies', { cookies, browserContextId: contextIdOf(jar) })
  } catch (error) {
    if (root.closed) throw error
    if (cookies.length === 1) return
    // Chrome refuses them all for one that is bad.
    for (const half of [cookies.slice(0, cookies.length >> 1), cookies.slice(cookies.length >> 1)])
      await setCookies(jar, half)
  }
}

function writeFor(origin: string, entries: Entry[]): OriginWrite {
  const items = entries.map(({ item }) => item)
  const localStorage = items.find((item) => item.kind === 'storage')?.localStorage
  return { origin, localStorage, databases: items.filter((item) => item.kind === 'database') }
}

/**
 * Gives a jar the entries in `unwritten`, and takes each out of that map once Chrome has it. Writing an origin's
 * storage costs a page load, so that waits until the origin's first document is asked for.
 */
export class JarWriter {
  readonly #queue = new KeyedMutex()
  /** Not tried again, so that they do not hold up each navigation. */
  readonly #failed = new WeakSet<Entry>()
  #stopWaiting: (() => void) | undefined
  #isClosed = false

  constructor(
    private readonly jar: LiveJar,
    private readonly unwritten: Map<string, Entry>,
    private readonly options: WriterOptions = {},
  ) {}

  /** Writes the cookies, and the storage of the origins that cannot wait. Returns what could not be set, in words. */
  async write(isUrgent: (origin: string) => boolean): Promise<string[]> {
    if ([...this.#dueByOrigin().keys()].some((origin) => !isUrgent(origin))) await this.#waitForDocuments()
    return [...(await this.#writeCookies()), ...(await this.#writeOrigins(isUrgent, false))]
  }

  hasFailed(id: string): boolean {
    const entry = this.unwritten.get(id)
    return entry !== undefined && this.#failed.has(entry)
  }

  close(): void {
    this.#isClosed = true
    this.#stopWaiting?.()
  }

  #dueByOrigin(): Map<string, [string, Entry][]> {
    const byOrigin = new Map<string, [string, Entry][]>()
    for (const [id, entry] of this.unwritten) {
      const origin = originOf(entry.item)
      if (origin && !this.#failed.has(entry)) byOrigin.set(origin, [...(byOrigin.get(origin) ?? []), [id, entry]])
    }
    return byOrigin
  }

  /** An entry that was replaced while it was being written stays unwritten. */
  #settle(
    batch: [string, Entry][],
    fateOf: (entry: Entry) => 'done' | 'refused' | 'failed',
  ): Omit<Written, 'warnings'> {
    const ids: Omit<Written, 'warnings'> = { done: [], refused: [], failed: [] }
    for (const [id, entry] of batch.filter(([id, entry]) => this.unwritten.get(id) === entry)) {
      const fate = fateOf(entry)
      ids[fate].push(id)
      if (fate === 'failed') this.#failed.add(entry)
      else this.unwritten.delete(id)
    }
    return ids
  }

  async #writeCookies(): Promise<string[]> {
    const batch = [...this.unwritten].filter(([, { item }]) => item.kind === 'cookie')
    const cookies = batch.flatMap(([, { item, isGone }]) =>
      item.kind === 'cookie' ? { ...item.cookie, expires: isGone ? EXPIRED : item.cookie.expires } : [],
    )
    if (cookies.length === 0) return []
    const present = new Map((await readCookies(this.jar)).map((cookie) => [idOf({ kind: 'cookie', cookie }), cookie]))
    const needed = cookies.filter((cookie) => {
      const old = present.get(idOf({ kind: 'cookie', cookie }))
      return cookie.expires === EXPIRED ? old !== undefined : !isDeepStrictEqual(old, cookie)
    })
    if (needed.length > 0) await setCookies(this.jar, needed.map(settable))
    // Chrome says nothing when it drops cookies for being too many.
    const kept = new Set([...(needed.length > 0 ? await readCookies(this.jar) : present.values())].map(looseId))
    const isLost = ({ expires, ...rest }: Cookie): boolean =>
      (expires < 0 || expires * 1000 > Date.now()) && !kept.has(looseId({ expires, ...rest }))
    const lost = cookies.filter(isLost).map(({ domain }) => domain)
    const warning = `Chrome did not keep ${count(lost.length, 'cookie')} of ${someOf(lost)}, so those sites may be signed out. It refuses an invalid cookie, and keeps about 180 for a site and 3,300 in all.`
    const warnings = lost.length > 0 ? [warning] : []
    const ids = this.#settle(batch, ({ item, isGone }) =>
      !isGone && item.kind === 'cookie' && isLost(item.cookie) ? 'refused' : 'done',
    )
    this.options.onWritten?.({ ...ids, warnings }, false)
    return warnings
  }

  #writeOrigins(isWanted: (origin: string) => boolean, isLate: boolean): Promise<string[]> {
    return this.#queue.run('', async () => {
      const due = [...this.#dueByOrigin()].filter(([origin]) => isWanted(origin))
      if (due.length === 0 || this.#isClosed) return []
      const writes = due.map(([origin, rows]) => writeFor(origin, [...new Map(rows).values()]))
      const results = await inOrigins(this.jar, writes, (page, write) =>
        runInPage(page, writeOrigin, [write, settled], { timeoutMs: ORIGIN_MS }),
      ).catch(() => [])
      const failedByOrigin = new Map(writes.map(({ origin }, index) => [origin, results[index]]))
      const ids = this.#settle(
        due.flatMap(([, rows]) => rows),
        ({ item }) => {
          const failed = failedByOrigin.get(originOf(item) ?? '')
          return !failed || (item.kind === 'database' && failed.includes(item.name ?? '')) ? 'failed' : 'done'
        },
      )
      const missed = [...failedByOrigin].flatMap(([origin, failed]) => (failed?.length === 0 ? [] : origin))
      const warning = `Some storage of ${someOf(missed)} could not be set, so it may be signed out. An open tab may be holding its database.`
      const warnings = missed.length > 0 ? [warning] : []
      this.options.onWritten?.({ ...ids, warnings }, isLate)
      if (this.#dueByOrigin().size === 0) this.#stopWaiting?.()
      return warnings
    })
  }

  async #writeBefore(url: string): Promise<void> {
    const origin = webOriginOf(url)
    if (origin && this.#dueByOrigin().has(origin)) await this.#writeOrigins((each) => each === origin, true)
  }

  async #waitForDocuments(): Promise<void> {
    if (this.#stopWaiting || this.#isClosed) return
    const { browser, context } = this.jar
    const decide = async ({ frameId, request }: PausedRequest): Promise<void> => {
      if ((browser.tabsByFrame.get(frameId)?.context ?? context) === context) await this.#writeBefore(request.url)
    }
    const check: RequestCheck = { stage: 'restore', resourceTypes: ['Document'], decide }
    const interceptions = new Set<Interception>(this.options.isRemote ? [] : [intercept(browser.root, check)])
    const stops = new Set<() => void>()
    const watch = (tab: BrowserTab): void => {
      // For a document that came with no request to wait for, such as a prerendered one.
      const stop = tab.on(
        'navigated',
        ({ url }) => void (tab.isRebuildingHistory || this.#writeBefore(url).catch(ignore)),
      )
      const interception = this.options.isRemote ? intercept(tab.session, check) : undefined
      stops.add(stop)
      if (interception) interceptions.add(interception)
      void interception?.ready.then(tab.keepPaused())
      tab.tabSession.on('closed', () => (stops.delete(stop), interception && interceptions.delete(interception)))
    }
    // Chrome asks a tab's latest CDP session first, so only a new one sees a document that an agent's `route()` serves.
    const routed = new WeakSet<object>()
    const getAhead = async (tab: BrowserTab): Promise<void> => {
      const session = await tab.openSession()
      const stop = (): void => void session.detach()
      stops.add(stop)
      session.on('closed', () => stops.delete(stop))
      await intercept(session, check).ready
    }
    stops.add(onEachTab(this.jar, watch))
    const stopListening = this.options.relay?.on('command', (_, session, { method }) => {
      const { tab } = session
      if (method !== 'Fetch.enable' || tab?.browser !== browser || tab.context !== context || routed.has(session))
        return
      routed.add(session)
      void getAhead(tab).catch(ignore).then(tab.keepPaused())
    })
    stops.add(stopListening ?? ignore)
    this.#stopWaiting = () => {
      this.#stopWaiting = undefined
      for (const stop of stops) stop()
      for (const interception of interceptions) void interception.stop()
    }
    await Promise.all([...interceptions].map(({ ready }) => ready))
  }
}
