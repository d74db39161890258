// The endpoints that agents connect to, and Chrome's own HTTP discovery.
import { randomBytes } from 'node:crypto'
import { isName, NAME_RULE } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { Browser } from '../browsers/browser'
import type { Directory } from '../browsers/directory'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { RequestContext, App } from '../http/app'
import { hasToken, type Guard } from '../http/guard'
import type { Metrics } from '../http/metrics'
import type { Sockets } from '../http/sockets'
import { LIMITS } from '../relay/limits'
import type { Relay } from '../relay/relay'
import { isBrowserPage } from '../relay/rules/page'
import type { Tab } from '../state/model'
import { isOnPublicOffer } from '../state/owners'
import type { Store } from '../state/store'
import { foregroundFromEnvironment } from '../system/environment'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { addDiscovery, BROWSER_PAGES_CLOSED, versionOf, type Discoverable } from './discovery'
import { BLANK } from './owner-endpoint'
import { reportUnknownOptions } from './unknown-options'

interface Deps {
  store: Store
  settings: LiveSettings
  log: Log
  metrics: Metrics
  openBrowsers: OpenBrowsers
  directory: Directory
  relay: Relay
  guard: Guard
  http: App
  sockets: Sockets
}

export function clientId(id = ''): string {
  if (isName(id)) return id
  const fault = id === '' ? 'The URL has no client id' : `${JSON.stringify(id.slice(0, 200))} is not a client id`
  throw new Refusal('bad-request', `${fault}. Connect to /cdp/<clientId>, where the id is ${NAME_RULE}`)
}

function option(url: URL, name: string, yes: string[], no: string[], otherwise: boolean): boolean {
  const value = url.searchParams.get(name)
  if (value === null) return otherwise
  // A typing mistake must not quietly put an agent in the shared cookie jar.
  if (![...yes, ...no].includes(value))
    throw new Refusal(
      'bad-request',
      `${name} cannot be ${JSON.stringify(value)}. Use ${name}=${yes[0]} or ${name}=${no[0]}.`,
    )
  return yes.includes(value)
}

function optionsOf(url: URL): { isolate: boolean; offers: boolean } {
  const isolate = option(url, 'isolate', ['1', 'true', ''], ['0', 'false'], false)
  return { isolate, offers: option(url, 'offers', ['all'], ['none'], true) && !isolate }
}

const OPTIONS = ['isolate', 'offers', 'browser']

/** The id that `/json/version` gives to a caller that names none. */
const bareId = (): string => `client-${randomBytes(4).toString('hex')}`
const isBareId = (id: string): boolean => /^client-[0-9a-f]{8}$/.test(id)

/** The client that a page's own socket is. */
const pageClient = (tab: string): string => `page-${tab}`

export function serveAgents(deps: Deps): void {
  const { store, settings, openBrowsers, directory, relay, guard, http, sockets, metrics } = deps
  const openBrowser = (url: URL, owner: string, cancel?: AbortSignal): Promise<Browser> =>
    directory.open(url.searchParams.get('browser') ?? settings.current.defaultBrowser, owner, cancel)

  /** A tab that a caller with no id may touch: an unclaimed one, or one that only its own page socket has claimed. */
  const publicTab = (id: string): Tab => {
    const tab = store.state.tabs.get(id)
    if (tab && (tab.owner === pageClient(id) || isOnPublicOffer(store.state, tab))) return tab
    throw tab?.owner
      ? new Refusal('conflict', `Target ${id} is owned by ${tab.owner}`)
      : new Refusal('not-found', `No such target id: ${id}`)
  }

  /**
   * CDP for one client. Takes `browser`, `isolate`, `offers` and `token`.
   * @route WS /cdp/:id
   * @stable
   */
  sockets.add({
    path: /^\/cdp(?:\/(.*?)\/?)?$/,
    access: 'agent',
    maxPayload: LIMITS.messageBytes,
    open({ url, groups, upgrade, hungUp }) {
      const id = clientId(groups[0])
      const admission = {
        id,
        owner: id,
        ...optionsOf(url),
        byBarePort: isBareId(id),
        foreground: foregroundFromEnvironment(),
      }
      reportUnknownOptions(deps, id, url, OPTIONS)
      return metrics.allocation(relay.connect({ ...admission, browser: () => openBrowser(url, id, hungUp) }, upgrade))
    },
  })

  /**
   * CDP for one unclaimed tab, which the client `page-<tab>` claims.
   * @route WS /devtools/page/:tab
   * @stable
   */
  sockets.add({
    path: /^\/devtools\/page\/([\w-]+)$/,
    access: 'agent',
    maxPayload: LIMITS.messageBytes,
    open({ groups: [tab = ''], upgrade }) {
      const page = openBrowsers.tab(publicTab(tab).id)
      const browser = page && openBrowsers.browsersById.get(page.browser.id)
      if (!browser) throw new Refusal('not-found', `No such target id: ${tab}`)
      const id = pageClient(tab)
      const admission = {
        id,
        owner: id,
        isolate: false,
        offers: true,
        byBarePort: true,
        foreground: foregroundFromEnvironment(),
        page,
      }
      return metrics.allocation(relay.connect({ ...admission, browser: async () => browser }, upgrade))
    },
  })

  const openTab = async (address: string): Promise<string> => {
    if (isBrowserPage(address)) throw new Refusal('forbidden', BROWSER_PAGES_CLOSED)
    const browser = await directory.open(settings.current.defaultBrowser, 'json-new')
    return (await browser.openTab({ url: address, background: !foregroundFromEnvironment() }, null)).id
  }

  const offered = (): Tab[] => [...store.state.tabs.values()].filter((tab) => isOnPublicOffer(store.state, tab))

  const unclaimedTabs = async ({ req, env }: RequestContext, id: string | undefined): Promise<Discoverable> => {
    const url = new URL(req.url)
    await guard.checkAgent(env.incoming)
    const socketUrl = (path: string, query = new URLSearchParams()): string => {
      if (hasToken(env.incoming, guard.tokens.agent)) query.set('token', guard.tokens.agent)
      return `ws://${url.host}${path}${query.size > 0 ? `?${query}` : ''}`
    }
    return {
      async version() {
        const path = `/cdp/${clientId(id)}`
        optionsOf(url)
        return { browser: await openBrowser(url, clientId(id)), socketUrl: socketUrl(path, url.searchParams) }
      },
      pageUrl: (tab) => socketUrl(`/devtools/page/${tab}`),
      async tabs() {
        // chromedriver polls an empty list for ever.
        if (req.header('user-agent') === 'chromedriver' && offered().length === 0) await openTab(BLANK)
        return offered()
      },
      tab: publicTab,
      open: openTab,
    }
  }
  /**
   * That client's WebSocket URL, with its options.
   * @route GET /cdp/:id
   * @route GET /cdp/:id/json/version
   * @stable
   */
  for (const path of ['/cdp', '/cdp/:id', '/cdp/:id/json/version'])
    http.get(path, async (context) =>
      context.json(await versionOf(await unclaimedTabs(context, context.req.param('id')))),
    )
  addDiscovery(http, deps, '', (context) => unclaimedTabs(context, bareId()))
}
