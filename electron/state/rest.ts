// Which tabs may rest and which sessions may park, as far as the state can tell. Pages are asked the rest.
import { sessionOf } from '../../shared/names'
import { activityOf } from './activity'
import { withParts, type State, type Tab, type Transitions } from './model'
import { canReopen, tabsOfPlacement } from './saved-tabs'
import { isInPersonsChrome } from './session-kind'
import { hostOf, sessionUsages, usageOf, type SessionUsage } from './session-usage'
import { drop, put } from './tables'
import { approvalsIn } from './waits'

/** A tab that is awake though nothing needs it, or a running session that only idle agents lease. */
export interface RestCandidate {
  kind: 'awake' | 'quiet'
  id: string
  isQuiet: true
}

export const restTransitions = {
  /** `by` is 1 when a tool call begins or goes on, and -1 when one ends or waits. */
  'calls-counted': (state, { lease, by }: { lease: string; by: number }) => {
    const calls = (state.calls.get(lease) ?? 0) + by
    return withParts(state, { calls: calls > 0 ? put(state.calls, lease, calls) : drop(state.calls, lease) })
  },
} satisfies Transitions

/** The sessions with no tool call running and no script connected. */
function quietKeys(state: State, usages = sessionUsages(state)): Set<string> {
  const calling = new Set([...state.calls.keys()].map((lease) => state.leases.get(lease)?.session))
  const isQuiet = (key: string): boolean =>
    !calling.has(key) && usageOf(usages, key).leases.every(({ kind }) => kind !== 'connection')
  return new Set(
    [...state.sessions.values()].flatMap(({ key, phase }) => (phase === 'running' && isQuiet(key) ? key : [])),
  )
}

function isInUse(state: State, tab: Tab): boolean {
  const { recording, liveViewers, isInspected } = activityOf(state, tab.id)
  const isAsking = approvalsIn(state).some((approval) => approval.tab === tab.id)
  return isAsking || tab.controlMode === 'person' || tab.viewOnly || recording || liveViewers > 0 || isInspected
}

/** Those of quiet sessions, and unclaimed ones. A plain client is a script, so its tabs stay awake. */
export function tabsThatMayRest(state: State, quiet = quietKeys(state)): Tab[] {
  return [...state.tabs.values()].filter(
    (tab) => (tab.owner === null || quiet.has(sessionOf(tab.owner))) && !isInUse(state, tab),
  )
}

/** Sessions that only MCPs lease, and all of whose tabs would come back as they are. */
function keysThatMayPark(state: State, quiet: Set<string>, usages: Map<string, SessionUsage>): string[] {
  const connected = new Set([...state.clients.values()].map(({ owner }) => owner))
  const withSettings = [...state.leases.values()].flatMap(({ session, ownersWithSettings = [] }) =>
    ownersWithSettings.some((owner) => connected.has(owner)) ? session : [],
  )
  return [...quiet].filter((key) => {
    if (withSettings.includes(key)) return false
    const { leases } = usageOf(usages, key)
    const placement = state.sessions.get(key)?.placement
    // Tabs in the person's Chrome are not saved.
    if (!placement || isInPersonsChrome(placement) || leases.length === 0 || leases.some(({ kind }) => kind !== 'mcp'))
      return false
    const saved = new Set(tabsOfPlacement(state, key, placement))
    return [...state.tabs.values()]
      .filter((tab) => hostOf(state, tab) === key || (tab.owner !== null && sessionOf(tab.owner) === key))
      .every((tab) => saved.has(tab) && canReopen(tab) && !tab.dialog && !tab.help && !isInUse(state, tab))
  })
}

export function restCandidates(state: State): RestCandidate[] {
  const usages = sessionUsages(state)
  const quiet = quietKeys(state, usages)
  const awake = tabsThatMayRest(state, quiet).filter(({ id }) => activityOf(state, id).rest === 'awake')
  return [
    ...awake.map(({ id }) => ({ kind: 'awake', id, isQuiet: true }) as const),
    ...keysThatMayPark(state, quiet, usages).map((id) => ({ kind: 'quiet', id, isQuiet: true }) as const),
  ]
}
