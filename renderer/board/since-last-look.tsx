import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { colorOf } from '../../shared/colors'
import { lineText, sectionsOf, type OwnerSummary, type SummaryKind } from '../../shared/summary'
import { count } from '../../shared/words'
import { OwnerName } from '../controls/avatar'
import { Button } from '../controls/button'
import { Ago } from '../controls/status'
import { useHost } from '../host/host-state'
import type { Activity } from '../model/activity'
import { dismissSummary, useSummary } from '../state/last-look'
import { openPage, viewTab } from '../state/view'

const TONES: Record<SummaryKind, Activity> = {
  waiting: 'waiting',
  unanswered: 'waiting',
  error: 'crashed',
  request: 'crashed',
  refused: 'crashed',
  page: 'idle',
}

function Owner({ summary }: { summary: OwnerSummary }): ReactNode {
  const { owner, name, steps } = summary
  const known = useHost(({ owners }) => owners.find(({ id }) => id === owner))
  return (
    <div role="group" aria-label={`What ${name} did`}>
      <h3 className="row">
        <OwnerName owner={known ?? { name, color: colorOf(owner) }} />
        <span className="hint">{count(steps, 'step')}</span>
      </h3>
      {sectionsOf(summary).map(({ heading, lines, more }) => (
        <dl key={heading} data-activity={TONES[lines[0]?.kind ?? 'page']}>
          <dt>{heading}</dt>
          {lines.map((line, index) => (
            <dd key={index}>
              <button
                type="button"
                title={lineText(line)}
                onClick={() => (line.step === null ? viewTab(line.tab) : openPage('replay', owner, line.step))}
              >
                {lineText(line).replace(/https?:\/\//g, '')}
              </button>
            </dd>
          ))}
          {more > 0 && <dd className="hint">and {more} more</dd>}
        </dl>
      ))}
    </div>
  )
}

/** Stays until the person puts it away. */
export function SinceLastLook(): ReactNode {
  const summary = useSummary((state) => state.summary)
  if (!summary) return null
  return (
    <section className="card summary" aria-label="Since you last looked">
      <header className="row">
        <h2>Since you last looked</h2>
        <span className="grow hint">{summary.since > 0 && <Ago at={summary.since} />}</span>
        <Button icon={Check} onClick={dismissSummary}>
          Got it
        </Button>
      </header>
      <div className="summary-owners">
        {summary.owners.map((each) => (
          <Owner key={each.owner} summary={each} />
        ))}
      </div>
    </section>
  )
}
