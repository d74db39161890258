import { colorOf } from '../../shared/colors'
import type { SessionView } from '../../shared/sessions'
import { clip } from '../../shared/words'
import { withParts, type Lease, type Session, type State, type Subagent, type Transitions } from './model'
import { withoutGoneOwners } from './owners'
import { tabsToReopen } from './saved-tabs'
import { named, withNameSource } from './session-names'
import { isDeletedOnStop, usageOf, sessionUsages } from './session-usage'
import { withoutUnusedSubagents } from './subagents'
import { drop, patch, put, revise } from './tables'

const SHOWN_URL_LENGTH = 300

/** What one host leaves for the next. */
export interface Registry extends Pick<State, 'allPaused' | 'absentTakeOvers'> {
  sessions: Session[]
  leases: Lease[]
  subagents: Subagent[]
  paused: string[]
}

function loaded(state: State, stored: Session[]): State['sessions'] {
  const sessions = new Map(stored.map((session) => [session.key, session]))
  for (const session of stored.map(withNameSource))
    sessions.set(session.key, session.name === session.key ? named({ ...state, sessions }, session) : session)
  return sessions
}

export const sessionTransitions = {
  'keeping-set': (state, { keepsProfiles }: Pick<State, 'keepsProfiles'>) => withParts(state, { keepsProfiles }),

  'registry-loaded': (state, { sessions, leases, subagents, paused, allPaused, absentTakeOvers }: Registry) =>
    withoutUnusedSubagents(
      withParts(state, {
        sessions: loaded(state, sessions),
        leases: new Map(
          leases.filter(({ session }) => sessions.some(({ key }) => key === session)).map((lease) => [lease.id, lease]),
        ),
        subagents: new Map(subagents.map((subagent) => [subagent.owner, subagent])),
        paused: new Set(paused),
        allPaused,
        absentTakeOvers,
      }),
    ),

  'session-created': (state, { session }: { session: Session }) =>
    state.sessions.has(session.key) || state.clients.has(session.key)
      ? state
      : withParts(state, { sessions: put(state.sessions, session.key, named(state, withNameSource(session))) }),

  'session-changed': (state, { key, values }: { key: string; values: Partial<Omit<Session, 'key' | 'name'>> }) => {
    const before = state.sessions.get(key)
    if (!before) return state
    const { name } = named(state, { ...before, ...values }, before)
    return withParts(state, { sessions: patch<Session>(state.sessions, key, { ...values, name }) })
  },

  'session-removed': (state, { key }: { key: string }) => {
    if (!state.sessions.has(key)) return state
    const next = withoutUnusedSubagents(
      withParts(state, {
        sessions: drop(state.sessions, key),
        leases: revise(state.leases, (lease) => (lease.session === key ? null : lease)),
        paused: new Set([...state.paused].filter((owner) => owner !== key)),
      }),
    )
    return withParts(next, { tabs: withoutGoneOwners(next) })
  },

  'lease-taken': (state, { lease }: { lease: Lease }) =>
    state.sessions.has(lease.session) ? withParts(state, { leases: put(state.leases, lease.id, lease) }) : state,

  'lease-changed': (
    state,
    { id, values }: { id: string; values: Partial<Pick<Lease, 'holder' | 'ownersWithSettings'>> },
  ) => withParts(state, { leases: patch<Lease>(state.leases, id, values) }),

  'lease-ended': (state, { id }: { id: string }) =>
    withoutUnusedSubagents(withParts(state, { leases: drop(state.leases, id) })),
} satisfies Transitions

/** `exited` names the leases whose processes are known to have exited. */
export function sessionViews(state: State, exited: string[] = []): SessionView[] {
  const all = sessionUsages(state, exited)
  return [...state.sessions.values()].map((session) => {
    const { key, name, kind, project, branch, template, fresh } = session
    const { leases, tabs, browser, isUp } = usageOf(all, key)
    const parked = session.isParked === true && !isUp && leases.length > 0
    return {
      key,
      name,
      mode: kind.mode,
      ...(kind.mode === 'remote' && { remote: kind.remote }),
      status: !isUp ? 'stopped' : leases.length > 0 ? 'running' : 'idle',
      parked,
      parkedTabs:
        !isUp && (leases.length > 0 || session.isInterrupted)
          ? tabsToReopen(session).map(({ id, url, title = '' }) => ({ id, url: clip(url, SHOWN_URL_LENGTH), title }))
          : [],
      isDeletedOnStop: isDeletedOnStop(state, key),
      pid: state.browsers.get(browser ?? '')?.pid ?? null,
      browser,
      color: session.color ?? colorOf(key),
      leases,
      project,
      branch,
      worktree: branch === null ? null : project,
      repository: session.repository ?? null,
      template,
      port: session.port,
      fresh,
      tabs: browser === null ? tabsToReopen(session).length + tabs : tabs,
      lastUsedAt: session.lastUsedAt,
      reapAt: leases.length > 0 ? null : session.reapAt,
    }
  })
}
