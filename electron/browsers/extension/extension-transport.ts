import type { Hello, SharedMessage } from '../../../shared/extension-messages'
import { ignore } from '../../system/deadline'
import { asCdpError, CdpError, type TargetInfo } from '../connection'
import type { MessageBody, Params } from '../message'
import type { Transport } from '../transport'
import { browserCommands, type SharedBrowser } from './browser-methods'
import { reportDownloads } from './download-reports'
import { explained, unavailable } from './limits'
import type { Link } from './link'
import { RealSession } from './real-session'
import { SharedTab } from './shared-tab'
import { siteDataRule, type SiteAccess } from './site-data'
import { newId, respondWith, VirtualSession, type Command, type Outlet, type Subject } from './virtual-session'

/** Speaks to the host as a whole browser would, on behalf of the tabs that one extension shares. */
export class ExtensionTransport implements Transport, SharedBrowser, Outlet, Subject {
  readonly contextId = newId()
  readonly info: TargetInfo = {
    targetId: newId(),
    type: 'browser',
    title: '',
    url: '',
    attached: true,
    canAccessOpener: false,
  }
  readonly root = new VirtualSession(this, this)
  readonly sessionsById = new Map<string, VirtualSession>()
  /** By Chrome's own id for each. */
  readonly tabsById = new Map<number, SharedTab>()
  readonly #reported = new WeakSet<SharedTab>()
  #isReporting = false
  #deliver: (chunks: Buffer[]) => void = ignore
  #outbox: Buffer[][] = []

  constructor(
    readonly link: Link,
    readonly hello: Pick<Hello, 'product' | 'userAgent'>,
  ) {
    link.on('shared', (message) => this.#add(message))
    link.on('gone', ({ tab }) => this.#remove(tab))
    link.on('changed', ({ tab }) => void this.tabsById.get(tab)?.refresh())
    link.on('event', ({ tab, session, method, params }) => this.tabsById.get(tab)?.receive(session, method, params))
    reportDownloads(this)
  }

  listen(message: (chunks: Buffer[]) => void, closed: (reason: string) => void): void {
    this.#deliver = message
    this.link.on('closed', (reason) => {
      // The calls that were pending have been answered with the reason, which their clients should still get.
      this.#flush()
      this.#deliver = ignore
      closed(reason)
    })
  }

  send(json: string): void {
    const { id, method, params = {}, sessionId } = JSON.parse(json) as MessageBody & { id: number; method: string }
    const session = sessionId === undefined ? this.root : this.sessionsById.get(sessionId)
    // The host hears of the session's end, which settles all that it asked there.
    if (!session) return
    const respond: Command['respond'] = (answer) =>
      session.reply(id, answer.error ? { error: explained(method, answer.error) } : answer)
    try {
      this.#dispatch({ session, method, params, respond })
    } catch (error) {
      respond({ error: asCdpError(error).body })
    }
  }

  /** Only the connection ends: the browser and its tabs are the person's. */
  async close(): Promise<void> {
    this.link.close('Tabyard has disconnected from this browser.')
  }

  write(chunks: Buffer[]): void {
    // Never from within `send`, whose caller expects a browser's answer to take time.
    if (this.#outbox.push(chunks) === 1) queueMicrotask(() => this.#flush())
  }

  join(): void {}

  leave(): void {}

  handle({ method, params, respond }: Command): void {
    const command = browserCommands.get(method)
    if (!command) throw unavailable(method)
    const result = command(this, params)
    if (result instanceof Promise) respondWith(result, respond)
    else respond({ result: result as Params | undefined })
  }

  /** Reports the tabs that are shared now, and from here on each new one. */
  reportTabs(): void {
    this.#isReporting = true
    for (const tab of this.tabsById.values()) this.#report(tab)
  }

  /** Chrome cannot pause a new tab for an extension. So it opens blank, and goes to its address when the host lets it. */
  async openTab(url: string, placement: { background: boolean; newWindow: boolean }): Promise<SharedTab> {
    const tab = this.tabsById.get((await this.link.ask('open', placement)).tab)
    if (!tab) throw new CdpError('The new tab closed before it could be attached.')
    if (url !== '' && url !== 'about:blank') tab.onResume = () => tab.page.send('Page.navigate', { url })
    return tab
  }

  #dispatch(command: Command): void {
    const { session, method, params, respond } = command
    if (method === 'Target.detachFromTarget') {
      const child = this.sessionsById.get(String(params.sessionId))
      if (child?.parent !== session) throw new CdpError('No session with given id', -32602)
      child.close()
      return respond({})
    }
    const rule = siteDataRule(method)
    if (rule) return respondWith(rule(this.#siteAccess(session), method, params), respond)
    if (session.isHost) for (const tab of this.tabsById.values()) tab.note(command)
    session.subject.handle(command)
  }

  #siteAccess({ subject }: VirtualSession): SiteAccess {
    const pages = [...this.tabsById.values()].map(({ page }) => page)
    const real = subject instanceof RealSession ? subject : pages[0]
    return {
      urls: pages.map(({ info }) => info.url),
      call: (method, params) =>
        new Promise((resolve, reject) =>
          real?.send(method, params, ({ result = {}, error }) =>
            error ? reject(new CdpError(error.message, error.code, error.data)) : resolve(result),
          ),
        ),
    }
  }

  #add({ tab: id, info, opener, openedBy }: SharedMessage): void {
    this.#remove(id)
    // A tab that the person shares is not the popup of whichever tab once opened it.
    const lineage = opener === undefined && { openerId: undefined, openerFrameId: undefined, canAccessOpener: false }
    const page = { ...(info as unknown as TargetInfo), ...lineage, type: 'page', browserContextId: this.contextId }
    const tab = new SharedTab(id, page, this.link, this.root)
    this.tabsById.set(id, tab)
    if (this.#isReporting) this.#report(tab, openedBy === 'agent' && opener === undefined)
  }

  #remove(id: number): void {
    this.tabsById.get(id)?.close()
    this.tabsById.delete(id)
  }

  #report(tab: SharedTab, waitingForDebugger = false): void {
    if (this.#reported.has(tab)) return
    this.#reported.add(tab)
    this.root.attach(tab, { isHost: true, waitingForDebugger })
  }

  #flush(): void {
    const messages = this.#outbox
    this.#outbox = []
    for (const chunks of messages) this.#deliver(chunks)
  }
}
