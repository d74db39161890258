// Makes the host's parts, and gives each the others that it needs.
import { launchChrome } from '../browsers/chrome/launch'
import { SharedChrome } from '../browsers/chrome/shared'
import { Directory } from '../browsers/directory'
import { serveExtension } from '../browsers/extension/routes'
import { OpenBrowsers } from '../browsers/open-browsers'
import { serveRemotes } from '../browsers/remote/routes'
import { serveUsage } from '../browsers/usage-routes'
import { keepInbox } from '../calls/inbox-file'
import { serveLeases } from '../calls/routes'
import { serveDashboard } from '../dashboard/routes'
import { serveStateFeed } from '../dashboard/state-routes'
import { serveAgents } from '../endpoints/cdp-routes'
import { servePlaywright } from '../endpoints/playwright-routes'
import { serveSessionPorts } from '../endpoints/port-routes'
import { serveSessionUrls } from '../endpoints/session-routes'
import { createApp, type App } from '../http/app'
import { Guard } from '../http/guard'
import { createMetrics, type Metrics } from '../http/metrics'
import { Sockets } from '../http/sockets'
import { loadTokens } from '../http/tokens'
import { serveDevTools } from '../live-view/devtools/routes'
import { serveInput } from '../live-view/input/routes'
import { serveRecordings } from '../live-view/recording/routes'
import { Screencasts } from '../live-view/screencasts'
import { serveStreams } from '../live-view/stream-routes'
import { serveLoginSharing } from '../logins/sharing/routes'
import { serveTemplates } from '../logins/templates/routes'
import { servePreviews } from '../person/preview-routes'
import { servePersonActions } from '../person/routes'
import { serveSteering } from '../person/steering-routes'
import { Relay } from '../relay/relay'
import { HomeGuard } from '../rules/home-guard'
import { serveSiteRules } from '../rules/routes'
import { blockReason, ruleNamesOf } from '../rules/site-rules'
import { serveRuns } from '../run/routes'
import { Leases } from '../sessions/leases'
import { Pool } from '../sessions/pool'
import { Reaper } from '../sessions/reaper'
import { servePool } from '../sessions/routes'
import { serveSettings } from '../settings/routes'
import { createHostStore, type Store } from '../state/store'
import type { OnClose } from '../system/clean-up'
import { hasDisplay } from '../system/display'
import { headlessFromEnvironment } from '../system/environment'
import { inHome } from '../system/home'
import { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { serveTimeline } from '../timeline/routes'
import { keepWindows } from '../windows/keep-windows'
import { Worktrees } from '../worktrees/worktrees'
import type { HostOptions } from './public'
import { serveHost } from './routes'

interface Life {
  log: Log
  /** The port, once the host listens. */
  listening: Promise<number>
  onClose: OnClose
  quit(): Promise<void>
}

/** What `startHost` goes on with, and what tests look into. */
export interface Wired {
  store: Store
  settings: LiveSettings
  openBrowsers: OpenBrowsers
  relay: Relay
  pool: Pool
  reaper: Reaper
  directory: Directory
  log: Log
  metrics: Metrics
  guard: Guard
  http: App
  sockets: Sockets
}

export async function wireHost(home: string, options: HostOptions, life: Life): Promise<Wired> {
  const { log, listening, onClose, quit } = life
  const settings = new LiveSettings(home)
  onClose(() => settings.close())
  const guard = new Guard(loadTokens(home), settings, options.host)
  const store = createHostStore((error) => log.error({ err: error }, 'effect failed'))
  const openBrowsers = new OpenBrowsers(store, log)
  onClose(() => openBrowsers.close())
  const relay = new Relay(store, openBrowsers, settings, inHome(home, 'downloads'))
  onClose(() => relay.close())
  const isHeadless = (requested?: boolean): boolean =>
    requested ?? options.headless ?? headlessFromEnvironment() ?? settings.current.headless ?? !hasDisplay()
  const directory = new Directory()
  const shared = new SharedChrome(openBrowsers, home, (owner) => ({
    settings: settings.current,
    headless: isHeadless(store.state.sessions.get(owner)?.headless),
  }))
  directory.add(shared.source)
  const pool: Pool = new Pool({
    ...{ home, store, settings, log, openBrowsers, directory, relay, isHeadless },
    launchChrome: async (launch) => launchChrome(openBrowsers, await worktrees.withOwnPorts(launch)),
    mayVisit: (owner, url) => blockReason(settings.current.siteRules, ruleNamesOf(store.state, owner), url) === null,
  })
  const inboxFile = keepInbox(home, store, (text, whose) => openBrowsers.secrets.hide(text, whose))
  onClose(inboxFile.close)
  const worktrees = new Worktrees(pool)
  onClose(() => worktrees.close())
  const leases = new Leases(pool)
  const reaper = new Reaper(pool, leases)
  reaper.browserReapers.set('shared', {
    reason: 'stop it: it has no tab and no client',
    isClaimed: () => shared.isStarting,
    end: () => shared.stop(),
  })
  const metrics = createMetrics(store, openBrowsers, relay)
  const http = createApp(guard, log)
  const sockets = new Sockets(guard, log)
  onClose(() => sockets.close())

  const screencasts = new Screencasts(store, openBrowsers.keepAlive)
  keepWindows({ store, settings, screencasts, actions: relay.actions }, openBrowsers)
  serveStreams({ metrics, openBrowsers, relay, sockets }, screencasts)
  serveInput({ store, openBrowsers, relay, http, sockets }, screencasts)
  serveRecordings({ home, store, openBrowsers, relay, http, onClose }, screencasts)
  serveDevTools({ store, openBrowsers, relay, guard, http, sockets })
  const reporterOf = serveTimeline(
    { home, store, settings, log, openBrowsers, relay, http, reaper, onClose },
    screencasts,
  )
  serveSiteRules({ home, settings, relay, http, onClose }, reporterOf)
  const homeGuard = (relay.fileCheck = new HomeGuard(home, relay))

  serveUsage({ store, openBrowsers, http })
  await serveExtension({ home, store, settings, log, openBrowsers, directory, guard, http, sockets, onClose })
  await serveRemotes({ home, store, settings, openBrowsers, directory, relay, http, reaper, listening, onClose })
  await servePlaywright({
    homeGuard,
    home,
    store,
    settings,
    log,
    metrics,
    openBrowsers,
    relay,
    sockets,
    reaper,
    isHeadless,
    onClose,
  })
  serveAgents({ store, settings, log, metrics, openBrowsers, directory, relay, guard, http, sockets })

  await servePool({ home, store, http, pool, leases, reaper, listening, onClose })
  serveTemplates({ settings, http, pool })
  serveLoginSharing({ store, relay, http, pool })
  serveLeases({ pool, leases, metrics, sockets, agentToken: guard.tokens.agent, onClose })
  const endpoint = { store, log, metrics, openBrowsers, relay, pool, leases }
  serveSessionUrls({ ...endpoint, http, sockets })
  serveSessionPorts({ ...endpoint, settings, guard, http, listening, onClose })
  serveRuns({ ...endpoint, settings, guard, sockets, listening, onClose })

  servePersonActions({ home, store, log, relay, http, pool }, options.kind)
  serveSteering({
    home,
    store,
    settings,
    openBrowsers,
    relay,
    http,
    saveInbox: inboxFile.flush,
    findSource: worktrees.findSource,
  })
  servePreviews({ store, settings, http, pool, reaper })
  serveSettings({ home, store, settings, http })
  serveHost({ home, store, metrics, guard, http, pool, listening }, options.kind, quit)
  serveStateFeed({ store, sockets, onClose })
  // Last, as its files take every path that is left.
  serveDashboard({ guard, http })
  return { store, settings, openBrowsers, relay, pool, reaper, directory, log, metrics, guard, http, sockets }
}
