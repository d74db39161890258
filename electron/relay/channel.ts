import { CdpError, type CdpSession } from '../browsers/connection'
import type { MessageBody, Params } from '../browsers/message'
import { Emitter } from '../system/emitter'
import type { Client } from './client'
import type { Command } from './command'

export const TARGET_CLOSED = new CdpError('Target closed')

/**
 * A CDP session as a client knows it. A plain channel is the client's virtual browser, which the relay answers
 * itself; a TargetSession leads to a real target.
 */
export class Channel extends Emitter<{ closed: []; ended: [id: number] }> {
  closed = false
  /** A real browser session behind it, for an owner that has the browser to itself. */
  tunnel: Promise<CdpSession> | undefined
  readonly children = new Set<Channel>()
  readonly #commandsById = new Map<number, Command>()

  constructor(
    readonly client: Client,
    /** Undefined for the socket's own top level. */
    readonly id: string | undefined,
    readonly parent: Channel | undefined,
    readonly targetId: string,
    /** False where its messages travel inside its parent's, by `Target.sendMessageToTarget`. */
    readonly flat = true,
  ) {
    super()
    parent?.children.add(this)
  }

  send(whole: MessageBody): void {
    const body = this.client.filter ? this.client.filter.apply(this, whole) : whole
    if (!body) return
    if (this.flat || !this.parent) return this.client.send({ ...body, sessionId: this.id })
    const message = JSON.stringify({ ...body, sessionId: undefined })
    this.parent.notify('Target.receivedMessageFromTarget', { sessionId: this.id, message, targetId: this.targetId })
  }

  /** Sends the client an event. */
  notify(method: string, params: object): void {
    if (!this.closed) this.send({ method, params: params as Params })
  }

  /** Counts the command as in flight; false if one with its id already is. */
  begin(command: Command): boolean {
    if (this.#commandsById.has(command.id)) return false
    this.#commandsById.set(command.id, command)
    this.client.callsInFlight++
    this.client.bytesInFlight += command.size
    return true
  }

  get isBusy(): boolean {
    return this.#commandsById.size > 0
  }

  isAwaiting(command: Command): boolean {
    return this.#commandsById.get(command.id) === command
  }

  /** The latest command of this method that has had no answer yet. */
  unanswered(method: string): Command | undefined {
    return [...this.#commandsById.values()].findLast((command) => command.method === method)
  }

  /** False if it was not in flight, so that no command is answered twice. */
  end(id: number): boolean {
    const command = this.#commandsById.get(id)
    if (!command) return false
    this.#commandsById.delete(id)
    this.client.callsInFlight--
    this.client.bytesInFlight -= command.size
    this.emit('ended', id)
    return true
  }

  /** Settles once the command is no longer in flight. */
  ended(id: number): Promise<void> {
    return new Promise((resolve) => {
      if (!this.#commandsById.has(id)) return resolve()
      const stop = this.on('ended', (other) => other === id && (stop(), resolve()))
    })
  }

  reply(id: number, result: object): void {
    if (this.end(id)) this.send({ id, result: result as Params })
  }

  fail(id: number, error: CdpError): void {
    if (this.end(id)) this.send({ id, error: error.body })
  }

  failAll(error: CdpError): void {
    for (const id of [...this.#commandsById.keys()]) this.fail(id, error)
  }

  closeTunnel(): void {
    void this.tunnel?.then(
      (session) => session.detach(),
      () => {},
    )
    this.tunnel = undefined
  }

  close(error: CdpError): void {
    if (this.closed) return
    for (const child of this.children) child.close(error)
    this.closed = true
    this.closeTunnel()
    this.parent?.children.delete(this)
    this.emit('closed')
    this.parent?.notify('Target.detachedFromTarget', { sessionId: this.id, targetId: this.targetId })
    // After the event, so that libraries report a closed page as they do with Chrome, and raw clients still get an answer.
    this.failAll(error)
    if (!this.parent) this.client.close(1000, 'The tab has gone.')
  }
}
