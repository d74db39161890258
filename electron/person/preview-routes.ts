// Routes that say what an action would do, so that the person can confirm it.
import { z } from 'zod'
import { NO_PROFILE_IS_KEPT, TAB_ENDINGS, type SettingsPreview } from '../../shared/previews'
import { settingsSchema } from '../../shared/settings'
import { clip, titleOf } from '../../shared/words'
import { bodyOf, checked, type App } from '../http/app'
import type { Pool } from '../sessions/pool'
import type { Reaper } from '../sessions/reaper'
import type { Store } from '../state/store'
import { clientsOf, fatesOnKill, fatesOnStop } from '../state/tab-fates'
import type { LiveSettings } from '../system/live-settings'
import { checkedSettings } from '../system/settings-file'

interface Deps {
  store: Store
  settings: LiveSettings
  http: App
  pool: Pool
  reaper: Reaper
}

export function servePreviews({ store, settings, pool, reaper, http }: Deps): void {
  /**
   * What `?action=` `stop`, `kill` or `kill-and-close` would do: `[{tab, title, fate, words}]`. `fate` is `closed`,
   * `saved` or `kept`.
   */
  http.get('/api/owners/:name/tab-fates', (context) => {
    const { action } = checked(z.object({ action: z.enum(TAB_ENDINGS) }), context.req.query())
    const owner = context.req.param('name')
    const { state } = store
    if (action === 'stop') return context.json(fatesOnStop(state, owner))
    return context.json(fatesOnKill(state, owner, clientsOf(state, owner), action === 'kill-and-close'))
  })

  /** Saves every session now, and answers `{warnings}`: what a quit would lose. */
  http.post('/api/quit/preview', async (context) => context.json({ warnings: await pool.saveAll() }))

  /** What saving those settings would stop or delete: `{losses: [{name, reason}]}`. It saves nothing. */
  http.post('/api/settings/preview', async (context) => {
    const values = await bodyOf(context, z.record(z.string(), z.unknown()))
    const { tabs, sessions, contexts } = store.state
    const proposed = settingsSchema.parse({ ...settings.current, ...checkedSettings(values, [...sessions.values()]) })
    const losses = reaper.dueUnder(proposed, Object.keys(values)).map(({ id, reason }) => {
      const tab = tabs.get(id)
      return { name: tab ? clip(titleOf(tab), 60) : (sessions.get(id)?.name ?? contexts.get(id)?.owner ?? id), reason }
    })
    if (proposed.profileTtlDays === 0 && settings.current.profileTtlDays > 0) losses.push(NO_PROFILE_IS_KEPT)
    return context.json({ losses } satisfies SettingsPreview)
  })
}
