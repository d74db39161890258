// Which tab a window mirrors, and what it says about it.
import { sessionOf } from '../../shared/names'
import { clip, titleOf } from '../../shared/words'
import { activityOf } from '../state/activity'
import { ownerColor } from '../state/colors'
import type { State, Tab } from '../state/model'
import { nameOf } from '../state/owner-names'
import { isPaused } from '../state/owners'
import type { MirrorView } from './mirror-page'

/** The one that the person has, or else the one that an agent acted on last. */
export function currentOf(state: State, tabs: Tab[]): Tab | undefined {
  const rank = (tab: Tab): number =>
    (activityOf(state, tab.id).lastAction?.at ?? tab.openedAt) * (tab.controlMode === 'person' ? 2 : 1)
  return tabs.reduce<Tab | undefined>((best, tab) => (!best || rank(tab) >= rank(best) ? tab : best), undefined)
}

function doingOf(state: State, tab: Tab): string {
  if (tab.controlMode === 'person') return 'You have control. It waits until you hand back.'
  if (tab.help) return `Asks for your help: ${tab.help.reason}`
  if (tab.owner !== null && isPaused(state, tab.owner)) return 'Paused'
  return activityOf(state, tab.id).lastAction?.text ?? ''
}

/** `session` is the one whose window it is. The shared Chrome's own window is named for the tab's owner. */
export function viewOf(state: State, session: string | null, tab: Tab | undefined): MirrorView {
  const holder = session ?? (tab?.owner && sessionOf(tab.owner))
  const name = clip(holder ? nameOf(state, holder) : 'Shared Chrome', 80)
  return {
    title: tab ? `${name} · ${clip(titleOf(tab), 80)}` : name,
    name: tab?.owner ? clip(nameOf(state, tab.owner), 160) : name,
    color: holder ? ownerColor(state, holder) : 'gray',
    address: clip(tab?.url.replace(/^https?:\/\//, '') ?? '', 200),
    doing: clip(tab ? doingOf(state, tab) : '', 200),
    action: !tab ? null : tab.controlMode === 'person' ? 'Hand back' : 'Take over',
  }
}
