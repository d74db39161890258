import { Check } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import type { HelpAnswer as Answer, TabView } from '../../shared/api'
import { helpRequestsOf } from '../../shared/help'
import { route } from '../../shared/route'
import { attempt } from '../actions/action'
import { ownerName } from '../actions/tab-actions'
import { Button, firstClickOnly } from '../controls/button'
import { post } from '../host/api'
import { adoptDraft, useDraft } from '../state/drafts'
import { toast } from '../state/toasts'
import { NoteInput } from './note-input'

interface HelpAnswerProps {
  tab: TabView
  /** The request's id. */
  id: string
  onAnswer?(): void
}

/** The person's reply to one request for help. Enter in the note is Done. */
export function HelpAnswer({ tab, id, onAnswer }: HelpAnswerProps): ReactNode {
  const prefix = `help ${tab.id} `
  const [note, setNote] = useDraft(prefix + id)
  // An agent that rewords its request replaces it, maybe while the person is typing.
  useEffect(() => {
    const open = helpRequestsOf(tab).map((request) => prefix + request.id)
    adoptDraft(prefix + id, (name) => name.startsWith(prefix) && !open.includes(name))
  }, [prefix, id, tab])
  const [isSending, setSending] = useState(false)
  const answer = (outcome: Answer['outcome']): void => {
    if (isSending) return
    setSending(true)
    // Cleared now, or the tab's next request would adopt it before the reply comes.
    setNote('')
    const sent = post(route`/api/tabs/${tab.id}/answer`, { id, outcome, note: note.trim() || undefined })
    attempt(
      sent.catch((error: unknown) => (setNote(note), Promise.reject(error))).finally(() => setSending(false)),
      () => {
        toast({ text: `Told ${ownerName(tab.owner)} that ${outcome === 'done' ? 'it is done' : 'you declined'}` })
        onAnswer?.()
      },
    )
  }
  return (
    <div className="row help-answer">
      <NoteInput value={note} onChange={setNote} onEnter={() => answer('done')} />
      <Button onClick={firstClickOnly(() => answer('declined'))}>Decline</Button>
      <Button
        icon={Check}
        look={tab.controlMode === 'person' ? 'primary' : 'plain'}
        onClick={firstClickOnly(() => answer('done'))}
      >
        Done
      </Button>
    </div>
  )
}
