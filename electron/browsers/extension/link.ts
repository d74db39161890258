import type { WebSocket } from 'ws'
import { PING_MS, type ExtensionRequests, type HostMessage } from '../../../shared/extension'
import { extensionMessageSchema, type ExtensionMessage } from '../../../shared/extension-messages'
import { Emitter } from '../../system/emitter'
import { CdpError } from '../connection'
import type { Answer, Respond } from './virtual-session'

const GOING_AWAY = 1001
const PROTOCOL_ERROR = 1002
/** Counted in pings rather than in time, so that a laptop's sleep is not taken for silence. */
const MISSED_PINGS = 3
const LARGE_BYTES = 64 << 10
const ANSWER_HEAD = /^\{"type":"answer","id":(\d+),"result":(?=\{)/

export type LinkEvents = {
  [Message in ExtensionMessage as Message['type']]: [message: Message]
} & { closed: [reason: string]; fault: [error: unknown] }

export function parseJson(data: Buffer): unknown {
  try {
    return JSON.parse(data.toString())
  } catch {
    return undefined
  }
}

/** Null unless the message is a large answer. Parsing one and writing it out again would take longer than Chrome took. */
function largeAnswer(data: Buffer): (Answer & { type: 'answer'; id: number }) | null {
  const head = data.length < LARGE_BYTES ? null : ANSWER_HEAD.exec(data.toString('latin1', 0, 64))
  if (!head) return null
  const resultJson = data.subarray(head[0].length, -1)
  return {
    type: 'answer',
    id: Number(head[1]),
    resultJson,
    get result() {
      return parseJson(resultJson) as Answer['result']
    },
  }
}

/** The socket to one extension, after its hello. */
export class Link extends Emitter<LinkEvents> {
  closed = false
  readonly #respondersById = new Map<number, Respond>()
  readonly #pinger: NodeJS.Timeout
  #lastId = 0
  #missed = 0

  constructor(
    private readonly ws: WebSocket,
    pingMs = PING_MS,
  ) {
    super()
    this.#pinger = setInterval(() => this.#ping(), pingMs)
    ws.on('message', (data: Buffer) => this.#receive(data))
    ws.on('close', () => this.close('The extension disconnected.'))
  }

  send(message: HostMessage): void {
    if (!this.closed) this.ws.send(JSON.stringify(message))
  }

  /** With a callback, because a promise would let the events that follow the answer overtake it. */
  request<Name extends keyof ExtensionRequests>(
    name: Name,
    params: ExtensionRequests[Name][0],
    respond: Respond,
  ): void {
    if (this.closed) return respond({ error: new CdpError('The extension has disconnected.').body })
    this.#respondersById.set(++this.#lastId, respond)
    this.send({ type: 'request', id: this.#lastId, name, params } as HostMessage)
  }

  ask<Name extends keyof ExtensionRequests>(
    name: Name,
    params: ExtensionRequests[Name][0],
  ): Promise<ExtensionRequests[Name][1]> {
    return new Promise((resolve, reject) =>
      this.request(name, params, ({ result = {}, error }) =>
        error ? reject(new CdpError(error.message, error.code, error.data)) : resolve(result),
      ),
    )
  }

  /** `reason` goes to the extension and to the clients that live on it; a close frame fits 123 bytes. */
  close(reason: string, code = GOING_AWAY): void {
    if (this.closed) return
    this.closed = true
    clearInterval(this.#pinger)
    this.ws.close(code, reason)
    const answer: Answer = { error: new CdpError(reason).body }
    for (const respond of this.#respondersById.values()) respond(answer)
    this.#respondersById.clear()
    this.emit('closed', reason)
  }

  #ping(): void {
    if (this.#missed++ < MISSED_PINGS) return this.send({ type: 'ping' })
    this.close('The extension stopped answering.')
    this.ws.terminate()
  }

  #receive(data: Buffer): void {
    if (this.closed) return
    this.#missed = 0
    const message = largeAnswer(data) ?? extensionMessageSchema.safeParse(parseJson(data)).data
    if (!message) return this.close('The extension sent a message that this host cannot read.', PROTOCOL_ERROR)
    try {
      if (message.type !== 'answer') return this.emit(message.type, ...([message] as never))
      const respond = this.#respondersById.get(message.id)
      this.#respondersById.delete(message.id)
      respond?.(message)
    } catch (error) {
      this.emit('fault', error)
    }
  }
}
