// A browser for unit tests. `createRig` in electron/relay/testing/rig.ts puts a store, `OpenBrowsers` and a Relay over it.
import type { Protocol } from 'devtools-protocol'
import { asCdpError, CdpError } from '../connection'
import type { MessageBody, Params } from '../message'
import { matchesFilter, type TargetFilter } from '../target-filter'
import type { Transport } from '../transport'
import { Outbox } from './outbox'
import { ScriptedTab } from './scripted-tab'

export const DEFAULT_CONTEXT_ID = 'DEFAULT-CONTEXT'

/** Chrome's own process answers these, so they work on a page that is stuck. */
const NEEDS_NO_RENDERER =
  /^(Target|Browser|Storage|Fetch)\.|^Page\.(navigate|reload|stopLoading|handleJavaScriptDialog|st(art|op)Screencast)$|^Runtime\.terminateExecution$/

export interface ScriptedSession {
  /** '' for the root. */
  id: string
  parent?: ScriptedSession
  type: 'browser' | 'tab' | 'page'
  tab?: ScriptedTab
  domains: Set<string>
  discovers?: boolean
  autoAttach?: { filter: TargetFilter; wait: boolean }
}

export interface ScriptedCommand {
  method: string
  params: Params
  session: ScriptedSession
  /** The tab whose session it came on. */
  tab: ScriptedTab | undefined
}

/** Returns the command's result, or throws its error. */
export type Handler = (command: ScriptedCommand) => object | void

let lastId = 0
const newId = (kind: string): string => `${kind}-${++lastId}`

/** Plays Chrome's targets, sessions, contexts and cookies. A method with no handler succeeds with `{}`. */
export class ScriptedBrowser implements Transport {
  readonly outbox = new Outbox()
  readonly tabs = new Map<string, ScriptedTab>()
  readonly cookiesByContext = new Map<string, Protocol.Network.CookieParam[]>([[DEFAULT_CONTEXT_ID, []]])
  readonly root: ScriptedSession = { id: '', type: 'browser', domains: new Set() }
  readonly sessions = new Map([['', this.root]])
  /** Every command so far, in order. */
  readonly received: ScriptedCommand[] = []
  isClosed = false
  #onClosed: (reason: string) => void = () => {}

  /** A test may replace or add any. */
  readonly handlers: Record<string, Handler> = {
    'Browser.getVersion': () => ({ product: 'Chrome/156.0.0.0', protocolVersion: '1.3', userAgent: 'Scripted' }),
    'Target.getBrowserContexts': () => ({
      browserContextIds: [...this.cookiesByContext.keys()].slice(1),
      defaultBrowserContextId: DEFAULT_CONTEXT_ID,
    }),
    'Target.createBrowserContext': () => {
      const browserContextId = newId('CONTEXT')
      this.cookiesByContext.set(browserContextId, [])
      return { browserContextId }
    },
    'Target.disposeBrowserContext': ({ params }) => {
      const context = this.#context(params)
      for (const tab of this.tabs.values()) if (tab.context === context) this.closeTab(tab)
      this.cookiesByContext.delete(context)
    },
    'Target.setDiscoverTargets': ({ session, params }) => void (session.discovers = params.discover === true),
    'Target.setAutoAttach': ({ session, tab, params }) => {
      const filter = (params.filter ?? [{}]) as TargetFilter
      const isFirst = !session.autoAttach
      session.autoAttach = params.autoAttach ? { filter, wait: params.waitForDebuggerOnStart === true } : undefined
      if (!isFirst || !session.autoAttach) return
      if (session.type === 'tab') this.#attach(session, 'page', tab)
      else for (const each of this.tabs.values()) this.#autoAttach(session, each, false)
    },
    'Target.getTargets': () => ({
      targetInfos: [...this.tabs.values()].flatMap((tab) => [tab.info('tab'), tab.info('page')]),
    }),
    'Target.getTargetInfo': ({ params }) => ({ targetInfo: this.#find(params).tab.info(this.#find(params).type) }),
    'Target.createTarget': ({ params }) => {
      const tab = this.openTab(String(params.url), { context: this.#context(params), isHidden: params.hidden === true })
      if (params.newWindow) tab.windowId = ++lastId
      return { targetId: tab.id }
    },
    'Browser.getWindowForTarget': ({ params }) => ({ windowId: this.#find(params).tab.windowId, bounds: {} }),
    'Target.closeTarget': ({ params }) => (this.closeTab(this.#find(params).tab), { success: true }),
    'Target.attachToBrowserTarget': ({ session }) => ({ sessionId: this.#attach(session, 'browser').id }),
    'Target.attachToTarget': ({ session, params }) => {
      const { type, tab } = this.#find(params)
      return { sessionId: this.#attach(session, type, tab).id }
    },
    'Target.detachFromTarget': ({ params }) => this.#detach(this.sessions.get(String(params.sessionId))),
    'Storage.getCookies': ({ params }) => ({ cookies: this.cookiesByContext.get(this.#context(params)) }),
    'Storage.clearCookies': ({ params }) => void this.cookiesByContext.set(this.#context(params), []),
    'Storage.setCookies': ({ params }) => {
      const context = this.#context(params)
      const all = [...(this.cookiesByContext.get(context) ?? []), ...(params.cookies as Protocol.Network.CookieParam[])]
      const byIdentity = new Map(all.map((cookie) => [`${cookie.name} ${cookie.domain} ${cookie.path}`, cookie]))
      this.cookiesByContext.set(
        context,
        [...byIdentity.values()].filter(({ expires = -1 }) => expires < 0 || expires > 1),
      )
    },
    'Page.getFrameTree': ({ tab }) => ({ frameTree: { frame: tab?.frame } }),
    'Page.navigate': ({ tab, params }) => (tab?.navigate(String(params.url)), { loaderId: tab?.loaderId }),
    'Page.reload': ({ tab }) => (tab?.state === 'spinning' ? undefined : tab?.navigate(tab.url)),
    'Page.stopLoading': ({ tab }) => void (tab?.state === 'blocked' && tab.resume()),
    'Page.handleJavaScriptDialog': ({ tab }) => {
      if (tab?.state !== 'dialog') throw new CdpError('No dialog is showing')
      tab.closeDialog()
    },
    'Runtime.evaluate': () => ({ result: { type: 'undefined' } }),
    'Runtime.terminateExecution': ({ tab }) => void (tab?.state === 'spinning' && tab.resume()),
    'Runtime.runIfWaitingForDebugger': ({ session, tab }) => {
      if (tab && session.type === 'tab') tab.isPaused = false
    },
  }

  listen(message: (chunks: Buffer[]) => void, closed: (reason: string) => void): void {
    this.outbox.deliver = (body) => void (this.isClosed || message([Buffer.from(JSON.stringify(body))]))
    this.#onClosed = closed
  }

  send(json: string): void {
    const { id, method = '', params = {}, sessionId = '' } = JSON.parse(json) as MessageBody
    const session = this.sessions.get(sessionId)
    if (!session || this.isClosed) return
    const command = { method, params, session, tab: session.tab }
    this.received.push(command)
    const run = (): void => {
      if (!this.sessions.has(sessionId)) return
      try {
        this.#post(session, method, { id, result: (this.handlers[method]?.(command) ?? {}) as Params })
      } catch (error) {
        this.#post(session, method, { id, error: asCdpError(error).body })
      }
    }
    if (method.endsWith('.enable')) session.domains.add(method.slice(0, -'.enable'.length))
    if (session.tab && session.type === 'page' && !NEEDS_NO_RENDERER.test(method)) session.tab.whenRunning(run)
    else run()
  }

  async close(): Promise<void> {
    await Promise.resolve()
    this.exit('Chrome was stopped')
  }

  /** Ends the browser at once, as a crash does. */
  exit(reason = 'Chrome exited or crashed'): void {
    if (this.isClosed) return
    this.isClosed = true
    this.#onClosed(reason)
  }

  /** Opens a tab as the person does, or with `opener` as `window.open` does. */
  openTab(
    url = 'about:blank',
    { opener, context, isHidden }: { opener?: ScriptedTab; context?: string; isHidden?: boolean } = {},
  ): ScriptedTab {
    const announce = (method: string, params: Params): void => {
      for (const session of this.sessions.values()) if (session.discovers) this.emit(session, method, params)
    }
    const emit = (method: string, params: Params): void => {
      const [domain = ''] = method.split('.')
      for (const session of this.pageSessions(tab))
        if (domain === 'Inspector' || session.domains.has(domain)) this.emit(session, method, params)
    }
    const jar = context ?? opener?.context ?? DEFAULT_CONTEXT_ID
    const tab: ScriptedTab = new ScriptedTab(newId('PAGE'), url, jar, opener?.id, { emit, announce })
    this.tabs.set(tab.id, tab)
    // A hidden page has no `tab` target.
    if (isHidden) return tab
    for (const type of ['tab', 'page'] as const) announce('Target.targetCreated', { targetInfo: tab.info(type) })
    for (const session of [...this.sessions.values()]) this.#autoAttach(session, tab, true)
    return tab
  }

  closeTab(tab: ScriptedTab): void {
    if (!this.tabs.delete(tab.id)) return
    for (const session of [...this.sessions.values()].reverse()) if (session.tab === tab) this.#detach(session)
    for (const type of ['page', 'tab'] as const)
      this.emit(this.root, 'Target.targetDestroyed', { targetId: tab.info(type).targetId })
  }

  pageSessions(tab: ScriptedTab): ScriptedSession[] {
    return [...this.sessions.values()].filter((session) => session.tab === tab && session.type === 'page')
  }

  /** The parameters of each such command so far. */
  paramsOf(method: string): Params[] {
    return this.received.filter((command) => command.method === method).map(({ params }) => params)
  }

  emit(session: ScriptedSession, method: string, params: Params): void {
    this.#post(session, method, { method, params })
  }

  #post(session: ScriptedSession, method: string, body: MessageBody): void {
    const lineage: string[] = []
    for (let each: ScriptedSession | undefined = session; each; each = each.parent) lineage.push(each.id)
    this.outbox.push({ method, lineage, body: { ...body, sessionId: session.id || undefined } })
  }

  #context({ browserContextId = DEFAULT_CONTEXT_ID }: Params): string {
    if (this.cookiesByContext.has(String(browserContextId))) return String(browserContextId)
    throw new CdpError('Failed to find browser context', -32602)
  }

  #find({ targetId }: Params): { type: 'page' | 'tab'; tab: ScriptedTab } {
    const tab = this.tabs.get(String(targetId).replace(/^TAB-/, ''))
    if (!tab) throw new CdpError('No target with given id found', -32602)
    return { type: tab.id === targetId ? 'page' : 'tab', tab }
  }

  #autoAttach(session: ScriptedSession, tab: ScriptedTab, isNew: boolean): void {
    if (session.type !== 'browser' || !session.autoAttach) return
    const waits = isNew && session.autoAttach.wait
    tab.isPaused ||= waits
    for (const type of ['tab', 'page'] as const)
      if (matchesFilter(session.autoAttach.filter, type)) this.#attach(session, type, tab, waits)
  }

  #attach(parent: ScriptedSession, type: ScriptedSession['type'], tab?: ScriptedTab, waits = false): ScriptedSession {
    const session = { id: newId('SESSION'), parent, type, tab, domains: new Set<string>() }
    this.sessions.set(session.id, session)
    const targetInfo = type === 'browser' ? { targetId: 'BROWSER', type } : tab?.info(type)
    this.emit(parent, 'Target.attachedToTarget', { sessionId: session.id, targetInfo, waitingForDebugger: waits })
    return session
  }

  #detach(session: ScriptedSession | undefined): void {
    if (!session?.parent || !this.sessions.has(session.id)) return
    for (const child of this.sessions.values()) if (child.parent === session) this.#detach(child)
    this.sessions.delete(session.id)
    this.emit(session.parent, 'Target.detachedFromTarget', { sessionId: session.id })
  }
}
