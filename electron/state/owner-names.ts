// What an owner is called in front of the person.
import { sessionOf } from '../../shared/names'
import type { State } from './model'

/** A subagent's name, also for some time after it has ended. */
export function pastNameOf({ sessions }: State, owner: string): string | undefined {
  return sessions.get(sessionOf(owner))?.subagentNames?.find((each) => each.owner === owner)?.name
}

/** A session's name, a subagent's own, or a plain client's id. */
export function shortNameOf(state: State, owner: string): string {
  const { sessions, subagents } = state
  const key = sessionOf(owner)
  if (key === owner) return sessions.get(key)?.name ?? key
  return subagents.get(owner)?.name ?? pastNameOf(state, owner) ?? `Subagent ${owner.slice(key.length + 1).slice(-8)}`
}

/** For where it stands alone: a subagent's has its session's too. */
export function nameOf(state: State, owner: string): string {
  const key = sessionOf(owner)
  return key === owner ? shortNameOf(state, key) : `${shortNameOf(state, owner)} (${shortNameOf(state, key)})`
}
