import { ChevronLeft, ChevronRight, GalleryHorizontal, ImageOff, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { isError, STEPS_IN_A_REPLAY } from '../../shared/review'
import { route } from '../../shared/route'
import type { TimelineRow } from '../../shared/watch'
import { count } from '../../shared/words'
import { reportAction } from '../actions/review-actions'
import { ownerName } from '../actions/tab-actions'
import { ActionButton, Button, IconButton } from '../controls/button'
import { Empty, Page } from '../controls/page'
import { Problem } from '../controls/problem'
import { StepPicture } from '../controls/step-picture'
import { KindIcon } from '../controls/timeline-list'
import { useResource } from '../host/use-resource'
import { formatClock, withoutSchemes } from '../model/format'
import { useShortcuts } from '../shell/use-shortcuts'
import { openPage, useView } from '../state/view'

/** How many steps are listed on each side of the current one. */
const NEIGHBOURS = 40
/** Reading a run can take the host through a week of entries, so it is not done often. */
const RELOAD_MS = 15_000

/** A step with no picture of its own, such as an error, shows its tab as it was last pictured. */
function Picture({ steps, index }: { steps: TimelineRow[]; index: number }): ReactNode {
  const step = steps[index] as TimelineRow
  const earlier = steps.findLast(({ tab, picture }, at) => at <= index && tab === step.tab && picture)
  return (
    <div className="replay-stage">
      {earlier?.picture ? (
        <StepPicture step={{ ...step, picture: earlier.picture, click: earlier === step ? step.click : undefined }} />
      ) : (
        <p className="row hint">
          <ImageOff /> No picture of this step
        </p>
      )}
      {earlier && earlier !== step && <span className="replay-note hint">As at step {steps.indexOf(earlier) + 1}</span>}
    </div>
  )
}

function StepList({ steps, index, go }: { steps: TimelineRow[]; index: number; go(index: number): void }): ReactNode {
  const first = Math.max(0, index - NEIGHBOURS)
  const keepInSight = (row: HTMLElement | null): void => {
    const list = row?.closest('ol')
    if (row && list) list.scrollTop = row.offsetTop - list.clientHeight / 2
  }
  return (
    <ol className="card replay-steps" aria-label="Steps">
      {steps.slice(first, index + NEIGHBOURS).map((step, offset) => (
        <li key={first + offset} ref={first + offset === index ? keepInSight : undefined}>
          <button type="button" aria-current={first + offset === index} onClick={() => go(first + offset)}>
            <KindIcon entry={step} />
            <span className="truncate">{withoutSchemes(step.text)}</span>
          </button>
        </li>
      ))}
    </ol>
  )
}

function Player({ steps }: { steps: TimelineRow[] }): ReactNode {
  const cursor = useView((view) => view.step)
  const index = Math.max(
    0,
    steps.findIndex((step) => step.cursor === cursor),
  )
  const step = steps[index] as TimelineRow
  const last = steps.length - 1
  const go = (to: number): void => useView.setState({ step: steps[Math.min(last, Math.max(0, to))]?.cursor ?? null })
  const errors = steps.flatMap((each, at) => (isError(each) ? at : []))
  const goToError = (): void => go(errors.find((at) => at > index) ?? errors[0] ?? index)
  useShortcuts({
    ArrowLeft: () => go(index - 1),
    ArrowRight: () => go(index + 1),
    Home: () => go(0),
    End: () => go(last),
  })
  useShortcuts({ e: goToError }, { inFields: true })

  return (
    <div className="replay">
      <div className="replay-main">
        <Picture steps={steps} index={index} />
        <div className="row replay-controls" data-repeats>
          <IconButton icon={ChevronLeft} label="Previous step" onClick={() => go(index - 1)} />
          <div className="grow replay-track">
            <input
              type="range"
              aria-label="Step"
              aria-valuetext={`Step ${index + 1} of ${steps.length}`}
              min={0}
              max={last}
              value={index}
              onChange={(event) => go(event.target.valueAsNumber)}
            />
            <div className="replay-errors" aria-hidden>
              {errors.map((at) => (
                <span key={at} style={{ left: `${(at / (last || 1)) * 100}%` }} />
              ))}
            </div>
          </div>
          <IconButton icon={ChevronRight} label="Next step" onClick={() => go(index + 1)} />
          <Button
            icon={TriangleAlert}
            title="Go to the next error (E)"
            disabled={errors.length === 0}
            onClick={goToError}
          >
            {count(errors.length, 'error')}
          </Button>
        </div>
        <section className="card replay-step" aria-label="This step" aria-live="polite" data-error={isError(step)}>
          <p className="hint">
            {[`Step ${index + 1} of ${steps.length}`, formatClock(step.at), step.ownerName ?? step.owner, step.title]
              .filter(Boolean)
              .join(' · ')}
          </p>
          <p className="replay-text">{step.text}</p>
          {step.stack && <pre>{step.stack}</pre>}
        </section>
      </div>
      <StepList steps={steps} index={index} go={go} />
    </div>
  )
}

function Run({ owner }: { owner: string }): ReactNode {
  const { data, error } = useResource<TimelineRow[]>(
    route`/api/timeline?owner=${owner}&limit=${STEPS_IN_A_REPLAY}`,
    RELOAD_MS,
  )
  const tools = (
    <>
      <span className="grow" />
      <Button onClick={() => openPage('timeline', owner)}>Timeline</Button>
      <ActionButton action={reportAction(owner)} disabled={!data?.length} />
    </>
  )
  return (
    <Page
      title={`Replay of ${data?.findLast((step) => step.owner === owner)?.ownerName ?? ownerName(owner)}`}
      tools={tools}
    >
      <Problem text={error} />
      {data?.length === 0 && (
        <Empty icon={GalleryHorizontal} title="Nothing to replay">
          <p>This agent has done nothing in the last week.</p>
        </Empty>
      )}
      {data && data.length > 0 && <Player steps={data} />}
    </Page>
  )
}

/** Steps through what one owner did. */
export function Replay(): ReactNode {
  const owner = useView((view) => view.subject)
  if (owner !== null) return <Run key={owner} owner={owner} />
  return (
    <Page title="Replay">
      <Empty icon={GalleryHorizontal} title="Choose an agent">
        <Button onClick={() => openPage('timeline')}>Go to the timeline</Button>
      </Empty>
    </Page>
  )
}
