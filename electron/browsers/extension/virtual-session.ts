import { randomBytes } from 'node:crypto'
import { asCdpError, type TargetInfo } from '../connection'
import type { CdpErrorBody, MessageBody, Params } from '../message'

export interface Answer {
  result?: Params
  /** A large result as the extension sent it. Reading `result` then parses it, so whoever only passes it on does not. */
  resultJson?: Buffer
  error?: CdpErrorBody
}

export type Event = [method: string, params: Params]

export type Respond = (answer: Answer) => void

/** Sends a command on a real session of `chrome.debugger`. */
export type SendReal = (method: string, params?: Params, respond?: Respond) => void

export interface Command {
  session: VirtualSession
  method: string
  params: Params
  respond: Respond
}

/** What a virtual session is attached to: the browser, a tab, or a page, frame or worker. */
export interface Subject {
  readonly info: TargetInfo
  join(session: VirtualSession): void
  leave(session: VirtualSession): void
  handle(command: Command): void
}

/** The host's end of all the sessions of one browser. */
export interface Outlet {
  readonly sessionsById: Map<string, VirtualSession>
  write(chunks: Buffer[]): void
}

export function newId(): string {
  return randomBytes(16).toString('hex').toUpperCase()
}

export function respondWith(work: Promise<object | void>, respond: Respond): void {
  work.then(
    (result) => respond({ result: result as Params | undefined }),
    (error) => respond({ error: asCdpError(error).body }),
  )
}

/** A flat CDP session as the host sees it. Several stand on each real one. */
export class VirtualSession {
  readonly id: string | undefined
  readonly children = new Set<VirtualSession>()
  closed = false

  constructor(
    private readonly outlet: Outlet,
    public subject: Subject,
    readonly parent?: VirtualSession,
    /** Whether it is the host's own, which lasts as long as the tab, rather than an agent's. */
    readonly isHost = false,
  ) {
    this.id = parent && newId()
  }

  emit(method: string, params: object): void {
    this.#write({ method, params: params as Params })
  }

  reply(id: number, answer: Answer): void {
    const { error, resultJson } = answer
    if (!resultJson) return this.#write(error ? { id, error } : { id, result: answer.result ?? {} })
    const tail = this.id ? `,"sessionId":"${this.id}"}` : '}'
    if (!this.closed) this.outlet.write([Buffer.from(`{"id":${id},"result":`), resultJson, Buffer.from(tail)])
  }

  attach(subject: Subject, { waitingForDebugger = false, isHost = this.isHost } = {}): VirtualSession {
    const child = new VirtualSession(this.outlet, subject, this, isHost)
    this.children.add(child)
    this.outlet.sessionsById.set(child.id as string, child)
    subject.join(child)
    this.emit('Target.attachedToTarget', { sessionId: child.id, targetInfo: subject.info, waitingForDebugger })
    return child
  }

  close(): void {
    if (this.closed) return
    this.closed = true
    for (const child of this.children) child.close()
    this.parent?.children.delete(this)
    this.outlet.sessionsById.delete(this.id as string)
    this.parent?.emit('Target.detachedFromTarget', { sessionId: this.id, targetId: this.subject.info.targetId })
    this.subject.leave(this)
  }

  /** In Chrome's order of keys, which `Message` reads without parsing. */
  #write(body: MessageBody): void {
    if (!this.closed) this.outlet.write([Buffer.from(JSON.stringify({ ...body, sessionId: this.id }))])
  }
}
