// Tells the agents that wait for a shared login that it is done, where that is true.
import { helpRequestsOf, isHelpedBy } from '../../../shared/help'
import type { SharePlan } from '../../../shared/share-login'
import type { BrowserTab } from '../../browsers/browser-tab'
import { isolatedWorld, runInPage } from '../../browsers/page-script'
import { loadTab } from '../../sessions/pages/load-tab'
import type { Pool } from '../../sessions/pool'
import { ignore } from '../../system/deadline'
import { KeyedMutex } from '../../system/keyed-mutex'
import { isSameValue, type Logins } from '../logins'
import { someOf } from '../sites'

const RELOAD_MS = 10_000

const asksForPassword = (): boolean =>
  [...document.querySelectorAll('input[type=password]')].some((field) => field.checkVisibility())

/** Reloads the tab, and says why it is not signed in, if that can be seen. */
async function doubtAfterReload({ logins }: Pool, tab: BrowserTab, shared: Logins): Promise<string | null> {
  const kept = logins.allRunning.find(({ jar }) => jar?.browser === tab.browser && jar.context === tab.context)
  const given = [...shared].filter(([id, entry]) => !entry.isGone && isSameValue(entry, kept?.logins.get(id)))
  const load = loadTab(tab, undefined, RELOAD_MS)
  await load.quiet
  const failure = await load.failure
  if (failure !== null) return `its page did not load (${failure})`
  await kept?.keep().catch(ignore)
  if (given.some(([id]) => kept?.logins.get(id)?.isGone)) return 'its site signed it out again'
  const isAsking = await runInPage(isolatedWorld(tab), asksForPassword, [], { timeoutMs: RELOAD_MS }).catch(() => false)
  return isAsking ? 'its page still asks for a password' : null
}

/** `keys` name the recipients that got the login whole. Lists the owners that were answered, and says why others were not. */
export async function answerWaiting(
  pool: Pool,
  waiting: SharePlan['waiting'],
  keys: string[],
  shared: Logins,
  sites: string[],
): Promise<{ answered: string[]; unanswered: string[] }> {
  const { store, openBrowsers, relay } = pool.deps
  // One after another, as each load may replace the site's token.
  const turns = new KeyedMutex()
  const doubtsByTab = new Map<string, Promise<string | null>>()
  const doubtOf = (request: SharePlan['waiting'][number]): Promise<string | null> | string => {
    const tab = openBrowsers.tab(request.tab)
    if (!tab || !isHelpedBy(request, keys)) return 'it did not get the whole login'
    const reload = (): Promise<string | null> => doubtAfterReload(pool, tab, shared)
    if (!doubtsByTab.has(tab.id)) doubtsByTab.set(tab.id, turns.run(`${tab.browser.id} ${tab.context}`, reload))
    return doubtsByTab.get(tab.id) ?? ''
  }
  const note = `The person signed in to ${someOf(sites)} elsewhere, and shared that login. Your tab was reloaded.`
  const [answered, unanswered] = [new Set<string>(), new Set<string>()]
  const doubts = await Promise.all(waiting.map(async (request) => doubtOf(request)))
  for (const [index, { id, tab, owner }] of waiting.entries()) {
    const record = store.state.tabs.get(tab)
    if (!record || !helpRequestsOf(record).some((request) => request.id === id)) continue
    if (doubts[index]) unanswered.add(`${owner ?? 'An agent'} was not answered, and still waits: ${doubts[index]}.`)
    else {
      relay.actions.answer(tab, { id, outcome: 'done', note })
      if (owner !== null) answered.add(owner)
    }
  }
  return { answered: [...answered], unanswered: [...unanswered] }
}
