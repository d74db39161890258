// `tabyard run`: leases a session for a command's life, and leads the command's browsers into it.
import { constants } from 'node:os'
import { basename } from 'node:path'
import spawn from 'cross-spawn'
import { messageOf } from '../../shared/refusal'
import type { SessionRequest } from '../../shared/sessions'
import { findChrome } from '../browsers/chrome/locate'
import { foregroundFromEnvironment } from '../system/environment'
import { resolveHome } from '../system/home'
import { isForbidden, SandboxError } from '../system/sandbox'
import { readSettings } from '../system/settings-file'
import { errorCode } from '../system/stored-file'
import { warn } from '../system/terminal'
import { environmentFor } from './environment'
import { LaunchServer } from './launch-server'
import { RunFolder } from './run-folder'
import { RunLease } from './run-lease'
import { WebDriverProxy } from './webdriver'

const PASSED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'] as const
/** What a shell exits with for a command that it cannot find, and for one that it cannot run. */
const NOT_FOUND = 127
const NOT_RUNNABLE = 126

/** Resolves with the exit code, or the signal that ended the command. */
function runCommand([program = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<number | NodeJS.Signals> {
  const child = spawn(program, args, { env, stdio: 'inherit' })
  const pass = (signal: NodeJS.Signals): void => void child.kill(signal)
  for (const signal of PASSED_SIGNALS) process.on(signal, pass)
  return new Promise<number | NodeJS.Signals>((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ?? code ?? 1))
    child.on('error', (error) => {
      const isMissing = errorCode(error) === 'ENOENT'
      warn(`tabyard run: ${isMissing ? `There is no program "${program}" on the PATH.` : messageOf(error)}`)
      resolve(isMissing ? NOT_FOUND : NOT_RUNNABLE)
    })
  }).finally(() => PASSED_SIGNALS.forEach((signal) => process.off(signal, pass)))
}

/** For a tool that asks the stand-in for its version. With no Chrome here, the launch says so. */
function chromeIn(home: string): string | undefined {
  try {
    return findChrome(readSettings(home).settings)
  } catch {
    return undefined
  }
}

export async function run(command: string[], session: SessionRequest, signedIn: boolean): Promise<void> {
  const said = new Set<string>()
  const warnOnce = (message: string): void => {
    if (!said.has(message)) warn(`tabyard run: ${message}`)
    said.add(message)
  }
  const home = resolveHome()
  const program = basename(command[0] ?? '')
  const foreground = foregroundFromEnvironment()
  const link = new RunLease({ session, program, signedIn, foreground }, warnOnce)
  // First, so that a sandbox is named as the cause before it refuses the folder.
  const { url, port } = await link.connect()
  const folder = await Promise.resolve()
    .then(() => new RunFolder(home))
    .catch(async (error: unknown) => {
      await link.close()
      throw isForbidden(error) ? new SandboxError(`forbids writing to ${home}`, error) : error
    })
  const webDriver = new WebDriverProxy(folder.standIn)
  const server = new LaunchServer({
    program,
    launch: (request) => link.launch(request),
    serveWebDriver: (request, response, path) => webDriver.serve(request, response, path),
    warn: warnOnce,
  })
  let status: number | NodeJS.Signals
  try {
    const launchUrl = await server.listen()
    if (port === null)
      warnOnce('Agents need a token here, so there is no port and no TABYARD_CDP_PORT. launch() still works.')
    folder.writeStandIn(launchUrl, chromeIn(home))
    const cdpUrl = url + (foreground ? '?foreground=1' : '')
    status = await runCommand(command, environmentFor({ key: session.key, cdpUrl, port, launchUrl, folder }, warnOnce))
  } finally {
    webDriver.close()
    folder.remove()
    server.close()
    await link.close()
  }
  process.exitCode = typeof status === 'number' ? status : 128 + constants.signals[status]
  // Node would start its debugger on SIGUSR1.
  if (typeof status === 'string' && status !== 'SIGUSR1') process.kill(process.pid, status)
}
