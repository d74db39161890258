// Everything that the command palette offers.
import { ArrowRightLeft, Keyboard, LayoutGrid, List, Moon, Plus, Recycle, ScanEye, Sun, SunMoon } from 'lucide-react'
import type { OwnerView, Snapshot, TabView } from '../../shared/api'
import { clip, titleOf } from '../../shared/words'
import { available, withoutKey, type Action } from '../actions/action'
import { approvalActions } from '../actions/answer-actions'
import { assignAllTabs, assignTab } from '../actions/handoff'
import { ownerActions, pauseAllAction } from '../actions/owner-actions'
import { undoShareAction, type LastShare } from '../actions/share-actions'
import { ownerName, tabActions } from '../actions/tab-actions'
import { shortUrl } from '../model/format'
import { bringsLogins, canTake } from '../model/groups'
import { PAGES } from '../shell/page-list'
import { openOverlay } from '../state/overlay'
import { usePreferences } from '../state/preferences'
import { openPage, viewTab } from '../state/view'

export interface PaletteCommand extends Action {
  id: string
  group: string
  /** Whom or what it acts on. */
  detail?: string
}

const grouped = (
  group: string,
  subject: string,
  actions: (Action & { id?: string })[],
  detail?: string,
): PaletteCommand[] =>
  actions.map((action) => ({ detail, ...action, group, id: `${group} ${subject} ${action.id ?? action.label}` }))

function general({ allPaused }: Snapshot, lastShare: LastShare | null): Action[] {
  return [
    pauseAllAction(allPaused),
    { label: 'Connect an agent', icon: Plus, run: () => openOverlay({ type: 'connect' }) },
    { label: 'Reap idle sessions', icon: Recycle, run: () => openOverlay({ type: 'reap' }) },
    { label: 'Show tabs as a grid', icon: LayoutGrid, run: () => usePreferences.setState({ layout: 'grid' }) },
    { label: 'Show tabs as a list', icon: List, run: () => usePreferences.setState({ layout: 'list' }) },
    { label: 'Light theme', icon: Sun, run: () => usePreferences.setState({ theme: 'light' }) },
    { label: 'Dark theme', icon: Moon, run: () => usePreferences.setState({ theme: 'dark' }) },
    { label: 'System theme', icon: SunMoon, run: () => usePreferences.setState({ theme: 'system' }) },
    { label: 'Keyboard shortcuts', icon: Keyboard, key: '?', run: () => openOverlay({ type: 'shortcuts' }) },
    // Last, as it arrives a moment after the palette has opened.
    ...available(undoShareAction(lastShare)),
  ]
}

function handoffs({ owners }: Snapshot, tab: TabView): (Action & { id: string })[] {
  return owners
    .filter((to) => canTake(to, tab))
    .map((to) => ({
      id: `to ${to.id}`,
      label: `Hand to ${to.name}${bringsLogins(tab, to) ? ', with its logins' : ''}`,
      icon: ArrowRightLeft,
      run: () => assignTab(tab, to),
    }))
}

function ofOwners({ owners, tabs }: Snapshot): PaletteCommand[] {
  const wholeHandoffs = (from: OwnerView): (Action & { id: string })[] => {
    const own = tabs.find((tab) => tab.owner === from.id)
    return owners
      .filter((to) => own && canTake(to, own))
      .map((to) => ({
        id: to.id,
        label: `Hand all tabs of ${from.name} to ${to.name}`,
        icon: ArrowRightLeft,
        run: () => assignAllTabs(from, to),
      }))
  }
  return [
    ...owners.flatMap((owner) => grouped('Agents', owner.id, ownerActions(owner), owner.name)),
    ...owners.flatMap((owner) => grouped('Handoffs', owner.id, wholeHandoffs(owner))),
  ]
}

/** `current` is the tab that is open or has the focus. The actions of other tabs and of agents show only in a search. */
export function paletteCommands(
  state: Snapshot,
  current: string | undefined,
  searching: boolean,
  lastShare: LastShare | null,
): PaletteCommand[] {
  const name = (tab: TabView): string => clip(titleOf(tab), 80)
  const chosen = state.tabs.find(({ id }) => id === current)
  const open = (tab: TabView): PaletteCommand[] =>
    grouped(
      tab.help ? 'Waiting for you' : 'Tabs',
      tab.id,
      [{ id: 'open', label: name(tab), icon: ScanEye, run: () => viewTab(tab.id) }],
      `${ownerName(tab.owner)} · ${tab.help?.reason ?? shortUrl(tab.url)}`,
    )
  const pages = PAGES.map(({ page, label, icon }, index) => ({
    label,
    icon,
    key: String(index + 1),
    run: () => openPage(page),
  }))
  const actionsOf = (tab: TabView): Action[] => [...tabActions(tab).map(withoutKey), ...handoffs(state, tab)]
  const others = searching ? state.tabs.filter((tab) => tab !== chosen) : []
  // The first is harmless, since Enter runs it.
  const approvals = state.approvals.flatMap((approval) => {
    const { allow, always, deny } = approvalActions(approval)
    const look = approval.tab !== null && {
      label: 'Look before answering',
      icon: ScanEye,
      run: () => viewTab(approval.tab),
    }
    const detail = `${ownerName(approval.owner)} · ${approval.what}`
    return grouped('Waiting for you', approval.id, available(look, deny, allow, always), detail)
  })
  return [
    ...state.tabs.filter((tab) => tab.help).flatMap(open),
    ...approvals,
    ...(chosen ? grouped('This tab', '', actionsOf(chosen), name(chosen)) : []),
    ...(searching ? grouped('Go to', '', pages) : []),
    ...state.tabs.filter((tab) => !tab.help).flatMap(open),
    ...grouped('Commands', '', general(state, lastShare)),
    ...(searching ? ofOwners(state) : grouped('Go to', '', pages)),
    ...others.flatMap((tab) => grouped('Tab actions', tab.id, actionsOf(tab), name(tab))),
  ]
}
