// Turns what a person typed into the tab, client or session that they mean.
import type { ClientView, OwnerView, Snapshot, TabView } from '../../shared/api'
import { isWithin } from '../../shared/names'
import type { SessionView } from '../../shared/sessions'
import type { Approval } from '../../shared/steering'
import { fullNameIn, clip } from '../../shared/words'

interface Named {
  id: string
  name: string
}

/** A full id wins; then a name; then a prefix of an id. Undefined if nothing matches, and an error if several do. */
function match<Row>(text: string, rows: Row[], describe: (row: Row) => Named): Row | undefined {
  const tests = [
    ({ id }: Named) => id === text,
    ({ name }: Named) => name === text,
    ({ id }: Named) => text !== '' && id.startsWith(text),
  ]
  const found = tests.map((test) => rows.filter((row) => test(describe(row)))).find(({ length }) => length > 0) ?? []
  if (found.length <= 1) return found[0]
  const candidates = found.map(describe).map(({ id, name }) => `  ${id}${name === id ? '' : `  ${clip(name, 80)}`}`)
  throw new Error(`"${text}" is ambiguous. Use one of these:\n${candidates.join('\n')}`)
}

export const matchNamed = (text: string, rows: Named[]): Named | undefined => match(text, rows, (row) => row)

function missing(message: string): never {
  throw new Error(message)
}

export function matchTab({ tabs }: Snapshot, text: string): TabView | undefined {
  const describe = ({ id, title }: TabView): Named => ({ id, name: `(${title})` })
  return match(text, tabs, describe) ?? match(text.toUpperCase(), tabs, describe)
}

export function matchSession({ sessions }: Pick<Snapshot, 'sessions'>, text: string): SessionView | undefined {
  return match(text, sessions, ({ key, name }) => ({ id: key, name }))
}

export function matchOwner({ owners }: Snapshot, text: string): OwnerView | undefined {
  // A subagent's name begins with its session's key, and a prefix of that key means the session.
  const matchAmong = (rows: OwnerView[]): OwnerView | undefined => match(text, rows, (owner) => owner)
  return (
    matchAmong(owners.filter(({ parent }) => !parent)) ??
    owners.find(({ id }) => fullNameIn(owners, id) === text) ??
    matchAmong(owners)
  )
}

export function findTab(state: Snapshot, text: string): TabView {
  return matchTab(state, text) ?? missing(`There is no tab ${text}. \`tabyard tabs\` lists them.`)
}

export function findSession(state: Pick<Snapshot, 'sessions'>, text: string): SessionView {
  return matchSession(state, text) ?? missing(`There is no session "${text}". \`tabyard ls\` lists them.`)
}

export function findOwner(state: Snapshot, text: string): OwnerView {
  return (
    matchOwner(state, text) ??
    missing(`There is no connected client or session "${text}". \`tabyard clients\` and \`tabyard ls\` list them.`)
  )
}

export function findApproval({ approvals }: Snapshot, text: string): Approval {
  return (
    match(text, approvals, ({ id, what }) => ({ id, name: what })) ??
    missing(`No approval ${text} waits. \`tabyard approvals\` lists them.`)
  )
}

/** The client with this id, or all of a subagent's, or all of a session's with those of its subagents. */
export function findClients(state: Snapshot, text: string): ClientView[] {
  const exact = state.clients.filter(({ id }) => id === text)
  const name = exact.length > 0 ? undefined : (matchSession(state, text)?.key ?? matchOwner(state, text)?.id)
  const clients = name ? state.clients.filter(({ owner }) => isWithin(owner, name)) : exact
  return clients.length > 0 ? clients : missing(`There is no client "${text}". \`tabyard clients\` lists them.`)
}
