// Which session a chat's MCP entry gets. Entries that differ in template, mode or proxy get one each.
import type { SessionRequest } from '../../shared/sessions'
import type { Session } from '../state/model'
import type { Table } from '../state/tables'
import { suffixFor } from '../system/key-suffix'

export interface ChatChoice {
  /** The chat's id, or the project's key. */
  bareKey: string
  /** What the entry's flags add to that. Empty for an entry with none. */
  suffix: string
}

/** The request's own key, which has the suffix, unless the session under the bare key is this entry's. */
export function keyForChat(sessions: Table<Session>, request: SessionRequest, { bareKey, suffix }: ChatChoice): string {
  const apart = suffix ? request.key : `${bareKey.slice(0, 120)}:default`
  const bare = sessions.get(bareKey)
  if (sessions.has(apart)) return apart
  if (!bare) return request.key
  const isOwn = bare.suffix === undefined ? bare.suffixes.includes(suffixFor(request)) : bare.suffix === suffix
  return isOwn ? bareKey : apart
}
