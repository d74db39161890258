// Settings and site rules in the control API.
import { z } from 'zod'
import { addressOf } from '../../shared/address'
import { Refusal } from '../../shared/refusal'
import { siteCheckQuery, siteRuleRequest, type CheckedSettings } from '../../shared/settings'
import type { SiteVerdict } from '../../shared/site-rules'
import { bodyOf, checked, type App } from '../http/app'
import { blockReason, ruleNamesOf } from '../rules/site-rules'
import type { Store } from '../state/store'
import type { LiveSettings } from '../system/live-settings'
import { checkedSettings, editSettingsFile, writeSettings } from '../system/settings-file'
import { checkedSiteRules, type SessionName } from '../system/site-rules-setting'
import { checkPortIsFree } from './free-port'
import { settingWarnings } from './warnings'

interface Deps {
  home: string
  store: Store
  settings: LiveSettings
  http: App
}

export function serveSettings({ home, store, settings, http }: Deps): void {
  const sessions = (): SessionName[] => [...store.state.sessions.values()]
  const view = (): CheckedSettings => ({ ...settings.view, warnings: settingWarnings(home, settings.current) })

  /** The settings, and what is wrong with them. */
  http.get('/api/settings', (context) => context.json(view()))
  /** Changes those in the body. Null restores a default. */
  http.patch('/api/settings', async (context) => {
    const values = await bodyOf(context, z.record(z.string(), z.unknown()))
    if ('port' in values)
      await checkPortIsFree(checkedSettings({ port: values.port }).port, context.env.incoming.socket.localPort)
    writeSettings(home, values, sessions())
    return context.json(view())
  })

  // Only this owner's rule is checked and written, so a bad entry in another's does not stand in the way.
  /** Sets one owner's rule from `{owner, rule}`. Null removes it. */
  http.post('/api/site-rules', async (context) => {
    const { owner, rule } = await bodyOf(context, siteRuleRequest)
    const [key = owner, stored] =
      rule === null ? [] : (Object.entries(checkedSiteRules({ [owner]: rule }, sessions()))[0] ?? [])
    if (key !== owner && Object.hasOwn(settings.current.siteRules, key))
      throw new Refusal('conflict', `“${owner}” already has a rule under its key, ${key}. Add the hosts to that rule.`)
    const names = [...new Set([owner, key])]
    editSettingsFile(
      home,
      names.map((name) => [['siteRules', name], name === key ? stored : undefined]),
    )
    return context.json(view())
  })

  /** Tests `?url=` for `?owner=`: `{url, allowed, reason}`. */
  http.get('/api/site-rules/check', (context) => {
    const query = checked(siteCheckQuery, context.req.query())
    const url = addressOf(query.url)
    const names = ruleNamesOf(store.state, query.owner || null)
    const blocked = blockReason(
      settings.current.siteRules,
      names,
      url,
      (key) => store.state.sessions.get(key)?.name ?? key,
    )
    const allowed = /^https?:/.test(url) ? 'No rule blocks it.' : 'Rules cover only http and https addresses.'
    return context.json({ url, allowed: blocked === null, reason: blocked ?? allowed } satisfies SiteVerdict)
  })

  const reportProblems = ({ problems }: { problems: string[] }): void => {
    if (problems.length === 0) return store.dispatch({ type: 'notice-dismissed', id: 'settings' })
    store.dispatch({ type: 'notice-posted', notice: { id: 'settings', message: problems.join('\n'), at: Date.now() } })
  }
  reportProblems(settings.view)
  settings.on('changed', reportProblems)
}
