import type { WebSocket } from 'ws'
import { shapeFault } from '../../../shared/json-shape'
import { messageOf, Refusal } from '../../../shared/refusal'
import { inputMessage, type CheckedInput, type InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { OpenBrowsers } from '../../browsers/open-browsers'
import { checked, type App } from '../../http/app'
import type { Sockets } from '../../http/sockets'
import type { Relay } from '../../relay/relay'
import type { Store } from '../../state/store'
import { ignore } from '../../system/deadline'
import { serveDownloads } from '../download-routes'
import { liveTab } from '../live-tab'
import type { Screencasts } from '../screencasts'
import { followAgentChoosers } from './agent-choosers'
import { Controls } from './controls'

interface Deps {
  store: Store
  openBrowsers: OpenBrowsers
  relay: Relay
  http: App
  sockets: Sockets
}

/** 50 MB of files, in base64. */
const MESSAGE_BYTES = 70 << 20
const MESSAGE_SHAPE = { depth: 8, items: 20_000 }
const POLICY_VIOLATION = 1008

function tell(ws: WebSocket, event: InputEvent): void {
  ws.send(JSON.stringify(event))
}

function parse(data: Buffer): CheckedInput {
  const json = data.toString()
  const fault = shapeFault(json, MESSAGE_SHAPE)
  if (fault) throw new Refusal('bad-request', `The input message ${fault}.`)
  let message: unknown
  try {
    message = JSON.parse(json)
  } catch {
    throw new Refusal('bad-request', 'An input message must be JSON.')
  }
  return checked(inputMessage, message)
}

interface Seat {
  controls: Controls
  sockets: Set<WebSocket>
}

/** `WS /api/tabs/<id>/input`. Two windows on one tab share its controls. */
export function serveInput(deps: Deps, screencasts: Screencasts): void {
  const { store, openBrowsers, relay, sockets } = deps
  const seatsByTab = new Map<string, Seat>()
  const takeAgentsChooser = followAgentChoosers(relay)

  const vacate = (tab: string): void => {
    const seat = seatsByTab.get(tab)
    if (!seat) return
    seatsByTab.delete(tab)
    seat.controls.close()
    relay.waits.show(`password-${tab}`, undefined)
    for (const ws of seat.sockets) ws.close(1000, 'The tab is no longer taken over.')
  }

  const seatAt = (tab: BrowserTab): Seat => {
    const known = seatsByTab.get(tab.id)
    if (known) return known
    const seat = {
      controls: new Controls(tab, screencasts, openBrowsers.secrets, takeAgentsChooser(tab)),
      sockets: new Set<WebSocket>(),
    }
    seat.controls.on('event', (event) => {
      const [id, owner] = [`password-${tab.id}`, tab.record()?.owner ?? null]
      if (event.type === 'auth-required')
        relay.waits.show(id, { kind: 'password', owner, tab: tab.id, text: event.origin })
      if (event.type === 'auth-ended') relay.waits.show(id, undefined)
    })
    seatsByTab.set(tab.id, seat)
    return seat
  }

  // A popup's first request may ask for a password before the live view has followed it there.
  openBrowsers.on('tab-opened', (tab) => {
    const { opener, controlMode } = tab.record() ?? {}
    if (controlMode === 'person' && seatsByTab.has(opener ?? ''))
      void seatAt(tab).controls.hearsPasswords.then(tab.keepPaused(), ignore)
  })

  const join = (tab: BrowserTab, ws: WebSocket): void => {
    const seat = seatAt(tab)
    seat.sockets.add(ws)
    let stop = ignore
    ws.on('close', () => {
      stop()
      if (seat.sockets.delete(ws) && seat.sockets.size === 0 && seatsByTab.get(tab.id) === seat) vacate(tab.id)
    })
    ws.on('message', (data: Buffer) => {
      try {
        if (seatsByTab.get(tab.id) === seat) seat.controls.push(parse(data))
      } catch (error) {
        tell(ws, { type: 'error', message: messageOf(error) })
      }
    })
    ws.pause()
    void seat.controls.ready.then(() => {
      if (!seat.sockets.has(ws)) return
      for (const event of [{ type: 'ready' } as const, ...seat.controls.currentEvents]) tell(ws, event)
      stop = seat.controls.on('event', (event) => tell(ws, event))
      ws.resume()
    })
  }

  store.react(({ tabs }) => {
    for (const { key, after } of tabs) if (after?.controlMode !== 'person') vacate(key)
  })

  serveDownloads(deps, (tab, event) => {
    // A popup that only downloads a file closes before the file is whole.
    const seats = store.state.tabs.has(tab) ? [seatsByTab.get(tab)] : seatsByTab.values()
    for (const seat of seats) for (const ws of seat?.sockets ?? []) tell(ws, event)
  })

  /**
   * The person's [input](../api.md#input) during a take-over.
   * @route WS /api/tabs/:id/input
   */
  sockets.add({
    path: /^\/api\/tabs\/([^/]+)\/input$/,
    access: 'control',
    maxPayload: MESSAGE_BYTES,
    open({ groups: [id = ''], upgrade }) {
      const ws = upgrade()?.ws
      if (!ws) return
      try {
        const tab = liveTab(deps, id)
        if (store.state.tabs.get(tab.id)?.controlMode !== 'person')
          throw new Refusal('conflict', `Take the tab over first: POST /api/tabs/${tab.id}/take-over.`)
        join(tab, ws)
      } catch (error) {
        tell(ws, { type: 'error', message: messageOf(error) })
        ws.close(POLICY_VIOLATION)
      }
    },
  })
}
