// Reduces the timeline to what a person who was away needs to know of each agent.
import { isWithin, sessionOf } from '../../shared/names'
import { SUMMARY_HEADINGS, type OwnerSummary, type SummaryKind, type SummaryLine } from '../../shared/summary'
import type { Wait } from '../../shared/waits'
import type { TimelineRow } from '../../shared/watch'
import { clip } from '../../shared/words'
import type { State } from '../state/model'
import { Search } from './search'

const LINES_OF_A_KIND = 6

/** The timeline's own words for these, as `sources.ts` and `store-changes.ts` write them. */
const ASKED = /^Asked (for help|first): /
const HELPED = /^The person (helped|declined to help)/
const NOT_ANSWERED = /^(Not answered in time|Given up with no answer): /
const WENT = /^Went to /

/** Entries with one cause differ at most in numbers and ids. A server that is down is one cause for all its addresses. */
function causeOf({ text }: TimelineRow): string {
  const [, failure, origin] = /^Request failed \((net::\w+)\).*?(https?:\/\/[^/\s]+)/.exec(text) ?? []
  if (failure) return `${failure} ${origin}`
  const [, status = '', rest = ''] = /^(Request failed \(\d+\).*?https?:\/\/[^/\s]+)?(.*)/s.exec(text) ?? []
  return status + rest.replace(' (more like this are left out)', '').replace(/[\da-f-]{8,}|\d+/gi, '#')
}

function kindOf({ kind, text }: TimelineRow): SummaryKind | undefined {
  if (kind === 'timed-out' || (kind === 'denied' && NOT_ANSWERED.test(text))) return 'unanswered'
  if (kind === 'console-error' || kind === 'crashed') return 'error'
  if (kind === 'request-failed') return 'request'
  return kind === 'blocked' || kind === 'denied' ? 'refused' : undefined
}

function lineOf(kind: SummaryKind, { text, at, tab, cursor, owner, ownerName }: TimelineRow): SummaryLine {
  // Its session's name is the heading.
  const subagent =
    owner === null || owner === sessionOf(owner) ? undefined : (ownerName?.replace(/ \(.*\)$/, '') ?? owner)
  return { kind, text, count: 1, at, tab, step: cursor, subagent }
}

function grouped(steps: TimelineRow[]): SummaryLine[] {
  const linesByCause = new Map<string, SummaryLine>()
  const addressIn = ({ text }: TimelineRow): string | undefined => /https?:\/\/\S+/.exec(text)?.[0]
  const blocked = new Set(steps.filter(({ kind }) => kind === 'blocked').flatMap((step) => addressIn(step) ?? []))
  for (const step of steps) {
    const kind = kindOf(step)
    // A request that a rule refused also fails, which is no second cause.
    const isRefused =
      kind === 'request' && (step.text.includes('BLOCKED_BY_CLIENT') || blocked.has(addressIn(step) ?? ''))
    if (!kind || isRefused) continue
    const cause = `${kind} ${causeOf(step)}`
    linesByCause.set(cause, { ...lineOf(kind, step), count: (linesByCause.get(cause)?.count ?? 0) + 1 })
  }
  return [...linesByCause.values()].sort((a, b) => b.count - a.count || b.at - a.at)
}

/** A dialog or a password on a tab that the person has is theirs, and no agent's question. */
const waitsIn = ({ waits, tabs }: State): Wait[] =>
  [...waits.values()].filter(
    ({ kind, tab }) => kind === 'help' || kind === 'approval' || tabs.get(tab ?? '')?.controlMode === 'agent',
  )

/** What waits now, and the requests for help that ended with no answer. */
function questions(steps: TimelineRow[], waits: Wait[]): SummaryLine[] {
  const open: TimelineRow[] = []
  const settle = (index: number): unknown => index >= 0 && open.splice(index, 1)
  for (const step of steps.filter(({ kind }) => kind === 'help')) {
    if (step.text.startsWith('Asked for help')) open.push(step)
    else if (HELPED.test(step.text)) settle(open.findLastIndex(({ tab }) => tab === step.tab))
  }
  const waiting = waits.map(({ tab, at, text, kind }): SummaryLine => {
    if (kind === 'help') settle(open.findLastIndex((step) => step.tab === tab))
    const asked = steps.findLast((step) => step.tab === tab && (step.kind === 'dialog' || ASKED.test(step.text)))
    return {
      ...(asked ? lineOf('waiting', asked) : { kind: 'waiting', count: 1, step: null }),
      tab,
      at,
      text: clip(kind === 'dialog' ? `A dialog: ${text}` : text, 300),
    }
  })
  return [...waiting, ...open.reverse().map((step) => lineOf('unanswered', step))]
}

/** Each tab's last page, newest first, with the last step that has a picture of it. */
function lastPages(steps: TimelineRow[]): SummaryLine[] {
  const linesByTab = new Map<string | null, SummaryLine>()
  for (const step of steps) {
    const url = step.kind === 'navigated' ? step.text.replace(WENT, '').split(' ')[0] : linesByTab.get(step.tab)?.url
    const earlier = step.kind === 'navigated' ? undefined : linesByTab.get(step.tab)
    if (step.tab === null || url === 'about:blank' || (!url && !earlier && !(step.picture && step.title))) continue
    const shown = step.picture || !earlier ? { ...lineOf('page', step), picture: step.picture } : earlier
    // Until a page's title is known, its host stands in.
    const title = step.title && !url?.includes(`//${step.title}`) ? step.title : (url ?? shown.text)
    linesByTab.set(step.tab, { ...shown, url, text: title })
  }
  const pages = [...linesByTab.values()].sort((a, b) => b.at - a.at)
  return pages.filter(
    (page, index) => pages.findIndex(({ url, text }) => url === page.url && text === page.text) === index,
  )
}

function summaryOf(owner: string, name: string, entries: TimelineRow[], waits: Wait[]): OwnerSummary {
  // A cursor belongs to its query, and the replay asks for this owner's entries.
  const search = new Search({ owner, limit: Infinity })
  search.feed(entries)
  const { rows } = search
  const own = rows.filter((step) => isWithin(step.owner, owner))
  const all = [
    ...questions(
      own,
      waits.filter((wait) => isWithin(wait.owner, owner)),
    ),
    ...grouped(own),
    ...lastPages(own),
  ]
  const summary: OwnerSummary = { owner, name, steps: own.length, lines: [], more: {} }
  for (const kind of Object.keys(SUMMARY_HEADINGS) as SummaryKind[]) {
    const lines = all.filter((line) => line.kind === kind)
    summary.lines.push(...lines.slice(0, LINES_OF_A_KIND))
    if (lines.length > LINES_OF_A_KIND) summary.more[kind] = lines.length - LINES_OF_A_KIND
  }
  return summary
}

/** `entries` are oldest first. Owners with nothing to say are left out. */
export function summarize(
  state: State,
  entries: TimelineRow[],
  nameOf: (owner: string) => string,
  only?: string,
): OwnerSummary[] {
  const waits = waitsIn(state)
  const owners = only ? [only] : new Set([...entries, ...waits].flatMap(({ owner }) => (owner ? sessionOf(owner) : [])))
  const kinds = Object.keys(SUMMARY_HEADINGS)
  const urgency = ({ lines }: OwnerSummary): number => kinds.indexOf(lines[0]?.kind ?? 'page')
  return [...owners]
    .map((owner) => summaryOf(owner, nameOf(owner), entries, waits))
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => urgency(a) - urgency(b) || a.name.localeCompare(b.name))
}
