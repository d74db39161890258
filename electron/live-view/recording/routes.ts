import { createReadStream } from 'node:fs'
import { Readable } from 'node:stream'
import type { OpenBrowsers } from '../../browsers/open-browsers'
import { OK, type App } from '../../http/app'
import type { Relay } from '../../relay/relay'
import type { Store } from '../../state/store'
import type { OnClose } from '../../system/clean-up'
import { inHome } from '../../system/home'
import { liveTab } from '../live-tab'
import type { Screencasts } from '../screencasts'
import { RecordingStore } from './recording-store'
import { Recordings } from './recordings'

interface Deps {
  home: string
  store: Store
  openBrowsers: OpenBrowsers
  relay: Relay
  http: App
  onClose: OnClose
}

export function serveRecordings(deps: Deps, screencasts: Screencasts): void {
  const { home, store, http, onClose } = deps
  const recordings = new Recordings(
    store,
    screencasts,
    new RecordingStore(inHome(home, 'recordings')),
    deps.openBrowsers.seals,
  )
  onClose(() => recordings.close())

  /** Starts recording the tab as WebM. */
  http.post('/api/tabs/:id/recording/start', async (context) =>
    context.json(await recordings.start(liveTab(deps, context.req.param('id')))),
  )
  /** Finishes its recording. */
  http.post('/api/tabs/:id/recording/stop', async (context) =>
    context.json(await recordings.stop(liveTab(deps, context.req.param('id')).id)),
  )
  /** Lists the recordings. */
  http.get('/api/recordings', (context) => context.json(recordings.list()))
  /** The video. */
  http.get('/api/recordings/:id', (context) => {
    const { id, path } = recordings.find(context.req.param('id'))
    return context.body(Readable.toWeb(createReadStream(path)) as ReadableStream, 200, {
      'Content-Type': 'video/webm',
      'Content-Disposition': `inline; filename="${id}.webm"`,
    })
  })
  /** Deletes it. */
  http.delete('/api/recordings/:id', (context) => {
    recordings.remove(context.req.param('id'))
    return context.json(OK)
  })
}
