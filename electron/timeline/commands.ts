import { InvalidArgumentError, type Command } from 'commander'
import { route } from '../../shared/route'
import type { Summary } from '../../shared/summary'
import type { TimelineEntry } from '../../shared/watch'
import { loggedOwner } from '../client/logged-owner'
import { matchTab } from '../client/lookup'
import { ensureHost, stateOf } from '../client/reach-host'
import { say, sayJson, sayList, UsageError, type Columns, type ListOptions } from '../system/terminal'
import { summaryText } from './summary-words'

const MOST_ENTRIES = 10_000

/** Local time, as `2026-03-01 14:05:09`. */
export function timeText(at: number): string {
  return new Date(at).toLocaleString('sv')
}

function parseLimit(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MOST_ENTRIES) return Number(text)
  throw new InvalidArgumentError(`Give a number from 1 to ${MOST_ENTRIES}.`)
}

interface LogOptions extends ListOptions {
  tab?: string
  search?: string
  errors?: boolean
  before?: string
  limit: number
}

async function log(owner: string | undefined, options: LogOptions): Promise<void> {
  const host = await ensureHost()
  const state = await stateOf(host)
  const query = new URLSearchParams({ limit: String(options.limit) })
  if (options.tab) query.set('tab', matchTab(state, options.tab)?.id ?? options.tab)
  for (const name of ['search', 'errors', 'before'] as const) if (options[name]) query.set(name, String(options[name]))
  if (owner) query.set('owner', await loggedOwner(host, owner))
  const entries = await host.request<TimelineEntry[]>('GET', `/api/timeline?${query}`)
  const columns: Columns<TimelineEntry> = {
    TIME: ({ at }) => timeText(at),
    ...(owner === undefined && { OWNER: (entry: TimelineEntry) => entry.ownerName ?? entry.owner }),
    TAB: ({ tab }) => tab?.slice(0, 8),
    EVENT: ({ text }) => text,
  }
  const matching = options.search || options.errors ? ' that matches' : ''
  sayList(
    entries,
    columns,
    options,
    `The timeline of the last week has nothing${owner ? ` of "${owner}"` : ''}${matching}.`,
  )
}

async function summarize(given: string | undefined, { json, seen }: ListOptions & { seen?: boolean }): Promise<void> {
  if (given && seen) throw new UsageError('--seen covers every owner. Leave the owner out.')
  const host = await ensureHost()
  const query = given ? route`?owner=${await loggedOwner(host, given)}` : ''
  const summary = await host.request<Summary>('GET', `/api/summary${query}`)
  const since = summary.since > 0 ? `since ${timeText(summary.since)}` : 'in the last week'
  if (json) sayJson(summary)
  else if (summary.owners.length === 0) say(`Nothing to say${given ? ` of "${given}"` : ''} ${since}.`)
  else say([`What happened ${since}:`, ...summary.owners.map(summaryText)].join('\n\n'))
  if (seen) await host.request('POST', '/api/summary/seen', { at: summary.until })
}

export function addLogCommands(program: Command): void {
  program
    .command('summary')
    .description('print what each agent needs, ran into and ended on since you last looked at the board')
    .argument('[owner]')
    .option('--seen', 'count this as having looked')
    .option('--json', 'print an object')
    .action(summarize)
  program
    .command('log')
    .description('print what an owner did, even after it has gone; or what everyone did')
    .argument('[owner]')
    .option('--tab <tab>', 'only this tab')
    .option('--search <words>', "only entries with all these words in their text, tab's title or owner")
    .option('--errors', 'only what failed or was refused')
    .option('--before <cursor>', 'only entries before this one; --json gives each its cursor')
    .option('-n, --limit <count>', 'how many of the latest entries', parseLimit, 200)
    .option('--json', 'print an array')
    .action(log)
}
