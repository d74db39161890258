import type { Command } from 'commander'
import type { OwnerView, TabView } from '../../shared/api'
import { route } from '../../shared/route'
import { fullNameIn, clip, count } from '../../shared/words'
import { findOwner, findTab, matchSession, matchTab } from '../client/lookup'
import { ensureHost, liveState, runningHost, stateOf } from '../client/reach-host'
import { say, sayList, type Columns, type ListOptions } from '../system/terminal'

const columnsOf = (owners: OwnerView[]): Columns<TabView> => ({
  TAB: ({ id }) => id,
  OWNER: ({ owner }) => (owner === null ? '(unclaimed)' : fullNameIn(owners, owner)),
  STATUS: ({ status, controlMode, resting }) =>
    controlMode === 'person' ? 'taken over' : resting && status === 'idle' ? 'resting' : status,
  TITLE: ({ title }) => clip(title, 40),
  URL: ({ url }) => url,
})

async function listTabs(key: string | undefined, options: ListOptions): Promise<void> {
  if (key === undefined) {
    const { tabs = [], owners = [] } = (await liveState()) ?? {}
    return sayList(tabs, columnsOf(owners), options, 'No tabs are open.')
  }
  const host = await ensureHost()
  const state = await stateOf(host)
  const { id, name } = findOwner(state, key)
  const tabs = state.tabs.filter(({ owner }) => owner === id)
  const isStopped = state.sessions.some((session) => session.key === id && session.status === 'stopped')
  const saved = isStopped ? await host.request<string[]>('GET', route`/api/sessions/${id}/saved-tabs`) : []
  const none =
    saved.length > 0 ? [`${name} is stopped. Its next start reopens:`, ...saved] : [`${name} has no open tabs.`]
  sayList(tabs, columnsOf(state.owners), options, none.map((line) => clip(line, 200)).join('\n  '))
}

async function assign(subject: string, to: string): Promise<void> {
  const host = await runningHost()
  const state = await stateOf(host)
  const { id: owner, name } = findOwner(state, to)
  const isSession = state.sessions.some(({ key, name }) => key === subject || name === subject)
  const tab = isSession ? undefined : matchTab(state, subject)
  const session = matchSession(state, subject)
  if (tab && session) {
    throw new Error(`"${subject}" is ambiguous. Use one of these:\n  ${tab.id}  (a tab)\n  ${session.key}  (a session)`)
  }
  if (tab) {
    await host.request('POST', route`/api/tabs/${tab.id}/assign`, { owner })
    return say(`Tab ${tab.id} is now owned by ${name}.`)
  }
  if (!session)
    throw new Error(`There is no tab or session "${subject}". \`tabyard tabs\` and \`tabyard ls\` list them.`)
  const { tabs } = await host.request<{ tabs: string[] }>('POST', route`/api/sessions/${session.key}/assign`, { owner })
  say(`Handed ${count(tabs.length, 'tab')} from ${session.name} to ${name}.`)
}

async function release(tab: string): Promise<void> {
  const host = await runningHost()
  const { id } = findTab(await stateOf(host), tab)
  await host.request('POST', route`/api/tabs/${id}/release`)
  say(`Tab ${id} is unclaimed.`)
}

async function undo(tab: string): Promise<void> {
  const host = await runningHost()
  const { id, lastMove } = findTab(await stateOf(host), tab)
  await host.request('POST', route`/api/tabs/${id}/undo`, { move: lastMove?.id })
  say(lastMove?.from ? `Tab ${id} is back with ${lastMove.from}.` : `Tab ${id} is unclaimed.`)
}

export function addTabCommands(program: Command): void {
  program
    .command('tabs')
    .description("list the open tabs, or one session's or client's")
    .argument('[key]')
    .option('--json', 'print an array')
    .action(listTabs)
  program
    .command('assign')
    .description("hand a tab, or all of a session's tabs, to an owner")
    .argument('<tab|session>')
    .argument('<owner>')
    .action(assign)
  program.command('release').description('make a tab unclaimed').argument('<tab>').action(release)
  program.command('undo').description("reverse a tab's last handoff or release, once").argument('<tab>').action(undo)
}
