import type { CSSProperties, ReactNode } from 'react'
import type { Approval, Box } from '../../shared/steering'
import { approvalActions } from '../actions/answer-actions'
import { ownerName } from '../actions/tab-actions'
import { OwnerName } from '../controls/avatar'
import { Button } from '../controls/button'
import { Ago } from '../controls/status'
import { useHost } from '../host/host-state'
import { viewTab } from '../state/view'
import { LivePicture } from '../stream/live-picture'
import { NoteInput } from './note-input'

/** Marks a part of the picture that fills its parent. */
export function Outline({ box: { x, y, width, height } }: { box: Box }): ReactNode {
  const percent = (fraction: number): string => `${fraction * 100}%`
  const style: CSSProperties = { left: percent(x), top: percent(y), width: percent(width), height: percent(height) }
  return <span className="outline" style={style} />
}

/** What "Always allow here" covers. */
const scopeOf = ({ owner, site, subject }: Approval): string => `“${subject}” on ${site}, for ${ownerName(owner)} only`

export function ApprovalAnswer({ approval }: { approval: Approval }): ReactNode {
  const { allow, always, deny } = approvalActions(approval)
  return (
    <span className="row approval-buttons">
      <Button onClick={deny.run}>{deny.label}</Button>
      {always && (
        <Button title={`Covers ${scopeOf(approval)}`} onClick={always.run}>
          {always.label}
        </Button>
      )}
      <Button icon={allow.icon} look="primary" onClick={allow.run}>
        {allow.label}
      </Button>
    </span>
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
        <div className="row approval-answer">
          <NoteInput owner={approval.owner} />
          <ApprovalAnswer approval={approval} />
        </div>
        {approval.owner !== null && (
          <p className="hint approval-scope">Always allow here covers {scopeOf(approval)}.</p>
        )}
      </div>
    </div>
  )
}
