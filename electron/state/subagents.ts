// Subagents: owners inside a session, with its browser and logins and with tabs of their own.
import { isLaunch, sessionOf } from '../../shared/names'
import { withParts, type State, type Subagent, type Tab, type Transitions } from './model'
import { withOwner } from './owners'
import { patch, put, revise } from './tables'

/** A subagent's tabs pass to its session, whose agent stays on the tab that it was on. */
function without(state: State, hasEnded: (subagent: Subagent) => boolean): State {
  const subagents = revise(state.subagents, (subagent) => (hasEnded(subagent) ? null : subagent))
  if (subagents === state.subagents) return state
  const isGone = (owner: string): boolean => state.subagents.has(owner) && !subagents.has(owner)
  const tabs = revise(state.tabs, (tab): Tab => {
    if (tab.owner === null || !isGone(tab.owner)) return tab
    return { ...withOwner(tab, sessionOf(tab.owner)), selection: 'inherited' }
  })
  return withParts(state, { subagents, tabs, paused: new Set([...state.paused].filter((owner) => !isGone(owner))) })
}

/** Ends the subagents that have neither their lease nor a connection. Whatever ends either of those calls this. */
export function withoutUnusedSubagents(state: State): State {
  const isConnected = (owner: string): boolean => [...state.clients.values()].some((client) => client.owner === owner)
  return without(
    state,
    ({ owner, lease }) => !state.sessions.has(sessionOf(owner)) || !(state.leases.has(lease) || isConnected(owner)),
  )
}

const NAMES_KEPT = 100

/** Its type, with a number if another of its session has or had that. A launch is a passing thing, so only live ones count. */
function withName(state: State, owner: string, type: string): { name: string; sessions: State['sessions'] } {
  const key = sessionOf(owner)
  const past = state.sessions.get(key)?.subagentNames ?? []
  const earlier = past.find((each) => each.owner === owner)
  if (earlier) return { name: earlier.name, sessions: state.sessions }
  const taken = new Set(
    [...past, ...state.subagents.values()].flatMap((each) => (sessionOf(each.owner) === key ? [each.name] : [])),
  )
  let name = type
  for (let number = 2; taken.has(name); number++) name = `${type} ${number}`
  const subagentNames = [...past, { owner, name }].slice(-NAMES_KEPT)
  return { name, sessions: isLaunch(owner) ? state.sessions : patch(state.sessions, key, { subagentNames }) }
}

export const subagentTransitions = {
  /** For one that exists, an MCP's lease replaces the earlier one, and a connection's does not. */
  'subagent-started': (state, { owner, name: type, lease }: Omit<Subagent, 'name'> & { name?: string }) => {
    const known = state.subagents.get(owner)
    const { session, kind } = state.leases.get(lease) ?? {}
    if (session !== sessionOf(owner)) return state
    const { name, sessions } =
      type && !known?.name ? withName(state, owner, type) : { ...state, name: known?.name ?? null }
    const next = {
      ...known,
      owner,
      name,
      lease: known && kind !== 'mcp' && state.leases.has(known.lease) ? known.lease : lease,
    }
    if (known?.name === next.name && known.lease === next.lease) return state
    // One that was taken for ended and calls again gets back the tabs that its session has not used since.
    const tabs = revise(state.tabs, (tab) =>
      !known && tab.selection === 'inherited' && tab.pastOwners[0] === owner ? withOwner(tab, owner) : tab,
    )
    return withParts(state, { subagents: put(state.subagents, owner, next), tabs, sessions })
  },

  'subagent-ended': (state, event: { owner: string }) => without(state, ({ owner }) => owner === event.owner),
} satisfies Transitions
