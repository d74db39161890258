// Templates in the control API.
import { followRequest, pushRequest, saveTemplateRequest } from '../../../shared/sessions'
import { bodyOf, OK, type App } from '../../http/app'
import type { Pool } from '../../sessions/pool'
import type { LiveSettings } from '../../system/live-settings'
import { siteNames } from '../sites'
import { asStorageState } from '../storage-state'
import { pushSlot, pushTemplate, undoPush } from './push'
import { saveTemplate } from './sources'

interface Deps {
  settings: LiveSettings
  http: App
  pool: Pool
}

export function serveTemplates({ settings, http, pool }: Deps): void {
  const { templates } = pool
  /** Lists the templates. */
  http.get('/api/templates', async (context) => {
    const views = await templates.list()
    return context.json(
      views.map((view) => ({ ...view, canUndoPush: pool.moves.last(pushSlot(view.name)) !== undefined })),
    )
  })
  /** Saves `{name, from, sites, merge, force}`. A path in `from` is absolute. */
  http.post('/api/templates', async (context) =>
    context.json(await saveTemplate(pool, await bodyOf(context, saveTemplateRequest))),
  )
  /** The template as Playwright's `storageState`. */
  http.get('/api/templates/:name/storage-state', (context) =>
    context.json(asStorageState(templates.read(context.req.param('name')).logins)),
  )
  /** Renews its logins in sessions. Takes `{all, force}`. */
  http.post('/api/templates/:name/push', async (context) => {
    const options = await bodyOf(context, pushRequest)
    return context.json(await pushTemplate(pool, context.req.param('name'), options))
  })
  /** Takes back its last push. */
  http.post('/api/templates/:name/push/undo', async (context) =>
    context.json(await undoPush(pool, context.req.param('name'))),
  )
  /** Keeps one login for `{sites}` in the template and its sessions. */
  http.post('/api/templates/:name/follow', async (context) => {
    const { sites = [] } = await bodyOf(context, followRequest)
    return context.json(await pool.following.follow(context.req.param('name'), siteNames(sites)))
  })
  /** Stops following `{sites}`, or all. */
  http.post('/api/templates/:name/unfollow', async (context) => {
    const { sites } = await bodyOf(context, followRequest)
    return context.json(await pool.following.unfollow(context.req.param('name'), sites && siteNames(sites)))
  })
  /** Goes back to the version before the last save. */
  http.post('/api/templates/:name/undo', async (context) =>
    context.json(await templates.undo(context.req.param('name'))),
  )
  /** Deletes it. */
  http.delete('/api/templates/:name', async (context) => {
    const name = context.req.param('name')
    await templates.remove(name)
    await pool.moves.forget({ template: name })
    if (settings.current.defaultTemplate === name) settings.update({ defaultTemplate: null })
    return context.json(OK)
  })
}
