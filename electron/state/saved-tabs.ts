// Which tabs a session gets back at its next start.
import { isLaunch, sessionOf } from '../../shared/names'
import { clip } from '../../shared/words'
import type { Placement, SavedTab, Session, State, Tab } from './model'
import { hasOwnLogins, isInPersonsChrome } from './session-kind'
import { hostOf } from './session-usage'

export const SAVED_URL_LENGTH = 1 << 16
const SAVED_TITLE_LENGTH = 200

export const isBlank = (url: string): boolean => url === '' || url === 'about:blank'

/** A session's tabs in its own Chrome or jar include those that it handed over. In a shared profile they are those it owns. */
export function tabsOfPlacement(state: State, key: string, placement: Placement): Tab[] {
  const { browser, context } = placement
  const here = [...state.tabs.values()].filter((tab) => tab.browser === browser && tab.context === context)
  const hasOwnJar = hasOwnLogins(placement)
  return here.filter((tab) => (hasOwnJar ? hostOf(state, tab) : tab.owner && sessionOf(tab.owner)) === key)
}

export function canReopen({ url }: Pick<Tab, 'url'>): boolean {
  return url.length <= SAVED_URL_LENGTH && !/^(blob|devtools|chrome-error):/.test(url)
}

/** A tab of a launch under `tabyard run` is not saved, unless the person has taken it over. */
export function endsWithLaunch({ owner, controlMode }: Tab): boolean {
  return owner !== null && isLaunch(owner) && controlMode === 'agent'
}

/** The tabs that a stop saves, in the order of the session's `savedTabs`. */
export function inSavedOrder(tabs: Tab[]): Tab[] {
  return tabs.filter((tab) => canReopen(tab) && !endsWithLaunch(tab)).sort((a, b) => a.openedAt - b.openedAt)
}

export function asSavedTab({ id, url, title, loadingUrl, controlMode, owner, selection, barred }: Tab): SavedTab {
  return {
    id,
    url: isBlank(url) ? (loadingUrl ?? 'about:blank') : url,
    title: clip(title, SAVED_TITLE_LENGTH),
    takenOver: controlMode === 'person',
    ...(owner !== null && owner !== sessionOf(owner) && { subagent: owner }),
    ...(owner === null && barred.length > 0 && { isReleased: true }),
    ...(selection && { selection }),
  }
}

/** A reopened tab goes back to the subagent that had it, if that is one of this session's and has not ended. */
export function ownerOfSaved(state: State, key: string, { subagent = key }: SavedTab): string {
  return state.subagents.has(subagent) && sessionOf(subagent) === key ? subagent : key
}

/** Nothing opens in the person's own Chrome unasked. Tabs saved in another mode are kept for a return to one. */
export function tabsToReopen(session: Session): readonly SavedTab[] {
  return isInPersonsChrome(session) ? [] : session.savedTabs
}
