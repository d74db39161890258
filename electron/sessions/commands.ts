import { Option, type Command } from 'commander'
import { formatSpan } from '../../shared/amounts'
import { route } from '../../shared/route'
import type {
  GcResult,
  LeaseView,
  SessionAddress,
  SessionPort,
  SessionRequest,
  SessionView,
  StopResult,
} from '../../shared/sessions'
import { variable, projectKey, projectOf, sessionRequestFor } from '../client/agent'
import { callingSession } from '../client/calling-session'
import type { ControlClient } from '../client/control-client'
import { findSession } from '../client/lookup'
import { ensureHost } from '../client/reach-host'
import type { AskOptions } from '../person/ask'
import { foregroundFromEnvironment } from '../system/environment'
import { say, sayJson, sayList, UsageError, warn, type Columns, type ListOptions } from '../system/terminal'
import { wantsHeadless, withWindowFlags, type WindowFlags } from '../system/window-options'

const sessionsOf = (host: ControlClient): Promise<SessionView[]> => host.request('GET', '/api/sessions')

function leaseText({ kind, holder, pid, exited }: LeaseView): string {
  return `${kind}:${pid ?? holder}${exited ? '!' : ''}`
}

const COLUMNS: Columns<SessionView> = {
  KEY: ({ key }) => key,
  NAME: ({ key, name }) => (name === key ? null : name),
  REPOSITORY: ({ repository }) => repository,
  PID: ({ pid }) => pid,
  STATUS: ({ status, parked, mode, remote }) =>
    `${parked ? 'parked' : status}${mode === 'chrome' ? '' : ` (${remote ? `on ${remote}` : mode})`}`,
  TABS: ({ tabs }) => tabs,
  LEASES: ({ leases }) => leases.map(leaseText).join(' '),
  PORT: ({ port }) => port,
  REAPED: ({ reapAt }) => reapAt && `in ${formatSpan(reapAt - Date.now())}`,
}

interface SessionFlags extends WindowFlags {
  template?: string
  fresh?: boolean
  remote?: string
}

interface CdpOptions extends SessionFlags {
  ensure?: boolean
  port?: boolean
  closePort?: boolean
}

interface RunOptions extends SessionFlags {
  key?: string
  perProject?: boolean
  signedIn?: boolean
}

/** The session of this key, or else the calling agent's. */
async function chooseSession(
  sessions: SessionView[],
  given: string | undefined,
  { template, fresh, remote, ...flags }: SessionFlags,
): Promise<{ request: SessionRequest; exists: boolean; hasStandIn: boolean }> {
  const { key, standIn } = given === undefined ? await callingSession(sessions) : { key: given }
  const known = sessions.find((session) => session.key === key)
  const project = known?.project ?? projectOf(process.cwd())
  const choices =
    standIn && !known ? { ...standIn, template: standIn.template ?? undefined } : { template, fresh, remote }
  const request = sessionRequestFor(key, { ...choices, headless: wantsHeadless(flags) }, project)
  request.isNamedForWork = given === undefined ? variable('KEY') === undefined && !known : undefined
  return { request, exists: known !== undefined, hasStandIn: standIn !== undefined }
}

async function printAddress(
  given: string | undefined,
  { ensure, port, closePort, ...flags }: CdpOptions,
): Promise<void> {
  if (flags.remote !== undefined && !ensure) throw new UsageError('--remote needs --ensure.')
  const host = await ensureHost()
  const sessions = await sessionsOf(host)
  const { request, exists, hasStandIn } = await chooseSession(sessions, given, flags)
  if (!ensure && given === undefined && !exists && !hasStandIn)
    throw new Error('This process belongs to no session. Name one from `tabyard ls`, or make one with --ensure.')
  const { key, path } = await (ensure || hasStandIn
    ? host.request<SessionAddress>('POST', '/api/sessions', request)
    : host.request<SessionAddress>('GET', route`/api/sessions/${findSession({ sessions }, request.key).key}/address`))
  if (port) return say(`127.0.0.1:${(await host.request<SessionPort>('POST', route`/api/sessions/${key}/port`)).port}`)
  if (!closePort)
    return say(host.url.replace(/^http/, 'ws') + path + (foregroundFromEnvironment() ? '?foreground=1' : ''))
  await host.request('DELETE', route`/api/sessions/${key}/port`)
  say(`${key} has no open port now.`)
}

async function runInSession(command: string[], { key, perProject, signedIn, ...flags }: RunOptions): Promise<void> {
  const given = perProject ? projectKey(projectOf(process.cwd())) : key
  const { request } = await chooseSession(await sessionsOf(await ensureHost()), given, flags)
  await (
    await import('../run/run')
  ).run(command, perProject ? { ...request, isNamedForWork: true } : request, signedIn === true)
}

async function start(which: string): Promise<void> {
  const host = await ensureHost()
  const { key, name } = findSession({ sessions: await sessionsOf(host) }, which)
  const { warnings } = await host.request<{ warnings: string[] }>('POST', route`/api/sessions/${key}/start`)
  say(`Started ${name}${warnings.length > 0 ? ', but not all of it came back' : ''}.`)
  for (const warning of warnings) warn(warning)
}

async function rename(which: string, words: string[]): Promise<void> {
  const host = await ensureHost()
  const { key, name: old } = findSession({ sessions: await sessionsOf(host) }, which)
  const { name } = await host.request<{ name: string }>('PATCH', route`/api/sessions/${key}`, { name: words.join(' ') })
  say(`${old} is now called ${name}.`)
}

async function stop(which: string, { rm, force }: { rm?: boolean; force?: boolean }): Promise<void> {
  const host = await ensureHost()
  const sessions = await sessionsOf(host)
  if (rm && which === 'all' && sessions.length > 1 && sessions.some(({ key, name }) => [key, name].includes(which)))
    throw new Error(
      'Nothing was deleted: "all" means every session, and one of them is called that. Delete that one first, by its key or on the Sessions page.',
    )
  const chosen =
    which === 'all' ? sessions.filter(({ status }) => rm || status !== 'stopped') : [findSession({ sessions }, which)]
  if (chosen.length === 0) say(rm ? 'There are no sessions.' : 'No session is running.')
  await Promise.all(
    chosen.map(async ({ key, name, isDeletedOnStop }) => {
      const { warnings = [] } = await (rm
        ? host.request<Partial<StopResult>>('DELETE', route`/api/sessions/${key}`)
        : host.request<StopResult>('POST', route`/api/sessions/${key}/stop`, { force }))
      const verb = rm ? 'Deleted' : isDeletedOnStop ? 'Stopped and deleted' : 'Stopped'
      say(`${verb} ${name}${warnings.length > 0 ? ', but not all of it was saved' : ''}.`)
      for (const warning of warnings) warn(warning)
    }),
  )
}

async function collect({ force, dryRun, json }: ListOptions & { force?: boolean; dryRun?: boolean }): Promise<void> {
  const { reaped } = await (await ensureHost()).request<GcResult>('POST', '/api/gc', { force, dryRun })
  if (json) return sayJson(reaped)
  const heading = dryRun ? 'WOULD DO' : 'DONE'
  sayList(
    reaped,
    { KIND: ({ kind }) => kind, ID: ({ id }) => id, [heading]: ({ reason }) => reason },
    {},
    'Nothing is due.',
  )
}

function withSeedFlags(command: Command): Command {
  return command
    .addOption(new Option('--template <name>', 'seed a new profile from this template').conflicts('fresh'))
    .option('--fresh', 'leave a new profile empty, even if there is a default template')
    .addOption(
      new Option('--remote <name>', 'run the session on this remote browser, and send its logins there').conflicts(
        'headed',
      ),
    )
}

export function addSessionCommands(program: Command): void {
  // `mcp` is declared here only for `--help`. index.ts runs it.
  withWindowFlags(withSeedFlags(program.command('mcp')))
    .description('run @playwright/mcp in a session of its own')
    .option('--key <key>', "the session; by default, one for the agent's own session")
    .option('--per-project', 'one session for each git worktree')
    .option('--light', 'a private cookie jar in the shared Chrome, in place of a whole Chrome')
    .option('--shared', "own tabs in the shared Chrome's one profile")
    .option('--extension', 'own tabs in your own Chrome, through the extension')
    .addHelpText('after', '\nAny other flag goes to @playwright/mcp.')

  program
    .command('ls')
    .description('list the sessions')
    .option('--json', 'print an array')
    .action(async (options: ListOptions) =>
      sayList(await sessionsOf(await ensureHost()), COLUMNS, options, 'There are no sessions.'),
    )

  withWindowFlags(withSeedFlags(program.command('cdp')))
    .description("print a session's CDP URL; by default the calling agent's")
    .argument('[key]')
    .option('--ensure', 'take the key literally, and make the session if it is new')
    .option('--port', "print 127.0.0.1:<port> instead: the session as Chrome's own debugging port")
    .addOption(new Option('--close-port', 'close that port').conflicts(['port', 'ensure']))
    .action(printAddress)

  withWindowFlags(withSeedFlags(program.command('run')))
    .description('run a command whose browsers open their pages in a session')
    .argument('<command...>')
    .option('--key <key>', "the session; by default the calling agent's, or else the project's")
    .addOption(new Option('--per-project', "this git worktree's session").conflicts('key'))
    .option('--signed-in', "start each new context with the session's logins")
    .passThroughOptions()
    .action(runInSession)

  program
    .command('ask')
    .description('ask the person to do something in a tab, and wait for the answer')
    .argument('<reason>')
    .option('--key <key>', "the session; by default the calling agent's")
    .option('--tab <tab>', 'the tab; by default the one that the session used last')
    .addOption(new Option('--url <address>', 'open this page, and ask there').conflicts('tab'))
    .option('--json', 'print the answer as an object')
    .action(async (reason: string, options: AskOptions) => (await import('../person/ask')).ask(reason, options))

  program
    .command('rename')
    .description('give a session a name that stays; "" gives it its automatic name again')
    .argument('<session>')
    .argument('<name...>')
    .action(rename)
  program
    .command('start')
    .description("start a stopped session's browser, with its saved tabs")
    .argument('<key>')
    .action(start)

  program
    .command('stop')
    .description("stop a session's browser and save its tabs")
    .argument('<key|all>')
    .option('--rm', 'delete the session, with its profile and logins')
    .option('--force', 'stop it even if its logins or tabs cannot be saved')
    .action(stop)

  program
    .command('gc')
    .description('reap what has been idle for its time')
    .option('--force', 'stop every session that has no lease, without waiting')
    .option('--dry-run', 'only list what would be reaped')
    .option('--json', 'print an array')
    .action(collect)
}
