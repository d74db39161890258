import { EventEmitter } from 'node:events'
import { Writable, type Duplex } from 'node:stream'
import { WebSocket } from 'ws'
import type { MessageBody, Params } from '../../browsers/message'
import type { Upgraded } from '../socket'

/** A CDP client with no socket under it. It keeps every message that the relay sends it. */
export class ScriptedClient extends EventEmitter<{ message: [MessageBody] }> {
  readonly messages: MessageBody[] = []
  /** Give this to `Relay.connect`. */
  readonly upgraded: Upgraded
  closedWith: { code: number; reason: string } | undefined
  readonly #ws = Object.assign(new EventEmitter(), {
    readyState: WebSocket.OPEN as number,
    close: (code: number, reason: string) => this.close(code, reason),
    terminate: () => this.close(1006),
    ping: () => void this.#ws.emit('pong'),
    pause: () => {},
    resume: () => {},
  })
  #lastId = 0

  constructor() {
    super()
    this.setMaxListeners(0)
    let isHeader = false
    const stream = new Writable({
      // The relay writes a frame's header, then its payload, which a scripted browser sends in one chunk.
      write: (chunk: Buffer, _, done) => {
        isHeader = !isHeader
        if (!isHeader) this.#receive(JSON.parse(chunk.toString()) as MessageBody)
        done()
      },
    })
    this.upgraded = { ws: this.#ws as unknown as WebSocket, stream: stream as Duplex, isLocal: async () => true }
  }

  /** The result, or a rejection with the CDP error's message. */
  send(method: string, params: Params = {}, sessionId?: string): Promise<Params> {
    const id = ++this.#lastId
    return new Promise((resolve, reject) => {
      const check = (message: MessageBody): void => {
        if (message.id !== id) return
        this.off('message', check)
        if (message.error) reject(new Error(message.error.message))
        else resolve(message.result ?? {})
      }
      this.on('message', check)
      this.#ws.emit('message', Buffer.from(JSON.stringify({ id, method, params, sessionId })))
    })
  }

  /** The parameters of each such event so far. */
  events(method: string): Params[] {
    return this.messages.filter((message) => message.method === method).map(({ params = {} }) => params)
  }

  async attach(targetId: string): Promise<string> {
    return String((await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId)
  }

  /** Opens a tab of its own, and attaches to it. */
  async open(url = 'about:blank'): Promise<{ targetId: string; sessionId: string }> {
    const targetId = String((await this.send('Target.createTarget', { url })).targetId)
    return { targetId, sessionId: await this.attach(targetId) }
  }

  close(code = 1000, reason = ''): void {
    if (this.closedWith) return
    this.closedWith = { code, reason }
    this.#ws.readyState = WebSocket.CLOSED
    this.#ws.emit('close')
  }

  #receive(message: MessageBody): void {
    this.messages.push(message)
    // Never from within the relay's own write: a real client is at the far end of a socket.
    queueMicrotask(() => this.emit('message', message))
  }
}
