import type { ControlClient } from './control-client'
import { matchNamed, matchOwner } from './lookup'
import { stateOf } from './reach-host'

/** The id of the owner that a person named, who may have gone. The text itself if nobody matches. */
export async function loggedOwner(host: ControlClient, text: string): Promise<string> {
  const namesById = await host.request<[id: string, name: string][]>('GET', '/api/timeline/names')
  // The exact id comes before a prefix: that owner may have gone, while one with a longer id is connected.
  if (namesById.some(([id]) => id === text)) return text
  // A subagent goes by its own name too, without its session's.
  const rows = namesById.map(([id, name]) => ({
    id,
    name: id.includes('~') && name.startsWith(`${text} (`) ? text : name,
  }))
  const gone = (): string | undefined => matchNamed(text, rows)?.id
  return matchOwner(await stateOf(host), text)?.id ?? gone() ?? text
}
