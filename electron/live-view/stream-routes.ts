import { messageOf } from '../../shared/refusal'
import { streamQuery } from '../../shared/watch'
import type { OpenBrowsers } from '../browsers/open-browsers'
import { checked } from '../http/app'
import type { Metrics } from '../http/metrics'
import type { Sockets } from '../http/sockets'
import type { Relay } from '../relay/relay'
import { liveTab } from './live-tab'
import type { Screencasts } from './screencasts'
import { say, Stream } from './stream'

interface Deps {
  metrics: Metrics
  openBrowsers: OpenBrowsers
  relay: Relay
  sockets: Sockets
}

const POLICY_VIOLATION = 1008

/** `WS /api/tabs/<id>/stream` */
export function serveStreams(deps: Deps, screencasts: Screencasts): void {
  const { sockets, metrics } = deps
  let streams = 0
  metrics.gauge('streams', 'Sockets that are streaming a tab.', () => streams)
  metrics.gauge('screencasts', 'Tabs that are being streamed or recorded.', () => screencasts.size)

  /**
   * The tab's [picture](../api.md#a-tabs-picture), as JPEGs.
   * @route WS /api/tabs/:id/stream
   * @stable
   */
  sockets.add({
    path: /^\/api\/tabs\/([^/]+)\/stream$/,
    access: 'control',
    open({ url, groups: [id = ''], upgrade }) {
      const ws = upgrade()?.ws
      if (!ws) return
      // A page cannot read the body of a refused handshake, so the reason comes as a message.
      try {
        const tab = liveTab(deps, id)
        const stream = new Stream(ws, checked(streamQuery, Object.fromEntries(url.searchParams)))
        say(ws, { type: 'streaming-started', tab: tab.id })
        const stop = screencasts.watch(tab, stream)
        streams++
        ws.on('close', () => {
          streams--
          stop()
        })
      } catch (error) {
        say(ws, { type: 'error', message: messageOf(error) })
        ws.close(POLICY_VIOLATION)
      }
    },
  })
}
