import type { Roster } from '../../shared/extension'
import type { ExtensionMessage, SharedMessage } from '../../shared/extension-messages'
import { messageOf } from '../../shared/refusal'
import { isClosedToExtensions } from './status'

/** Chrome detaches the debugger from a closing tab just before it says that the tab has closed. */
const CLOSING_MS = 300
/** How often to try to attach again. No event says that the frame or page that blocked the debugger has gone. */
const RETURN_MS = 1500
/** Chrome lets the debugger attach while another extension's frame is still loading, then refuses every command with this. */
const FOREIGN_FRAME = 'Cannot access a chrome-extension://'

export type Share = Pick<SharedMessage, 'openedBy' | 'owner' | 'takenOver'>

export function ignore(): void {}

/** The shared tabs. The debugger is on them only while a host is connected; they stay shared while none is. */
export class Sharing {
  readonly sharesByTab = new Map<number, Share>()
  /** The shared tabs that the host has been told of. */
  readonly attached = new Set<number>()
  readonly #queuesByTab = new Map<number, Promise<unknown>>()
  /** Tabs whose debugger was detached for a cause that is not yet known. They are not attached again until it is. */
  readonly #unexplained = new Set<number>()
  /** The way to the host, while there is one. */
  #sendToHost: ((message: ExtensionMessage) => void) | undefined
  #returnTimer: ReturnType<typeof setTimeout> | undefined

  constructor(private readonly onChange: () => void) {}

  /** Picks up from a service worker that Chrome ended, whose debuggers may still be attached. */
  async restore(): Promise<void> {
    const { shares = [] } = await chrome.storage.session.get<{ shares?: [number, Share][] }>('shares')
    const open = new Set((await chrome.tabs.query({})).map(({ id }) => id))
    for (const [tab, share] of shares) if (open.has(tab)) this.sharesByTab.set(tab, share)
    this.goOffline()
  }

  async goOnline(sendToHost: (message: ExtensionMessage) => void): Promise<void> {
    this.#sendToHost = sendToHost
    await this.bringBack()
    sendToHost({ type: 'ready' })
  }

  /** Detaching ends every agent's interception, which would otherwise stall the pages. */
  goOffline(): void {
    this.#sendToHost = undefined
    this.attached.clear()
    for (const tab of this.sharesByTab.keys()) void this.#detach(tab)
    this.#changed()
  }

  /** Throws Chrome's reason if the debugger cannot be attached, and the tab is then not shared. */
  async share(tab: number, share: Share, opener?: number): Promise<void> {
    this.sharesByTab.set(tab, share)
    try {
      await this.#attach(tab, opener)
    } catch (error) {
      this.unshare(tab)
      throw error
    }
    this.#changed()
  }

  unshare(tab: number): void {
    if (!this.sharesByTab.delete(tab)) return
    if (this.attached.delete(tab)) this.#sendToHost?.({ type: 'gone', tab })
    void this.#detach(tab)
    this.#changed()
  }

  /** Chrome has given the tab a new id, as when it discards one. */
  replace(before: number, after: number): void {
    const share = this.sharesByTab.get(before)
    if (!share) return
    this.unshare(before)
    this.sharesByTab.set(after, share)
    void this.bringBack()
  }

  /** Remembers who has each tab, to give it back to them after it has been away. */
  follow({ tabs }: Roster): void {
    for (const { tab, ...ownership } of tabs) Object.assign(this.sharesByTab.get(tab) ?? {}, ownership)
    this.#changed()
  }

  /** Attaches to the shared tabs that the debugger is not on, and keeps trying while any refuses. */
  async bringBack(): Promise<void> {
    const isAway = (tab: number): boolean => !this.attached.has(tab) && !this.#unexplained.has(tab)
    const away = [...this.sharesByTab.keys()].filter(isAway)
    if (!this.#sendToHost || away.length === 0) return
    await Promise.all(away.map((tab) => this.#attach(tab).catch(ignore)))
    this.#changed()
    clearTimeout(this.#returnTimer)
    this.#returnTimer = setTimeout(() => {
      // A tab that was attached too early shows that only by refusing a command.
      for (const tabId of away) this.command({ tabId }, 'Target.getTargetInfo').catch(ignore)
      void this.bringBack()
    }, RETURN_MS)
  }

  /** Chrome, or the person, has taken the debugger off a tab. */
  async detached(tab: number, byPerson: boolean): Promise<void> {
    if (!this.sharesByTab.has(tab)) return
    if (byPerson) {
      // The bar is one for all tabs, and those that are away must not return behind the person's back.
      for (const each of [...this.sharesByTab.keys()]) this.unshare(each)
      return this.#sendToHost?.({ type: 'interrupted', tab, cause: 'cancelled' })
    }
    if (!this.attached.delete(tab)) return
    this.#sendToHost?.({ type: 'gone', tab })
    this.#unexplained.add(tab)
    await new Promise((resolve) => setTimeout(resolve, CLOSING_MS))
    const now = await chrome.tabs.get(tab).catch(ignore)
    this.#unexplained.delete(tab)
    if (!now) return this.unshare(tab)
    const cause = [now.url, now.pendingUrl].some(isClosedToExtensions) ? 'browser-page' : 'other-extension'
    this.#sendToHost?.({ type: 'interrupted', tab, cause })
    await this.bringBack()
  }

  /** A command waits for an earlier reset of its tab, but later commands do not wait for its answer. */
  async command(
    target: { tabId: number; sessionId?: string },
    method: string,
    params?: Record<string, unknown>,
  ): Promise<object> {
    const { answer } = await this.#enqueue(target.tabId, async () => {
      this.check(target.tabId)
      return { answer: chrome.debugger.sendCommand(target, method, params) }
    })
    try {
      return (await answer) ?? {}
    } catch (error) {
      if (messageOf(error).startsWith(FOREIGN_FRAME)) void this.detached(target.tabId, false)
      throw error
    }
  }

  reset(tabId: number): Promise<void> {
    return this.#enqueue(tabId, async () => {
      this.check(tabId)
      await chrome.debugger.detach({ tabId }).catch(ignore)
      await chrome.debugger.attach({ tabId }, '1.3').catch(() => void this.detached(tabId, false))
    })
  }

  /** Whatever a host asks, it reaches no tab but a shared one. */
  check(tab: number): void {
    if (!this.attached.has(tab)) throw new Error('The tab is no longer shared.')
  }

  #attach(tabId: number, opener?: number): Promise<void> {
    return this.#enqueue(tabId, async () => {
      const sendToHost = this.#sendToHost
      if (!sendToHost || !this.sharesByTab.has(tabId) || this.attached.has(tabId)) return
      // A debugger whose commands Chrome refused could not be detached then either.
      await chrome.debugger.detach({ tabId }).catch(ignore)
      await chrome.debugger.attach({ tabId }, '1.3')
      const answer = await chrome.debugger.sendCommand({ tabId }, 'Target.getTargetInfo')
      const share = this.sharesByTab.get(tabId)
      // Otherwise a detach is next in the queue.
      if (!share || sendToHost !== this.#sendToHost) return
      this.attached.add(tabId)
      const { targetInfo: info } = answer as { targetInfo: SharedMessage['info'] }
      sendToHost({ type: 'shared', tab: tabId, info, opener, ...share })
    })
  }

  #detach(tabId: number): Promise<void> {
    return this.#enqueue(tabId, () => chrome.debugger.detach({ tabId }).catch(ignore))
  }

  #enqueue<Result>(tab: number, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#queuesByTab.get(tab) ?? Promise.resolve()).then(work)
    const tail: Promise<void> = result.then(ignore, ignore).then(() => {
      if (this.#queuesByTab.get(tab) === tail) this.#queuesByTab.delete(tab)
    })
    this.#queuesByTab.set(tab, tail)
    return result
  }

  #changed(): void {
    // Session storage outlives the service worker, and ends with the browser, as tabs' ids do.
    void chrome.storage.session.set({ shares: [...this.sharesByTab] })
    this.onChange()
  }
}
