import { activityOf } from '../state/activity'
import type { State, Tab } from '../state/model'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import type { BrowserTab } from './browser-tab'
import type { CdpSession } from './connection'

/** One pixel large, and it skips every frame. It exists only so that Chrome counts the tab as captured. */
export const IDLE_SCREENCAST = { format: 'png', maxWidth: 1, maxHeight: 1, everyNthFrame: 1 << 20 } as const

const isAwake = (state: State, tab: string): boolean => activityOf(state, tab).rest === 'awake'

/** Whether a tab should draw at its full frame rate. This alone decides it, and is asked after every change of state. */
function shouldDraw(state: State, tab: Tab, isWatched: boolean): boolean {
  return (tab.owner !== null || isWatched) && isAwake(state, tab.id)
}

interface Entry {
  tab: BrowserTab
  viewers: Set<object>
  isDrawing: boolean
  isAwake: boolean
  /** Known only in a headless Chrome of the host's own, where no person can move or cover a window. */
  window?: number
  wantsCapture: boolean
  /** The sessions for the idle screencast, once one was needed, and whether each runs it. */
  captures?: Map<CdpSession, boolean>
}

const windowName = ({ tab, window }: Entry): string => `${tab.browser.id} ${window}`

/**
 * Keeps the tabs that should draw at their full frame rate.
 *
 * Emulated focus gives a background tab animation frames, but only one a second, and each click and screenshot waits
 * for that. An idle screencast restores the full rate. It also doubles to quadruples the CPU that an animation costs,
 * so a tab that is alone in a headless window goes without: it is in front already. Such a tab stops drawing only when
 * its window is minimised, which is done once every tab in the window rests.
 */
export class RenderKeepAlive {
  readonly #entriesByTab = new Map<string, Entry>()
  /** By browser and window. */
  readonly #minimised = new Set<string>()

  constructor(
    private readonly store: Store,
    private readonly wants = shouldDraw,
  ) {
    store.react(({ tabs }) => {
      for (const { key, before, after } of tabs) {
        const entry = this.#entriesByTab.get(key)
        if (!entry || !before) continue
        if (!after) this.#remove(entry)
        // A new renderer has lost the emulation, and so has a page from which the last owner's session was detached.
        else if (before.owner !== after.owner || (before.health === 'crashed' && after.health === 'ok'))
          this.#update(entry, true)
      }
      for (const entry of this.#entriesByTab.values()) this.#update(entry)
    })
  }

  /** Takes in a tab that has just entered the state. */
  add(tab: BrowserTab, isHeadlessAndOurs: boolean): void {
    const entry: Entry = { tab, viewers: new Set(), isDrawing: false, isAwake: true, wantsCapture: false }
    this.#entriesByTab.set(tab.id, entry)
    tab.on('swapped', () => this.#update(entry, true))
    // Chrome refuses a screencast while a navigation swaps documents, and on a page that is only prerendered.
    tab.on('navigated', () => this.#syncScreencasts(entry))
    if (isHeadlessAndOurs) {
      // Until Chrome names the window, the tab counts as alone in one.
      entry.window = NaN
      tab.browser.root.send('Browser.getWindowForTarget', { targetId: tab.id }).then(({ windowId }) => {
        entry.window = windowId
        for (const each of [entry, ...this.#neighbours(entry)]) this.#updateCapture(each)
        this.#updateWindow(entry)
      }, ignore)
    }
    this.#update(entry)
  }

  /** Counts the tab as watched until the returned function is called. */
  watch({ id }: BrowserTab): () => void {
    const entry = this.#entriesByTab.get(id)
    if (!entry) return ignore
    const stop = (): void => void (entry.viewers.delete(stop) && this.#update(entry))
    entry.viewers.add(stop)
    this.#update(entry)
    return stop
  }

  #remove(entry: Entry): void {
    this.#entriesByTab.delete(entry.tab.id)
    const [last, ...others] = this.#neighbours(entry)
    if (last && others.length === 0) this.#updateCapture(last)
    if (last) this.#updateWindow(last)
    else this.#minimised.delete(windowName(entry))
  }

  *#neighbours({ tab, window }: Entry): Generator<Entry> {
    for (const other of this.#entriesByTab.values())
      if (other.tab !== tab && other.tab.browser === tab.browser && other.window === window) yield other
  }

  #update(entry: Entry, isStale = false): void {
    const { state } = this.store
    const record = state.tabs.get(entry.tab.id)
    if (entry.isAwake !== isAwake(state, entry.tab.id)) {
      entry.isAwake = !entry.isAwake
      this.#updateWindow(entry)
    }
    // Playwright keeps the tabs that it drives over its own protocol drawing.
    const isDrawing = record !== undefined && !record.viewOnly && this.wants(state, record, entry.viewers.size > 0)
    if (isDrawing === entry.isDrawing && !(isStale && isDrawing)) return
    entry.isDrawing = isDrawing
    this.#emulateFocus(entry)
    this.#updateCapture(entry)
  }

  #updateWindow(entry: Entry): void {
    if (!entry.window) return
    const name = windowName(entry)
    const isResting = [entry, ...this.#neighbours(entry)].every(({ isAwake }) => !isAwake)
    if (isResting === this.#minimised.has(name)) return
    this.#minimised[isResting ? 'add' : 'delete'](name)
    const bounds = { windowState: isResting ? 'minimized' : 'normal' } as const
    entry.tab.browser.root.send('Browser.setWindowBounds', { windowId: entry.window, bounds }).catch(ignore)
  }

  #emulateFocus(entry: Entry): void {
    const { tab } = entry
    const emulate = (enabled: boolean): void =>
      void tab.session.send('Emulation.setFocusEmulationEnabled', { enabled }).catch(ignore)
    // After a probe: the renderer crashes if this command is pending when a navigation commits in another process.
    void tab.probe().then(() => {
      // Any client's detach turns the page's flag off, and only a change turns it on again.
      emulate(false)
      if (entry.isDrawing) emulate(true)
    })
  }

  #updateCapture(entry: Entry): void {
    entry.wantsCapture = entry.isDrawing && (entry.window === undefined || !this.#neighbours(entry).next().done)
    if (entry.wantsCapture && !entry.captures) this.#openCaptures(entry).catch(ignore)
    this.#syncScreencasts(entry)
  }

  /** Beneath a tab session of their own: viewers use the host's, and one straight on the page disables prerendering. */
  async #openCaptures(entry: Entry): Promise<void> {
    const captures = (entry.captures = new Map<CdpSession, boolean>())
    const { root, connection } = entry.tab.browser
    // Chrome ignores `isHost`. It tells the extension's transport that this is no agent's session.
    const params = { targetId: entry.tab.tabTargetId, flatten: true, isHost: true }
    const tabSession = connection.attached((await root.send('Target.attachToTarget', params)).sessionId)
    tabSession.on('Target.attachedToTarget', ({ sessionId }) => {
      const page = connection.attached(sessionId)
      captures.set(page, false)
      page.on('closed', () => captures.delete(page))
      this.#syncScreencasts(entry)
    })
    await tabSession.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true })
  }

  #syncScreencasts({ captures, wantsCapture }: Entry): void {
    for (const [page, isRunning] of captures ?? []) {
      if (isRunning === wantsCapture) continue
      captures?.set(page, wantsCapture)
      if (!wantsCapture) page.send('Page.stopScreencast').catch(ignore)
      else page.send('Page.startScreencast', IDLE_SCREENCAST).catch(() => page.closed || captures?.set(page, false))
    }
  }
}
