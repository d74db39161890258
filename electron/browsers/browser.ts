import type { Protocol } from 'devtools-protocol'
import { DEFAULT_CONTEXT } from '../../shared/api'
import type { TabOpened } from '../state/tabs'
import { ignore, settlesWithin } from '../system/deadline'
import { Emitter } from '../system/emitter'
import { BrowserTab, type Target, type TargetHost } from './browser-tab'
import { CdpError, Connection, type CdpSession, type TargetInfo } from './connection'
import { FirstSessions } from './first-sessions'
import { OpenerTracker } from './opener-tracker'
import type { Transport } from './transport'
import { WorkerSessions } from './worker-sessions'

const SHARED_WORKERS = new Set(['service_worker', 'shared_worker'])
const ADOPTION_MS = 5000
const OPENING_MS = 20_000
/** Drops a client's wish for a window of the tab's own. */
const IN_ITS_WINDOW = Object.fromEntries(
  ['newWindow', 'left', 'top', 'width', 'height', 'windowState'].map((name) => [name, undefined]),
)

export interface BrowserEvents {
  /** A new tab is still paused here, and a listener may keep it so with `keepPaused`. */
  'tab-opened': [tab: BrowserTab, origin: Pick<TabOpened, 'creator' | 'opener'>]
  'tab-closed': [tab: BrowserTab]
  'target-added': [target: Target]
  'target-changed': [target: Target]
  'target-removed': [target: Target]
  closed: [reason: string]
}

/** What looks after a browser's windows. */
export interface Windows {
  /** Owners that want no window on the screen. */
  readonly headlessOwners: Set<string>
  /** Runs `open`, which opens a background tab, once that tab's context has its window. */
  openBehind<Result>(
    params: Protocol.Target.CreateTargetRequest,
    creator: TabOpened['creator'],
    open: () => Promise<Result>,
  ): Promise<Result>
  /** Whether the new tab is one of its own. If the person navigates that, it becomes an ordinary tab by `onUsed`. */
  adopt(tab: BrowserTab, onUsed: () => void): boolean
  /** Runs `send`, a client's command that sizes a window, so that a minimised one stays off the screen. */
  resize(context: string, windowId: number, send: () => Promise<object>): Promise<object>
  /** The person has asked for a window, which may take the focus. */
  letFocusGo(): void
}

/**
 * A source of tabs, over any transport. It alone auto-attaches: it pairs each `tab` target with its page,
 * keeps a CDP session of its own on both, and finds out who made the tab before anybody is shown it.
 */
export class Browser extends Emitter<BrowserEvents> implements TargetHost {
  readonly connection: Connection
  readonly root: CdpSession
  readonly tabsById = new Map<string, BrowserTab>()
  readonly targetsById = new Map<string, Target>()
  readonly tabsByFrame = new Map<string, BrowserTab>()
  readonly openers = new OpenerTracker()
  readonly firstSessions = new FirstSessions()
  readonly workerSessions = new WorkerSessions(this)
  /** Set by `start`. */
  version!: Protocol.Browser.GetVersionResponse
  defaultContextId: string | undefined
  /** Settles once the tabs that were open at `attach` have been reported. */
  attached: Promise<void> | undefined
  /** Gives each new tab a window of its own, where it draws without the cost of a screencast. */
  opensWindows = false
  /** Reports only the tabs that `openTab` or `reveal` brings, and their popups. It detaches from all others. */
  hidesOtherTabs = false
  /** Set for a Chrome of the host's own that has a display. */
  windows: Windows | undefined
  readonly #revealing = new Set<string>()
  readonly #knownTabTargets = new Set<string>()
  /** Where a paused page is headed shows only in the event of its creation. */
  readonly #firstUrlsByPage = new Map<string, string>()
  readonly #madeContexts = new Set<string>()
  readonly #arrivals = new Set<Promise<void>>()

  constructor(
    readonly id: string,
    transport: Transport,
  ) {
    super()
    this.connection = new Connection(transport)
    this.root = this.connection.root
    this.connection.on('closed', (reason) => this.emit('closed', reason))
    this.root.on('Target.attachedToTarget', (event) => this.#onAttached(event))
    this.root.on('Target.targetCreated', ({ targetInfo }) => {
      if (SHARED_WORKERS.has(targetInfo.type)) this.addTarget(targetInfo, null)
      if (targetInfo.type === 'page') this.#firstUrlsByPage.set(targetInfo.targetId, targetInfo.url)
    })
    this.root.on('Target.targetInfoChanged', ({ targetInfo }) => this.updateTarget(targetInfo))
    this.root.on('Target.targetDestroyed', ({ targetId }) => {
      this.#firstUrlsByPage.delete(targetId)
      this.removeTarget(targetId)
    })
    this.root.on('Target.targetCrashed', ({ targetId }) => {
      const tab = this.targetsById.get(targetId)?.tab
      if (tab?.pageId === targetId) tab.emit('crashed')
    })
  }

  /** Learns what the browser is. Its tabs come with `attach`. */
  async start(timeoutMs?: number): Promise<void> {
    this.version = await this.root.send('Browser.getVersion', undefined, timeoutMs)
    const contexts = await this.root.send('Target.getBrowserContexts').catch(ignore)
    this.defaultContextId = contexts?.defaultBrowserContextId
    for (const id of contexts?.browserContextIds ?? []) this.#madeContexts.add(id)
  }

  /** Reports the tabs that are open now, and every later one. */
  attach(): Promise<void> {
    return (this.attached ??= Promise.all([
      this.root.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'browser', exclude: true }, {}] }),
      this.root.send('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: 'tab' }],
      }),
    ]).then(() => this.arrived()))
  }

  /** Settles once the tabs that Chrome has announced so far have been reported. */
  async arrived(): Promise<void> {
    if (this.#arrivals.size > 0) await settlesWithin(Promise.all(this.#arrivals), ADOPTION_MS)
  }

  /** Opens a tab that is `creator`'s from birth. Settles once `tab-opened` has been emitted for it. */
  openTab(params: Protocol.Target.CreateTargetRequest, creator?: TabOpened['creator']): Promise<BrowserTab> {
    if (this.windows && params.background)
      return this.windows.openBehind(params, creator, () => this.#createTab({ ...params, ...IN_ITS_WINDOW }, creator))
    return this.#createTab(this.opensWindows ? { ...params, newWindow: true } : params, creator)
  }

  /** Reports a tab that `hidesOtherTabs` has left out. */
  async reveal(tabTargetId: string): Promise<void> {
    this.#revealing.add(tabTargetId)
    await this.openSession(tabTargetId).finally(() => this.#revealing.delete(tabTargetId))
    await this.arrived()
  }

  /** A new CDP session on a target, for an owner or a viewer, any number of times. */
  async openSession(targetId: string): Promise<CdpSession> {
    const { sessionId } = await this.root.send('Target.attachToTarget', { targetId, flatten: true })
    return this.connection.attached(sessionId)
  }

  /** The context as the state names it. */
  contextOf({ browserContextId }: Pick<TargetInfo, 'browserContextId'>): string {
    if (!browserContextId || browserContextId === this.defaultContextId) return DEFAULT_CONTEXT
    // An older Chrome does not say which is its default; there it is the one that nobody made.
    return this.defaultContextId || this.#madeContexts.has(browserContextId) ? browserContextId : DEFAULT_CONTEXT
  }

  async createContext(params: Protocol.Target.CreateBrowserContextRequest): Promise<string> {
    // Tied to this connection, so that a remote browser drops it if the host dies.
    const { browserContextId } = await this.root.send('Target.createBrowserContext', {
      ...params,
      disposeOnDetach: true,
    })
    this.#madeContexts.add(browserContextId)
    return browserContextId
  }

  async disposeContext(browserContextId: string): Promise<void> {
    await this.root.send('Target.disposeBrowserContext', { browserContextId })
    this.#madeContexts.delete(browserContextId)
  }

  addTarget(info: TargetInfo, tab: BrowserTab | null): Target {
    const known = this.targetsById.get(info.targetId)
    if (known) return known
    const target = { info, browser: this, tab }
    this.targetsById.set(info.targetId, target)
    tab?.targets.add(target)
    if (!tab || this.tabsById.has(tab.id)) this.emit('target-added', target)
    return target
  }

  updateTarget(info: TargetInfo): void {
    const target = this.targetsById.get(info.targetId)
    if (!target) return
    target.info = info
    target.tab?.describe(info)
    if (!target.tab || this.tabsById.has(target.tab.id)) this.emit('target-changed', target)
  }

  removeTarget(targetId: string): void {
    const target = this.targetsById.get(targetId)
    if (!target) return
    this.targetsById.delete(targetId)
    target.tab?.targets.delete(target)
    this.emit('target-removed', target)
  }

  /** Drops whatever the browser no longer has, and says how many that was. Throws if it does not answer. */
  async sweep(timeoutMs: number): Promise<number> {
    const before = [...this.targetsById.values()]
    const { targetInfos } = await this.root.send('Target.getTargets', { filter: [{}] }, timeoutMs)
    const alive = new Set(targetInfos.map(({ targetId }) => targetId))
    // Chrome lists a frame or a worker only some of the time, so those go with their tab.
    const orphans = before.filter(
      ({ info, tab }) =>
        (!tab || tab.tabTargetId === info.targetId) && !alive.has(info.targetId) && this.targetsById.has(info.targetId),
    )
    for (const { info, tab } of orphans) {
      if (tab) void tab.tabSession.detach()
      else this.removeTarget(info.targetId)
    }
    return orphans.length
  }

  close(): Promise<void> {
    return this.connection.transport.close()
  }

  async #createTab(params: Protocol.Target.CreateTargetRequest, creator?: TabOpened['creator']): Promise<BrowserTab> {
    // Chrome may report the tab's end, like its start, before it answers.
    const destroyed = new Set<string>()
    let check = ignore
    const stops = [
      this.on('tab-opened', () => check()),
      this.root.on('closed', () => check()),
      this.root.on('Target.targetDestroyed', ({ targetId }) => (destroyed.add(targetId), check())),
    ]
    let targetId = ''
    try {
      ;({ targetId } = await this.openers.creating(this.root.send('Target.createTarget', params), creator))
      const decided = new Promise<void>((resolve) => {
        check = () => void ((this.tabsById.has(targetId) || destroyed.has(targetId) || this.root.closed) && resolve())
        check()
      })
      await settlesWithin(decided, OPENING_MS)
    } finally {
      for (const stop of stops) stop()
      this.openers.forget(targetId)
    }
    const tab = this.tabsById.get(targetId)
    if (!tab) throw new CdpError('The new tab closed before it could be attached.')
    return tab
  }

  #onAttached({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    // `openSession` raises this event too.
    if (targetInfo.type !== 'tab' || this.#knownTabTargets.has(targetInfo.targetId)) return
    const session = this.connection.attached(sessionId)
    const isWanted = !this.hidesOtherTabs || this.#revealing.has(targetInfo.targetId)
    if (!isWanted && !this.openers.isCreating && this.tabsById.size === 0) {
      session.resume()
      return void session.detach()
    }
    this.#knownTabTargets.add(targetInfo.targetId)
    const tab = new BrowserTab(this, session, targetInfo, waitingForDebugger)
    session.on('closed', () => {
      this.#knownTabTargets.delete(targetInfo.targetId)
      if (this.root.closed) return
      for (const { info } of [...tab.targets].reverse()) this.removeTarget(info.targetId)
      if (this.tabsById.delete(tab.id)) this.emit('tab-closed', tab)
    })
    const arrival = this.#welcome(tab, isWanted)
      .catch((error) => void (session.closed || this.connection.emit('fault', error)))
      .finally(() => this.#arrivals.delete(arrival))
    this.#arrivals.add(arrival)
  }

  #report(tab: BrowserTab, origin: Pick<TabOpened, 'creator' | 'opener'>): void {
    this.tabsById.set(tab.id, tab)
    this.emit('tab-opened', tab, origin)
    // A title shows that its first document has come already, which a client of Chrome would hear of as a change.
    if (tab.page.info.title !== '') this.emit('target-changed', tab.page)
  }

  async #welcome(tab: BrowserTab, isWanted: boolean): Promise<void> {
    const release = tab.keepPaused()
    tab.on('resumed', () => this.firstSessions.resume(tab.id))
    try {
      // Chrome's own surfaces, such as the address bar's popup, are tabs without a page.
      if (!(await tab.pair())) return
      const { openerId } = tab.page.info
      const { id, context, isPaused } = tab
      const newborn = { id, context, isPaused, url: this.#firstUrlsByPage.get(id) || tab.url }
      const origin = await this.openers.of(newborn, this.tabsByFrame.get(openerId ?? '')?.id)
      if (tab.tabSession.closed) return
      if (!isWanted && origin.creator === undefined && !this.tabsById.has(origin.opener ?? '')) {
        release()
        return await tab.tabSession.detach()
      }
      if (!this.windows?.adopt(tab, () => this.#report(tab, {}))) this.#report(tab, origin)
    } finally {
      release()
      if (!tab.isPaused) this.firstSessions.resume(tab.id)
    }
  }
}
