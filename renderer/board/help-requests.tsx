import { Hand } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HelpRequest, TabView } from '../../shared/api'
import { helpRequestsOf } from '../../shared/help'
import { clip, titleOf } from '../../shared/words'
import { answerHelp } from '../actions/answer-actions'
import { controlAction } from '../actions/tab-actions'
import { OwnerName } from '../controls/avatar'
import { ActionButton, Button } from '../controls/button'
import { Ago } from '../controls/status'
import { useHost } from '../host/host-state'
import { shortUrl } from '../model/format'
import { viewTab } from '../state/view'
import { LivePicture } from '../stream/live-picture'
import { ApprovalCard } from './approval-card'
import { HelpAnswer } from './help-answer'
import { NoteInput } from './note-input'

function HelpCard({ tab, request: { id, reason, at } }: { tab: TabView; request: HelpRequest }): ReactNode {
  const owners = useHost((state) => state.owners)
  return (
    <div className="help-request">
      <button
        type="button"
        className="help-picture"
        aria-label={`Open ${clip(titleOf(tab), 200)}`}
        onClick={() => viewTab(tab.id)}
      >
        <LivePicture tab={tab.id} />
      </button>
      <div className="help-text">
        <p className="row">
          <OwnerName owner={owners.find(({ id }) => id === tab.owner)} />
          <span className="grow truncate muted">asks for your help on {shortUrl(tab.url)}</span>
          <span className="hint">
            <Ago at={at} />
          </span>
        </p>
        <h2 title={reason}>{reason}</h2>
        <div className="row help-buttons">
          {tab.controlMode === 'person' ? (
            <Button icon={Hand} onClick={() => viewTab(tab.id)}>
              Continue
            </Button>
          ) : (
            <ActionButton action={controlAction(tab)} look="primary" />
          )}
          <div className="row help-answer">
            <NoteInput owner={tab.owner} onEnter={() => answerHelp(tab, id, 'done')} />
            <HelpAnswer tab={tab} id={id} />
          </div>
        </div>
      </div>
    </div>
  )
}

/** What agents wait for the person to do or to allow. No filter hides it. */
export function HelpRequests(): ReactNode {
  const { tabs, approvals } = useHost()
  const cards = [
    ...approvals.map((approval) => ({ at: approval.at, card: <ApprovalCard key={approval.id} approval={approval} /> })),
    ...tabs.flatMap((tab) =>
      helpRequestsOf(tab).map((request) => ({
        at: request.at,
        card: <HelpCard key={request.id} tab={tab} request={request} />,
      })),
    ),
  ]
  if (cards.length === 0) return null
  // The newest goes last, so that it cannot slide under a pointer that is about to answer another.
  return (
    <section className="help-requests" aria-label="Waiting for you">
      {cards.sort((a, b) => a.at - b.at).map(({ card }) => card)}
    </section>
  )
}
