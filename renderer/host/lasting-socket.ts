import { Reconnector } from '../../shared/reconnector'
import { openSocket } from './api'

export interface SocketHandlers<Message> {
  message(message: Message): void
  binary?(data: Blob): void
  lost?(): void
}

export interface LastingSocket {
  /** Returns false, and drops the message, while there is no connection. */
  send(message: unknown): boolean
  /** How much of what was sent has yet to leave this page. */
  unsentBytes(): number
  close(): void
}

/** A socket to the host that connects again whenever it is lost, until it is closed. */
export function lastingSocket<Message>(path: string, handlers: SocketHandlers<Message>): LastingSocket {
  let socket: WebSocket
  const reconnector = new Reconnector(connect)

  function connect(): void {
    socket = openSocket(path)
    socket.onopen = () => reconnector.connected()
    socket.onmessage = ({ data }: MessageEvent<string | Blob>) => {
      if (typeof data === 'string') handlers.message(JSON.parse(data) as Message)
      else handlers.binary?.(data)
    }
    socket.onclose = () => {
      reconnector.retry()
      handlers.lost?.()
    }
  }

  connect()
  return {
    send(message) {
      if (socket.readyState !== WebSocket.OPEN) return false
      socket.send(JSON.stringify(message))
      return true
    },
    unsentBytes: () => socket.bufferedAmount,
    close() {
      reconnector.stop()
      socket.onmessage = socket.onclose = null
      socket.close()
    },
  }
}
