import {
  ArrowRightLeft,
  Ban,
  BellRing,
  Bug,
  Compass,
  Download,
  Flag,
  Hand,
  Keyboard,
  MessageSquareWarning,
  MousePointerClick,
  OctagonX,
  Pause,
  Play,
  Plus,
  ShieldX,
  TimerOff,
  Unlink,
  Unplug,
  WifiOff,
  Wrench,
  X,
  type LucideIcon,
} from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { isError } from '../../shared/review'
import type { TimelineEntry, TimelineKind, TimelineRow } from '../../shared/watch'
import { allowHost } from '../actions/rule-actions'
import type { Activity } from '../model/activity'
import { formatClock, formatDay, withoutSchemes } from '../model/format'
import { Button } from './button'
import { StepPicture } from './step-picture'

/** Each kind's icon, and the activity whose colour it borrows. */
const KINDS: Record<TimelineKind, [LucideIcon, Activity?]> = {
  opened: [Plus],
  closed: [X],
  navigated: [Compass],
  clicked: [MousePointerClick],
  typed: [Keyboard],
  tool: [Wrench],
  downloaded: [Download],
  dialog: [MessageSquareWarning, 'dialog'],
  'console-error': [Bug, 'crashed'],
  'request-failed': [WifiOff, 'crashed'],
  crashed: [OctagonX, 'crashed'],
  claimed: [Flag],
  released: [Unlink],
  'handed-over': [ArrowRightLeft, 'taken-over'],
  'taken-over': [Hand, 'taken-over'],
  'handed-back': [Play, 'taken-over'],
  help: [BellRing, 'waiting'],
  denied: [Ban, 'crashed'],
  blocked: [ShieldX, 'crashed'],
  killed: [Unplug, 'taken-over'],
  paused: [Pause, 'paused'],
  resumed: [Play, 'paused'],
  'timed-out': [TimerOff, 'crashed'],
}

export function KindIcon({ entry }: { entry: TimelineEntry }): ReactNode {
  const [Icon, tone = 'idle'] = KINDS[entry.kind] ?? [Flag]
  return (
    <span className="timeline-icon" data-activity={isError(entry) ? 'crashed' : tone}>
      <Icon />
    </span>
  )
}

interface TimelineListProps {
  /** Oldest first, as the host gives them; they are shown newest first. */
  entries: TimelineRow[]
  /** Who and where, for a list that mixes owners and tabs. */
  source?(entry: TimelineEntry): ReactNode
}

export function TimelineList({ entries, source }: TimelineListProps): ReactNode {
  const today = formatDay(Date.now())
  const rows = entries.map((entry) => ({ entry, day: formatDay(entry.at) })).reverse()
  return (
    <ol className="timeline">
      {rows.map(({ entry, day }, position) => {
        const { picture, refusedHost } = entry
        return (
          <Fragment key={entry.cursor}>
            {day !== (rows[position - 1]?.day ?? today) && <li className="timeline-day">{day}</li>}
            <li>
              <KindIcon entry={entry} />
              <div className="grow">
                {withoutSchemes(entry.text)}
                {entry.stack && <pre>{entry.stack}</pre>}
                {refusedHost && (
                  <div>
                    <Button onClick={() => allowHost(entry.owner, refusedHost)}>Allow this host</Button>
                  </div>
                )}
              </div>
              {picture && (
                <span className="timeline-picture">
                  <StepPicture step={{ ...entry, picture }} />
                </span>
              )}
              {source?.(entry)}
              <time className="hint" dateTime={new Date(entry.at).toISOString()}>
                {formatClock(entry.at)}
              </time>
            </li>
          </Fragment>
        )
      })}
    </ol>
  )
}
