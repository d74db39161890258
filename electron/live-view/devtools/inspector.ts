import type { WebSocket } from 'ws'
import { z } from 'zod'
import { shapeFault } from '../../../shared/json-shape'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import type { Message } from '../../browsers/message'
import { LIMITS } from '../../relay/limits'
import { ignore } from '../../system/deadline'
import { asksForPause, cleanUpOf, harmlessParams, refusalOf } from './rules'

const commandSchema = z.object({
  id: z.number(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).optional(),
  sessionId: z.string().optional(),
})

/** One DevTools window, for as long as its socket is open. */
interface Visit {
  ws: WebSocket
  /** DevTools' ids by the ones that Chrome was given, so that a late reply never reaches the next window. */
  idsByOwn: Map<number, number>
  enabledDomains: Set<string>
}

/**
 * Lends a CDP session on one tab to DevTools, beside the owner's own sessions.
 *
 * The session stays attached until the tab closes. Detaching any session makes Chrome reset the page's emulated
 * focus, touch and media, which are the agent's. So when DevTools leaves, its domains are disabled instead.
 */
export class Inspector {
  #visit: Visit | undefined

  private constructor(readonly page: CdpSession) {
    this.#follow(page)
    page.on('closed', () => this.#end('The tab has closed, or has loaded a page in a new target.'))
  }

  get isOpen(): boolean {
    return this.#visit !== undefined
  }

  static async attach({ browser, pageId }: BrowserTab): Promise<Inspector> {
    // Chrome ignores `isHost`. It tells the extension's transport that this is no agent's session.
    const params = { targetId: pageId ?? '', flatten: true, isHost: true }
    return new Inspector(
      browser.connection.attached((await browser.root.send('Target.attachToTarget', params)).sessionId),
    )
  }

  serve(ws: WebSocket): void {
    this.#end('DevTools was opened again for this tab.')
    const visit = (this.#visit = { ws, idsByOwn: new Map(), enabledDomains: new Set<string>() })
    ws.on('message', (data: Buffer) => this.#visit === visit && this.#fromDevTools(visit, data.toString()))
    ws.on('close', () => this.#visit === visit && this.#end(''))
  }

  #end(reason: string): void {
    const visit = this.#visit
    if (!visit) return
    this.#visit = undefined
    visit.ws.send(JSON.stringify({ method: 'Inspector.detached', params: { reason } }))
    visit.ws.close(1000, reason)
    // Disabling `Debugger` also resumes a page that the person left at a breakpoint.
    for (const [method, params] of [...visit.enabledDomains].reverse().flatMap(cleanUpOf))
      this.page.call(method, params).catch(ignore)
    this.page.send('Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false }).catch(ignore)
  }

  #fromDevTools(visit: Visit, text: string): void {
    const fault = shapeFault(text, { depth: LIMITS.messageDepth })
    if (fault) return this.#end(`A message ${fault}.`)
    let command: z.infer<typeof commandSchema>
    try {
      command = commandSchema.parse(JSON.parse(text))
    } catch {
      return this.#end('A message was not a CDP command.')
    }
    const { id, method, params, sessionId } = command
    const session = sessionId ? this.#descendant(sessionId) : this.page
    const refusal = session ? refusalOf(method) : 'Session with given id not found.'
    if (!session || refusal)
      return visit.ws.send(JSON.stringify({ id, sessionId, error: { code: -32000, message: refusal } }))

    const skipPauses = (skip: boolean): void => void session.send('Debugger.setSkipAllPauses', { skip }).catch(ignore)
    if (asksForPause(method, params)) skipPauses(false)
    const ownId = session.connection.nextId()
    visit.idsByOwn.set(ownId, id)
    session.forward(ownId, method, harmlessParams(method, params))
    // Otherwise a `debugger` statement in the page would stop the agent, just because DevTools is open.
    if (method === 'Debugger.enable') skipPauses(true)
    if (session === this.page && method.endsWith('.enable')) visit.enabledDomains.add(method.split('.')[0] as string)
  }

  #descendant(id: string): CdpSession | undefined {
    const session = this.page.connection.session(id)
    for (let above = session?.parent; above; above = above.parent) if (above === this.page) return session
    return undefined
  }

  #follow(session: CdpSession): void {
    session.passThrough = (message) => this.#fromBrowser(session, message)
    session.on('Target.attachedToTarget', ({ sessionId }) => this.#follow(session.connection.attached(sessionId)))
  }

  #fromBrowser(session: CdpSession, message: Message): void {
    const visit = this.#visit
    if (!visit) return
    if (visit.ws.bufferedAmount > LIMITS.queuedBytes) return this.#end('DevTools stopped reading.')
    const id = visit.idsByOwn.get(message.id ?? NaN)
    if (message.id !== undefined && !visit.idsByOwn.delete(message.id)) return
    visit.ws.send(JSON.stringify({ ...message.body, id, sessionId: session === this.page ? undefined : session.id }))
  }
}
