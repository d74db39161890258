// What the replay view and the exported report have in common.
import type { TimelineEntry, TimelineKind, TimelineRow } from './watch'

const ERRORS = new Set<TimelineKind>(['console-error', 'request-failed', 'crashed', 'denied', 'blocked', 'timed-out'])

/** A run is its owner's latest entries, up to this many. */
export const STEPS_IN_A_REPLAY = 10_000

export const PICTURE_WARNING =
  'Pictures show what the pages showed, which may include personal data and text that was typed. Look through them before you share this.'

export const isError = ({ kind, outcome }: TimelineEntry): boolean => ERRORS.has(kind) || outcome === 'failed'

/** Where the step's click is in its picture, as CSS `left` and `top`. */
export function clickMark({ click, picture }: TimelineRow): { left: string; top: string } | undefined {
  if (!click || !picture) return undefined
  const percent = (part: number, whole: number): string =>
    `${Math.min(100, Math.max(0, (part / whole) * 100)).toFixed(1)}%`
  return { left: percent(click.x, picture.width), top: percent(click.y, picture.height) }
}

export const reportFileName = (owner: string): string => `tabyard-${owner.replace(/[^\w.-]+/g, '-').slice(0, 80)}.html`
