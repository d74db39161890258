import type { Command } from 'commander'
import { formatSpan } from '../../shared/amounts'
import type { OwnerView } from '../../shared/api'
import { route } from '../../shared/route'
import type { Approval, ApprovalAnswer } from '../../shared/steering'
import type { Wait } from '../../shared/waits'
import { fullNameIn } from '../../shared/words'
import { findApproval, findOwner } from '../client/lookup'
import { liveState, runningHost, stateOf } from '../client/reach-host'
import { say, sayList, type Columns, type ListOptions } from '../system/terminal'

const columnsOf = (owners: OwnerView[]): Columns<Approval> => ({
  ID: ({ id }) => id,
  OWNER: ({ owner }) => (owner === null ? '(unclaimed)' : fullNameIn(owners, owner)),
  WAITING: ({ at }) => formatSpan(Date.now() - at),
  SITE: ({ site }) => site,
  WHAT: ({ what }) => what,
})

const WAIT_COLUMNS: Columns<Wait> = {
  KIND: ({ kind }) => kind,
  OWNER: ({ owner }) => owner ?? '-',
  TAB: ({ tab }) => tab?.slice(0, 8) ?? '-',
  WAITING: ({ at }) => formatSpan(Date.now() - at),
  WHAT: ({ text }) => text,
}

async function answer(text: string, reply: ApprovalAnswer): Promise<void> {
  const host = await runningHost()
  const { id, what, site } = findApproval(await stateOf(host), text)
  await host.request('POST', route`/api/approvals/${id}`, reply)
  say(`${reply.allow ? 'Allowed' : 'Denied'}${reply.always ? ` from now on at ${site}` : ''}: ${what}`)
}

async function tell(owner: string, words: string[]): Promise<void> {
  const host = await runningHost()
  const { id, name } = findOwner(await stateOf(host), owner)
  await host.request('POST', route`/api/owners/${id}/message`, { text: words.join(' ') })
  say(`The message waits for ${name}'s next tool result, or for its Tabyard.takeMessages.`)
}

export function addSteeringCommands(program: Command): void {
  program
    .command('waiting')
    .description('list all that waits for you: requests for help, approvals, passwords, dialogs and pairings')
    .option('--json', 'print an array')
    .action(async (options: ListOptions) =>
      sayList((await liveState())?.waits ?? [], WAIT_COLUMNS, options, 'Nothing waits for you.'),
    )
  program
    .command('approvals')
    .description('list the actions that wait for your approval')
    .option('--json', 'print an array')
    .action(async (options: ListOptions) => {
      const { approvals = [], owners = [] } = (await liveState()) ?? {}
      sayList(approvals, columnsOf(owners), options, 'Nothing waits for your approval.')
    })
  program
    .command('allow')
    .description('let a waiting action happen')
    .argument('<id>')
    .option('--always', "stop asking this owner about this control's name, or this request's address, on this site")
    .option('--note <text>', 'a note for the agent')
    .action((id: string, options: { always?: boolean; note?: string }) => answer(id, { allow: true, ...options }))
  program
    .command('deny')
    .description('refuse a waiting action')
    .argument('<id>')
    .option('--note <text>', 'a note for the agent')
    .action((id: string, options: { note?: string }) => answer(id, { allow: false, ...options }))
  program.command('tell').description('send an agent a message').argument('<owner>').argument('<text...>').action(tell)
}
