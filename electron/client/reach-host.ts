// How a command gets to the home's host.
import type { Snapshot } from '../../shared/api'
import { resolveHome } from '../system/home'
import { release } from '../system/package'
import { warn } from '../system/terminal'
import { findHost, type ControlClient } from './control-client'
import { spawnHost } from './spawn-host'

function noteRelease(host: ControlClient): ControlClient {
  if (host.release !== release) {
    warn(
      `The running host is Tabyard ${host.release} and this is ${release}. If a command fails, run \`tabyard restart\`.`,
    )
  }
  return host
}

/** The host, started if none runs. */
export async function ensureHost(): Promise<ControlClient> {
  const home = resolveHome()
  return noteRelease((await findHost(home)) ?? (await spawnHost(home)))
}

/** For commands about what is live, where a new host would have nothing to act on. */
export async function runningHost(): Promise<ControlClient> {
  const host = await findHost(resolveHome())
  if (!host) throw new Error('No host is running. Start one with `tabyard` or `tabyard serve`.')
  return noteRelease(host)
}

export function stateOf(host: ControlClient): Promise<Snapshot> {
  return host.request<Snapshot>('GET', '/api/state')
}

/** The running host's state; null if there is none. */
export async function liveState(): Promise<Snapshot | null> {
  const host = await findHost(resolveHome())
  return host && stateOf(noteRelease(host))
}
