// Ends a host, and waits until the home can take another.
import { setTimeout as delay } from 'node:timers/promises'
import type { StopResult } from '../../shared/sessions'
import { resolveHome } from '../system/home'
import { isLocked } from '../system/host-lock'
import { say, warn } from '../system/terminal'
import { findHost, readHostFile, type ControlClient } from './control-client'

const QUIT_MS = 60_000
const POLL_MS = 25

/** A host removes its `host.json` and then frees the lock, which the next host may have taken since. */
export async function hasLeft(home: string, pid: number): Promise<boolean> {
  const file = readHostFile(home)
  return file ? file.pid !== pid : !(await isLocked(home))
}

export async function endHost(home: string, host: ControlClient): Promise<void> {
  // This is how a host of any release is ended, so nothing is asked of its answer.
  const { warnings = [] } = await host.request<Partial<StopResult>>('POST', '/api/quit')
  for (const warning of warnings) warn(`Lost as the host quits: ${warning}`)
  for (const deadline = performance.now() + QUIT_MS; !(await hasLeft(home, host.pid)); await delay(POLL_MS)) {
    if (performance.now() > deadline) {
      throw new Error(`The host has not ended after ${QUIT_MS / 1000} s. End its process, pid ${host.pid}.`)
    }
  }
}

export async function quit(): Promise<void> {
  const home = resolveHome()
  const host = await findHost(home)
  if (host) await endHost(home, host)
  say(host ? 'The host has quit.' : 'No host is running.')
}
