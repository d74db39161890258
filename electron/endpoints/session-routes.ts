// A session's CDP URL.
import { randomBytes } from 'node:crypto'
import { isAbsolute } from 'node:path'
import { isName, NAME_RULE, subagentOwner } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { SessionAddress } from '../../shared/sessions'
import { clip } from '../../shared/words'
import type { Browser } from '../browsers/browser'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { RequestContext, App } from '../http/app'
import type { Metrics } from '../http/metrics'
import type { Sockets } from '../http/sockets'
import { isSameSecret } from '../http/tokens'
import type { Client } from '../relay/client'
import { LIMITS } from '../relay/limits'
import type { Relay } from '../relay/relay'
import type { Leases } from '../sessions/leases'
import type { Pool } from '../sessions/pool'
import type { Session } from '../state/model'
import { remoteOf, hasJar, hasOwnChrome } from '../state/session-kind'
import { clientIdUnder } from '../state/session-usage'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import { foregroundFromEnvironment } from '../system/environment'
import type { Log } from '../system/log'
import { addDiscovery, versionOf, type Discoverable } from './discovery'
import { OwnerEndpoint } from './owner-endpoint'
import { reportUnknownOptions } from './unknown-options'

interface Deps {
  store: Store
  log: Log
  metrics: Metrics
  openBrowsers: OpenBrowsers
  relay: Relay
  http: App
  sockets: Sockets
  pool: Pool
  leases: Leases
}

const OPTIONS = ['lease', 'subagent', 'name', 'offers', 'foreground', 'downloads']
const NAME_LENGTH = 80
const GOING_AWAY = 1001

export function addressOf({ key, secret }: Session): SessionAddress {
  return { key, path: `/session/${key}/${secret}` }
}

/** Over CDP, @playwright/mcp asks for no downloads and hears of none. So they are requested for it, and its agent is told. */
function requestDownloads(relay: Relay, client: Client, folder: string | undefined, machine: string): Promise<void> {
  const notify = (_: string, event: object): void => {
    const { filePath } = event as { filePath?: string }
    if (filePath) relay.inbox.note(client.owner, `Downloaded a file to ${JSON.stringify(filePath)}${machine}.`)
  }
  const request = { behavior: folder ? 'allow' : 'default', downloadPath: folder, eventsEnabled: true } as const
  return relay.downloads.setBehavior(client, client.record.context, { ...request, channel: { notify } })
}

export function serveSessionUrls(deps: Deps): void {
  const { store, relay, http, sockets, metrics, pool, leases } = deps
  let serial = 0
  const browserOf = async (key: string): Promise<Browser> => (await pool.start(key)).browser

  store.react(({ before, after }) => {
    if (before.subagents === after.subagents) return
    for (const client of relay.clientsById.values())
      if (before.subagents.has(client.owner) && !after.subagents.has(client.owner))
        client.close(GOING_AWAY, 'The subagent has ended.')
  })

  const admitted = (key = '', secret = ''): Session => {
    const session = store.state.sessions.get(key)
    if (session && isSameSecret(secret, session.secret)) return session
    const remedy = 'Its session may have been deleted. `tabyard cdp <key> --ensure` prints the one to use.'
    throw new Refusal('unauthorized', `This is no session's URL. ${remedy}`)
  }

  /**
   * CDP for a session: the URL that `tabyard cdp` prints. Takes `subagent` and `offers`.
   * @route WS /session/:key/:secret
   * @stable
   */
  sockets.add({
    path: /^\/session\/([^/]*)(?:\/([^/]*)\/?)?$/,
    access: 'secret',
    maxPayload: LIMITS.messageBytes,
    async open({ url, groups, upgrade }) {
      const session = admitted(...groups)
      const { key } = session
      const query = url.searchParams
      reportUnknownOptions(deps, key, url, OPTIONS)
      const lease = store.state.leases.get(query.get('lease') ?? '')
      const id = lease?.session === key ? clientIdUnder(lease.id, ++serial) : `cdp-${randomBytes(4).toString('hex')}`
      const subagent = query.get('subagent') ?? undefined
      if (subagent !== undefined && !isName(subagent))
        throw new Refusal('bad-request', `A subagent's id is ${NAME_RULE}`)
      const owner = subagent === undefined ? key : subagentOwner(key, subagent)
      const admission = {
        id,
        owner,
        isolate: () => hasJar(store.state, pool.session(key)),
        offers: hasOwnChrome(session) && owner === key && query.get('offers') !== 'none',
        foreground: query.get('foreground') === '1' || foregroundFromEnvironment(),
        browser: () => browserOf(key),
      }
      const client = await leases.during(key, id, (waitLease) => {
        const name = clip(query.get('name') ?? '', NAME_LENGTH) || undefined
        if (owner !== key) store.dispatch({ type: 'subagent-started', owner, name, lease: waitLease })
        return metrics.allocation(relay.connect(admission, upgrade))
      })
      const asked = query.get('downloads')
      if (!client || lease?.session !== key || asked === null) return
      const remote = remoteOf(pool.session(key))
      const hosts = lease.process ? '' : " on the host's machine"
      // An MCP on another machine chooses no folder on this one.
      const asker = { owner, isLocal: async () => true }
      const folder =
        lease.process && isAbsolute(asked)
          ? await relay.fileCheck?.downloadFolder(asker, asked, true).catch(() => undefined)
          : undefined
      await requestDownloads(
        relay,
        client,
        folder,
        remote ? ` on the machine of the browser "${remote}"` : hosts,
      ).catch(ignore)
    },
  })

  /**
   * CDP for one of a session's tabs.
   * @route WS /session/:key/:secret/devtools/page/:tab
   * @stable
   */
  sockets.add({
    path: /^\/session\/([^/]*)\/([^/]*)\/devtools\/page\/([\w-]+)$/,
    access: 'secret',
    maxPayload: LIMITS.messageBytes,
    open: ({ groups: [key, secret, tab], upgrade }) =>
      new OwnerEndpoint(deps, admitted(key, secret).key).connect(upgrade, tab),
  })

  const tabsAt = ({ req }: RequestContext): Discoverable => {
    const session = admitted(req.param('key'), req.param('secret'))
    const { host, search } = new URL(req.url)
    const base = `ws://${host}${addressOf(session).path}`
    return new OwnerEndpoint(deps, session.key).discovery(base + search, base)
  }
  /**
   * That session's WebSocket URL.
   * @stable
   */
  http.get('/session/:key/:secret', async (context) => context.json(await versionOf(tabsAt(context))))
  addDiscovery(http, deps, '/session/:key/:secret', tabsAt)
}
