// Sessions in the control API.
import { assignRequest } from '../../shared/api'
import { Refusal } from '../../shared/refusal'
import {
  renameRequest,
  gcRequest,
  sessionRequest,
  stopRequest,
  type DiskUse,
  type GcResult,
  type StopResult,
} from '../../shared/sessions'
import { addressOf } from '../endpoints/session-routes'
import { bodyOf, OK, type App } from '../http/app'
import { contextIdOf } from '../logins/origin-pages'
import { tabsOfPlacement, tabsToReopen } from '../state/saved-tabs'
import { isInPersonsChrome } from '../state/session-kind'
import { isNameTaken } from '../state/session-names'
import { sessionViews } from '../state/sessions'
import type { Store } from '../state/store'
import type { OnClose } from '../system/clean-up'
import { bytesUnder, profileFolder } from './folders'
import type { Leases } from './leases'
import type { Pool } from './pool'
import type { Reaper } from './reaper'
import { restAndPark } from './rest-and-park'

interface Deps {
  home: string
  store: Store
  http: App
  pool: Pool
  leases: Leases
  reaper: Reaper
  listening: Promise<number>
  onClose: OnClose
}

function serveSessions({ home, store, http, pool, leases }: Deps): void {
  /** Lists the sessions. */
  http.get('/api/sessions', async (context) => {
    const exited = await leases.exited()
    return context.json(sessionViews(store.state, exited))
  })
  /**
   * Makes `{key, name, mode, remote, template, fresh, headless}` if it is new, and gives the `path` of its CDP URL.
   */
  http.post('/api/sessions', async (context) =>
    context.json(addressOf(await pool.ensure(await bodyOf(context, sessionRequest)))),
  )
  /**
   * Renames it to `{name}`, or with null gives it its automatic name again. The key never changes. Answers `{name}`.
   * @stable
   */
  http.patch('/api/sessions/:key', async (context) => {
    const { name } = await bodyOf(context, renameRequest)
    const { key } = pool.session(context.req.param('key'))
    if (name && isNameTaken(store.state, name, key))
      throw new Refusal(
        'conflict',
        `Another agent is called ${JSON.stringify(name)}. Choose another name, or rename that one.`,
      )
    store.dispatch({ type: 'session-changed', key, values: { chosenName: name || undefined } })
    await pool.registry.flush()
    return context.json({ ...OK, name: pool.session(key).name })
  })
  /** Bytes on disk by session. */
  http.get('/api/sessions/disk', async (context) => {
    const sizes: [string, number][] = []
    for (const key of store.state.sessions.keys()) sizes.push([key, await bytesUnder(profileFolder(home, key))])
    return context.json(Object.fromEntries(sizes) satisfies DiskUse)
  })
  /** The `path` of its CDP URL. */
  http.get('/api/sessions/:key/address', (context) => context.json(addressOf(pool.session(context.req.param('key')))))
  /** The URLs that its next start reopens. */
  http.get('/api/sessions/:key/saved-tabs', (context) =>
    context.json(tabsToReopen(pool.session(context.req.param('key'))).map(({ url }) => url)),
  )
  /** A saved tab's last picture, as a JPEG. */
  http.get('/api/sessions/:key/saved-tabs/:index/picture', (context) => {
    const { key } = pool.session(context.req.param('key'))
    const picture = pool.pages.saved.read(key)[Number(context.req.param('index'))]?.picture
    if (!picture) throw new Refusal('not-found', 'That tab has no picture. Only the tabs of a parked session have one.')
    return context.body(Buffer.from(picture, 'base64'), 200, { 'content-type': 'image/jpeg' })
  })
  /**
   * Hands all its tabs to `{owner}`.
   * @stable
   */
  http.post('/api/sessions/:key/assign', async (context) => {
    const { owner } = await bodyOf(context, assignRequest)
    return context.json({ ...OK, ...pool.assign(pool.session(context.req.param('key')).key, owner) })
  })
  /** Starts its browser, with its saved tabs or else a blank one. */
  http.post('/api/sessions/:key/start', async (context) => {
    const key = context.req.param('key')
    const warnings: string[] = []
    await leases.during(key, 'a person', async () => {
      const { browser, placement, isNew } = await pool.start(key)
      if (isNew) warnings.push(...placement.warnings, ...placement.problems.map(({ words }) => words))
      // With no lease and no tab, the session would be stopped again at once.
      if (tabsOfPlacement(store.state, key, placement).length > 0) return
      if (isInPersonsChrome(placement))
        throw new Refusal('conflict', `${key} works in your own Chrome, so it has nothing to start.`)
      const browserContextId = contextIdOf({ browser, context: placement.context })
      await browser.openTab({ url: 'about:blank', browserContextId, background: true }, key)
    })
    return context.json({ ...OK, warnings })
  })
  /**
   * Stops it with its tabs saved, and answers `{warnings}`: what could not be saved. Takes `{force}`.
   * @stable
   */
  http.post('/api/sessions/:key/stop', async (context) => {
    const options = await bodyOf(context, stopRequest)
    const warnings = await pool.stop(pool.session(context.req.param('key')).key, options)
    return context.json({ ...OK, warnings } satisfies StopResult)
  })
  /** Restarts it with a window. */
  http.post('/api/sessions/:key/reopen-headed', async (context) => {
    const key = context.req.param('key')
    await leases.during(key, 'a person', () => pool.reopenHeaded(key))
    return context.json(OK)
  })
  /**
   * Deletes it with its profile.
   * @stable
   */
  http.delete('/api/sessions/:key', async (context) => {
    await pool.remove(pool.session(context.req.param('key')).key)
    return context.json(OK)
  })
}

export async function servePool(deps: Deps): Promise<void> {
  const { pool, leases, reaper } = deps
  deps.onClose(() => pool.close())
  deps.onClose(() => leases.close())
  deps.onClose(() => reaper.close())
  for (const id of await leases.exited()) leases.end(id)
  void deps.listening.then(() => reaper.reap())

  restAndPark(pool, reaper)
  serveSessions(deps)
  /**
   * Reaps, and answers `{dryRun, reaped: [{kind, id, reason}]}`. Takes `{dryRun, force, only}`: `force` does not wait
   * for the idle time, and `only` lists ids.
   * @stable
   */
  deps.http.post('/api/gc', async (context) => {
    const options = await bodyOf(context, gcRequest)
    return context.json({ dryRun: options.dryRun, reaped: await reaper.reap(options) } satisfies GcResult)
  })
}
