// A loopback port that behaves as Chrome's `--remote-debugging-port`, for one owner's tabs.
import { randomUUID } from 'node:crypto'
import { Refusal } from '../../shared/refusal'
import type { OpenBrowsers } from '../browsers/open-browsers'
import { createApp } from '../http/app'
import { hasToken, type Guard } from '../http/guard'
import { listen } from '../http/listen'
import { Sockets } from '../http/sockets'
import { LIMITS } from '../relay/limits'
import type { Relay } from '../relay/relay'
import type { Store } from '../state/store'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { addDiscovery } from './discovery'
import type { OwnerEndpoint } from './owner-endpoint'

interface Deps {
  store: Store
  settings: LiveSettings
  log: Log
  openBrowsers: OpenBrowsers
  relay: Relay
  guard: Guard
}

const NO_PORT_WITH_TOKEN =
  'Agents need a token on this host, and a debugging port cannot ask for one. Use the URL from `tabyard cdp <key>`.'

export interface DebugPort {
  port: number
  /** The browser's socket. */
  url: string
  close(): Promise<void>
}

/** With `wanted` 0, on any free port. Throws if agents need a token, or if the port is taken. */
export async function openDebugPort(deps: Deps, endpoint: OwnerEndpoint, wanted: number): Promise<DebugPort> {
  const { guard, log, settings } = deps
  if (guard.agentToken !== null) throw new Refusal('forbidden', NO_PORT_WITH_TOKEN)
  const browserPath = `/devtools/browser/${randomUUID()}`
  const http = createApp(guard, log)
  addDiscovery(http, deps, '', async ({ req, env }) => {
    await guard.checkAgent(env.incoming)
    const base = `ws://${new URL(req.url).host}`
    const query = hasToken(env.incoming, guard.tokens.agent) ? `?token=${guard.tokens.agent}` : ''
    const tabs = endpoint.discovery(base + browserPath + query, base)
    return { ...tabs, pageUrl: (tab) => tabs.pageUrl(tab) + query }
  })
  const sockets = new Sockets(guard, log)
  const route = { access: 'agent', maxPayload: LIMITS.messageBytes } as const
  // Any id will do, so that a tool's saved URL outlasts a restart of the host.
  /**
   * On a session's port only: CDP for that session.
   * @route WS /devtools/browser/:any
   * @stable
   */
  sockets.add({
    ...route,
    path: /^\/devtools\/browser(?:\/[\w-]*)?$/,
    open: ({ upgrade }) => endpoint.connect(upgrade),
  })
  /**
   * On a session's port: CDP for one of its tabs.
   * @route WS /devtools/page/:tab
   * @stable
   */
  sockets.add({
    ...route,
    path: /^\/devtools\/page\/([\w-]+)$/,
    open: ({ upgrade, groups: [tab] }) => endpoint.connect(upgrade, tab),
  })

  const server = await listen(http, sockets, wanted)
  const close = async (): Promise<void> => {
    stopFollowing()
    await server.close()
    await sockets.close()
  }
  const closeIfTokenNeeded = (): void => void (guard.agentToken !== null && close())
  const stopFollowing = settings.on('changed', closeIfTokenNeeded)
  // The setting may have changed while the port opened.
  closeIfTokenNeeded()
  return { port: server.port, url: `ws://127.0.0.1:${server.port}${browserPath}`, close }
}
