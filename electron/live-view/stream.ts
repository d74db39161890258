import type { WebSocket } from 'ws'
import type { StreamMessage } from '../../shared/watch'
import type { Frame, Shape, Viewer } from './screencast'

const FRAMES_AHEAD = 2
// The screencast has a timer at the same rate. This one is a little shorter, so that their delays do not add up.
const SLACK_MS = 4

export function say(ws: WebSocket, message: StreamMessage): void {
  ws.send(JSON.stringify(message))
}

/**
 * Sends a socket the newest frame whenever it can take one.
 *
 * A ping follows each frame, and its pong says that the frame has been read. The socket's own buffer would not:
 * the system queues megabytes, which are seconds of stale pictures.
 */
export class Stream implements Viewer {
  #newest: Frame | undefined
  #sent = 0
  #read = 0
  #paceTimer: NodeJS.Timeout | undefined

  constructor(
    private readonly ws: WebSocket,
    readonly shape: Shape,
  ) {
    ws.on('pong', (data) => {
      this.#read = Math.max(this.#read, Math.min(this.#sent, Number(String(data)) || 0))
      this.#send()
    })
    ws.on('close', () => clearTimeout(this.#paceTimer))
  }

  show(frame: Frame): void {
    this.#newest = frame
    this.#send()
  }

  end(reason: string): void {
    say(this.ws, { type: 'streaming-stopped', reason })
    this.ws.close(1000)
  }

  #send(): void {
    const { ws } = this
    if (!this.#newest || this.#paceTimer || this.#sent - this.#read >= FRAMES_AHEAD || ws.readyState !== ws.OPEN) return
    ws.send(this.#newest.jpeg)
    ws.ping(String(++this.#sent))
    this.#newest = undefined
    this.#paceTimer = setTimeout(
      () => {
        this.#paceTimer = undefined
        this.#send()
      },
      1000 / this.shape.maxFps - SLACK_MS,
    )
  }
}
