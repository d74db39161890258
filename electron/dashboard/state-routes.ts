import type { WebSocket } from 'ws'
import type { Snapshot } from '../../shared/api'
import { changeBetween, shortened, type StateMessage } from '../../shared/state-feed'
import type { Sockets } from '../http/sockets'
import { snapshot } from '../state/snapshot'
import type { Store } from '../state/store'
import type { OnClose } from '../system/clean-up'

interface Deps {
  store: Store
  sockets: Sockets
  onClose: OnClose
}

const BATCH_MS = 40
const BACKLOG_BYTES = 4 << 20

function messageFor(sent: Snapshot | null, state: Snapshot): StateMessage | null {
  if (!sent) return { type: 'state', state }
  const change = changeBetween(sent, state)
  return change && { type: 'change', ...change }
}

/** `WS /api/events`. With nobody listening it costs nothing, and a slow listener skips states rather than queueing them. */
export function serveStateFeed({ store, sockets, onClose }: Deps): void {
  /** The state that each listener has. */
  const sentBySocket = new Map<WebSocket, Snapshot | null>()
  let timer: NodeJS.Timeout | undefined

  const schedule = (): void => {
    if (sentBySocket.size > 0) timer ??= setTimeout(flush, BATCH_MS)
  }

  function flush(): void {
    clearTimeout(timer)
    timer = undefined
    const state = shortened(snapshot(store.state))
    for (const [ws, sent] of sentBySocket) {
      const message = ws.bufferedAmount <= BACKLOG_BYTES && messageFor(sent, state)
      if (!message) continue
      const text = JSON.stringify(message)
      ws.send(text, ws.bufferedAmount + text.length > BACKLOG_BYTES ? schedule : undefined)
      sentBySocket.set(ws, state)
    }
  }

  store.react(schedule)
  onClose(() => {
    sentBySocket.clear()
    clearTimeout(timer)
  })
  /**
   * The state, then the rows that change. A URL, title or message is cut at 2,048 characters.
   * @route WS /api/events
   */
  sockets.add({
    path: /^\/api\/events$/,
    access: 'control',
    open({ upgrade }) {
      const ws = upgrade()?.ws
      if (!ws) return
      sentBySocket.set(ws, null)
      ws.on('close', () => sentBySocket.delete(ws))
      flush()
    },
  })
}
