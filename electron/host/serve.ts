// Runs, ends and restarts the host.
import { spawn } from 'node:child_process'
import { z } from 'zod'
import type { HostView } from '../../shared/api'
import { messageOf } from '../../shared/refusal'
import { findHost } from '../client/control-client'
import { endHost } from '../client/end-host'
import { ensureHost } from '../client/reach-host'
import { spawnHost } from '../client/spawn-host'
import { downloadDesktop } from '../install/downloads'
import { ignore } from '../system/deadline'
import { findDesktop, startDesktop } from '../system/desktop'
import { hasDisplay } from '../system/display'
import { headlessFromEnvironment, portFromEnvironment } from '../system/environment'
import { inHome, resolveHome } from '../system/home'
import { release } from '../system/package'
import { readSettings } from '../system/settings-file'
import { readStored, writeStored } from '../system/stored-file'
import { say, warn } from '../system/terminal'

/** `serve.json`: how a `serve` was started, so that `restart` starts the next one alike. */
const serveFile = z.object({ version: z.literal(1), pid: z.number(), flags: z.array(z.string()) })
const serveFilePath = (home: string): string => inHome(home, 'serve.json')

export interface ServeOptions {
  port?: number
  host?: string
  headless?: boolean
}

export async function serve(options: ServeOptions): Promise<void> {
  const home = resolveHome()
  const { startHost } = await import('./start-host')
  const starting = startHost({ ...options, home, kind: 'serve' })
  let signalled = false
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      // A second signal does not wait. Chromes end with their pipes.
      if (signalled) process.exit(1)
      signalled = true
      starting.then((host) => host.close(), ignore)
    })
  }
  const host = await starting.catch(async (error: unknown) => {
    // The command that started this host reads the cause here, since a full disk would keep it out of `serve.log`.
    if (process.connected) await new Promise((resolve) => process.send?.(messageOf(error), resolve))
    throw error
  })
  const { port } = new URL(host.url)
  const headless = options.headless ?? headlessFromEnvironment()
  const flags = [
    ...((options.port ?? portFromEnvironment()) === undefined ? [] : ['--port', port]),
    ...(options.host === undefined ? [] : ['--host', options.host]),
    ...(headless === undefined ? [] : [headless ? '--headless' : '--headed']),
  ]
  writeStored(serveFilePath(home), { version: 1, pid: process.pid, flags })
  for (const problem of readSettings(home).problems) warn(problem)
  await announce(home, host.url, options.host).catch(ignore)
  await host.closed
  process.exit()
}

async function announce(home: string, url: string, address: string | undefined): Promise<void> {
  const control = await findHost(home)
  if (!control) return
  const { port, agentToken } = await control.request<HostView>('GET', '/api/host')
  const lines = [
    `Tabyard ${release} is listening on ${url}${address ? ` and ${address}` : ''}`,
    `  Dashboard: ${await control.dashboardUrl()}`,
    `  Agents:    ws://localhost:${port}/cdp/<clientId>${agentToken ? '?token=<agent token>' : ''}`,
    ...(agentToken ? [`The agent token is "agent" in ${inHome(home, 'tokens.json')}.`] : []),
  ]
  say(lines.join('\n'))
}

/** Bare `tabyard`. */
export async function openApp(): Promise<void> {
  const home = resolveHome()
  downloadDesktop()
  if (await startDesktop({ home, tray: false })) return
  warn(
    `There is no ${hasDisplay() ? 'Electron binary' : 'display'} for the desktop app, so the dashboard is served to a browser.`,
  )
  const host = await findHost(home)
  if (host) say(`Dashboard: ${await host.dashboardUrl()}`)
  else await serve({})
}

export async function openDashboard({ url: printOnly }: { url?: boolean }): Promise<void> {
  if (!printOnly && findDesktop()) return openApp()
  const url = await (await ensureHost()).dashboardUrl()
  say(url)
  if (printOnly || !hasDisplay()) return
  const [opener, ...args] =
    process.platform === 'win32'
      ? (['rundll32', 'url.dll,FileProtocolHandler'] as const)
      : ([process.platform === 'darwin' ? 'open' : 'xdg-open'] as const)
  spawn(opener, [...args, url], { detached: true, stdio: 'ignore' })
    .on('error', ignore)
    .unref()
}

function serveFlagsOf(home: string, pid: number): string[] {
  try {
    const stored = readStored(serveFilePath(home), serveFile)
    return stored?.pid === pid ? stored.flags : []
  } catch {
    return []
  }
}

export async function restart(): Promise<void> {
  const home = resolveHome()
  const old = await findHost(home)
  const wasServe = old && (await old.request<HostView>('GET', '/api/host')).kind === 'serve'
  const flags = wasServe ? serveFlagsOf(home, old.pid) : undefined
  if (old) await endHost(home, old)
  const host = await spawnHost(home, { serve: flags })
  say(`Tabyard ${host.release} is listening on ${host.url}`)
}
