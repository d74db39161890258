// Chrome's HTTP discovery (`/json/…`), for the main port, a session's URL and a session's port alike.
import { Refusal } from '../../shared/refusal'
import type { Browser } from '../browsers/browser'
import { refreshAll } from '../browsers/browser-tab'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { App, RequestContext } from '../http/app'
import { isLocalProgram } from '../http/guard'
import { filesNamedBy } from '../relay/file-check'
import type { Relay } from '../relay/relay'
import type { Tab } from '../state/model'
import type { Store } from '../state/store'
import { foregroundFromEnvironment } from '../system/environment'

interface Deps {
  store: Store
  openBrowsers: OpenBrowsers
  relay: Relay
}

/** The tabs that one caller of the discovery routes may reach. */
export interface Discoverable {
  /** The browser where its new tabs open, and the socket to connect to. */
  version(): Promise<{ browser: Browser; socketUrl: string }>
  pageUrl(tab: string): string
  tabs(): Promise<Tab[]>
  /** Throws a Refusal unless the caller may act on the tab now. */
  tab(id: string): Tab
  /** Returns the new tab's id. */
  open(address: string): Promise<string>
}

/** What Chrome answers at `/json/version`. */
export async function versionOf(tabs: Pick<Discoverable, 'version'>): Promise<Record<string, string>> {
  const { browser, socketUrl } = await tabs.version()
  const { version } = browser
  return {
    Browser: version.product,
    'Protocol-Version': version.protocolVersion,
    'User-Agent': version.userAgent,
    'V8-Version': version.jsVersion,
    'WebKit-Version': `537.36 (${version.revision})`,
    webSocketDebuggerUrl: socketUrl,
  }
}

/** As in Chrome, the query of `/json/new` is the address itself. Tabyard's token may follow it. */
function addressIn({ search }: URL): string {
  const query = search.slice(1).replace(/(^|&)token=\w+$/, '')
  const address = URL.canParse(query) ? query : new URLSearchParams(`address=${query}`).get('address') || 'about:blank'
  if (URL.canParse(address)) return address
  throw new Refusal('bad-request', 'The query is not a URL. Use /json/new?https://example.com.')
}

function listing(tabs: Discoverable, { id, title, url }: Tab): object {
  return { description: '', id, title, type: 'page', url, webSocketDebuggerUrl: tabs.pageUrl(id) }
}

/** `admit` throws a Refusal for a caller that may not ask. */
export function addDiscovery(
  http: App,
  { openBrowsers, relay, store }: Deps,
  prefix: string,
  admit: (context: RequestContext) => Discoverable | Promise<Discoverable>,
): void {
  /**
   * As Chrome's, with a fresh client id each time. A session's URL and its port serve every `/json` route too, for
   * its own tabs.
   * @route GET /json/version
   * @stable
   */
  http.get(`${prefix}/json/version`, async (context) => context.json(await versionOf(await admit(context))))

  /**
   * The unclaimed tabs. If there is none, chromedriver gets a blank one.
   * @route GET /json/list
   * @route GET /json
   * @stable
   */
  http.on('GET', [`${prefix}/json`, `${prefix}/json/list`], async (context) => {
    const tabs = await admit(context)
    const ids = (await tabs.tabs()).map(({ id }) => id)
    await refreshAll(ids.flatMap((id) => openBrowsers.tab(id) ?? []))
    const newestFirst = ids.reverse().flatMap((id) => store.state.tabs.get(id) ?? [])
    return context.json(newestFirst.map((tab) => listing(tabs, tab)))
  })

  /**
   * The browser's description of CDP.
   * @route GET /json/protocol
   * @stable
   */
  http.get(`${prefix}/json/protocol`, async (context) => {
    await admit(context)
    // Large, and asked for only by chrome-remote-interface, so it is loaded on demand.
    const { default: browser } = await import('devtools-protocol/json/browser_protocol.json', {
      with: { type: 'json' },
    })
    const { default: script } = await import('devtools-protocol/json/js_protocol.json', { with: { type: 'json' } })
    return context.json({ version: browser.version, domains: [...browser.domains, ...script.domains] })
  })

  /**
   * Opens an unclaimed tab.
   * @route PUT /json/new
   * @stable
   */
  http.put(`${prefix}/json/new`, async (context) => {
    const tabs = await admit(context)
    const url = addressIn(new URL(context.req.url))
    const files = filesNamedBy('Page.navigate', { url })
    if (files)
      await relay.fileCheck?.checkFiles({ owner: null, isLocal: () => isLocalProgram(context.env.incoming) }, files)
    return context.json(listing(tabs, { ...relay.actions.tab(await tabs.open(url)), url }))
  })

  /**
   * Closes an unclaimed tab.
   * @route GET /json/close/:tab
   * @stable
   */
  http.on(['GET', 'PUT'], `${prefix}/json/close/:id`, async (context) => {
    await relay.actions.close((await admit(context)).tab(context.req.param('id')).id)
    return context.text('Target is closing')
  })

  /**
   * As Chrome's, for an unclaimed tab.
   * @route GET /json/activate/:tab
   * @stable
   */
  http.on(['GET', 'PUT'], `${prefix}/json/activate/:id`, async (context) => {
    const { id } = (await admit(context)).tab(context.req.param('id'))
    if (foregroundFromEnvironment()) await openBrowsers.tab(id)?.session.send('Page.bringToFront')
    return context.text('Target activated')
  })
}

export const BROWSER_PAGES_CLOSED = "The browser's own pages can reach other agents' tabs. Use a session for them."
