import type { Command } from 'commander'
import { route } from '../../../shared/route'
import type { SharedLogin } from '../../../shared/share-login'
import { count } from '../../../shared/words'
import { findSession, findTab } from '../../client/lookup'
import { ensureHost, runningHost, stateOf } from '../../client/reach-host'
import { say, UsageError, warn } from '../../system/terminal'

interface Options {
  to?: string[]
  template?: string
  sites?: string[]
  answer?: boolean
  force?: boolean
  undo?: boolean
}

function report(action: string, { sessions, template, answered, warnings }: SharedLogin): void {
  const places = [
    ...(sessions.length > 0 ? [`${count(sessions.length, 'session')} (${sessions.join(', ')})`] : []),
    ...(template === null ? [] : [`the template "${template}"`]),
  ]
  if (places.length > 0) say(`${action} ${places.join(' and ')}.`)
  else process.exitCode = 1
  if (answered.length > 0) say(`Answered ${answered.join(', ')}, whose tabs were reloaded.`)
  for (const warning of warnings) warn(warning)
}

async function shareLogin(tab: string | undefined, { undo, ...options }: Options): Promise<void> {
  if (undo ? tab !== undefined || Object.keys(options).length > 0 : tab === undefined)
    throw new UsageError('Name the tab whose login to share, or give --undo alone.')
  const host = await (undo ? ensureHost() : runningHost())
  if (tab === undefined) {
    const undone = await host.request<SharedLogin>('POST', '/api/share-login/undo', {})
    return report(`Put back the earlier logins for ${undone.sites.join(', ')} in`, undone)
  }
  const state = await stateOf(host)
  const to = options.to?.map((name) => (name === 'shared' ? name : findSession(state, name).key))
  const path = route`/api/tabs/${findTab(state, tab).id}/share-login`
  const shared = await host.request<SharedLogin>('POST', path, { ...options, to })
  report(`Shared the login for ${shared.sites.join(', ')} with`, shared)
  say('`tabyard share-login --undo` reverses this.')
}

export function addShareLoginCommand(program: Command): void {
  program
    .command('share-login')
    .description("copy the login of a tab's site into other sessions")
    .argument('[tab]')
    .option('--to <keys...>', 'sessions, or "shared" for the shared jar; by default those of the same template')
    .option('--template <name>', 'merge it into this template too')
    .option('--sites <sites...>', "by default the tab's site, and those that changed in its take-over")
    .option('--answer', 'answer the agents that wait for help on those sites, and reload their tabs')
    .option('--force', 'also over logins that are newer')
    .option('--undo', 'put back what the last share replaced')
    .action(shareLogin)
}
