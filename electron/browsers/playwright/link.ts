import type { WebSocket } from 'ws'

const BACKLOG_BYTES = 8 << 20
const POLICY_VIOLATION = 1008

export interface LinkChecks {
  /** True if the client's calls must wait now; `proceed` is then called when they may go on. */
  mustWait(proceed: () => void): boolean
  /** The answer to a call that must not reach the server. */
  refusalOf(call: Buffer): string | undefined
  /** Why the link must end before this message of the server's reaches the client. */
  faultIn(message: Buffer): string | undefined
}

/** Joins a client's socket to a Playwright server's. Each side is read only as fast as the other takes it. */
export class Link {
  /** The calls that wait while a person has paused the client. Its socket is still read, so that its leaving is seen. */
  #waiting: { calls: Buffer[]; bytes: number } | undefined

  constructor(
    readonly client: WebSocket,
    private readonly server: WebSocket,
    checks: LinkChecks,
  ) {
    server.on('message', (data: Buffer) => {
      const fault = checks.faultIn(data)
      if (fault) this.close(POLICY_VIOLATION, fault)
      else this.#pass(data, client)
    })
    client.on('message', (data: Buffer) => {
      const refusal = checks.refusalOf(data)
      if (refusal) return this.#pass(Buffer.from(refusal), client)
      if (!this.#waiting && checks.mustWait(() => this.#proceed())) this.#waiting = { calls: [], bytes: 0 }
      if (!this.#waiting) return this.#pass(data, server)
      this.#waiting.calls.push(data)
      this.#waiting.bytes += data.length
      this.#regulate()
    })
    client.on('close', () => server.terminate())
    server.on('close', () => this.close(1001, "Playwright's browser has gone."))
  }

  #proceed(): void {
    const calls = this.#waiting?.calls ?? []
    this.#waiting = undefined
    for (const call of calls) this.#pass(call, this.server)
  }

  close(code: number, reason: string): void {
    this.#waiting = undefined
    this.client.close(code, reason)
    this.client.resume()
    this.server.terminate()
  }

  #pass(data: Buffer, to: WebSocket): void {
    to.send(data, { binary: false }, () => this.#regulate())
    this.#regulate()
  }

  #regulate(): void {
    const { client, server } = this
    if (client.readyState !== client.OPEN) return
    const flow = (ws: WebSocket, backlog: number): void => (backlog > BACKLOG_BYTES ? ws.pause() : ws.resume())
    flow(client, server.bufferedAmount + (this.#waiting?.bytes ?? 0))
    flow(server, client.bufferedAmount)
  }
}
