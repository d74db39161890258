// DevTools on an agent's tab. Its page can send no token, so a control route gives it an address that opens once.
import { DEVTOOLS_PAGE, type Inspection } from '../../../shared/devtools'
import { Refusal } from '../../../shared/refusal'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { OpenBrowsers } from '../../browsers/open-browsers'
import type { App } from '../../http/app'
import type { Guard } from '../../http/guard'
import type { Sockets } from '../../http/sockets'
import { newSecret } from '../../http/tokens'
import { LIMITS } from '../../relay/limits'
import type { Relay } from '../../relay/relay'
import type { Store } from '../../state/store'
import { liveTab } from '../live-tab'
import { Inspector } from './inspector'

interface Deps {
  store: Store
  openBrowsers: OpenBrowsers
  relay: Relay
  guard: Guard
  http: App
  sockets: Sockets
}

const TICKET_LIFE_MS = 5 * 60_000

export function serveDevTools(deps: Deps): void {
  const { store, guard, http, sockets } = deps
  const ticketsBySecret = new Map<string, { tab: string; expiry: number }>()
  /** By the host's session on the page, which is new when a prerendered page takes over. */
  const inspectors = new WeakMap<BrowserTab['session'], Promise<Inspector>>()

  async function inspectorOf(tab: BrowserTab): Promise<Inspector> {
    const { session } = tab
    const known = inspectors.get(session)
    const attaching = known?.then(
      (inspector) => (inspector.page.closed ? Inspector.attach(tab) : inspector),
      () => Inspector.attach(tab),
    )
    inspectors.set(session, attaching ?? Inspector.attach(tab))
    return inspectors.get(session) as Promise<Inspector>
  }

  /** `{url, webSocketUrl}`: a one-time address for DevTools on the tab. */
  http.post('/api/tabs/:id/inspect', (context) => {
    const { id } = liveTab(deps, context.req.param('id'))
    for (const [secret, { expiry }] of ticketsBySecret) if (expiry < Date.now()) ticketsBySecret.delete(secret)
    const secret = newSecret()
    ticketsBySecret.set(secret, { tab: id, expiry: Date.now() + TICKET_LIFE_MS })
    // The DevTools page's own policy lets it connect to 127.0.0.1, and not always to `localhost`.
    const address = `${new URL(context.req.url).host.replace(/^localhost\b/, '127.0.0.1')}/inspect/${secret}`
    return context.json({ url: `${DEVTOOLS_PAGE}?ws=${address}`, webSocketUrl: `ws://${address}` } satisfies Inspection)
  })

  /**
   * What that one-time address connects to.
   * @route WS /inspect/:ticket
   */
  sockets.add({
    path: /^\/inspect\/(\w+)$/,
    access: 'devtools',
    maxPayload: LIMITS.messageBytes,
    async open({ request, groups: [secret = ''], upgrade }) {
      if (request.headers.origin !== 'devtools://devtools') guard.checkOrigin(request)
      const ticket = ticketsBySecret.get(secret)
      ticketsBySecret.delete(secret)
      if (!ticket || ticket.expiry < Date.now())
        throw new Refusal('unauthorized', 'This DevTools address has been used or has expired. Press Inspect again.')
      const tab = liveTab(deps, ticket.tab)
      const inspector = await inspectorOf(tab)
      const ws = upgrade()?.ws
      if (!ws) return
      // An inspected tab does not rest, and its session is not parked.
      const report = (): void =>
        store.dispatch({ type: 'activity-noted', changes: new Map([[tab.id, { isInspected: inspector.isOpen }]]) })
      inspector.serve(ws)
      ws.on('close', report)
      report()
    },
  })
}
