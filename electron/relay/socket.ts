import type { Duplex } from 'node:stream'
import { WebSocket } from 'ws'
import { writeInBatches } from '../system/batch'
import { settlesWithin } from '../system/deadline'

const PING_MS = 2000
const FINAL_TEXT_FRAME = 0x81
const REASON_BYTES = 123

export interface Upgraded {
  ws: WebSocket
  /** The connection under `ws`. */
  stream: Duplex
  /** Whether the peer is a program of this user's on this machine. It is looked up when first asked. */
  isLocal(this: void): Promise<boolean>
}

function frameHeader(length: number): Buffer {
  const header = Buffer.allocUnsafe(length < 126 ? 2 : length < 65_536 ? 4 : 10)
  header[0] = FINAL_TEXT_FRAME
  header[1] = header.length === 2 ? length : header.length === 4 ? 126 : 127
  if (header.length === 4) header.writeUInt16BE(length, 2)
  if (header.length === 10) header.writeBigUInt64BE(BigInt(length), 2)
  return header
}

/** Closes with as much of the reason as a close frame can carry. */
export function closeWithReason(ws: WebSocket, code: number, reason: string): void {
  const { read } = new TextEncoder().encodeInto(reason, new Uint8Array(REASON_BYTES))
  ws.close(code, reason.slice(0, read))
}

/** A client's WebSocket, on the sending side. */
export class ClientSocket {
  readonly ws: WebSocket
  readonly isLocal: Upgraded['isLocal']
  readonly #stream: Duplex
  readonly #batch: () => void

  constructor({ ws, stream, isLocal }: Upgraded) {
    this.isLocal = isLocal
    this.ws = ws
    this.#stream = stream
    this.#batch = writeInBatches(stream)
  }

  get queuedBytes(): number {
    return this.#stream.writableLength
  }

  /** Sends the chunks as one frame. `ws` would need them copied into one buffer, or else send fragments, which not every client reads. */
  send(chunks: Buffer[]): void {
    if (this.ws.readyState !== WebSocket.OPEN) return
    let length = 0
    for (const chunk of chunks) length += chunk.length
    this.#batch()
    this.#stream.write(frameHeader(length))
    for (const chunk of chunks) this.#stream.write(chunk)
  }

  async answersPing(): Promise<boolean> {
    if (this.ws.readyState !== WebSocket.OPEN) return false
    let settle!: () => void
    const answer = new Promise<void>((resolve) => (settle = resolve))
    this.ws.on('pong', settle).on('close', settle).ping()
    const inTime = await settlesWithin(answer, PING_MS)
    this.ws.off('pong', settle).off('close', settle)
    return inTime && this.ws.readyState === WebSocket.OPEN
  }
}
