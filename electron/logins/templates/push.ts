// `template push`: gives sessions a template's logins without signing out one that has a newer login.
import { Refusal } from '../../../shared/refusal'
import type { PushResult } from '../../../shared/sessions'
import type { Pool } from '../../sessions/pool'
import { hasOwnLogins, mayGetLogins } from '../../state/session-kind'
import { nameOf, newerSites, problemsOf, undoWarnings, type Outcome } from '../moves'

export const pushSlot = (name: string): string => `push ${name}`

/** Those that have the logins now, in whole or in part. */
const sessionsIn = (outcomes: Outcome[]): string[] =>
  outcomes.flatMap(({ holder, hasFailed, changes, newer }) =>
    hasFailed || (changes.length === 0 && newer.length > 0) ? [] : nameOf(holder),
  )

/** Renews its logins in the sessions that it seeded, or in `all` that have logins of their own. */
export async function pushTemplate(
  { deps: { store }, logins, templates, moves }: Pool,
  name: string,
  { all, force }: { all: boolean; force: boolean },
): Promise<PushResult> {
  const wanted = [...store.state.sessions.values()].filter(
    (session) =>
      hasOwnLogins(session) &&
      mayGetLogins(store.state, session) &&
      (all || session.template === name) &&
      (session.phase !== 'stopped' || logins.isSeeded(session.key)),
  )
  const targets = wanted.map(({ key }) => ({ holder: { session: key }, scope: { sites: null, force } }))
  const { outcomes } = await moves.move(pushSlot(name), templates.read(name).logins, targets)
  return {
    sessions: sessionsIn(outcomes),
    skipped: outcomes.flatMap((outcome) =>
      outcome.newer.length > 0 ? { session: nameOf(outcome.holder), sites: newerSites(outcome) } : [],
    ),
    warnings: problemsOf(outcomes),
  }
}

export async function undoPush({ moves }: Pool, name: string): Promise<PushResult> {
  const { outcomes } = (await moves.undo(pushSlot(name))) ?? {}
  if (!outcomes) throw new Refusal('conflict', `There is no push of "${name}" to undo. Only the last one can be, once.`)
  return { sessions: sessionsIn(outcomes), skipped: [], warnings: undoWarnings(outcomes) }
}
