import { Check } from 'lucide-react'
import { useState, type CSSProperties, type ReactNode } from 'react'
import { route } from '../../shared/route'
import type { Approval, ApprovalAnswer as Answer, Box } from '../../shared/steering'
import { attempt } from '../actions/action'
import { ownerName } from '../actions/tab-actions'
import { OwnerName } from '../controls/avatar'
import { Button, firstClickOnly } from '../controls/button'
import { Ago } from '../controls/status'
import { post } from '../host/api'
import { useHost } from '../host/host-state'
import { useDraft } from '../state/drafts'
import { viewTab } from '../state/view'
import { LivePicture } from '../stream/live-picture'
import { NoteInput } from './note-input'

/** Marks a part of the picture that fills its parent. */
export function Outline({ box: { x, y, width, height } }: { box: Box }): ReactNode {
  const percent = (fraction: number): string => `${fraction * 100}%`
  const style: CSSProperties = { left: percent(x), top: percent(y), width: percent(width), height: percent(height) }
  return <span className="outline" style={style} />
}

export function ApprovalAnswer({ approval: { id, owner, site, entries } }: { approval: Approval }): ReactNode {
  const [note, setNote] = useDraft(`approval ${id}`)
  const [isSending, setSending] = useState(false)
  const answer = (reply: Answer): ReturnType<typeof firstClickOnly> =>
    firstClickOnly(() => {
      if (isSending) return
      setSending(true)
      const sent = post(route`/api/approvals/${id}`, { ...reply, note: note.trim() || undefined })
      attempt(
        sent.finally(() => setSending(false)),
        () => setNote(''),
      )
    })
  return (
    <div className="row approval-answer">
      <NoteInput value={note} onChange={setNote} />
      <span className="row">
        <Button onClick={answer({ allow: false })}>Deny</Button>
        {owner !== null && (
          <Button
            title={`Stop asking ${ownerName(owner)} about “${entries.join('”, “')}” on ${site}`}
            onClick={answer({ allow: true, always: true })}
          >
            Always allow here
          </Button>
        )}
        <Button icon={Check} look="primary" onClick={answer({ allow: true })}>
          Allow once
        </Button>
      </span>
    </div>
  )
}

/** An action that waits for the person, on the board. */
export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { tab, what, site, kind, box, at } = approval
  const owner = useHost(({ owners }) => owners.find(({ id }) => id === approval.owner))
  return (
    <div className="help-request" role="group" aria-label={what}>
      {tab !== null && (
        <button
          type="button"
          className="help-picture whole"
          aria-label={`Open the tab on ${site}`}
          onClick={() => viewTab(tab)}
        >
          <LivePicture tab={tab} />
          {box && <Outline box={box} />}
        </button>
      )}
      <div className="help-text">
        <p className="row">
          <OwnerName owner={owner} />
          <span className="grow truncate muted">
            asks before a {kind} on {site}
          </span>
          <span className="hint">
            <Ago at={at} />
          </span>
        </p>
        <h2 title={what}>{what}</h2>
        <ApprovalAnswer approval={approval} />
      </div>
    </div>
  )
}
