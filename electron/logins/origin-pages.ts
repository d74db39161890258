// Reads a running jar. Only a page can reach an origin's storage, so one page visits each origin without asking its site.
import { z } from 'zod'
import { DEFAULT_CONTEXT } from '../../shared/api'
import type { Browser } from '../browsers/browser'
import type { BrowserTab } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { runInPage, type Scope } from '../browsers/page-script'
import { withEmptyPages } from '../sessions/pages/empty-pages'
import { ignore } from '../system/deadline'
import { cookieSchema, type Cookie, type OriginData } from './logins'
import { DATABASE_LENGTH, readOrigin, settled } from './storage-scripts'

/** For each step in one origin. */
export const ORIGIN_MS = 10_000

/** A cookie jar in a running browser. */
export interface LiveJar {
  browser: Browser
  context: string
}

export const contextIdOf = ({ context }: LiveJar): string | undefined =>
  context === DEFAULT_CONTEXT ? undefined : context

export const tabsIn = ({ browser, context }: LiveJar): BrowserTab[] =>
  [...browser.tabsById.values()].filter((tab) => tab.context === context)

/** Calls back for the jar's tabs and for each new one, while that is still paused. Returns what stops this. */
export function onEachTab(jar: LiveJar, callback: (tab: BrowserTab) => void): () => void {
  tabsIn(jar).forEach(callback)
  return jar.browser.on('tab-opened', (tab) => void (tab.context === jar.context && callback(tab)))
}

export async function readCookies(jar: LiveJar): Promise<Cookie[]> {
  const { cookies } = await jar.browser.root.send('Storage.getCookies', { browserContextId: contextIdOf(jar) })
  return z.array(cookieSchema).parse(cookies.filter(({ partitionKeyOpaque }) => !partitionKeyOpaque))
}

/** A hidden page is no tab, so no agent is offered it. Chrome makes one only while it has some other page. */
async function openPage(jar: LiveJar, mayOpenTab: boolean): Promise<{ targetId: string; close(): Promise<unknown> }> {
  const { browser } = jar
  const params = { url: 'about:blank', background: true, browserContextId: contextIdOf(jar) }
  const hidden = await browser.root.send('Target.createTarget', { ...params, hidden: true }).catch(ignore)
  if (hidden) return { ...hidden, close: () => browser.root.send('Target.closeTarget', hidden).catch(ignore) }
  if (!mayOpenTab) throw new Error('Chrome has no page.')
  const tab = await browser.openTab(params, null)
  tab.isRebuildingHistory = true
  return { targetId: tab.id, close: () => tab.close() }
}

/** Runs the job in an empty page of each item's origin. Undefined where that failed. */
export async function inOrigins<Of extends { origin: string }, Result>(
  jar: LiveJar,
  items: Of[],
  job: (page: CdpSession, item: Of) => Promise<Result>,
  mayOpenTab = true,
): Promise<(Result | undefined)[]> {
  if (items.length === 0) return []
  const page = await openPage(jar, mayOpenTab)
  try {
    const session = await jar.browser.openSession(page.targetId)
    return await withEmptyPages(session, async () => {
      const results: (Result | undefined)[] = []
      for (const item of items) {
        const visit = session.send('Page.navigate', { url: `${item.origin}/` }, ORIGIN_MS)
        results.push(await visit.then(() => job(session, item)).catch(() => undefined))
      }
      return results
    })
  } finally {
    await page.close()
  }
}

export type OriginRead = Parameters<typeof readOrigin>[0]

export const readIn = (
  page: Scope<unknown>,
  wanted: OriginRead,
  { timeoutMs = ORIGIN_MS, longest = DATABASE_LENGTH } = {},
): Promise<OriginData | null> => runInPage(page, readOrigin, [wanted, longest, settled], { timeoutMs })

/** Leaves out an origin that could not be read. */
export async function readOrigins(jar: LiveJar, wanted: OriginRead[], mayOpenTab = true): Promise<OriginData[]> {
  return (await inOrigins(jar, wanted, readIn, mayOpenTab)).filter((data) => !!data)
}

export const wholeOrigin = (origin: string): OriginRead => ({ origin, withDatabases: true, opaque: [] })
