import type { Command } from 'commander'
import type { ClientView } from '../../shared/api'
import { EMPTY_SNAPSHOT } from '../../shared/empty-snapshot'
import { route } from '../../shared/route'
import { fullNameIn } from '../../shared/words'
import { findClients, findOwner, matchOwner } from '../client/lookup'
import { liveState, runningHost, stateOf } from '../client/reach-host'
import { say, sayList, type Columns, type ListOptions } from '../system/terminal'

async function listClients(options: ListOptions): Promise<void> {
  const { clients, tabs, owners } = (await liveState()) ?? EMPTY_SNAPSHOT
  const columns: Columns<ClientView> = {
    CLIENT: ({ id }) => id,
    OWNER: ({ owner }) => fullNameIn(owners, owner),
    BROWSER: ({ browser, isolate }) => (isolate ? `${browser} (own jar)` : browser),
    TABS: (client) => tabs.filter(({ owner }) => owner === client.owner).length,
    STATUS: ({ owner }) => (owners.find(({ id }) => id === owner)?.paused ? 'paused' : 'connected'),
  }
  sayList(clients, columns, options, 'No clients are connected.')
}

async function kill(client: string, { closeTabs = false }: { closeTabs?: boolean }): Promise<void> {
  const host = await runningHost()
  for (const { id } of findClients(await stateOf(host), client)) {
    await host.request('POST', route`/api/clients/${id}/kill`, { closeTabs })
    say(`Disconnected ${id}${closeTabs ? ' and closed its tabs' : ''}.`)
  }
}

async function pause(owner: string): Promise<void> {
  const host = await runningHost()
  const { id, name } = findOwner(await stateOf(host), owner)
  await host.request('POST', route`/api/owners/${id}/pause`)
  say(`${name} is paused.`)
}

async function resume(owner: string): Promise<void> {
  const host = await runningHost()
  // A pause outlasts its client's connection, so the name need not match a current owner.
  const { id = owner, name = owner } = matchOwner(await stateOf(host), owner) ?? {}
  await host.request('POST', route`/api/owners/${id}/resume`)
  say(`${name} may carry on.`)
}

export function addOwnerCommands(program: Command): void {
  program
    .command('clients')
    .description('list the connected clients')
    .option('--json', 'print an array')
    .action(listClients)
  program
    .command('kill')
    .description("disconnect a client, or all of a session's; it may connect again")
    .argument('<client>')
    .option('--close-tabs', 'close its tabs too')
    .action(kill)
  program.command('pause').description("make all of an owner's commands wait").argument('<owner>').action(pause)
  program.command('resume').description('let a paused owner carry on').argument('<owner>').action(resume)
}
