import type { WebSocket } from 'ws'

interface Command {
  id: number
  method: string
  sessionId?: string
}

/** The commands by which a tool changes a page. Playwright runs every script of a tool through `callFunctionOn`. */
const ACTS =
  /^(Input\.|Page\.(navigate|reload|close|handleJavaScriptDialog)|Runtime\.callFunctionOn|DOM\.setFileInputFiles|Target\.(create|close)Target)/

/**
 * Playwright's connection to a session. With a transport of Tabyard's own it takes no proxy from the environment,
 * and a cancelled call can be kept from acting.
 */
export class CdpTransport {
  /** Playwright sets these two. */
  onmessage?: (message: object) => void
  onclose?: (reason?: string) => void
  /** While true, commands that would change a page are refused. */
  refusesActs = false

  /** Runs when Playwright has made its browser, and has not yet made that browser's context. */
  beforeFirstCommand?: () => void

  constructor(private readonly ws: WebSocket) {
    // Playwright counts on its promises settling between two messages, so each gets a task of its own.
    ws.on('message', (data: Buffer) => this.#deliver(JSON.parse(data.toString()) as object))
    ws.on('close', (_, reason) => setImmediate(() => this.onclose?.(reason.toString())))
  }

  get isOpen(): boolean {
    return this.ws.readyState === this.ws.OPEN
  }

  send(command: Command): void {
    const { id, method, sessionId } = command
    this.beforeFirstCommand?.()
    this.beforeFirstCommand = undefined
    // The host alone decides whether a page draws, so that an idle one can rest.
    if (method === 'Emulation.setFocusEmulationEnabled') this.#deliver({ id, sessionId, result: {} })
    else if (this.refusesActs && ACTS.test(method))
      this.#deliver({ id, sessionId, error: { code: -32000, message: 'The tool call was cancelled.' } })
    else this.ws.send(JSON.stringify(command))
  }

  close(): void {
    this.ws.close()
  }

  #deliver(message: object): void {
    setImmediate(() => this.onmessage?.(message))
  }
}
