import { activityTransitions } from './activity'
import { connectionTransitions } from './connections'
import { inboxTransitions } from './inbox'
import type { State } from './model'
import { pairingTransitions } from './pairings'
import { remoteTransitions } from './remotes'
import { restTransitions } from './rest'
import { lifeTransitions } from './session-life'
import { sessionTransitions } from './sessions'
import { subagentTransitions } from './subagents'
import { tabTransitions } from './tabs'
import { waitTransitions } from './waits'

export const emptyState: State = {
  browsers: new Map(),
  clients: new Map(),
  contexts: new Map(),
  tabs: new Map(),
  activity: new Map(),
  sessions: new Map(),
  leases: new Map(),
  calls: new Map(),
  subagents: new Map(),
  pairings: new Map(),
  remotes: new Map(),
  paused: new Set(),
  allPaused: false,
  keepsProfiles: true,
  absentTakeOvers: [],
  notices: [],
  waits: new Map(),
  inbox: new Map(),
}

const transitions = {
  ...connectionTransitions,
  ...tabTransitions,
  ...sessionTransitions,
  ...subagentTransitions,
  ...lifeTransitions,
  ...activityTransitions,
  ...restTransitions,
  ...pairingTransitions,
  ...remoteTransitions,
  ...waitTransitions,
  ...inboxTransitions,
}

type DataOf<Transition> = Transition extends (state: State, event: infer Data) => State ? Data : never

export type StateEvent = {
  [Type in keyof typeof transitions]: { type: Type } & DataOf<(typeof transitions)[Type]>
}[keyof typeof transitions]

/** The one way that state changes. An event that no longer applies, as after a race, gives the same state back. */
export function transition(state: State, event: StateEvent): State {
  return (transitions[event.type] as (state: State, event: StateEvent) => State)(state, event)
}
