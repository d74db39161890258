import type { Command } from 'commander'
import { route } from '../../../shared/route'
import type { RecordingView } from '../../../shared/watch'
import { findTab } from '../../client/lookup'
import { ensureHost, runningHost, stateOf } from '../../client/reach-host'
import { say, sayList, warn, type Columns, type ListOptions } from '../../system/terminal'
import { timeText } from '../../timeline/commands'

async function act(action: 'start' | 'stop', tab: string): Promise<RecordingView> {
  const host = await runningHost()
  return host.request('POST', route`/api/tabs/${findTab(await stateOf(host), tab).id}/recording/${action}`)
}

async function start(tab: string): Promise<void> {
  const { path, title } = await act('start', tab)
  warn(`Recording "${title}". Stop it with \`tabyard record stop ${tab}\`.`)
  say(path)
}

async function list(options: ListOptions): Promise<void> {
  const columns: Columns<RecordingView> = {
    RECORDING: ({ id }) => id,
    STARTED: ({ startedAt }) => timeText(startedAt),
    LENGTH: ({ active, durationMs }) => (active ? 'running' : `${Math.round(durationMs / 1000)} s`),
    OWNER: ({ owner }) => owner,
    TITLE: ({ title }) => title,
    FILE: ({ path }) => path,
  }
  const recordings = await (await ensureHost()).request<RecordingView[]>('GET', '/api/recordings')
  sayList(recordings, columns, options, 'There are no recordings. Start one with `tabyard record start <tab>`.')
}

async function remove(id: string): Promise<void> {
  await (await ensureHost()).request('DELETE', route`/api/recordings/${id}`)
  say(`Deleted recording ${id}.`)
}

export function addRecordCommands(program: Command): void {
  const record = program.command('record').description('record a tab as a WebM video')
  record.command('start').description("start recording, and print the file's path").argument('<tab>').action(start)
  record
    .command('stop')
    .description("finish the recording, and print the file's path")
    .argument('<tab>')
    .action(async (tab: string) => say((await act('stop', tab)).path))
  record.command('ls').description('list the recordings').option('--json', 'print an array').action(list)
  record.command('rm').description('delete a recording').argument('<recording>').action(remove)
}
