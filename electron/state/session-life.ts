// A session's life as a state machine: `nextStep` compares what a session should be with what it is,
// and sessions/reconciler.ts runs that step and reports back with these transitions.
import { withParts, type Placement, type Session, type State, type Transitions } from './model'
import { hasOwnChrome } from './session-kind'
import { sessionUsages, usageOf } from './session-usage'
import { patch, revise } from './tables'

export type Step =
  /** `slot` is the lowest number that no other session's Chrome has; null in a mode without a Chrome of its own. */
  | { type: 'start'; slot: number | null }
  | { type: 'stop' }
  | { type: 'delete' }
  /** `maxBrowsers` is reached, and this other session has to stop first. */
  | { type: 'make-room'; other: string }
  /** `maxBrowsers` is reached, and all these sessions are leased. */
  | { type: 'refuse'; others: Session[] }

type Life = Pick<Session, 'goal' | 'stopRequest' | 'phase' | 'slot' | 'placement'>

export const STOPPED: Life = { goal: 'stopped', stopRequest: null, phase: 'stopped', slot: null, placement: null }

function startStep(state: State, session: Session, maxBrowsers: number): Step {
  if (!hasOwnChrome(session)) return { type: 'start', slot: null }
  const others = [...state.sessions.values()].filter(({ slot }) => slot !== null)
  if (others.length < maxBrowsers) {
    let slot = 0
    while (others.some((other) => other.slot === slot)) slot++
    return { type: 'start', slot }
  }
  const usages = sessionUsages(state)
  const isSpare = ({ key, phase }: Session): boolean => phase === 'running' && usageOf(usages, key).leases.length === 0
  const other =
    others.find(({ goal }) => goal !== 'running') ??
    others.filter(isSpare).sort((a, b) => a.lastUsedAt - b.lastUsedAt)[0]
  return other ? { type: 'make-room', other: other.key } : { type: 'refuse', others }
}

/** Null while a step is under way, and when the session is what it should be. */
export function nextStep(state: State, key: string, maxBrowsers: number): Step | null {
  const session = state.sessions.get(key)
  if (!session || session.phase === 'starting' || session.phase === 'stopping') return null
  if (session.stopRequest) return { type: 'stop' }
  if (session.goal === 'deleted') return { type: 'delete' }
  return session.goal === 'running' && session.phase === 'stopped' ? startStep(state, session, maxBrowsers) : null
}

function change(state: State, key: string, valuesFor: (session: Session) => Partial<Session>): State {
  const session = state.sessions.get(key)
  return session ? withParts(state, { sessions: patch(state.sessions, key, valuesFor(session)) }) : state
}

export interface GoalSet {
  key: string
  goal: Session['goal']
  /** With the goal `running`: stop first. */
  restart?: boolean
  force?: boolean
  /** With the goal `stopped`: only until its agent's next call. */
  park?: boolean
}

export const lifeTransitions = {
  'session-goal-set': (state, { key, goal, restart = false, force = false, park = false }: GoalSet) =>
    change(state, key, (session) => {
      // A deletion cannot be called off.
      if (session.goal === 'deleted') return {}
      if (goal === 'running' && !restart) return { goal }
      const stopRequest = { force: force || goal === 'deleted' || session.stopRequest?.force === true }
      return { goal, stopRequest, isParked: park }
    }),

  'session-starting': (state, { key, slot }: { key: string; slot: number | null }) =>
    change(state, key, () => ({ phase: 'starting', slot })),

  'session-started': (state, { key, placement }: { key: string; placement: Placement }) =>
    change(state, key, () => ({ phase: 'running', placement, isParked: false, isInterrupted: false })),

  'session-start-failed': (state, { key }: { key: string }) =>
    change(state, key, ({ goal, stopRequest }) => ({
      ...STOPPED,
      stopRequest,
      goal: goal === 'running' ? 'stopped' : goal,
    })),

  'session-stopping': (state, { key }: { key: string }) =>
    change(state, key, () => ({ phase: 'stopping', stopRequest: null })),

  'session-stopped': (state, { key }: { key: string }) =>
    change(state, key, () => ({ phase: 'stopped', slot: null, placement: null })),

  /** It goes on running, unless its browser has gone meanwhile. A stop that was requested since is still tried. */
  'session-stop-failed': (state, { key }: { key: string }) =>
    change(state, key, ({ goal, stopRequest, placement }) => {
      if (!placement) return { phase: 'stopped', slot: null }
      return { phase: 'running', isParked: false, goal: stopRequest || goal === 'deleted' ? goal : 'running' }
    }),

  'session-delete-failed': (state, { key }: { key: string }) => change(state, key, () => STOPPED),
} satisfies Transitions

/** The sessions after a browser has gone. One that ran there stays stopped until it is next asked for. */
export function withoutPlacementsIn({ sessions }: State, browser: string): State['sessions'] {
  return revise(sessions, (session): Session => {
    if (session.placement?.browser !== browser) return session
    if (session.phase === 'stopping') return { ...session, placement: null }
    return {
      ...session,
      ...STOPPED,
      ...(session.stopRequest && { goal: session.goal, stopRequest: session.stopRequest }),
    }
  })
}
