import { withoutCredentials } from '../../shared/address'
import type { Dialog } from '../../shared/api'
import { sessionOf } from '../../shared/names'
import { withParts, type SavedTab, type State, type Tab, type Transitions } from './model'
import { isOffered, isOwner, withOwner } from './owners'
import { drop, patch, put, revise } from './tables'

export interface TabOpened extends Pick<Tab, 'id' | 'browser' | 'context' | 'url' | 'title'> {
  at: number
  /** The owner whose `Target.createTarget` made it; null for an agent with no id. */
  creator?: string | null
  /** The tab that opened it. */
  opener?: string
  viewOnly?: boolean
}

function change(state: State, tab: string, values: Partial<Tab>): State {
  return withParts(state, { tabs: patch(state.tabs, tab, values) })
}

/** A password in an address stays out of the state. A page with no title has its address for one. */
function described({ url, title }: Pick<Tab, 'url' | 'title'>): Pick<Tab, 'url' | 'title'> {
  return { url: withoutCredentials(url), title: withoutCredentials(title) }
}

function open(state: State, { at, creator, opener: openerId, viewOnly = false, ...facts }: TabOpened): State {
  const browser = state.browsers.get(facts.browser)
  if (!browser || state.tabs.has(facts.id)) return state
  const opener = openerId === undefined ? undefined : state.tabs.get(openerId)
  const inherited = opener ? opener.owner : (state.contexts.get(facts.context)?.owner ?? browser.owner)
  const heir = creator === undefined ? inherited : creator
  const owner = heir !== null && isOwner(state, heir) ? heir : null
  const byAgent =
    creator !== undefined || (opener !== undefined && opener.owner !== null && opener.controlMode === 'agent')
  const wasTakenOver = state.absentTakeOvers.includes(facts.id)
  const tab: Tab = {
    ...facts,
    ...described(facts),
    owner,
    opener: opener?.id ?? null,
    pastOwners: heir !== null && owner === null ? [heir] : [],
    barred: opener?.owner === null ? opener.barred : [],
    openedBy: byAgent ? 'agent' : 'person',
    openedAt: at,
    viewOnly,
    health: 'ok',
    // A sign-in popup is as private as the page that the person opened it from.
    controlMode: wasTakenOver ? 'person' : (opener?.controlMode ?? 'agent'),
    dialog: null,
    help: null,
    laterHelp: [],
    loginOffer: null,
    servedFrom: null,
    loads: 0,
    handoff: null,
    lastMove: null,
    loadingUrl: null,
    selection: null,
  }
  const absentTakeOvers = wasTakenOver ? state.absentTakeOvers.filter((id) => id !== tab.id) : state.absentTakeOvers
  return withParts(state, { tabs: put(state.tabs, tab.id, tab), absentTakeOvers })
}

/** A change of owner that has an id can be undone. */
function moved(tab: Tab, owner: string | null, id: string | undefined): Tab {
  return { ...withOwner(tab, owner), lastMove: id === undefined ? null : { id, from: tab.owner, isUndone: false } }
}

/** A tab that the person took away is no longer offered to its owner's session. */
function released(tab: Tab, owner: string, move?: string): Tab {
  return { ...moved(tab, null, move), barred: [...tab.barred, sessionOf(owner)] }
}

/** Takes over or hands back a tab with its popups. A popup that another owner has now is not taken over. */
function setControlMode(state: State, id: string, controlMode: Tab['controlMode']): State {
  const owner = state.tabs.get(id)?.owner
  // Popups come after their opener in the table, so one pass finds them all.
  const family = new Set([id])
  const tabs = revise(state.tabs, (tab) => {
    const isPopup = tab.opener !== null && family.has(tab.opener) && (controlMode === 'agent' || tab.owner === owner)
    if (tab.id !== id && !isPopup) return tab
    if (tab.controlMode === controlMode) return tab
    family.add(tab.id)
    return { ...tab, controlMode }
  })
  return withParts(state, { tabs })
}

export const tabTransitions = {
  'tab-opened': open,

  'tab-reopened': (state, { tab, saved }: { tab: string; saved: SavedTab }) => {
    const { url, takenOver, subagent, selection = null } = saved
    const isOrphan = subagent !== undefined && !state.subagents.has(subagent)
    const opened = state.tabs.get(tab)
    return change(state, tab, {
      ...(saved.isReleased && opened?.owner && released(opened, opened.owner)),
      earlierId: saved.id,
      loadingUrl: url,
      controlMode: takenOver ? 'person' : 'agent',
      selection: isOrphan ? 'inherited' : selection,
    })
  },

  'tab-selected': (state, event: { tab: string; owner: string }) => {
    const selected = state.tabs.get(event.tab)
    if (selected?.owner !== event.owner || selected.selection === 'current') return state
    const tabs = revise(state.tabs, (tab): Tab => {
      if (tab === selected) return { ...tab, selection: 'current' }
      return tab.owner === event.owner && tab.selection === 'current' ? { ...tab, selection: null } : tab
    })
    return withParts(state, { tabs })
  },

  'tab-closed': (state, { tab }: { tab: string }) => withParts(state, { tabs: drop(state.tabs, tab) }),

  'tab-described': (state, { tab, url, title }: { tab: string; url: string; title: string }) =>
    change(state, tab, described({ url, title })),

  'frame-navigated': (state, event: { tab: string; url: string; isMainFrame: boolean }) =>
    event.isMainFrame
      ? change(state, event.tab, {
          url: withoutCredentials(event.url),
          loads: (state.tabs.get(event.tab)?.loads ?? 0) + 1,
          loadingUrl: null,
          health: 'ok',
          dialog: null,
        })
      : state,

  'tab-served': (state, { tab, servedFrom }: { tab: string } & Pick<Tab, 'servedFrom'>) =>
    change(state, tab, { servedFrom }),

  'tab-crashed': (state, { tab }: { tab: string }) => change(state, tab, { health: 'crashed', dialog: null }),

  'tab-probed': (state, { tab, answered }: { tab: string; answered: boolean }) =>
    state.tabs.get(tab)?.health === 'crashed'
      ? state
      : change(state, tab, { health: answered ? 'ok' : 'unresponsive' }),

  'dialog-changed': (state, { tab, dialog }: { tab: string; dialog: Dialog | null }) => change(state, tab, { dialog }),

  'tab-claimed': (state, event: { tab: string; client: string }) => {
    const tab = state.tabs.get(event.tab)
    const client = state.clients.get(event.client)
    return tab && client && isOffered(state, tab, client) ? change(state, tab.id, withOwner(tab, client.owner)) : state
  },

  'tab-released': (state, event: { tab: string; move?: string }) => {
    const tab = state.tabs.get(event.tab)
    return tab && tab.owner !== null ? change(state, tab.id, released(tab, tab.owner, event.move)) : state
  },

  'tab-assigned': (state, event: { tab: string; owner: string; at: number; move?: string }) => {
    const tab = state.tabs.get(event.tab)
    if (!tab || tab.owner === event.owner || !isOwner(state, event.owner)) return state
    return change(state, tab.id, { ...moved(tab, event.owner, event.move), handoff: { from: tab.owner, at: event.at } })
  },

  'move-undone': (state, event: { tab: string }) => {
    const tab = state.tabs.get(event.tab)
    const move = tab?.lastMove
    if (!tab || !move || move.isUndone || (move.from !== null && !isOwner(state, move.from))) return state
    const undone = withOwner(tab, move.from)
    // Whoever was handed the tab by mistake keeps no claim on it.
    const barred = tab.owner === null ? undone.barred : [...undone.barred, tab.owner]
    const pastOwners = undone.pastOwners.filter((name) => name !== tab.owner)
    return change(state, tab.id, { ...undone, barred, pastOwners, lastMove: { ...move, isUndone: true } })
  },

  'tab-taken-over': (state, { tab }: { tab: string }) => setControlMode(state, tab, 'person'),

  'tab-handed-back': (state, { tab }: { tab: string }) => setControlMode(state, tab, 'agent'),

  'login-offered': (state, { tab, sites }: { tab: string; sites: string[] | null }) =>
    change(state, tab, { loginOffer: sites }),
} satisfies Transitions
