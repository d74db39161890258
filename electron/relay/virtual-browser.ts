import type { Protocol } from 'devtools-protocol'
import type { BrowserTab, Target } from '../browsers/browser-tab'
import { CdpError } from '../browsers/connection'
import { PAUSE_MS } from '../browsers/first-sessions'
import type { OpenBrowsers } from '../browsers/open-browsers'
import { maySee } from '../state/owners'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import { noteCertificateRule } from './certificates'
import { TARGET_CLOSED, type Channel } from './channel'
import type { Client } from './client'
import type { Gate } from './gate'
import { OutputFilter } from './output-filter'
import { isAnnounced } from './tab-view'
import { TabViews, type Audience } from './tab-views'
import { TargetSession, type SessionHost } from './target-session'
import { TargetSubscription } from './target-subscription'
import { mayUseWorker, sharedWorkers } from './workers'

const LOST_SESSIONS_KEPT = 1000

export function ownedBy(kind: 'Session' | 'Target', id: string, owner: string): CdpError {
  return new CdpError(`${kind} ${id} is owned by ${owner}`)
}

/** The browser as one client sees it: its tabs and workers, and its CDP sessions on them. */
export class VirtualBrowser implements SessionHost, Audience {
  readonly owner: string
  readonly views: TabViews
  readonly filter: OutputFilter
  readonly channelsById = new Map<string | undefined, Channel>()
  readonly subscriptionsByChannel = new Map<Channel, TargetSubscription>()
  /** Sessions that it lost with their tab, so that a late command can be told whose the tab is now. */
  readonly tabsByLostSession = new Map<string, string>()
  ignoresCertificateErrors: boolean
  /** The attaches in flight. Withdrawing a tab cancels its own by removing them. */
  readonly #attaching = new Set<{ target: Target }>()

  constructor(
    readonly client: Client,
    private readonly store: Store,
    private readonly openBrowsers: OpenBrowsers,
    gate: Gate,
    readonly passed: SessionHost['passed'],
  ) {
    this.owner = client.owner
    this.filter = client.filter = new OutputFilter(client.owner, openBrowsers)
    this.ignoresCertificateErrors = client.launch?.ignoresCertificateErrors ?? false
    this.views = new TabViews(this, openBrowsers.health, gate)
    client.on('closed', () => {
      for (const channel of this.channelsById.values()) channel.close(TARGET_CLOSED)
      this.views.close()
    })
  }

  get subscriptions(): TargetSubscription[] {
    return [...this.subscriptionsByChannel.values()]
  }

  get tabs(): BrowserTab[] {
    const { state } = this.store
    return [...state.tabs.values()].flatMap(
      (tab) => (maySee(state, tab, this.client.record) && this.openBrowsers.tab(tab.id)) || [],
    )
  }

  get workers(): Target[] {
    return [...this.openBrowsers.browsersById.values()].flatMap(sharedWorkers).filter((worker) => this.maySee(worker))
  }

  maySee(target: Target): boolean {
    const { state } = this.store
    if (!target.tab) return mayUseWorker(state, target, this.client.record)
    const tab = state.tabs.get(target.tab.id)
    return tab !== undefined && maySee(state, tab, this.client.record)
  }

  isDriving({ id }: BrowserTab): boolean {
    return this.#ownerOf(id) === this.owner && this.store.state.tabs.get(id)?.controlMode === 'agent'
  }

  /** Makes the tab the client's if it is on offer to it. Throws if it is not the client's afterwards. */
  claim({ id }: BrowserTab): void {
    if (this.#ownerOf(id) === this.owner) return
    this.store.dispatch({ type: 'tab-claimed', tab: id, client: this.client.id })
    const owner = this.#ownerOf(id)
    if (owner !== this.owner) throw owner ? ownedBy('Target', id, owner) : TARGET_CLOSED
  }

  /** Its sessions on a tab and the tab's parts, or on a shared worker. */
  sessionsOn(id: string): TargetSession[] {
    return this.#sessions.filter(({ tab, targetId }) => (tab?.id ?? targetId) === id)
  }

  add<Added extends Channel>(channel: Added): Added {
    this.channelsById.set(channel.id, channel)
    channel.on('closed', () => {
      this.channelsById.delete(channel.id)
      this.subscriptionsByChannel.delete(channel)
    })
    return channel
  }

  subscriptionOf(channel: Channel): TargetSubscription {
    const subscription =
      this.subscriptionsByChannel.get(channel) ??
      new TargetSubscription(channel, (target) => this.attach(target, channel, true))
    this.subscriptionsByChannel.set(channel, subscription)
    return subscription
  }

  /** Tells its subscriptions of all that is there now. A tab that is not ready is announced when it is. */
  async fill(): Promise<void> {
    const { tabs, views } = this
    const isKnown = (tab: BrowserTab): boolean => isAnnounced(views.phaseOf(tab.id))
    // All are asked before any is shown: clients number their pages in the order that they hear of them.
    const isReady = await Promise.all(tabs.map(async (tab) => isKnown(tab) || this.openBrowsers.health.isReady(tab)))
    if (this.client.closed) return
    for (const [index, tab] of tabs.entries())
      if (this.maySee(tab.page)) views.send(tab, isReady[index] ? 'answered' : 'offered')
    await this.present([...tabs.filter(isKnown).flatMap(({ targets }) => [...targets]), ...this.workers])
  }

  /** Settles once each subscription has been told of these targets. */
  async present(targets: Iterable<Target>): Promise<void> {
    await Promise.all(
      this.subscriptions.flatMap((subscription) => [...targets].map((each) => subscription.present(each))),
    )
  }

  announce(tab: BrowserTab): void {
    void this.present(tab.targets)
  }

  /** Opens a native session on the target and tells the client. */
  async attach(target: Target, parent: Channel | undefined, flat: boolean): Promise<TargetSession> {
    const { tab, info, browser } = target
    const attempt = { target }
    this.#attaching.add(attempt)
    const first = this.#isStarting(tab) ? browser.firstSessions.take(info.targetId) : undefined
    const native = await (first ??
      browser.openSession(info.targetId).catch((error: unknown) => {
        this.#attaching.delete(attempt)
        throw error
      }))
    const isWanted = this.#attaching.delete(attempt)
    if (!isWanted || native.closed || this.client.closed || parent?.closed || !this.maySee(target)) {
      void native.detach()
      const owner = tab && this.#ownerOf(tab.id)
      throw owner && owner !== this.owner ? ownedBy('Target', info.targetId, owner) : TARGET_CLOSED
    }
    const session = this.#addSession(new TargetSession(this, native, target, parent, flat))
    const targetInfo = { ...target.info, attached: true }
    const waitingForDebugger = this.#isStarting(tab)
    parent?.notify('Target.attachedToTarget', { sessionId: native.id, targetInfo, waitingForDebugger })
    if (tab) this.views.send(tab, 'attached')
    return session
  }

  adopt(parent: TargetSession, event: Protocol.Target.AttachedToTargetEvent): void {
    const {
      tab,
      target: { browser },
    } = parent
    const native = browser.connection.attached(event.sessionId)
    const isShared = event.targetInfo.type === 'service_worker' || event.targetInfo.type === 'shared_worker'
    const target = browser.addTarget(event.targetInfo, isShared ? null : tab)
    const child = this.#addSession(new TargetSession(this, native, target, parent, parent.flatChildren))
    child.waitingForDebugger = event.waitingForDebugger
    if (isShared && event.waitingForDebugger) {
      // Other owners' tabs wait for this worker too.
      const timer = setTimeout(() => native.resume(), PAUSE_MS / 5)
      native.on('closed', () => clearTimeout(timer))
    }
    const waitingForDebugger = event.waitingForDebugger || (target === tab?.page && this.#isStarting(tab))
    parent.notify('Target.attachedToTarget', { ...event, waitingForDebugger })
  }

  /** Fails the commands that a change of owner cuts short, with words that say who has the tab now. */
  failCommandsOn(tab: string, owner: string | null): void {
    for (const session of this.sessionsOn(tab)) {
      const id = session.id ?? tab
      session.failAll(
        owner ? ownedBy('Session', id, owner) : new CdpError(`Session ${id} ended: its tab is no longer yours`),
      )
      this.tabsByLostSession.set(id, tab)
      const [oldest = ''] = this.tabsByLostSession.keys()
      if (this.tabsByLostSession.size > LOST_SESSIONS_KEPT) this.tabsByLostSession.delete(oldest)
    }
  }

  withdraw(tab: BrowserTab): void {
    this.#remove(tab.id, [...tab.targets].reverse())
  }

  withdrawWorker(worker: Target): void {
    this.#remove(worker.info.targetId, [worker])
  }

  hasUnansweredCommands(tab: BrowserTab): boolean {
    return this.sessionsOn(tab.id).some(({ isBusy }) => isBusy)
  }

  repeatsMissed(tab: BrowserTab): boolean {
    return this.views.send(tab, 'overtaken').includes('repeat-missed')
  }

  /** Set on its own sessions of its own tabs, so that the rule reaches nobody else and ends with them. */
  async applyCertificateRule(sessions = this.#sessions): Promise<void> {
    const params = { ignore: this.ignoresCertificateErrors }
    const own = sessions.filter(({ tab }) => tab && this.#ownerOf(tab.id) === this.owner)
    for (const session of own) noteCertificateRule(session, params.ignore)
    await Promise.all(own.map(({ native }) => native.send('Security.setIgnoreCertificateErrors', params).catch(ignore)))
  }

  get #sessions(): TargetSession[] {
    return [...this.channelsById.values()].filter((channel) => channel instanceof TargetSession)
  }

  #ownerOf(tab: string): string | null | undefined {
    return this.store.state.tabs.get(tab)?.owner
  }

  #isStarting(tab: BrowserTab | null): boolean {
    return tab !== null && this.views.phaseOf(tab.id) === 'starting'
  }

  #addSession(session: TargetSession): TargetSession {
    const { tab } = this.add(session)
    // A client that detaches from a new tab will never resume it.
    if (tab && this.#isStarting(tab))
      session.on('closed', () => this.sessionsOn(tab.id).length === 0 && this.views.send(tab, 'resumed'))
    if (this.ignoresCertificateErrors) void this.applyCertificateRule([session])
    return session
  }

  #remove(id: string, targets: Target[]): void {
    for (const attempt of this.#attaching) if (targets.includes(attempt.target)) this.#attaching.delete(attempt)
    for (const session of this.sessionsOn(id)) session.close(TARGET_CLOSED)
    for (const subscription of this.subscriptions) for (const target of targets) subscription.remove(target)
  }
}
