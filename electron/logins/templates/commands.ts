import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { Option, type Command } from 'commander'
import { formatBytes, formatSpan } from '../../../shared/amounts'
import { route } from '../../../shared/route'
import type { Followed, PushResult, SaveTemplateRequest, SessionView, TemplateView } from '../../../shared/sessions'
import { count } from '../../../shared/words'
import { matchSession } from '../../client/lookup'
import { ensureHost } from '../../client/reach-host'
import { say, sayJson, sayList, warn, type Columns, type ListOptions } from '../../system/terminal'
import { saveTemplate } from './report-saved'

const COLUMNS: Columns<TemplateView> = {
  NAME: ({ name, isDefault }) => (isDefault ? `${name} (default)` : name),
  SAVED: ({ savedAt }) => `${formatSpan(Date.now() - savedAt)} ago`,
  SIZE: ({ bytes }) => formatBytes(bytes),
  SITES: ({ sites }) => sites?.join(', ') ?? 'all',
  FOLLOWS: ({ follows }) => follows.join(', ') || null,
}

function inPwPool(name: string): string | undefined {
  const home = process.env.PW_POOL_HOME || join(homedir(), '.pw-pool')
  return ['templates', 'profiles'].map((kind) => resolve(home, kind, name)).find((path) => existsSync(path))
}

/** A session's key, or a full path: the host has another working folder. */
function sourceOf(from: string, sessions: SessionView[]): string {
  if (from.startsWith('~') || sessions.some(({ key }) => key === from)) return from
  if (existsSync(from) || /[\\/]/.test(from)) return resolve(from)
  return inPwPool(from) ?? matchSession({ sessions }, from)?.key ?? from
}

async function save(
  name: string,
  { from, default: isDefault, ...options }: Omit<SaveTemplateRequest, 'name'> & { default?: boolean },
): Promise<void> {
  const host = await ensureHost()
  const source = from && sourceOf(from, await host.request('GET', '/api/sessions'))
  await saveTemplate(host, { name, from: source, ...options }, isDefault)
}

async function undoPush(name: string): Promise<void> {
  const { sessions, warnings } = await (
    await ensureHost()
  ).request<PushResult>('POST', route`/api/templates/${name}/push/undo`)
  if (sessions.length > 0)
    say(`Put back the earlier logins in ${count(sessions.length, 'session')}: ${sessions.join(', ')}`)
  for (const warning of warnings) warn(warning)
}

async function follow(verb: 'follow' | 'unfollow', name: string, sites: string[]): Promise<void> {
  const path = route`/api/templates/${name}/${verb}`
  const { follows, warnings } = await (
    await ensureHost()
  ).request<Followed>('POST', path, sites.length > 0 ? { sites } : {})
  say(
    follows.length > 0
      ? `"${name}" and its sessions keep one login for ${follows.join(', ')}.`
      : `"${name}" follows no site.`,
  )
  for (const warning of warnings) warn(warning)
}

async function push(
  name: string,
  { undo, ...options }: { all?: boolean; force?: boolean; undo?: boolean },
): Promise<void> {
  if (undo) return undoPush(name)
  const host = await ensureHost()
  const { sessions, skipped, warnings } = await host.request<PushResult>(
    'POST',
    route`/api/templates/${name}/push`,
    options,
  )
  if (sessions.length > 0)
    say(`Renewed the logins of "${name}" in ${count(sessions.length, 'session')}: ${sessions.join(', ')}`)
  else if (skipped.length === 0) say(`No session was seeded from "${name}". --all sets its logins in the others too.`)
  for (const { session, sites } of skipped)
    say(`Skipped ${sites.join(', ')} in ${session}: what it has there is newer. --force overwrites that.`)
  for (const warning of warnings) warn(warning)
}

async function exportState(name: string, file: string | undefined): Promise<void> {
  const state = await (await ensureHost()).request('GET', route`/api/templates/${name}/storage-state`)
  if (file === undefined) return sayJson(state)
  const { writePrivate } = await import('../../system/private-file')
  writePrivate(resolve(file), `${JSON.stringify(state, null, 2)}\n`)
  say(`Wrote ${resolve(file)}. It holds logins: keep it out of version control.`)
}

export function addTemplateCommands(program: Command): void {
  program
    .command('login')
    .description('sign in by hand in a plain Chrome, and save that as a template')
    .argument('[url]')
    .option('--template <name>', 'the template to add to; by default, the default one')
    .action(async (url: string | undefined, { template }: { template?: string }) =>
      (await import('../sign-in-window')).login({ url, template }),
    )

  const template = program.command('template').description('manage the logins that new sessions start with')
  template
    .command('save')
    .description("copy a profile's logins")
    .argument('<name>')
    .option(
      '--from <dir|key|file>',
      'a Chrome profile, a session, a storageState file or exported cookies; by default "sourceProfile"',
    )
    .option('--sites <sites...>', "keep only these sites' logins, and no passwords")
    .option('--merge', "keep the template's other sites")
    .option('--force', "with --merge, also over the template's newer logins")
    .option('--default', 'make it the default template')
    .action(save)
  template
    .command('undo')
    .description('go back to the version before the last save')
    .argument('<name>')
    .action(async (name: string) => {
      const { savedAt } = await (await ensureHost()).request<TemplateView>('POST', route`/api/templates/${name}/undo`)
      say(`The template "${name}" is back to the version saved ${formatSpan(Date.now() - savedAt)} ago.`)
    })
  template
    .command('push')
    .description('renew its logins in the sessions that it seeded')
    .argument('<name>')
    .option('--all', 'in every other session too')
    .option('--force', 'also over logins that are newer than the template')
    .addOption(new Option('--undo', 'take back the last push').conflicts(['all', 'force']))
    .action(push)
  template
    .command('follow')
    .description('keep one login for these sites in the template and in the sessions that it seeded')
    .argument('<name>')
    .argument('<sites...>')
    .action((name: string, sites: string[]) => follow('follow', name, sites))
  template
    .command('unfollow')
    .description('stop following these sites, or all')
    .argument('<name>')
    .argument('[sites...]')
    .action((name: string, sites: string[]) => follow('unfollow', name, sites))
  template
    .command('export')
    .description("write it as Playwright's storageState, to a file or to stdout")
    .argument('<name>')
    .argument('[file]')
    .action(exportState)
  template
    .command('ls')
    .description('list the templates')
    .option('--json', 'print an array')
    .action(async (options: ListOptions) => {
      const templates = await (await ensureHost()).request<TemplateView[]>('GET', '/api/templates')
      sayList(templates, COLUMNS, options, 'There are no templates. Make one with `tabyard login`.')
    })
  template
    .command('rm')
    .description('delete a template; sessions keep their logins')
    .argument('<name>')
    .action(async (name: string) => {
      await (await ensureHost()).request('DELETE', route`/api/templates/${name}`)
      say(`Deleted the template "${name}".`)
    })
}
