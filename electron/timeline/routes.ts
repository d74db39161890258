// The timeline, its pictures, and the report of an owner's run.
import { messageOf, Refusal } from '../../shared/refusal'
import { reportFileName, STEPS_IN_A_REPLAY } from '../../shared/review'
import { timelineQuery, type TimelineQuery, type TimelineRow } from '../../shared/watch'
import type { OpenBrowsers } from '../browsers/open-browsers'
import { checked, type App } from '../http/app'
import type { Screencasts } from '../live-view/screencasts'
import type { Relay } from '../relay/relay'
import type { Reaper } from '../sessions/reaper'
import type { Store } from '../state/store'
import type { OnClose } from '../system/clean-up'
import { inHome } from '../system/home'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { Archive } from './archive'
import { PictureStore } from './picture-store'
import { reportOf } from './report'
import { feedTimeline } from './sources'
import { PictureLine } from './step-camera'
import { serveSummary } from './summary-routes'
import type { TabReporter } from './tab-reporter'
import { Timeline } from './timeline'

interface Deps {
  home: string
  store: Store
  settings: LiveSettings
  log: Log
  openBrowsers: OpenBrowsers
  relay: Relay
  http: App
  reaper: Reaper
  onClose: OnClose
}

/** Returns a function that finds a tab's reporter. */
export function serveTimeline(deps: Deps, screencasts: Screencasts): (tab: string) => TabReporter | undefined {
  const { home, store, settings, log, openBrowsers, relay, http, reaper, onClose } = deps
  const archive = new Archive(inHome(home, 'timeline'))
  const pictures = new PictureStore(inHome(home, 'timeline-pictures'))
  const timeline = new Timeline(store, openBrowsers, log, archive)
  let isClosed = false
  let lastProblem: unknown
  /** On a full disk the pictures are lost, with one warning, and the host carries on. */
  const warn = (error: NodeJS.ErrnoException): void => {
    if (error.code !== lastProblem) log.warn({ reason: messageOf(error) }, 'pictures not written')
    lastProblem = error.code
  }

  const reporterOf = feedTimeline(timeline, relay, {
    line: new PictureLine(),
    ownerToPicture(id) {
      const tab = store.state.tabs.get(id)
      const isOn = settings.current.timelinePictures && !isClosed
      return (isOn && !openBrowsers.seals.isOn(id) && tab?.owner) || undefined
    },
    sharesScreencast: ({ browser }) => store.state.browsers.get(browser.id)?.kind === 'extension',
    watch: (tab, viewer) => screencasts.watch(tab, viewer),
    save: (owner, picture, jpeg) => void pictures.save(owner, picture, jpeg).catch(warn),
  })
  onClose(() => {
    isClosed = true
    timeline.close()
    return pictures.settled()
  })
  reaper.on('ran', () => {
    archive.prune()
    pictures.prune().catch(warn)
  })
  store.react(({ before, after }) => {
    if (before.sessions === after.sessions) return
    for (const key of before.sessions.keys()) if (!after.sessions.has(key)) pictures.removeSession(key).catch(warn)
  })

  async function read(query: TimelineQuery): Promise<TimelineRow[]> {
    const [rows] = await Promise.all([timeline.read(query), pictures.settled()])
    return rows.map(({ pictureId, ...row }) => ({ ...row, picture: pictures.find(pictureId) }))
  }

  /**
   * [Entries](../api.md#timeline). Takes `owner`, `tab`, `search`, `errors=1`, `limit` (at most 10,000) and `before`,
   * an entry's `cursor`, or `since`, a time.
   */
  http.get('/api/timeline', async (context) => context.json(await read(checked(timelineQuery, context.req.query()))))
  /** The owners that have entries. */
  http.get('/api/timeline/owners', async (context) => context.json((await timeline.owners()).map(([id]) => id)))
  /** The same with their names, as `[id, name]`. */
  http.get('/api/timeline/names', async (context) => context.json(await timeline.owners()))
  serveSummary(deps, read)
  /** A step's picture, as a JPEG. */
  http.get('/api/timeline/pictures/:id', async (context) => {
    const jpeg = await pictures.read(context.req.param('id'))
    if (!jpeg) throw new Refusal('not-found', 'There is no such picture. It may have been deleted to make room.')
    return context.body(new Uint8Array(jpeg), 200, { 'Content-Type': 'image/jpeg' })
  })
  /** The owner's run as one HTML file. */
  http.get('/api/owners/:name/report', async (context) => {
    const owner = context.req.param('name')
    const steps = await read({ owner, limit: STEPS_IN_A_REPLAY })
    if (steps.length === 0)
      throw new Refusal(
        'not-found',
        `The timeline of the last week has nothing of ${JSON.stringify(owner.slice(0, 200))}.`,
      )
    const names = new Map(await timeline.owners())
    const nameOf = (id: string): string => names.get(id) ?? store.state.sessions.get(id)?.name ?? id
    const report = await reportOf({ name: nameOf(owner), steps, nameOf, readPicture: (id) => pictures.read(id) })
    return context.html(report, 200, { 'Content-Disposition': `attachment; filename="${reportFileName(owner)}"` })
  })
  return reporterOf
}
