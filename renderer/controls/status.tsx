import {
  Archive,
  Activity as Pulse,
  BellRing,
  Hand,
  Hourglass,
  MessageSquareWarning,
  Moon,
  OctagonX,
  Pause,
  BedSingle,
  SquareParking,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { ACTIVITY_LABELS, type Activity } from '../model/activity'
import { formatAgo } from '../model/format'
import { useTimeText } from '../state/use-time-text'

const ICONS = {
  waiting: BellRing,
  crashed: OctagonX,
  dialog: MessageSquareWarning,
  unresponsive: Hourglass,
  'taken-over': Hand,
  paused: Pause,
  working: Pulse,
  idle: Moon,
  resting: BedSingle,
  parked: SquareParking,
  saved: Archive,
} satisfies Record<Activity, unknown>

/** Each activity has its own shape and words, so that colour is never the only sign. */
export function Status({ activity, iconOnly }: { activity: Activity; iconOnly?: boolean }): ReactNode {
  const Icon = ICONS[activity]
  const label = ACTIVITY_LABELS[activity]
  return (
    <span className={iconOnly ? 'status' : 'status pill'} data-activity={activity} title={iconOnly ? label : undefined}>
      <Icon />
      <span className={iconOnly ? 'unseen' : undefined}>{label}</span>
    </span>
  )
}

export function Ago({ at }: { at: number }): ReactNode {
  const text = useTimeText((now) => formatAgo(at, now))
  return <time dateTime={new Date(at).toISOString()}>{text}</time>
}
