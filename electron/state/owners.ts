// Who may own tabs, and who is offered which.
import { isWithin, sessionOf } from '../../shared/names'
import type { ClientRecord, State, Tab } from './model'
import { revise, type Table } from './tables'

const PAST_OWNERS_KEPT = 8
const TAKE_OVERS_KEPT = 100

/** A plain client is an owner while it is connected, a subagent until it ends, and a session always. */
export function isOwner(state: State, name: string): boolean {
  return state.sessions.has(name) || state.subagents.has(name) || state.clients.get(name)?.owner === name
}

/** A session's pause covers its subagents, except one that the person resumed during "pause all". */
export function isPaused({ allPaused, paused, subagents }: State, owner: string): boolean {
  if (allPaused || paused.size === 0) return allPaused
  return paused.has(owner) || (paused.has(sessionOf(owner)) && !subagents.get(owner)?.isResumed)
}

export function tabsOf(state: State, owner: string): Tab[] {
  return [...state.tabs.values()].filter((tab) => tab.owner === owner)
}

/** With those of its subagents, for a session. */
export function tabsWithin(state: State, owner: string): Tab[] {
  return [...state.tabs.values()].filter((tab) => isWithin(tab.owner, owner))
}

function isClaimable(tab: Tab): boolean {
  return tab.owner === null && !tab.viewOnly && tab.health !== 'crashed' && !tab.dialog && tab.controlMode === 'agent'
}

/** Whether this unclaimed tab is announced to the client, which may then claim it. */
export function isOffered(state: State, tab: Tab, client: ClientRecord): boolean {
  if (!isClaimable(tab) || tab.barred.some((name) => isWithin(client.owner, name))) return false
  const context = state.contexts.get(tab.context)
  if (context)
    return context.kind === 'jar' ? context.owner === sessionOf(client.owner) : tab.pastOwners.includes(client.owner)
  if (client.isolate) return false
  return tab.pastOwners.includes(client.owner) || (client.offers && tab.browser === client.browser)
}

/** Whether any caller at all may list and claim it: it is in nobody's jar, and nobody's own browser. */
export function isOnPublicOffer(state: State, tab: Tab): boolean {
  return isClaimable(tab) && !state.contexts.has(tab.context) && state.browsers.get(tab.browser)?.owner === null
}

export function maySee(state: State, tab: Tab, client: ClientRecord): boolean {
  return tab.owner === client.owner || isOffered(state, tab, client)
}

/** Whether the person opened this tab in their own browser, so that only they may have it closed. */
export function isPersonal(state: State, tab: Tab): boolean {
  return tab.openedBy === 'person' && state.browsers.get(tab.browser)?.personal === true
}

/** The take-overs of tabs that can outlive the host's connection: those in every remote browser, or in one. */
export function remoteTakeOvers({ tabs, browsers, absentTakeOvers }: State, only?: string): readonly string[] {
  const present = [...tabs.values()].filter(
    ({ controlMode, browser }) =>
      controlMode === 'person' && (only ?? browser) === browser && browsers.get(browser)?.kind === 'remote',
  )
  if (present.length === 0) return absentTakeOvers
  return [...absentTakeOvers, ...present.map(({ id }) => id)].slice(-TAKE_OVERS_KEPT)
}

export function withOwner(tab: Tab, owner: string | null): Tab {
  if (tab.owner === owner) return tab
  const past = tab.owner
  const pastOwners = past
    ? [past, ...tab.pastOwners.filter((name) => name !== past)].slice(0, PAST_OWNERS_KEPT)
    : tab.pastOwners
  const barred = tab.barred.filter((name) => !isWithin(owner, name))
  return {
    ...tab,
    owner,
    pastOwners,
    barred,
    help: null,
    laterHelp: [],
    handoff: null,
    lastMove: null,
    selection: null,
  }
}

/** The tabs, with those of an owner that is gone unclaimed. Every transition that removes an owner ends with this. */
export function withoutGoneOwners(state: State): Table<Tab> {
  return revise(state.tabs, (tab) => (tab.owner === null || isOwner(state, tab.owner) ? tab : withOwner(tab, null)))
}
