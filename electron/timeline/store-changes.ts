// Turns changes in the store into timeline entries.
import { helpRequestsOf } from '../../shared/help'
import type { TimelineKind } from '../../shared/watch'
import { clip } from '../../shared/words'
import type { State, Tab } from '../state/model'
import { nameOf as fullName } from '../state/owner-names'
import { isOwner, isPaused } from '../state/owners'
import { sealedTabs } from '../state/seals'
import type { RowChange } from '../state/tables'
import type { Redactor } from '../system/redactor'
import type { Note } from './timeline'

const DIALOGS = {
  alert: 'an alert',
  confirm: 'a question',
  prompt: 'a prompt',
  beforeunload: 'a warning about leaving',
}

/** An entry for each owner that was paused or resumed. "Pause all" gives one to each that is connected. */
export function describePauses(before: State, after: State): Note[] {
  if (before.paused === after.paused && before.allPaused === after.allPaused) return []
  const owners = new Set([...[...after.clients.values()].map(({ owner }) => owner), ...before.paused, ...after.paused])
  const isForAll = before.allPaused !== after.allPaused && before.paused.size === after.paused.size
  const note = (paused: boolean, owner: string | null): Note => {
    const kind = paused ? 'paused' : 'resumed'
    const name = isForAll ? 'all agents' : clip(fullName(after, owner ?? ''), 128)
    return { kind, tab: null, owner, text: `A person ${kind} ${name}` }
  }
  const notes = [...owners]
    .filter((owner) => isPaused(before, owner) !== isPaused(after, owner))
    // Deleting a session ends its pause, but nobody resumed it.
    .filter((owner) => after.sessions.has(owner) || !before.sessions.has(owner))
    .map((owner) => note(isPaused(after, owner), owner))
  return isForAll && notes.length === 0 ? [note(after.allPaused, null)] : notes
}

export function describeTabChange(state: State, { key, before, after }: RowChange<Tab>, redactor: Redactor): Note[] {
  const notes: Note[] = []
  const add = (kind: TimelineKind, text: string, owner = (after ?? before)?.owner ?? null, from?: string): void =>
    void notes.push({ kind, tab: key, owner, from, text })
  const nameOf = (owner: string): string => clip(fullName(state, owner), 128)

  if (!before) add('opened', after?.opener ? 'Opened a popup' : 'Opened a tab')
  else if (!after)
    add('closed', state.browsers.has(before.browser) ? 'Closed the tab' : 'The tab went with its browser')
  if (!before || !after) return notes

  const [from, to] = [before.owner, after.owner]
  if (from !== null && to === null)
    add('released', isOwner(state, from) ? `Released from ${nameOf(from)}` : `${from} disconnected`, from)
  if (to !== null && to !== from) {
    const source = from === null ? '' : ` from ${nameOf(from)}`
    if (after.selection === 'inherited')
      add('handed-over', `Passed to ${nameOf(to)}: its subagent ended`, to, from ?? undefined)
    else if (after.lastMove?.isUndone)
      add('handed-over', `Given back to ${nameOf(to)} by an undo`, to, from ?? undefined)
    else if (after.handoff) add('handed-over', `Handed over${source} to ${nameOf(to)}`, to, from ?? undefined)
    else add('claimed', `Claimed by ${nameOf(to)}`)
  }
  if (after.controlMode !== before.controlMode) {
    if (after.controlMode === 'person') add('taken-over', 'A person took over')
    else add('handed-back', 'The person handed it back')
  }
  for (const request of helpRequestsOf(after))
    if (!helpRequestsOf(before).includes(request)) add('help', `Asked for help: ${redactor.text(request.reason)}`)
  if (after.health === 'crashed' && before.health !== 'crashed') add('crashed', 'The page crashed')
  if (after.dialog && after.dialog !== before.dialog) {
    const isPrivate = sealedTabs(state).has(key) || to === null
    const message = isPrivate ? '' : redactor.text(after.dialog.message)
    add('dialog', `Showed ${DIALOGS[after.dialog.type]}${message && `: "${message}"`}`)
  }
  return notes
}
