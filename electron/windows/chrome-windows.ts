// The windows of one Chrome that the host started with a display.
//
// Each context needs a window of its own, and each has a mirror as its front tab, which no client sees. That gives the
// window its title and the agent's current page. It also guards the focus: under X11, Chrome 150 and later activates a
// window at each mouse press in its front tab, an agent's too.
import type { Protocol } from 'devtools-protocol'
import { DEFAULT_CONTEXT } from '../../shared/api'
import { sessionOf } from '../../shared/names'
import type { Browser, Windows } from '../browsers/browser'
import type { BrowserTab } from '../browsers/browser-tab'
import { VIEWPORT } from '../browsers/chrome/flags'
import type { Screencasts } from '../live-view/screencasts'
import type { Actions } from '../relay/actions'
import type { Tab } from '../state/model'
import type { Change, Store } from '../state/store'
import { ignore } from '../system/deadline'
import type { LiveSettings } from '../system/live-settings'
import { Mirror } from './mirror'
import { currentOf, viewOf } from './mirror-view'
import type { X11Desktop } from './x11-desktop'

export interface WindowDeps {
  store: Store
  settings: LiveSettings
  screencasts: Screencasts
  actions: Pick<Actions, 'takeOver' | 'handBack' | 'show'>
}

interface Window {
  /** The session whose window it is; null for the shared Chrome's own. */
  session: string | null
  /** False for one that was opened minimised, since its session has one on the screen or its launch wants none. */
  isOnScreen: boolean
  /** The mirror's tab, once Chrome has answered, and the mirror, once Chrome has reported that tab. */
  tab?: string
  mirror?: Mirror
  id?: number
  opened: Promise<void>
  /** How many tabs are being opened in it. */
  pending: number
}

export class ChromeWindows implements Windows {
  readonly headlessOwners = new Set<string>()
  readonly #windowsByContext = new Map<string, Window>()
  readonly #unreported = new Set<string>()
  #desktop: X11Desktop | undefined
  readonly #connected: Promise<void>

  constructor(
    private readonly deps: WindowDeps,
    private readonly browser: Browser,
    connecting: Promise<X11Desktop | undefined>,
  ) {
    this.#connected = connecting.then((desktop) => {
      this.#desktop = desktop
      desktop?.on('left', () => this.#coverAll())
      desktop?.on('covered', () => this.#windowsByContext.forEach((window) => this.#draw(window)))
    }, ignore)
    const stopFollowing = deps.store.react((change) => this.#follow(change))
    browser.on('tab-closed', ({ context }) => this.#closeIfEmpty(context))
    browser.on('closed', () => {
      stopFollowing()
      for (const { mirror } of this.#windowsByContext.values()) mirror?.close()
      void this.#connected.then(() => this.#desktop?.close())
    })
  }

  async openBehind<Result>(
    { browserContextId }: Protocol.Target.CreateTargetRequest,
    creator: string | null | undefined,
    open: () => Promise<Result>,
  ): Promise<Result> {
    const context = this.browser.contextOf({ browserContextId })
    const session = this.#sessionOf(context)
    const isAlone = ![...this.#windowsByContext.values()].some((other) => other.session === session && other.isOnScreen)
    const isWanted = isAlone && !this.headlessOwners.has(creator ?? '')
    const window = this.#windowsByContext.get(context) ?? this.#open(context, browserContextId, session, isWanted)
    const mustAppear = isWanted && !window.isOnScreen
    window.isOnScreen ||= isWanted
    window.pending++
    try {
      await window.opened
      if (mustAppear) await this.#keepingFocus(this.#setState(window.id, 'normal'))
      return await open()
    } finally {
      window.pending--
      this.#closeIfEmpty(context)
    }
  }

  adopt(tab: BrowserTab, onUsed: () => void): boolean {
    if (!this.#unreported.delete(tab.id)) return false
    const window = this.#windowsByContext.get(tab.context)
    // A window is no longer listed if the tab that needed it failed to open.
    if (window?.tab !== tab.id) return (tab.close().catch(ignore), true)
    const mirror = (window.mirror = new Mirror(tab, this.deps.screencasts, (source) => this.#toggleControl(source)))
    const forget = (): void => {
      mirror.close()
      if (this.#windowsByContext.get(tab.context) === window) this.#windowsByContext.delete(tab.context)
    }
    tab.tabSession.on('closed', forget)
    const stop = tab.on('described', ({ url }) => {
      if (url === '' || url === 'about:blank') return
      stop()
      forget()
      onUsed()
    })
    this.#draw(window)
    return true
  }

  async resize(context: string, windowId: number, send: () => Promise<object>): Promise<object> {
    const { bounds } = await this.browser.root.send('Browser.getWindowBounds', { windowId })
    const isMinimised = bounds.windowState === 'minimized' || this.#windowsByContext.get(context)?.isOnScreen === false
    if (!isMinimised) return send()
    // Chrome would restore it. Playwright asks for each page of a new context, and emulates the viewport anyway.
    if (context !== DEFAULT_CONTEXT) return {}
    return this.#keepingFocus(send().finally(() => this.#setState(windowId, 'minimized')))
  }

  letFocusGo(): void {
    this.#desktop?.letFocusGo()
  }

  #sessionOf(context: string): string | null {
    const { browsers, contexts } = this.deps.store.state
    const owner = browsers.get(this.browser.id)?.owner ?? contexts.get(context)?.owner
    return owner ? sessionOf(owner) : null
  }

  #tabs(): Tab[] {
    return [...this.deps.store.state.tabs.values()].filter(({ browser }) => browser === this.browser.id)
  }

  #open(context: string, browserContextId: string | undefined, session: string | null, isOnScreen: boolean): Window {
    const { root, openers } = this.browser
    const open = async (): Promise<void> => {
      await this.#connected
      const placement = isOnScreen ? {} : ({ windowState: 'minimized' } as const)
      const request = { url: 'about:blank', browserContextId, newWindow: true, focus: false, ...placement }
      const created = root.send('Target.createTarget', request).then((reply) => {
        this.#unreported.add((window.tab = reply.targetId))
        return reply
      })
      const { targetId } = await this.#keepingFocus(openers.creating(created, null))
      const { windowId } = await root.send('Browser.getWindowForTarget', { targetId })
      window.id = windowId
      // The frame around a page differs by system and theme.
      if (isOnScreen && !this.deps.settings.current.windowSize)
        await root.send('Browser.setContentsSize', { windowId, ...VIEWPORT }).catch(ignore)
    }
    // If the mirror cannot open, the agent's tab is still tried, and reports its own error.
    const opened = open().catch(() => void this.#windowsByContext.delete(context))
    const window: Window = { session, isOnScreen, opened, pending: 0 }
    this.#windowsByContext.set(context, window)
    return window
  }

  #closeIfEmpty(context: string): void {
    const { tab, mirror, pending } = this.#windowsByContext.get(context) ?? {}
    if (!tab || pending || [...this.browser.tabsById.values()].some((other) => other.context === context)) return
    this.#windowsByContext.delete(context)
    mirror?.tab.close().catch(ignore)
  }

  #follow({ tabs, before: old, after: state }: Change): void {
    for (const { before, after } of tabs) {
      if (after?.browser !== this.browser.id || after.controlMode !== 'agent') continue
      // Chrome brings a popup to the front and focuses it.
      const isPopup = !before && after.opener !== null && after.openedBy === 'agent'
      if ((isPopup || before?.controlMode === 'person') && this.#desktop?.hasPerson === false) {
        this.#desktop.keepFocus()
        this.#cover(after.context)
      }
    }
    const parts = ['tabs', 'activity', 'sessions', 'subagents', 'paused', 'allPaused'] as const
    if (parts.some((part) => old[part] !== state[part]))
      for (const window of this.#windowsByContext.values()) this.#draw(window)
  }

  #draw({ session, mirror }: Window): void {
    const { state } = this.deps.store
    const tab = currentOf(
      state,
      this.#tabs().filter(({ context }) => this.#sessionOf(context) === session),
    )
    const source = tab && !this.#desktop?.isCovered ? this.browser.tabsById.get(tab.id) : undefined
    mirror?.show(source, viewOf(state, session, tab))
  }

  #toggleControl(source: BrowserTab): void {
    const { actions } = this.deps
    const { controlMode } = source.record() ?? {}
    if (controlMode === 'person') actions.handBack(source.id)
    if (controlMode !== 'agent') return
    actions.takeOver(source.id)
    actions.show(source.id).catch(ignore)
  }

  #coverAll(): void {
    for (const context of this.#windowsByContext.keys()) this.#cover(context)
    if (this.#tabs().every(({ controlMode }) => controlMode === 'agent')) this.#desktop?.hidePopups()
  }

  /** Brings the mirror back in front of an agent's tab. Chrome selects a tab only by activating its window. */
  #cover(context: string): void {
    const { mirror, id } = this.#windowsByContext.get(context) ?? {}
    const isInUse = this.#tabs().some((tab) => tab.context === context && tab.controlMode === 'person')
    if (!mirror || isInUse) return
    const { root } = this.browser
    const cover = async (): Promise<void> => {
      const [{ targetInfo }, { bounds }] = await Promise.all([
        root.send('Target.getTargetInfo', { targetId: mirror.tab.tabTargetId }),
        root.send('Browser.getWindowBounds', { windowId: id ?? 0 }),
      ])
      if ((targetInfo.embedderData as { tabActive?: boolean } | undefined)?.tabActive !== false) return
      await this.#keepingFocus(root.send('Target.activateTarget', { targetId: mirror.tab.id }))
      const { isOnScreen } = this.#windowsByContext.get(context) ?? {}
      if (bounds.windowState === 'minimized' || !isOnScreen) await this.#setState(id, 'minimized')
    }
    cover().catch(ignore)
  }

  async #setState(windowId = 0, windowState: 'normal' | 'minimized'): Promise<void> {
    await this.browser.root.send('Browser.setWindowBounds', { windowId, bounds: { windowState } }).catch(ignore)
  }

  /** From now until a moment after Chrome has done it, however slow that is. */
  #keepingFocus<Result>(command: Promise<Result>): Promise<Result> {
    this.#desktop?.keepFocus(command)
    return command
  }
}
