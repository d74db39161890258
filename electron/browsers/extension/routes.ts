// The extension's socket, its status, and pairing.
import type { WebSocket } from 'ws'
import { CLOSE_CODES, EXTENSION_ID, EXTENSION_PROTOCOL, type HostMessage } from '../../../shared/extension'
import { challengeSchema, helloSchema } from '../../../shared/extension-messages'
import { approveRequest, type PairingView } from '../../../shared/pairings'
import { Refusal } from '../../../shared/refusal'
import { bodyOf, OK, type RequestContext, type App } from '../../http/app'
import type { Guard } from '../../http/guard'
import type { Sockets } from '../../http/sockets'
import { LIMITS } from '../../relay/limits'
import { pairingViews } from '../../state/pairings'
import type { Store } from '../../state/store'
import type { OnClose } from '../../system/clean-up'
import type { LiveSettings } from '../../system/live-settings'
import type { Log } from '../../system/log'
import type { Directory } from '../directory'
import type { OpenBrowsers } from '../open-browsers'
import { Link, parseJson } from './link'
import { Pairings } from './pairings'
import { addPersonalBrowser } from './personal-browser'
import { extensionSource } from './source'

interface Deps {
  home: string
  store: Store
  settings: LiveSettings
  log: Log
  openBrowsers: OpenBrowsers
  directory: Directory
  guard: Guard
  http: App
  sockets: Sockets
  onClose: OnClose
}

const HELLO_MS = 10_000
const PROTOCOL_ERROR = 1002

export async function serveExtension(deps: Deps): Promise<void> {
  const { home, store, settings, openBrowsers, directory, guard, http, sockets, log } = deps
  const pairings = new Pairings(home, store, settings, (caller) => {
    const report = (error: unknown): void => log.error({ extension: caller.key, err: error }, 'extension failed')
    caller.link.on('fault', report)
    addPersonalBrowser(caller, store, openBrowsers).catch(report)
  })
  // Before the clients go, so that each extension remembers who had its tabs.
  deps.onClose(() => pairings.close())
  directory.add(extensionSource(store, openBrowsers))

  function greet(ws: WebSocket, data: Buffer): void {
    const message = parseJson(data) as { type?: unknown; protocol?: unknown } | undefined
    if (message?.type === 'hello' && message.protocol !== EXTENSION_PROTOCOL)
      return ws.close(CLOSE_CODES.incompatible, 'The extension and Tabyard are of releases that cannot work together.')
    const hello = helloSchema.safeParse(message).data
    if (hello) pairings.greet(new Link(ws), hello)
    else ws.close(PROTOCOL_ERROR, 'The first message must be the hello.')
  }

  /** @internal The extension's connection. */
  sockets.add({
    path: /^\/extension\/?$/,
    access: 'extension',
    maxPayload: LIMITS.messageBytes,
    open({ request, upgrade }) {
      // Browsers set this themselves. A program can forge it, and then still needs the secret or the person's approval.
      if (request.headers.origin !== `chrome-extension://${EXTENSION_ID}`)
        throw new Refusal('forbidden', "Only Tabyard's extension may connect here. Agents connect to /cdp/<clientId>.")
      const ws = upgrade()?.ws
      if (!ws) return
      const timer = setTimeout(() => ws.close(PROTOCOL_ERROR, 'No hello came.'), HELLO_MS)
      const onHello = (data: Buffer): void => {
        clearTimeout(timer)
        if (ws.readyState === ws.OPEN) greet(ws, data)
      }
      ws.on('close', () => clearTimeout(timer)).once('message', (data: Buffer) => {
        const challenge = challengeSchema.safeParse(parseJson(data)).data
        if (!challenge) return onHello(data)
        ws.send(JSON.stringify({ type: 'proof', proof: pairings.prove(challenge) } satisfies HostMessage))
        ws.once('message', onHello)
      })
    },
  })

  const statusFor = async (context: RequestContext): Promise<PairingView[]> => {
    await guard.checkAgent(context.env.incoming)
    return pairingViews(store.state)
  }
  /**
   * `{extensions: [{key, name, approved, connected, isDefault, tabs}]}`.
   * @stable
   */
  http.get('/extensions/status', async (context) => context.json({ extensions: await statusFor(context) }))
  /**
   * `{connected, extensions, waiting, tabs}`: whether an approved browser is connected, how many are, how many wait,
   * and their shared tabs.
   * @stable
   */
  http.get('/extension/status', async (context) => {
    const linked = (await statusFor(context)).filter(({ connected }) => connected)
    const usable = linked.filter(({ approved }) => approved)
    return context.json({
      connected: usable.length > 0,
      extensions: usable.length,
      waiting: linked.length - usable.length,
      tabs: usable.reduce((sum, { tabs }) => sum + tabs, 0),
    })
  })

  /** The paired browsers, and those that wait. */
  http.get('/api/extensions', (context) => context.json(pairingViews(store.state)))
  /** Approves a pairing. */
  http.post('/api/extensions/:key/approve', async (context) => {
    pairings.approve(context.req.param('key'), (await bodyOf(context, approveRequest)).default)
    return context.json(OK)
  })
  /** Ends or declines a pairing. */
  http.delete('/api/extensions/:key', (context) => {
    pairings.revoke(context.req.param('key'))
    return context.json(OK)
  })
}
