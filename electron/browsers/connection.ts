import type { Protocol } from 'devtools-protocol'
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping'
import { messageOf } from '../../shared/refusal'
import { ignore } from '../system/deadline'
import { Emitter } from '../system/emitter'
import { Message, type CdpErrorBody, type Params } from './message'
import type { Transport } from './transport'

const CALL_TIMEOUT_MS = 30_000
// The host sometimes calls on a client's CDP session, where ids are shared: its own start far above any client's.
const FIRST_ID = 1 << 30
const LAST_ID = 2 ** 31 - 1

export type Commands = ProtocolMapping.Commands
export type TargetInfo = Protocol.Target.TargetInfo
export type SessionEvents = ProtocolMapping.Events & { closed: [] }

export class CdpError extends Error {
  constructor(
    message: string,
    readonly code = -32000,
    readonly data?: string,
  ) {
    super(message)
  }

  get body(): CdpErrorBody {
    return { code: this.code, message: this.message, data: this.data }
  }
}

interface Call {
  method: string
  resolve(result: Params): void
  reject(error: Error): void
  timer: NodeJS.Timeout
}

/** One flat CDP session, or the connection's root. */
export class CdpSession extends Emitter<SessionEvents> {
  /** Where set, gets every message that is no reply to `send`, unparsed and before any listener. */
  passThrough: ((message: Message) => void) | undefined
  closed = false
  /** What it is attached to, as Chrome described that then. The root has none. */
  target: TargetInfo | undefined
  readonly children = new Set<CdpSession>()
  readonly #callsById = new Map<number, Call>()

  constructor(
    readonly connection: Connection,
    readonly id: string | undefined,
    readonly parent: CdpSession | undefined,
  ) {
    super()
    parent?.children.add(this)
  }

  send<Method extends keyof Commands>(
    method: Method,
    params?: Commands[Method]['paramsType'][0],
    timeoutMs?: number,
  ): Promise<Commands[Method]['returnType']> {
    return this.call(method, params as Params, timeoutMs) as Promise<Commands[Method]['returnType']>
  }

  /** `send`, for a method that is known only at run time. */
  call(method: string, params?: Params, timeoutMs = CALL_TIMEOUT_MS): Promise<Params> {
    return new Promise((resolve, reject) => {
      if (this.closed) throw new CdpError(`${method} failed: the target has closed.`)
      const id = this.connection.nextId()
      const timer = setTimeout(() => {
        this.#callsById.delete(id)
        reject(new CdpError(`The browser did not answer ${method} within ${timeoutMs / 1000} s.`))
      }, timeoutMs)
      this.#callsById.set(id, { method, resolve, reject, timer })
      this.forward(id, method, params)
    })
  }

  /** Sends a client's command under the client's own id; the reply goes to `passThrough`. */
  forward(id: number, method: string, params: Params | undefined): void {
    this.connection.transport.send(JSON.stringify({ id, method, params, sessionId: this.id }))
  }

  /** Lets its target run, if that waits for this session. */
  resume(): void {
    this.send('Runtime.runIfWaitingForDebugger').catch(ignore)
  }

  /** Undoes all that was set up on this session. It never closes the target. */
  detach(): Promise<void> {
    if (this.closed || !this.parent) return Promise.resolve()
    const detached = this.parent.send('Target.detachFromTarget', { sessionId: this.id }).then(ignore, ignore)
    this.dispose()
    return detached
  }

  receive(message: Message): void {
    const call = message.id === undefined ? undefined : this.#callsById.get(message.id)
    if (call) {
      const { error, result = {} } = message.body
      this.#callsById.delete(message.id as number)
      clearTimeout(call.timer)
      return error ? call.reject(new CdpError(error.message, error.code, error.data)) : call.resolve(result)
    }
    this.passThrough?.(message)
    const method = message.method as keyof SessionEvents | undefined
    if (method && this.has(method)) this.emit(method, ...([message.body.params ?? {}] as never))
  }

  dispose(): void {
    if (this.closed) return
    this.closed = true
    for (const child of this.children) child.dispose()
    this.parent?.children.delete(this)
    this.connection.forget(this)
    for (const { method, reject, timer } of this.#callsById.values()) {
      clearTimeout(timer)
      reject(new CdpError(`${method} failed: the target has closed.`))
    }
    this.#callsById.clear()
    this.emit('closed')
  }
}

/** Sorts one transport's messages into CDP sessions. */
export class Connection extends Emitter<{ closed: [reason: string]; fault: [error: unknown] }> {
  readonly root = new CdpSession(this, undefined, undefined)
  readonly #sessionsById = new Map<string, CdpSession>()
  #lastId = FIRST_ID

  constructor(readonly transport: Transport) {
    super()
    transport.listen(
      (chunks) => {
        try {
          this.#receive(new Message(chunks))
        } catch (error) {
          this.emit('fault', error)
        }
      },
      (reason) => {
        // First, so that listeners see one browser go rather than each of its tabs.
        this.emit('closed', reason)
        this.root.dispose()
      },
    )
  }

  session(id: string): CdpSession | undefined {
    return this.#sessionsById.get(id)
  }

  /** The session whose id an attach command has just returned. */
  attached(id: string): CdpSession {
    const session = this.session(id)
    if (!session) throw new CdpError('The target closed while it was being attached.')
    return session
  }

  /** A new CDP session on the browser itself, with settings of its own. */
  async openBrowserSession(): Promise<CdpSession> {
    return this.attached((await this.root.send('Target.attachToBrowserTarget')).sessionId)
  }

  nextId(): number {
    return (this.#lastId = this.#lastId === LAST_ID ? FIRST_ID : this.#lastId + 1)
  }

  forget(session: CdpSession): void {
    if (session.id !== undefined) this.#sessionsById.delete(session.id)
  }

  #receive(message: Message): void {
    const session = message.sessionId === undefined ? this.root : this.session(message.sessionId)
    if (!session) return
    if (message.method === 'Target.attachedToTarget') {
      const id = String(message.body.params?.sessionId)
      const child = new CdpSession(this, id, session)
      child.target = message.body.params?.targetInfo as TargetInfo | undefined
      this.#sessionsById.set(id, child)
    } else if (message.method === 'Target.detachedFromTarget') {
      this.session(String(message.body.params?.sessionId))?.dispose()
    }
    session.receive(message)
  }
}

export function asCdpError(error: unknown): CdpError {
  return error instanceof CdpError ? error : new CdpError(messageOf(error))
}
