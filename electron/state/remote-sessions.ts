// What sessions and remotes have to say about each other.
import { Refusal } from '../../shared/refusal'
import type { State } from './model'

export const noSuchRemote = (name: string): Refusal =>
  new Refusal(
    'not-found',
    `There is no remote browser ${JSON.stringify(name)}. \`tabyard browser ls\` lists them, and \`tabyard browser add\` adds one.`,
  )

/** Why the session's start waits for its remote, in words; undefined if it does not. */
export function reasonToQueue({ sessions, remotes }: State, key: string): string | undefined {
  const kind = sessions.get(key)?.kind
  const remote = kind?.mode === 'remote' ? remotes.get(kind.remote) : undefined
  const ahead = remote?.waiting?.indexOf(key) ?? -1
  if (!remote || ahead < 0) return undefined
  return remote.isEveryday
    ? "The person's Chrome is asking them whether to allow the connection."
    : `The remote "${remote.name}" is full. This session is number ${ahead + 1} in line for a browser.`
}
