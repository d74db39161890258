// The guards of the site rules and of the home, and what they report.
import { setImmediate } from 'node:timers/promises'
import { z } from 'zod'
import { hostFault, type HostAllowance } from '../../shared/site-rules'
import { bodyOf, type App } from '../http/app'
import type { Relay } from '../relay/relay'
import type { OnClose } from '../system/clean-up'
import type { LiveSettings } from '../system/live-settings'
import { editSettingsFile } from '../system/settings-file'
import type { TabReporter } from '../timeline/tab-reporter'
import { allowHost } from './allow-host'
import { SiteGuard } from './site-guard'
import { ruleNamesOf } from './site-rules'

interface Deps {
  home: string
  settings: LiveSettings
  relay: Relay
  http: App
  onClose: OnClose
}

const allowRequest = z.object({
  owner: z.string().nullable(),
  host: z.string().refine((host) => !hostFault(host) && !host.includes('*'), 'expected a host such as example.com'),
  dryRun: z.boolean().optional(),
})

export function serveSiteRules(deps: Deps, reporterOf: (tab: string) => TabReporter | undefined): void {
  const { home, settings, relay, http, onClose } = deps
  const { store } = relay
  const guard = new SiteGuard(relay, settings)
  onClose(() => guard.close())

  guard.on('refused', ({ tab, owner, url, kind }) => {
    const reporter = reporterOf(tab ?? (owner && relay.currentTab(owner)?.id) ?? '')
    if (!reporter) return
    const { host } = new URL(url)
    const text = {
      page: `A site rule blocked ${reporter.redactor.url(url)}`,
      'open-page': `A site rule closed the open page ${reporter.redactor.url(url)}`,
      request: `A site rule blocked requests to ${host}`,
    }[kind]
    const draft = reporter.noteRateLimited(kind === 'open-page' ? 'denied' : 'blocked', () => text)
    if (draft) draft.entry.refusedHost = host
  })

  /** Lets `{owner}` reach `{host}`, and answers `{changes, isWider}`. With `dryRun` it changes nothing. */
  http.post('/api/site-rules/allow', async (context) => {
    const request = await bodyOf(context, allowRequest)
    const label = (name: string): string => store.state.sessions.get(name)?.name ?? name
    const { changed, ...allowance } = allowHost(
      settings.current.siteRules,
      ruleNamesOf(store.state, request.owner),
      request,
      label,
    )
    if (!request.dryRun && changed.length > 0) {
      editSettingsFile(
        home,
        changed.map(([name, rule]) => [['siteRules', name], rule]),
      )
      if (request.owner !== null)
        relay.inbox.note(request.owner, `The person has allowed the host ${JSON.stringify(request.host)}.`)
    }
    // A read in a later turn sees the edit, so the agent's next request meets the new rules.
    await setImmediate().then(() => settings.view)
    return context.json(allowance satisfies HostAllowance)
  })
}
