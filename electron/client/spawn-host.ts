// Starts a host that outlives the command that needed it.
import { spawn } from 'node:child_process'
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { messageOf } from '../../shared/refusal'
import { startDesktop } from '../system/desktop'
import { createHome, inHome } from '../system/home'
import { HostRunningError, lockHome } from '../system/host-lock'
import { startOutsideJob, type Command } from '../system/outside-job'
import { packageRoot } from '../system/package'
import { isForbidden, SandboxError } from '../system/sandbox'
import { findHost, type ControlClient } from './control-client'

const START_MS = 60_000
const APP_START_MS = 15_000
const POLL_MS = 25

/** Variables that belong to one agent. The agent that happens to start the host must not set them for all. */
const AGENTS_OWN =
  /^(TABYARD_(HEADLESS|KEY|NAME|TEMPLATE|FOREGROUND_TABS|URL)|PW_POOL_(?!HOME).*|PW_MCP_.*|CLAUDE_CODE_.*)$/

export interface SpawnOptions {
  /** Starts `serve` with these flags, even where the app could run. */
  serve?: string[]
}

async function waitForHost(home: string, ms: number, hasEnded = (): boolean => false): Promise<ControlClient | null> {
  for (const deadline = performance.now() + ms; performance.now() < deadline && !hasEnded(); await delay(POLL_MS)) {
    const host = await findHost(home)
    if (host) return host
  }
  return null
}

function serveCommand(home: string, flags: string[], env: NodeJS.ProcessEnv): Command {
  const args = [join(packageRoot, 'out', 'main', 'cli.js'), 'serve', ...flags]
  return { command: process.execPath, args, env: { ...env, TABYARD_HOME: home } }
}

/** Null if another process has the home's lock: a host that is starting or stopping. */
async function spawnServe(home: string, { command, args, env }: Command): Promise<ControlClient | null> {
  const logPath = inHome(home, 'logs', 'serve.log')
  const log = openSync(logPath, 'w', 0o600)
  const child = spawn(command, args, {
    cwd: home,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', log, 'ipc'],
    env,
  })
  closeSync(log)
  child.unref()
  let ending: string | undefined
  let cause: string | undefined
  child.on('message', (message) => (cause = String(message)))
  child.on('error', (error) => (ending = error.message))
  child.on('close', (code, signal) => (ending = `it ended with ${signal ?? `code ${code}`}.`))
  const host = await waitForHost(home, START_MS, () => ending !== undefined)
  if (child.connected) child.disconnect()
  if (host || ending === undefined) return host
  const output = cause ?? readFileSync(logPath, 'utf8').trim()
  if (output.includes(new HostRunningError(home).message)) return null
  throw new Error(`The host did not start: ${output.replace(/^tabyard: /gm, '').slice(-1500) || ending}`)
}

async function start(home: string, { serve }: SpawnOptions): Promise<ControlClient | null> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !AGENTS_OWN.test(name)))
  const command = serveCommand(home, serve ?? [], env)
  const hasStarted = (!serve && (await startDesktop({ home, tray: true, env }))) || (await startOutsideJob(command))
  // If that brings no host, fall back to `serve` as a child, which reports the cause if it fails too.
  return (hasStarted && (await waitForHost(home, APP_START_MS))) || spawnServe(home, command)
}

async function startOrJoin(home: string, options: SpawnOptions): Promise<ControlClient> {
  createHome(home)
  const logs = inHome(home, 'logs')
  mkdirSync(logs, { recursive: true, mode: 0o700 })
  for (const deadline = performance.now() + START_MS; performance.now() < deadline; await delay(POLL_MS * 4)) {
    // Of many commands at once, the one that locks the folder of `serve.log` starts the host, and the others wait.
    const unlock = await lockHome(logs).catch((error: unknown) => {
      if (!(error instanceof HostRunningError)) throw error
    })
    try {
      const host = (await findHost(home)) ?? (unlock && (await start(home, options)))
      if (host) return host
    } finally {
      unlock?.()
    }
  }
  throw new Error(`No host for ${home} answered within ${START_MS / 1000} s. See the logs in ${logs}.`)
}

/** The app in the tray where it can run, and a detached `serve` where it cannot. */
export async function spawnHost(home: string, options: SpawnOptions = {}): Promise<ControlClient> {
  try {
    return (await findHost(home)) ?? (await startOrJoin(home, options))
  } catch (error) {
    if (error instanceof SandboxError || !isForbidden(error)) throw error
    throw new SandboxError(
      `seems to forbid starting Tabyard's host (${messageOf((error as Error).cause ?? error)})`,
      error,
    )
  }
}
