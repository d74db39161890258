// What a session is called. Its `name` is stored, so that a suffix stays with the session that got it.
import { clip, folderName } from '../../shared/words'
import type { Session, State } from './model'

const NAME_LENGTH = 80
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/i
const COMMIT = /^[0-9a-f]{7}$/

function workName({ chatName, branch, project, suffix = '' }: Session): string {
  const isBranch = branch !== null && !COMMIT.test(branch)
  const name =
    clip(chatName ?? '', NAME_LENGTH) || (isBranch ? branch : folderName(project ?? '').replace('/', '')) || 'agent'
  return name.endsWith(suffix) ? name : name + suffix
}

/** Its name if no other owner had that. */
function wantedName(session: Session): string {
  const { chosenName, givenName, isNamedForWork, key } = session
  return clip(chosenName ?? givenName ?? '', NAME_LENGTH) || (isNamedForWork ? workName(session) : key)
}

export function isNameTaken(
  { sessions, clients }: Pick<State, 'sessions' | 'clients'>,
  name: string,
  key: string,
): boolean {
  return (
    clients.get(name)?.owner === name ||
    [...sessions.values()].some((other) => other.key !== key && (other.name === name || other.key === name))
  )
}

/** The session under its wanted name, or else under that with the lowest free number. */
export function named(state: Pick<State, 'sessions' | 'clients'>, session: Session, before?: Session): Session {
  const wanted = wantedName(session)
  if (before && wantedName(before) === wanted) return session
  let name = wanted
  for (let number = 2; name !== session.key && isNameTaken(state, name, session.key); number++)
    name = `${wanted}-${number}`
  return { ...session, name }
}

/** A stored session that does not say where its name came from, as those of earlier releases do not. */
export function withNameSource(session: Session): Session {
  const { key, name, suffix, madeFor, chosenName, givenName, isNamedForWork } = session
  if (chosenName !== undefined || givenName !== undefined || isNamedForWork !== undefined) return session
  if (madeFor !== null || (name === key && UUID.test(key))) return { ...session, isNamedForWork: true }
  if (suffix !== undefined) return { ...session, isNamedForWork: true, chatName: name === key ? undefined : name }
  return name === key ? session : { ...session, givenName: name }
}

/** Every name that a rule in `config.json` may be under. A rename or a new branch must not lift a rule. */
export function aliasesOf({
  name,
  chosenName,
  givenName,
  chatName,
  isNamedForWork,
  project,
  suffix = '',
}: Session): string[] {
  const ofWork = isNamedForWork ? [chatName, project && folderName(project)].map((each) => each && each + suffix) : []
  return [name, chosenName, givenName, ...ofWork].filter((each): each is string => Boolean(each))
}
