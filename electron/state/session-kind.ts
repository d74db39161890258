// Where a session's tabs are, and every question that depends on it.
import { Refusal } from '../../shared/refusal'
import type { SessionRequest } from '../../shared/sessions'
import type { Session, SessionKind, State } from './model'
import { noSuchRemote } from './remote-sessions'
import { isLeased } from './session-usage'

/** A session, or one of its placements. */
type Kinded = { kind: SessionKind }

const isOnRemoteAs = ({ kind }: Kinded, use: string): boolean => kind.mode === 'remote' && kind.use === use

/** It has a Chrome process and a profile to itself. */
export const hasOwnChrome = ({ kind }: Kinded): boolean => kind.mode === 'chrome'

/** Its tabs are in the person's own Chrome, which keeps them and their logins itself. */
export const isInPersonsChrome = (of: Kinded): boolean => of.kind.mode === 'extension' || isOnRemoteAs(of, 'everyday')

/** Its tabs are in the shared Chrome, in a jar of its own or in that Chrome's profile. */
export const isInSharedChrome = ({ kind }: Kinded): boolean => kind.mode === 'light' || kind.mode === 'shared'

/** It has the logins of the shared Chrome's profile, as every plain client does. */
export const usesSharedJar = ({ kind }: Kinded): boolean => kind.mode === 'shared'

export const hasOwnLogins = (of: Kinded): boolean => !usesSharedJar(of) && !isInPersonsChrome(of)

export const hasOverflowed = (of: Kinded): boolean => isOnRemoteAs(of, 'overflow')

/** The name of the remote that its tabs are on. */
export const remoteOf = ({ kind }: Kinded): string | undefined => (kind.mode === 'remote' ? kind.remote : undefined)

/** Whether its tabs are in a context of their own. A remote browser that is the session's alone needs one only for a proxy. */
export function hasJar({ remotes }: State, session: Session): boolean {
  const isAlone = remotes.get(remoteOf(session) ?? '')?.perOwner === true
  return hasOwnLogins(session) && !hasOwnChrome(session) && (Boolean(session.proxy) || !isAlone)
}

/** False for a session that nobody chose to send away, unless its remote was added with `--with-logins`. */
export function mayGetLogins({ remotes }: State, of: Kinded): boolean {
  return !hasOverflowed(of) || remotes.get(remoteOf(of) ?? '')?.withLogins === true
}

export const isSameKind = (a: Kinded, b: Kinded): boolean => a.kind.mode === b.kind.mode && remoteOf(a) === remoteOf(b)

/** The flag that asks for it, for messages. */
export const flagOf = ({ kind }: Kinded): string =>
  kind.mode === 'remote' ? `--remote ${kind.remote}` : `--${kind.mode}`

function remoteKind(state: State, { remote: name, mode = 'remote', template, fresh }: SessionRequest): SessionKind {
  if (name === undefined || mode !== 'remote')
    throw new Refusal('bad-request', 'The mode "remote" and the name of a remote go together. Give both or neither.')
  const remote = state.remotes.get(name)
  if (!remote) throw noSuchRemote(name)
  if (remote.isEveryday && (template !== undefined || fresh))
    throw new Refusal('conflict', `"${name}" is your own Chrome, with your own logins. Drop --template and --fresh.`)
  return { mode, remote: name, use: remote.isEveryday ? 'everyday' : 'chosen' }
}

/** The session's kind after this request. */
export function kindFor(state: State, request: SessionRequest, overflowRemote: string | undefined): SessionKind {
  const { key, mode, remote } = request
  const known = state.sessions.get(key)
  if (remote !== undefined || mode === 'remote') return remoteKind(state, request)
  if (!known) return { mode: mode ?? 'chrome' }
  // One that overflowed has its logins and tabs there now. It comes back when that is no longer where sessions overflow.
  const staysAway =
    hasOverflowed(known) && mode === 'chrome' && (remoteOf(known) === overflowRemote || isLeased(state, key))
  return mode === undefined || mode === known.kind.mode || staysAway ? known.kind : { mode }
}
