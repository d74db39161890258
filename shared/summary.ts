// What happened since the person last looked, as `GET /api/summary` gives it.
import type { PictureView } from './watch'

/** In the order that they are shown. */
export const SUMMARY_HEADINGS = {
  waiting: 'Waits for you',
  unanswered: 'Went unanswered',
  error: 'Page errors',
  request: 'Failed requests',
  refused: 'Refused',
  page: 'Ended on',
}
export type SummaryKind = keyof typeof SUMMARY_HEADINGS

export interface SummaryLine {
  kind: SummaryKind
  text: string
  /** How many entries had this cause. */
  count: number
  /** Of the latest of them: when, where, and its `cursor` in the owner's timeline. */
  at: number
  tab: string | null
  step: string | null
  /** The name of the subagent that it was, if any. */
  subagent?: string
  /** Only for a page. */
  url?: string
  picture?: PictureView
}

/** A plain client, or a session with its subagents. */
export interface OwnerSummary {
  owner: string
  name: string
  steps: number
  lines: SummaryLine[]
  /** How many lines are left out, by kind. */
  more: Partial<Record<SummaryKind, number>>
}

export interface Summary {
  since: number
  until: number
  /** Those that need the person come first. */
  owners: OwnerSummary[]
}

/** The kinds that an owner has lines of, each with them. */
export function sectionsOf({ lines, more }: OwnerSummary): { heading: string; lines: SummaryLine[]; more: number }[] {
  return (Object.keys(SUMMARY_HEADINGS) as SummaryKind[])
    .map((kind) => ({
      heading: SUMMARY_HEADINGS[kind],
      lines: lines.filter((line) => line.kind === kind),
      more: more[kind] ?? 0,
    }))
    .filter((section) => section.lines.length > 0)
}

export function lineText({ text, url, count, subagent }: SummaryLine): string {
  return [subagent && `${subagent}:`, text, url && url !== text && `(${url})`, count > 1 && `×${count}`]
    .filter(Boolean)
    .join(' ')
}
