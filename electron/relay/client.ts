import { randomUUID } from 'node:crypto'
import type { Browser } from '../browsers/browser'
import type { MessageBody } from '../browsers/message'
import type { ClientRecord } from '../state/model'
import { Emitter } from '../system/emitter'
import { LIMITS } from './limits'
import type { OutputFilter } from './output-filter'
import { closeWithReason, type ClientSocket } from './socket'

/** How a client of a launch under `tabyard run` differs from any other. */
export interface LaunchSettings {
  /** Where its tabs open, if not in its session's own context. */
  context?: string
  /** The proxy for each context that it makes without one. */
  contextParams?: { proxyServer: string; proxyBypassList?: string }
  ignoresCertificateErrors: boolean
  /** Runs before the client hears of a context that it has made. */
  prepareContext(context: string): Promise<void>
  onBrowserClose(): void
}

/** One WebSocket that speaks CDP. What it sees is its `VirtualBrowser`. */
export class Client extends Emitter<{ closed: []; overflowed: [] }> {
  readonly id: string
  readonly owner: string
  closed = false
  /** Its virtual browser's. Each of its channels writes through it. */
  filter: OutputFilter | undefined
  callsInFlight = 0
  bytesInFlight = 0
  /** The target id of its virtual browser. */
  readonly browserTargetId = randomUUID()

  constructor(
    readonly record: ClientRecord,
    /** Where its new tabs open. Those that it is handed may be in any browser. */
    readonly browser: Browser,
    readonly socket: ClientSocket,
    /** Whether it may take the person's focus. */
    readonly foreground: boolean,
    readonly launch?: LaunchSettings,
  ) {
    super()
    this.id = record.id
    this.owner = record.owner
  }

  send(body: MessageBody): void {
    this.sendRaw([Buffer.from(JSON.stringify(body))])
  }

  sendRaw(chunks: Buffer[]): void {
    if (this.closed) return
    if (this.socket.queuedBytes <= LIMITS.queuedBytes) return this.socket.send(chunks)
    this.emit('overflowed')
  }

  close(code: number, reason: string): void {
    if (this.closed) return
    this.closed = true
    closeWithReason(this.socket.ws, code, reason)
    this.emit('closed')
  }
}
