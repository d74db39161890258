// Opens a session's saved tabs, and gives their pages back what they had.
import { clip, count } from '../../../shared/words'
import type { BrowserTab } from '../../browsers/browser-tab'
import { runInPage } from '../../browsers/page-script'
import { contextIdOf, type LiveJar } from '../../logins/origin-pages'
import { siteOfUrl, webOriginOf } from '../../logins/sites'
import type { RestoreProblem, SavedTab } from '../../state/model'
import { isBlank, ownerOfSaved } from '../../state/saved-tabs'
import { ignore, settlesWithin } from '../../system/deadline'
import { KeyedMutex } from '../../system/keyed-mutex'
import type { PoolDeps } from '../deps'
import type { DelayedLoads } from './delayed-loads'
import { withEmptyPages } from './empty-pages'
import { loadTab, nextOf } from './load-tab'
import type { PageKeeper } from './page-keeper'
import { blankPage, type SavedPage } from './saved-pages'

/** The longest that a start waits for its pages, and the longest that one page holds up the next of its site. */
const LOAD = { waitMs: 8000, longestMs: 30_000 }

function setSessionStorage(url: string, items: [string, string][]): void {
  if (location.origin !== new URL(url).origin) return
  for (const [name, value] of items) sessionStorage.setItem(name, value)
}

const untilLoaded = (): unknown =>
  document.readyState === 'complete' || new Promise((done) => addEventListener('load', () => setTimeout(done)))

/** CDP cannot write history or reach the storage of a page that is not open, so the tab visits each address. */
async function rebuildHistory(tab: BrowserTab, { url, back, forward, content }: SavedPage): Promise<void> {
  const { session } = tab
  tab.isRebuildingHistory = true
  await withEmptyPages(session, async () => {
    for (const address of [...back, url]) await session.send('Page.navigate', { url: address })
    await runInPage(session, setSessionStorage, [url, content?.sessionStorage ?? []]).catch(ignore)
    if (forward.length > 0) {
      const { entries, currentIndex } = await session.send('Page.getNavigationHistory')
      for (const address of forward) await session.send('Page.navigate', { url: address })
      // A round trip first, so that the events of the last visit have come.
      await tab.probe()
      const arrived = nextOf(tab, 'Page.frameNavigated', 'Page.navigatedWithinDocument')
      await session.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex]?.id ?? 0 })
      await arrived
    }
    // The empty page's own load must not be taken for the real one's.
    await runInPage(session, untilLoaded, [])
  }).finally(() => (tab.isRebuildingHistory = false))
}

/** No agent is connected yet to answer one, and it would hold up every tab of its site. */
function dismissDialogs(tab: BrowserTab, complain: (what: string) => void): () => void {
  tab.isDismissingDialogs = true
  const stop = tab.session.on('Page.javascriptDialogOpening', ({ message }) => {
    stop()
    complain(`showed the dialog ${JSON.stringify(clip(message, 200))} as it loaded, which was dismissed.`)
  })
  return () => {
    stop()
    tab.isDismissingDialogs = false
  }
}

const hasHistory = ({ back, forward, content }: SavedPage): boolean =>
  back.length + forward.length + (content?.sessionStorage.length ?? 0) > 0

/** Tabs of one site load one after another: it may replace its token at each use, and revoke one that is used twice. */
const lineOf = (url: string): string => (webOriginOf(url) ? siteOfUrl(url) : url)

export interface Reopening {
  key: string
  jar: LiveJar
  tabs: readonly SavedTab[]
  keeper: PageKeeper
  delays: DelayedLoads
  /** Called for each tab that has not come back as it was, also after `reopenTabs` has settled. */
  report(problem: RestoreProblem): void
}

/** Says how many tabs opened, and whether any had contents to get back. */
export async function reopenTabs(
  { store, mayVisit }: Pick<PoolDeps, 'store' | 'mayVisit'>,
  { key, jar, tabs, keeper, delays, report }: Reopening,
): Promise<{ reopened: number; restored: boolean }> {
  const pages = tabs.length > 0 ? keeper.saved.read(key) : []
  const restored = pages.some(({ content }) => content !== null)
  const lines = new KeyedMutex()
  const begun: Promise<unknown>[] = []
  const loads: (() => Promise<void>)[] = []
  for (const saved of tabs) {
    const { url } = saved
    const owner = ownerOfSaved(store.state, key, saved)
    const complain = (what: string): void =>
      report({ owner, words: `The tab at ${JSON.stringify(clip(url, 200))} ${what}` })
    const isAllowed = (address: string): boolean => saved.takenOver || mayVisit(owner, address)
    // The pages were saved at another moment than the tabs, so their order may differ.
    const index = pages.findIndex((each) => each.url === url)
    const found = (index >= 0 && pages.splice(index, 1)[0]) || blankPage(url)
    const page = { ...found, back: found.back.filter(isAllowed), forward: found.forward.filter(isAllowed) }
    const isWeb = webOriginOf(url) !== null && isAllowed(url)
    const isDelayed = isWeb && delays.isWanted(key) && !saved.takenOver
    const mayWait = isDelayed || tabs.some((other) => other !== saved && lineOf(other.url) === lineOf(url))
    // One tab that Chrome refuses must not cost the others.
    const params = { url: 'about:blank', browserContextId: contextIdOf(jar), background: true }
    const tab = await jar.browser.openTab(params, owner).catch(ignore)
    if (!tab) {
      complain('could not be reopened.')
      continue
    }
    store.dispatch({ type: 'tab-reopened', tab: tab.id, saved })
    // A tab that waits shows an empty page at its address.
    const rebuilding = isWeb && (mayWait || hasHistory(page)) && rebuildHistory(tab, page).then(() => true, ignore)
    begun.push(Promise.resolve(rebuilding))
    if (isBlank(url)) continue
    keeper.expect(tab, page)

    // Its agent may take it elsewhere while it waits.
    let isTaken = false
    tab.on('navigated', (frame) => (isTaken ||= !tab.isRebuildingHistory && !frame.parentId && !isBlank(frame.url)))

    const putBack = async (failure: string | null): Promise<void> => {
      const { fields, dropped, isElsewhere } = await keeper.putBack(tab, failure === null)
      if (dropped > 0)
        complain(`lost the tick or choice in ${count(dropped, 'field')}, as setting it again could repeat an action.`)
      const kept = `The saved text of ${count(fields, 'field')} is kept, and goes back in when that page next loads.`
      const cause = failure !== null ? `did not load: ${failure}.` : isElsewhere ? 'was sent to another page.' : ''
      if (tab.tabSession.closed || (failure === null && fields === 0)) return
      complain(`${cause || 'loaded without some of its fields.'}${fields > 0 ? ` ${kept}` : ''}`)
    }
    const load = (): Promise<void> =>
      new Promise((done) => {
        void lines.run(lineOf(url), async () => {
          const isThere = await rebuilding
          if (isTaken) return done(keeper.putBack(tab, false).then(ignore))
          // Always with a GET, so that no form is sent twice.
          const { failure, quiet } = loadTab(tab, isThere ? undefined : url, LOAD.longestMs)
          done(failure.then(putBack))
          await quiet
        })
      })
    const loadInTime = async (): Promise<void> => {
      const stopDismissing = isDelayed || saved.takenOver ? ignore : dismissDialogs(tab, complain)
      const hasLoaded = await settlesWithin(load(), LOAD.waitMs).finally(stopDismissing)
      if (!hasLoaded) complain('is still loading. Its saved contents go back in when it has.')
    }
    if (isDelayed) delays.add(tab.id, loadInTime)
    else if (saved.selection === 'current') loads.unshift(loadInTime)
    else loads.push(loadInTime)
  }
  // No agent may meet a tab that is still on its way through its history.
  await Promise.all([...begun, ...loads.map((load) => load())])
  return { reopened: begun.length, restored }
}
