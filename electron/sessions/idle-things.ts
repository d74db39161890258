// What nobody is using, as a plain reading of the state.
import type { Session, State } from '../state/model'
import { isPersonal } from '../state/owners'
import type { RestCandidate } from '../state/rest'
import { tabsToReopen } from '../state/saved-tabs'
import { isInSharedChrome } from '../state/session-kind'
import { hostOf, usageOf, sessionUsages } from '../state/session-usage'

/**
 * - `temporary`: a session whose lease has ended, to be deleted at once.
 * - `empty` and `idle`: a running session with no lease, without and with tabs.
 * - `stopped`: a session that is only a profile.
 * - `tab`: an unclaimed tab that an agent opened. `jar`: an `isolate` jar whose client is away.
 * - `browser`: a remote or Playwright browser that exists for one owner, who has left; or the shared Chrome, empty.
 */
export interface IdleThing {
  kind: 'temporary' | 'empty' | 'idle' | 'stopped' | 'tab' | 'jar' | 'browser'
  id: string
  isSession?: boolean
}

/** Unique among idle things. A session keeps its name, and so its idle time, when its last tab closes. */
export const nameOf = ({ kind, id }: IdleThing | RestCandidate): string => `${kind === 'empty' ? 'idle' : kind} ${id}`

function idleSessions(state: State): IdleThing[] {
  const all = sessionUsages(state)
  return [...state.sessions.values()].flatMap((session): IdleThing[] => {
    const { key: id, madeFor } = session
    const { leases, tabs, isUp } = usageOf(all, id)
    if (leases.length > 0) return []
    // The saved tabs lag behind a closing one, in case it is the whole Chrome that is closing.
    const running = tabs + tabsToReopen(session).length === 0 ? 'empty' : 'idle'
    const kind = madeFor !== null ? 'temporary' : isUp ? running : 'stopped'
    return [{ kind, id, isSession: true }]
  })
}

/** Whether stopping the browser would end nothing: not even a jar that waits for its client. */
function isEmpty({ tabs, clients, contexts, sessions }: State, id: string): boolean {
  const mayUseIt = (session: Session): boolean => isInSharedChrome(session) && session.phase !== 'stopped'
  const contents = [...tabs.values(), ...clients.values(), ...contexts.values()]
  return contents.every(({ browser }) => browser !== id) && ![...sessions.values()].some(mayUseIt)
}

export function idleThings(state: State): IdleThing[] {
  const tabs = [...state.tabs.values()]
  const free = tabs.filter((tab) => tab.owner === null && tab.controlMode === 'agent')
  const strays = free.filter(
    (tab) => tab.openedBy === 'agent' && !tab.viewOnly && !isPersonal(state, tab) && hostOf(state, tab) === null,
  )
  const users = [...state.clients.values(), ...tabs.filter((tab) => tab.owner !== null || tab.controlMode === 'person')]
  const inUse = new Set(users.map(({ context }) => context))
  const usedBrowsers = new Set(users.map(({ browser }) => browser))
  const browsers = [...state.browsers.values()].filter(({ id, kind, owner }) =>
    kind === 'shared'
      ? isEmpty(state, id)
      : (kind === 'remote' || kind === 'playwright') &&
        owner !== null &&
        !state.sessions.has(owner) &&
        !usedBrowsers.has(id),
  )
  const jars = [...state.contexts.values()].filter(
    ({ id, kind, owner, abandoned }) => kind === 'jar' && !abandoned && !inUse.has(id) && !state.sessions.has(owner),
  )
  return [
    ...idleSessions(state),
    ...strays.map(({ id }) => ({ kind: 'tab' as const, id })),
    ...jars.map(({ id }) => ({ kind: 'jar' as const, id })),
    ...browsers.map(({ id }) => ({ kind: 'browser' as const, id })),
  ]
}
