// `/playwright/<clientId>`: Playwright's own protocol, for `browserType.connect()` and the test runner.
import { once } from 'node:events'
import type { IncomingHttpHeaders } from 'node:http'
import { WebSocket } from 'ws'
import { DEFAULT_CONTEXT } from '../../shared/api'
import { isName, NAME_RULE } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { OpenBrowsers } from '../browsers/open-browsers'
import {
  ENGINE_NAMES,
  playwrightBrowserId,
  PlaywrightBrowsers,
  type BrowserRequest,
} from '../browsers/playwright/browsers'
import { fileCallIn, fileShownBy } from '../browsers/playwright/file-calls'
import { refusalOf } from '../browsers/playwright/firefox'
import { Link, type LinkChecks } from '../browsers/playwright/link'
import { playwrightVersion } from '../browsers/playwright/server'
import type { Engine } from '../browsers/playwright/server-thread'
import { isLocalProgram } from '../http/guard'
import type { Metrics } from '../http/metrics'
import type { Sockets, SocketRequest } from '../http/sockets'
import { KILLED } from '../relay/actions'
import { filesNamedBy } from '../relay/file-check'
import type { Relay } from '../relay/relay'
import { ClientSocket, type Upgraded } from '../relay/socket'
import type { HomeGuard } from '../rules/home-guard'
import type { Reaper } from '../sessions/reaper'
import type { Store } from '../state/store'
import type { OnClose } from '../system/clean-up'
import { ignore } from '../system/deadline'
import { inHome } from '../system/home'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { reportUnknownOptions } from './unknown-options'

interface Deps {
  home: string
  store: Store
  settings: LiveSettings
  log: Log
  metrics: Metrics
  openBrowsers: OpenBrowsers
  relay: Relay
  homeGuard: HomeGuard
  sockets: Sockets
  reaper: Reaper
  isHeadless: (requested?: boolean) => boolean
  onClose: OnClose
}

/** What Playwright's own client and server take. */
const MESSAGE_BYTES = 256 << 20
const GOING_AWAY = 1001

const NO_PATHS =
  "A path on the host's machine cannot be named here. Use Playwright's own setInputFiles and saveAs, which send the content."
const NO_SERVER = "browser.bind() would open a way around Tabyard's checks. Give each client a /playwright/<clientId>."

function engineOf(url: URL, headers: IncomingHttpHeaders): Engine {
  const name = url.searchParams.get('browser') ?? String(headers['x-playwright-browser'] ?? 'chromium')
  if (Object.hasOwn(ENGINE_NAMES, name)) return name as Engine
  throw new Refusal('bad-request', `browser cannot be ${JSON.stringify(name)}. Use chromium, firefox or webkit.`)
}

function checkVersion({ 'user-agent': agent = '' }: IncomingHttpHeaders): void {
  const [, theirs, series] = /^Playwright\/((\d+\.\d+)\.\d+)/.exec(agent) ?? []
  const ours = playwrightVersion()
  if (series === undefined || ours.startsWith(`${series}.`)) return
  throw new Refusal(
    'bad-request',
    `This client is Playwright ${theirs} and Tabyard has ${ours}; Playwright's protocol needs the same major.minor on both sides. Install Playwright ${ours} in the client, or use connectOverCDP with /cdp/<clientId>, which takes any version.`,
  )
}

/** Only the test runner sends its launch options. Of those, the one that is the agent's to choose is `headless`. */
function runnerOptions({ 'x-playwright-launch-options': text }: IncomingHttpHeaders): { headless?: boolean } | null {
  if (typeof text !== 'string') return null
  return /"headless":false/.test(text) ? { headless: false } : {}
}

export async function servePlaywright(deps: Deps): Promise<void> {
  const { home, store, settings, openBrowsers, relay, homeGuard, sockets, metrics, reaper, isHeadless, onClose } = deps
  const browsers = new PlaywrightBrowsers(store, openBrowsers, settings, inHome(home, 'playwright'), () =>
    reaper.idle.things.flatMap(({ kind, id }) => (kind === 'browser' ? id : [])),
  )
  /** A test runner's workers all have one URL, so they are one client with several sockets. */
  const seatsByClient = new Map<string, { browser: string; isRunner: boolean; links: Map<Link, ClientSocket> }>()
  onClose(() => browsers.close())
  reaper.browserReapers.set('playwright', {
    reason: 'stop it: its client has left',
    isClaimed: (id) => browsers.isClaimed(id),
    end: (id) => browsers.end(id),
  })

  const mayJoin = (wanted: BrowserRequest, isRunner: boolean): boolean => {
    const seat = seatsByClient.get(wanted.owner)
    return isRunner && seat?.isRunner === true && seat.browser === playwrightBrowserId(wanted)
  }

  const fileFault = (owner: string, data: Buffer): { id: unknown; message?: string } | undefined => {
    const call = fileCallIn(data)
    if (!call) return undefined
    const { id, command } = call
    const { addresses = [], paths = [] } = filesNamedBy(command.method, command.params) ?? {}
    if (call.opensServer) return { id, message: NO_SERVER }
    if (call.namesPath || paths.length > 0 || command.method.endsWith('.setDownloadBehavior'))
      return { id, message: NO_PATHS }
    const isLocal = !homeGuard.outsiders.has(owner)
    return { id, message: addresses.length > 0 ? homeGuard.addressFault(owner, isLocal, addresses) : undefined }
  }

  const checksOf = ({ owner, engine }: BrowserRequest, client: WebSocket, isInstalledFirefox: boolean): LinkChecks => ({
    mustWait(proceed) {
      if (!relay.gate.reasonToWait(owner, undefined)) return false
      relay.gate.whenOpen({ owner, tab: undefined, isWanted: () => client.readyState === client.OPEN, proceed })
      return true
    },
    refusalOf(call) {
      const { id, message } = fileFault(owner, call) ?? {}
      if (message) return JSON.stringify({ id, error: { error: { name: 'Error', message } } })
      return isInstalledFirefox ? refusalOf(call) : undefined
    },
    // Only Chromium's requests for files can be intercepted. Elsewhere a link or a frame can lead into the home.
    faultIn(event) {
      const address = engine === 'chromium' ? undefined : fileShownBy(event)
      return address && homeGuard.addressFault(owner, true, [address])
    },
  })

  const sit = (wanted: BrowserRequest, isRunner: boolean, link: Link, socket: ClientSocket): void => {
    const { owner: id } = wanted
    const seat = seatsByClient.get(id) ?? {
      browser: playwrightBrowserId(wanted),
      isRunner,
      links: new Map<Link, ClientSocket>(),
    }
    seatsByClient.set(id, seat)
    seat.links.set(link, socket)
    link.client.on('close', () => {
      seat.links.delete(link)
      if (seat.links.size > 0 || seatsByClient.get(id) !== seat) return
      seatsByClient.delete(id)
      store.dispatch({ type: 'client-gone', client: id })
    })
    const facts = { id, owner: id, browser: seat.browser, context: DEFAULT_CONTEXT, isolate: false, offers: false }
    store.dispatch({ type: 'client-connected', client: { ...facts, protocol: 'playwright', connectedAt: Date.now() } })
  }

  /** Frees an id whose client has stopped answering, or throws the conflict. */
  const vacate = async (id: string): Promise<void> => {
    const checks = [...(seatsByClient.get(id)?.links.values() ?? [])].map(async (socket) => {
      if ((await socket.answersPing()) || socket.ws.readyState === WebSocket.CLOSED) return
      socket.ws.terminate()
      await once(socket.ws, 'close')
    })
    await Promise.all(checks)
    await relay.vacate(id)
  }

  const admit = async (wanted: BrowserRequest, isRunner: boolean, upgrade: SocketRequest['upgrade']): Promise<void> => {
    const isTaken = (): boolean =>
      (store.state.clients.has(wanted.owner) || store.state.sessions.has(wanted.owner)) && !mayJoin(wanted, isRunner)
    if (isTaken()) await vacate(wanted.owner)
    await browsers.lend(wanted, async ({ wsEndpoint, isInstalled }) => {
      const server = new WebSocket(wsEndpoint, { maxPayload: MESSAGE_BYTES, perMessageDeflate: false })
      let client: Upgraded | null = null
      try {
        await once(server.on('error', ignore), 'open').catch(ignore)
        // Another may have taken the id while the browser started. Nothing is awaited from here until it is ours.
        while (isTaken()) await relay.vacate(wanted.owner)
        if (server.readyState !== server.OPEN || !store.state.browsers.has(playwrightBrowserId(wanted)))
          throw new Refusal('unavailable', 'The browser went away just now. Connect again to get a new one.')
        client = upgrade()
        if (!client) return
        const link = new Link(client.ws, server, checksOf(wanted, client.ws, isInstalled))
        sit(wanted, isRunner, link, new ClientSocket(client))
      } finally {
        if (!client) server.terminate()
      }
    })
  }

  store.react(({ after, clients }) => {
    for (const { key, after: client } of clients) {
      const seat = seatsByClient.get(key)
      if (client || !seat) continue
      seatsByClient.delete(key)
      const wasKilled = after.browsers.has(seat.browser)
      const reason = wasKilled ? 'A person disconnected this client in Tabyard.' : "Playwright's browser has gone."
      for (const link of seat.links.keys()) link.close(wasKilled ? KILLED : GOING_AWAY, reason)
      void browsers.end(seat.browser)
    }
  })

  /**
   * Playwright's own protocol. `browser` is `chromium`, `firefox` or `webkit`.
   * @route WS /playwright/:id
   * @stable
   */
  sockets.add({
    path: /^\/playwright(?:\/(.*?)\/?)?$/,
    access: 'agent',
    maxPayload: MESSAGE_BYTES,
    async open({ request, url, groups: [owner = ''], upgrade }) {
      const { headers } = request
      if (!isName(owner))
        throw new Refusal('bad-request', `Connect to /playwright/<clientId>, where the id is ${NAME_RULE}`)
      if (store.state.sessions.has(owner)) {
        const remedy = `To run there, drop the endpoint and use \`tabyard run --key ${owner} --signed-in -- <command>\`.`
        throw new Refusal('conflict', `${owner} is a session's key, and /playwright cannot reach a session. ${remedy}`)
      }
      checkVersion(headers)
      reportUnknownOptions(deps, owner, url, ['browser'])
      const options = runnerOptions(headers)
      const wanted = { owner, engine: engineOf(url, headers), headless: isHeadless(options?.headless) }
      const { outsiders } = homeGuard
      if (!(await isLocalProgram(request))) outsiders.add(owner)
      else if (!store.state.clients.has(owner)) outsiders.delete(owner)
      return metrics.allocation(admit(wanted, options !== null, upgrade))
    },
  })
}
