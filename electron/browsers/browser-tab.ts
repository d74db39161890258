import type { Protocol } from 'devtools-protocol'
import type { Tab } from '../state/model'
import { ignore, settlesWithin } from '../system/deadline'
import { Emitter } from '../system/emitter'
import { CdpError, type CdpSession, type Connection, type TargetInfo } from './connection'
import { PAUSE_MS, type FirstSessions } from './first-sessions'
import type { OpenerTracker } from './opener-tracker'
import { Screenshots } from './screenshots'
import { TabLiveness } from './tab-liveness'
import { TabParts } from './tab-parts'
import { isCurrentAnswer } from './target-info'

const CLOSE_ASKS = 15
const CLOSE_ASK_MS = 2000
const PROBE_TIMEOUT_MS = 2 ** 31 - 1
const REFRESH_MS = 1000

/** Something that a client can attach to: a tab, its page, frame or worker, or a worker that tabs share. */
export interface Target {
  info: TargetInfo
  browser: TargetHost
  /** Null for shared and service workers. */
  tab: BrowserTab | null
  /** Set while the host sets up a new worker, which no client may resume meanwhile. */
  settingUp?: Promise<void>
}

/** What a tab or a target needs of the `Browser` that it is in. */
export interface TargetHost {
  readonly id: string
  readonly version: Protocol.Browser.GetVersionResponse
  readonly connection: Connection
  readonly root: CdpSession
  readonly tabsByFrame: Map<string, BrowserTab>
  readonly openers: OpenerTracker
  readonly firstSessions: FirstSessions
  contextOf(info: Pick<TargetInfo, 'browserContextId'>): string
  openSession(targetId: string): Promise<CdpSession>
  addTarget(info: TargetInfo, tab: BrowserTab | null): Target
  updateTarget(info: TargetInfo): void
}

export interface TabEvents {
  described: [info: TargetInfo]
  navigated: [frame: Protocol.Page.Frame]
  dialog: [dialog: Protocol.Page.JavascriptDialogOpeningEvent | null]
  crashed: []
  /** The host has its own CDP session on a new part of the tab: a cross-site frame, or a prerendered page. */
  session: [session: CdpSession]
  /** A prerendered page has replaced the tab's page: `page` and `session` are new. */
  swapped: []
  resumed: []
}

/** One tab of a browser, seen through the host's own CDP sessions. Its URL, title and dialog are in the store. */
export class BrowserTab extends Emitter<TabEvents> {
  /** The target id of its first page. */
  id = ''
  /** Set by `pair`, as is `session`, the host's own on that page, with `Page` enabled. */
  page!: Target
  session!: CdpSession
  readonly tabTargetId: string
  readonly context: string
  readonly targets = new Set<Target>()
  readonly parts = new TabParts()
  readonly screenshots: Screenshots = new Screenshots(this)
  /** True while the host takes the tab through its saved history. Those visits are nobody's doing. */
  isRebuildingHistory = false
  /** True while its dialogs are dismissed as they come, and not reported. */
  isDismissingDialogs = false
  /** Its row in the store, once `OpenBrowsers` has put it there. */
  record: () => Tab | undefined = () => undefined
  readonly #sessionsByPage = new Map<string, CdpSession>()
  readonly #navigatingFrames = new WeakSet<CdpSession>()
  readonly #frames = new Set<string>()
  readonly #pauses = new Set<NodeJS.Timeout>()
  readonly liveness = new TabLiveness(async () => {
    const { frameTree } = await this.session.send('Page.getFrameTree', undefined, PROBE_TIMEOUT_MS)
    this.#learnFrames(frameTree)
    return frameTree
  })

  constructor(
    readonly browser: TargetHost,
    readonly tabSession: CdpSession,
    private readonly info: TargetInfo,
    public isPaused: boolean,
  ) {
    super()
    this.tabTargetId = info.targetId
    this.context = browser.contextOf(info)
    browser.addTarget(info, this)
    this.parts.on('frame', (session, frame) => this.#watch(session, frame))
    tabSession.on('closed', () => {
      for (const timer of this.#pauses) clearTimeout(timer)
      for (const frame of this.#frames) browser.tabsByFrame.delete(frame)
    })
  }

  get pageId(): string | undefined {
    return (this.page as Target | undefined)?.info.targetId
  }

  /** Chrome's own report stands in until the tab has a row. A paused page has no URL yet, but its `tab` target has. */
  get url(): string {
    return this.record()?.url ?? (this.page.info.url || this.info.url)
  }

  get dialog(): Tab['dialog'] {
    return this.record()?.dialog ?? null
  }

  /** Finds the tab's page; false if it has none. */
  async pair(): Promise<boolean> {
    this.tabSession.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const session = this.browser.connection.attached(sessionId)
      if (targetInfo.type !== 'page') return void session.detach()
      const target = this.#watch(session, targetInfo)
      this.#sessionsByPage.set(targetInfo.targetId, session)
      session.on('closed', () => this.#sessionsByPage.delete(targetInfo.targetId))
      if (this.id || targetInfo.subtype) return
      this.id = targetInfo.targetId
      this.page = target
      this.session = session
    })
    // Where a prerendered page's activation is reported first.
    this.tabSession.on('Target.targetInfoChanged', ({ targetInfo }) => this.browser.updateTarget(targetInfo))
    await this.tabSession.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: false,
      flatten: true,
    })
    return this.id !== ''
  }

  /** Keeps a new tab paused until the returned function is called, or for `PAUSE_MS`. */
  keepPaused(): () => void {
    if (!this.isPaused) return ignore
    const release = (): void => {
      clearTimeout(timer)
      if (!this.#pauses.delete(timer) || this.#pauses.size > 0) return
      this.isPaused = false
      for (const session of [...this.#sessionsByPage.values(), this.tabSession]) session.resume()
      this.emit('resumed')
    }
    const timer = setTimeout(release, PAUSE_MS)
    this.#pauses.add(timer)
    return release
  }

  /** A new CDP session on the tab's page. */
  openSession(): Promise<CdpSession> {
    return this.browser.openSession(this.page.info.targetId)
  }

  /** Settles when the page's own thread answers. */
  probe(): Promise<void> {
    return this.liveness.probe()
  }

  /** Settles when its cross-site frames answer too. Chrome keeps the commands of one that waits for a server. */
  async probeWithFrames(): Promise<void> {
    const frames = [...this.parts.frames].filter((frame) => !this.#navigatingFrames.has(frame))
    const ask = (frame: CdpSession): Promise<unknown> => frame.send('Page.getFrameTree', undefined, PROBE_TIMEOUT_MS)
    await Promise.allSettled([this.probe(), ...frames.map(ask)])
  }

  describe(info: TargetInfo): void {
    const session = this.#sessionsByPage.get(info.targetId)
    if (!session || info.subtype) return
    if (info.targetId !== this.pageId) {
      this.page = this.browser.addTarget(info, this)
      this.session = session
      this.liveness.navigationEnded()
      this.emit('swapped')
    }
    this.emit('described', info)
  }

  /** Chrome does not report a new title by itself. */
  async refresh(): Promise<void> {
    const asked = this.page.info
    const reply = await this.browser.root.send('Target.getTargetInfo', { targetId: this.pageId }).catch(ignore)
    if (!reply || !isCurrentAnswer(reply.targetInfo, asked, this.page.info)) return
    this.page.info = reply.targetInfo
    this.emit('described', reply.targetInfo)
  }

  /** Settles once the tab has gone. */
  async close(): Promise<void> {
    if (this.tabSession.closed) return
    const gone = new Promise<void>((resolve) => this.tabSession.on('closed', resolve))
    const ask = (): void =>
      void this.browser.root.send('Target.closeTarget', { targetId: this.pageId ?? '' }).catch(ignore)
    // Chrome forgets a close that meets a committing navigation. It does not report every such navigation.
    const stop = this.on('navigated', ({ parentId }) => parentId === undefined && ask())
    for (let asked = 0; asked < CLOSE_ASKS; asked++) {
      ask()
      if (await settlesWithin(gone, CLOSE_ASK_MS)) return
    }
    stop()
    throw new CdpError(`Tab ${this.id} did not close.`)
  }

  #watch(session: CdpSession, info: TargetInfo): Target {
    const isCurrent = (): boolean => session === this.session
    const refresh = (): void => void (isCurrent() && this.refresh())
    this.#learnFrame(info.targetId)
    session.on('Page.frameAttached', ({ frameId }) => this.#learnFrame(frameId))
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove' && this.#frames.delete(frameId)) this.browser.tabsByFrame.delete(frameId)
    })
    session.on('Page.frameRequestedNavigation', ({ disposition, url }) => {
      if (disposition === 'newTab' || disposition === 'newWindow')
        this.browser.openers.requested(this.id, this.context, url)
    })
    if (info.type === 'iframe') {
      const navigating = this.#navigatingFrames
      session.on('Page.frameStartedNavigating', ({ frameId }) => frameId === info.targetId && navigating.add(session))
      session.on('Page.frameNavigated', ({ frame }) => frame.id === info.targetId && navigating.delete(session))
      session.on('Page.frameStoppedLoading', ({ frameId }) => frameId === info.targetId && navigating.delete(session))
    }
    if (info.type === 'page') {
      const isMain = (frame: string): boolean => isCurrent() && frame === info.targetId
      session.on('Page.frameStartedNavigating', ({ frameId, navigationType }) => {
        if (isMain(frameId) && !/sameDocument/i.test(navigationType)) this.liveness.navigationStarted()
      })
      session.on('Page.frameStoppedLoading', ({ frameId }) => isMain(frameId) && this.liveness.navigationEnded())
      session.on('Page.frameNavigated', ({ frame }) => {
        if (isMain(frame.id)) this.liveness.documentCommitted()
        if (isCurrent()) this.emit('navigated', frame)
      })
      session.on('Page.domContentEventFired', refresh)
      session.on('Page.loadEventFired', refresh)
      session.on('Page.javascriptDialogOpening', (dialog) => {
        if (this.isDismissingDialogs) session.send('Page.handleJavaScriptDialog', { accept: false }).catch(ignore)
        else this.emit('dialog', dialog)
      })
      session.on('Page.javascriptDialogClosed', () => this.emit('dialog', null))
      session.on('Inspector.targetCrashed', () => isCurrent() && this.emit('crashed'))
    }
    // Not awaited: a spinning page never answers. The refresh is for a page that loaded before `Page` was enabled.
    session.send('Page.enable').then(refresh, ignore)
    if (info.type === 'page') this.parts.follow(session)
    const target = this.browser.addTarget(info, this)
    this.emit('session', session)
    return target
  }

  #learnFrame(frame: string): void {
    // An answer that arrives together with the tab's end is handled after it.
    if (this.tabSession.closed) return
    this.#frames.add(frame)
    this.browser.tabsByFrame.set(frame, this)
  }

  #learnFrames({ frame, childFrames = [] }: Protocol.Page.FrameTree): void {
    this.#learnFrame(frame.id)
    for (const child of childFrames) this.#learnFrames(child)
  }
}

/** Reads the tabs' titles for a listing. Bounded, so that a browser that hangs does not stall it. */
export async function refreshAll(tabs: BrowserTab[]): Promise<void> {
  await settlesWithin(Promise.all(tabs.map((tab) => tab.refresh())), REFRESH_MS)
}
