import type { Command } from 'commander'
import { parseHeaders } from '../../../shared/headers'
import { messageOf } from '../../../shared/refusal'
import type { PersonalTab, RemoteView, RemovedRemote } from '../../../shared/remotes'
import { route } from '../../../shared/route'
import { clip } from '../../../shared/words'
import { ensureHost } from '../../client/reach-host'
import { say, sayList, UsageError, warn, type Columns, type ListOptions } from '../../system/terminal'

function headersOf(lines: string[] = []): Record<string, string> {
  try {
    return parseHeaders(lines)
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}

interface AddOptions {
  header?: string[]
  perOwner?: boolean
  withLogins?: boolean
}

async function add(name: string, url: string, options: AddOptions): Promise<void> {
  const headers = headersOf(options.header)
  const host = await ensureHost()
  const request = { name, url, headers, perOwner: options.perOwner, withLogins: options.withLogins }
  const { problem, waiting, isEveryday } = await host.request<RemoteView>('POST', '/api/remotes', request)
  say(`Added ${name}. Agents reach it at ${host.url.replace(/^http/, 'ws')}/cdp/<clientId>?browser=${name}`)
  if (isEveryday) say(`Your tabs stay private until you share one. \`tabyard browser tabs ${name}\` lists them.`)
  if (waiting) say(isEveryday ? 'Chrome is asking whether to allow the connection.' : 'It has no room yet.')
  if (problem) warn(`${problem} It is tried again when an agent asks for it.`)
}

async function list(options: ListOptions): Promise<void> {
  const columns: Columns<RemoteView> = {
    NAME: ({ name }) => name,
    ENDPOINT: ({ origin }) => origin,
    CONNECTS: ({ perOwner }) => (perOwner ? 'per owner' : 'once'),
    CONNECTIONS: ({ connections }) => connections,
    WAITING: ({ waiting }) => waiting && (waiting.join(', ') || 'Tabyard'),
    PROBLEM: ({ problem }) => problem?.replace(/^.*?: /, ''),
  }
  const remotes = await (await ensureHost()).request<RemoteView[]>('GET', '/api/remotes')
  sayList(remotes, columns, options, 'There are no remote browsers. Add one with `tabyard browser add <name> <url>`.')
}

async function remove(name: string): Promise<void> {
  const { wasDefault, wasOverflow } = await (
    await ensureHost()
  ).request<RemovedRemote>('DELETE', route`/api/remotes/${name}`)
  say(`Removed ${name}.${wasDefault ? ' It was the default browser, which is now the shared Chrome.' : ''}`)
  if (wasOverflow) say('Sessions no longer overflow.')
}

async function connect(name: string): Promise<void> {
  await (await ensureHost()).request('POST', route`/api/remotes/${name}/connect`)
  say(`${name} is connected.`)
}

const SHORT_ID = 8

const tabsOf = async (name: string): Promise<PersonalTab[]> =>
  (await ensureHost()).request<PersonalTab[]>('GET', route`/api/remotes/${name}/tabs`)

async function listTabs(name: string, options: ListOptions): Promise<void> {
  const columns: Columns<PersonalTab> = {
    TAB: ({ id }) => id.slice(0, SHORT_ID),
    SHARED: ({ sharedAs }) => (sharedAs ? 'yes' : 'no'),
    TITLE: ({ title }) => clip(title, 40),
    URL: ({ url }) => clip(url, 60),
  }
  sayList(await tabsOf(name), columns, options, 'That Chrome has no web page open.')
}

async function setSharing(verb: 'share' | 'unshare', name: string, start: string, owner?: string): Promise<void> {
  const matches = (id: string | null): boolean => id?.startsWith(start.toUpperCase()) === true
  const [tab, other] = (await tabsOf(name)).filter(({ id, sharedAs }) => matches(id) || matches(sharedAs))
  if (!tab || other)
    throw new Error(
      `${other ? 'Several tabs have' : 'No tab has'} that id. \`tabyard browser tabs ${name}\` lists them.`,
    )
  await (await ensureHost()).request('POST', route`/api/remotes/${name}/tabs/${tab.id}/${verb}`, { owner })
  say(verb === 'share' ? `Shared the tab with ${owner ?? 'any agent'}.` : 'The tab is private again.')
}

export function addBrowserCommands(program: Command): void {
  const browser = program.command('browser').description('use browsers on other machines, or your own Chrome')
  browser
    .command('add')
    .description('add a CDP endpoint, which agents then choose with ?browser=<name>')
    .argument('<name>')
    .argument('<url>', 'ws:// or wss://, or http:// or https:// for one with /json/version; "chrome" for your own')
    .option('-H, --header <header>', '"Name: value" to send; may be repeated', (text, all: string[] = []) => [
      ...all,
      text,
    ])
    .option('--per-owner', 'connect once for each owner, for a service that starts a browser per connection')
    .option('--with-logins', "give sessions that overflow to it their template's logins")
    .action(add)
  browser.command('ls').description('list the remote browsers').option('--json', 'print an array').action(list)
  browser.command('connect').description('connect to one now').argument('<name>').action(connect)
  browser
    .command('tabs')
    .description('list the tabs of your own Chrome')
    .argument('<name>')
    .option('--json', 'print an array')
    .action(listTabs)
  browser
    .command('share')
    .description('let agents use a tab of your own Chrome')
    .argument('<name>')
    .argument('<tab>')
    .option('--to <owner>', 'give it to this client or session')
    .action((name: string, tab: string, { to }: { to?: string }) => setSharing('share', name, tab, to))
  browser
    .command('unshare')
    .description('make a shared tab private again')
    .argument('<name>')
    .argument('<tab>')
    .action((name: string, tab: string) => setSharing('unshare', name, tab))
  browser.command('rm').description('remove one, and disconnect its clients').argument('<name>').action(remove)
}
