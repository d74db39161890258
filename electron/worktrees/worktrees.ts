// Says whose server a session's page comes from, and gives each session's Chrome its own `ownPorts`.
import { sessionOf } from '../../shared/names'
import type { BrowserTab } from '../browsers/browser-tab'
import type { Launch } from '../browsers/chrome/launch'
import type { FindSource } from '../live-view/elements/pointing'
import type { Pool } from '../sessions/pool'
import type { State, Tab } from '../state/model'
import { isOwner } from '../state/owners'
import { hostOf, leaseOfClient } from '../state/session-usage'
import type { Change } from '../state/store'
import { diff } from '../state/tables'
import { ignore } from '../system/deadline'
import { worktreeAt, type Worktree } from '../system/git'
import { lookUp } from './choice'
import { Forwarder } from './forwarder'
import {
  cannotChoose,
  cannotMap,
  nothingListens,
  obstacleOf,
  portTopic,
  reallyReaches,
  restartsToMap,
  servedFromElsewhere,
} from './notes'
import { isAnswering, type Server } from './servers'
import { sourceOf } from './source/element-source'

interface Finding {
  servedFrom: Tab['servedFrom']
  server?: Server
  note?: string
  /** The navigation fails, so the note is given at each try. */
  fails?: boolean
}

const LOOPBACK_NAME = /^((.+\.)?localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)$/
const NOTHING: Finding = { servedFrom: null }

function loopbackPortOf(address: string): number | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined
  if (!url || !/^https?:$/.test(url.protocol) || !LOOPBACK_NAME.test(url.hostname)) return
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80))
}

/** Whether a restart of its Chrome would interrupt no call, no script and no person. */
function isQuiet(state: State, key: string): boolean {
  const leases = [...state.leases.values()].filter(({ session }) => session === key)
  const clients = [...state.clients.values()].filter(({ owner }) => sessionOf(owner) === key)
  const tabs = [...state.tabs.values()].filter((tab) => hostOf(state, tab) === key)
  return (
    leases.every(({ id, kind }) => kind === 'mcp' && !state.calls.has(id)) &&
    clients.every(({ id }) => state.leases.has(leaseOfClient(id))) &&
    tabs.every((tab) => tab.controlMode === 'agent' && !tab.help && sessionOf(tab.owner ?? key) === key)
  )
}

export class Worktrees {
  /** By session and port, for as long as the Chrome that was launched with them runs. */
  readonly #forwarders = new Map<string, Map<number, Forwarder>>()
  /** By owner and port, the last note that was given. */
  readonly #told = new Map<string, Map<number, string>>()
  /** Sessions that need a port which was added to the setting after their Chrome's launch. */
  readonly #toRestart = new Set<string>()
  /** The look-up for the page that each tab shows. */
  readonly #arrivals = new WeakMap<BrowserTab, Promise<Finding>>()
  #ownPorts: number[]

  constructor(private readonly pool: Pool) {
    const { store, settings, openBrowsers } = pool.deps
    this.#ownPorts = settings.current.ownPorts
    openBrowsers.on('tab-opened', (tab) => this.#follow(tab))
    settings.on('changed', (view) => this.#apply(view.settings.ownPorts))
    store.react((change) => this.#react(change))
  }

  /** The launch of a session's Chrome, with the rules that lead its `ownPorts` to the worktree's servers. */
  async withOwnPorts(launch: Launch): Promise<Launch> {
    const session = this.pool.session(launch.owner ?? '')
    const { key } = session
    const { ownPorts } = launch.settings
    this.#release(key)
    if (ownPorts.length === 0 || obstacleOf(session) || !this.#worktreeOf(key)) return launch
    const forwarderOf = (port: number): Forwarder =>
      new Forwarder(port, () => (this.#ownPorts.includes(port) ? this.#worktreeOf(key) : null))
    const forwarders = new Map(ownPorts.map((port) => [port, forwarderOf(port)]))
    this.#forwarders.set(key, forwarders)
    const rules = await Promise.all([...forwarders.values()].map((forwarder) => forwarder.listen()))
    return { ...launch, flags: [...(launch.flags ?? []), `--host-resolver-rules=${rules.flat().join(',')}`] }
  }

  /** Files are looked for where the page's server runs, or else in the worktree of the tab's owner. */
  readonly findSource: FindSource = async (tab, element) => {
    const { server } = (await this.#arrivals.get(tab)) ?? {}
    const worktree = server?.worktree ?? this.#worktreeOf(tab.record()?.owner ?? null)
    return sourceOf(element, worktree ? { root: worktree.root, folder: server?.folder ?? '' } : undefined)
  }

  close(): void {
    this.#toRestart.clear()
    for (const key of this.#forwarders.keys()) this.#release(key)
  }

  #release(key: string): void {
    for (const forwarder of this.#forwarders.get(key)?.values() ?? []) forwarder.close()
    this.#forwarders.delete(key)
    this.#toRestart.delete(key)
  }

  /** The folder of an agent in a container is not this machine's. */
  #worktreeOf(owner: string | null): Worktree | null {
    const session = this.pool.deps.store.state.sessions.get(sessionOf(owner ?? ''))
    return session?.project && !session.madeWithAgentToken ? worktreeAt(session.project) : null
  }

  /** The look-up starts with the navigation and runs beside it, so that its note is ready when the page is. */
  #follow(tab: BrowserTab): void {
    let started: { port: number | undefined; finding: Promise<Finding> } | undefined
    const listen = (): unknown =>
      tab.session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
        if (frameId !== tab.pageId || /sameDocument/i.test(navigationType)) return
        const port = loopbackPortOf(url)
        started = { port, finding: this.#judge(tab, port) }
      })
    listen()
    tab.on('swapped', listen)
    tab.on('navigated', ({ parentId, url, unreachableUrl }) => {
      if (parentId !== undefined) return
      const port = loopbackPortOf(unreachableUrl ?? url)
      this.#mark(tab, started && started.port === port ? started.finding : this.#judge(tab, port))
      started = undefined
    })
  }

  #mark(tab: BrowserTab, finding: Promise<Finding>): void {
    this.#arrivals.set(tab, finding)
    void finding.then(({ servedFrom }) => {
      if (this.#arrivals.get(tab) === finding)
        this.pool.deps.store.dispatch({ type: 'tab-served', tab: tab.id, servedFrom })
    })
  }

  /** Finds the server, and tells the tab's owner. Never rejects. */
  #judge(tab: BrowserTab, port: number | undefined): Promise<Finding> {
    const record = tab.record()
    const worktree = port && !tab.isRebuildingHistory ? this.#worktreeOf(record?.owner ?? null) : null
    if (!port || !worktree || !record?.owner) return Promise.resolve(NOTHING)
    const { owner, controlMode } = record
    const finding = this.#find(record, port, worktree).catch(() => NOTHING)
    // Where the person takes a tab is not for its agent to know.
    if (controlMode === 'agent')
      this.pool.deps.relay.inbox.expect(
        owner,
        finding.then((found) => this.#noteFinding(owner, port, found)),
      )
    return finding
  }

  async #find(tab: Tab, port: number, worktree: Worktree): Promise<Finding> {
    const { state } = this.pool.deps.store
    if (state.browsers.get(tab.browser)?.kind === 'remote') return NOTHING
    // A tab that was handed over stays in its first session's Chrome, with that session's ports.
    const host = state.sessions.get(hostOf(state, tab) ?? '')
    const isOwnPort = this.#ownPorts.includes(port)
    const forwarder = isOwnPort ? this.#forwarders.get(host?.key ?? '')?.get(port) : undefined
    const { holders, own } = await (forwarder?.check() ?? lookUp(port, worktree))
    if (forwarder && own.length > 1) return { ...NOTHING, note: cannotChoose(port, own), fails: true }

    const [server] = forwarder && own[0] ? own : holders.some((each) => each === own[0]) ? own : holders
    if (server?.worktree?.root === worktree.root)
      return { ...NOTHING, server, note: server.port === port ? undefined : reallyReaches(port, server) }
    const isForHost = host?.key === sessionOf(tab.owner ?? '')
    const servers = isForHost || !forwarder ? own : []
    const restarts = isOwnPort && !forwarder && own.length > 0 && host && isForHost && !obstacleOf(host)
    if (restarts) this.#restartWhenQuiet(host.key)
    const more = restarts ? ` ${restartsToMap(port)}` : ''
    if (server?.worktree?.repository === worktree.repository) {
      const servedFrom = { worktree: server.worktree.root, branch: server.worktree.branch }
      return { servedFrom, server, note: servedFromElsewhere(port, server.worktree, servers) + more }
    }
    if (server || servers.length === 0 || (await isAnswering(port))) return NOTHING
    return { ...NOTHING, note: nothingListens(port, servers) + more, fails: true }
  }

  #noteFinding(owner: string, port: number, { note = '', fails }: Finding): void {
    const { store, relay } = this.pool.deps
    const told = this.#told.get(owner) ?? new Map<number, string>()
    if (!isOwner(store.state, owner) || (note === (told.get(port) ?? '') && !fails)) return
    this.#told.set(owner, told.set(port, note))
    if (note) relay.inbox.note(owner, note, portTopic(port))
  }

  #noteObstacle(owner: string): void {
    const { store, relay } = this.pool.deps
    const session = store.state.sessions.get(sessionOf(owner))
    const obstacle = session && this.#ownPorts.length > 0 && obstacleOf(session)
    if (obstacle) relay.inbox.note(owner, cannotMap(this.#ownPorts, obstacle), portTopic('rules'))
  }

  #restartWhenQuiet(key: string): void {
    this.#toRestart.add(key)
    this.#restartQuiet()
  }

  #restartQuiet(): void {
    for (const key of this.#toRestart) {
      if (!isQuiet(this.pool.deps.store.state, key)) continue
      this.#toRestart.delete(key)
      this.pool.restart(key).catch(ignore)
    }
  }

  #apply(ownPorts: number[]): void {
    if (ownPorts.join() === this.#ownPorts.join()) return
    const { store } = this.pool.deps
    const added = ownPorts.filter((port) => !this.#ownPorts.includes(port))
    this.#ownPorts = ownPorts
    for (const forwarders of this.#forwarders.values()) for (const each of forwarders.values()) void each.check()
    for (const { key, placement } of store.state.sessions.values()) if (placement) this.#noteObstacle(key)
    for (const tab of store.state.tabs.values()) {
      const port = loopbackPortOf(tab.url) ?? 0
      const worktree = added.includes(port) ? this.#worktreeOf(tab.owner) : null
      if (worktree) this.#find(tab, port, worktree).catch(ignore)
    }
  }

  #react({ before, after }: Change): void {
    for (const { key, before: was, after: session } of diff(before.sessions, after.sessions)) {
      if (!session || (session.phase === 'stopped' && was?.phase !== 'stopped')) this.#release(key)
      if (!session) this.#told.delete(key)
    }
    for (const { key, before: was, after: subagent } of diff(before.subagents, after.subagents)) {
      if (!subagent) this.#told.delete(key)
      else if (!was) this.#noteObstacle(key)
    }
    // A new chat in the session has been told nothing.
    for (const { before: was, after: lease } of diff(before.leases, after.leases)) {
      if (was || lease?.kind !== 'mcp') continue
      this.#told.delete(lease.session)
      this.#noteObstacle(lease.session)
    }
    this.#restartQuiet()
  }
}
