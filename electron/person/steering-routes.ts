// Approvals and the person's messages in the control API.
import { Refusal } from '../../shared/refusal'
import { approvalAnswer, messageRequest, point, type Approval } from '../../shared/steering'
import type { OpenBrowsers } from '../browsers/open-browsers'
import { bodyOf, OK, type App } from '../http/app'
import { pointAt, type FindSource } from '../live-view/elements/pointing'
import { liveTab } from '../live-view/live-tab'
import type { Relay } from '../relay/relay'
import { ClickCheck } from '../rules/ask-first/click-check'
import { exemption } from '../rules/ask-first/entries'
import type { Store } from '../state/store'
import { diff } from '../state/tables'
import type { LiveSettings } from '../system/live-settings'
import { editSettingsFile } from '../system/settings-file'

interface Deps {
  home: string
  store: Store
  settings: LiveSettings
  openBrowsers: OpenBrowsers
  relay: Relay
  http: App
  findSource: FindSource
  saveInbox(): Promise<unknown>
}

export function serveSteering(deps: Deps): void {
  const { home, store, settings, openBrowsers, relay, http } = deps
  const { approvals, actions } = relay
  relay.gate.inputCheck = new ClickCheck(store, approvals, () => settings.current.siteRules)
  openBrowsers.on('tab-opened', (tab) =>
    tab.on('navigated', ({ parentId }) => parentId === undefined && approvals.withdrawOn(tab.id)),
  )

  const linesOf = (owner: string): string[] => {
    const rules = settings.current.siteRules
    return (Object.hasOwn(rules, owner) && rules[owner]?.alwaysAllow) || []
  }

  function allowFromNowOn({ owner, site, subject }: Approval): void {
    if (owner === null) throw new Refusal('conflict', 'No agent owns this tab, so it can only be allowed once.')
    const lines = [...new Set([...linesOf(owner), exemption(site, subject)])]
    editSettingsFile(home, [[['siteRules', owner, 'alwaysAllow'], lines]])
  }

  // What was allowed for a subagent ends with it, or the settings would fill with names that are never used again.
  store.react(({ before, after }) => {
    for (const { key: owner, after: subagent } of diff(before.subagents, after.subagents)) {
      if (subagent || linesOf(owner).length === 0) continue
      const { alwaysAllow, ...rest } = settings.current.siteRules[owner] ?? {}
      editSettingsFile(home, [[['siteRules', owner], Object.keys(rest).length > 0 ? rest : undefined]])
    }
  })

  /**
   * Answers one of the state's `approvals` with `{allow, note, always}`; 404 if it no longer waits.
   * @stable
   */
  http.post('/api/approvals/:id', async (context) => {
    const answer = await bodyOf(context, approvalAnswer)
    const approval = approvals.waiting(context.req.param('id'))
    if (answer.always) allowFromNowOn(approval)
    approvals.answer(approval.id, answer)
    return context.json(OK)
  })

  /** `{element, box}` at `{x, y}`. A message may carry that `element` in place of a `point`. */
  http.post('/api/tabs/:id/point', async (context) =>
    context.json(await pointAt(liveTab(deps, context.req.param('id')), await bodyOf(context, point), deps.findSource)),
  )

  /**
   * Sends the agent `{text, tab, point: {x, y}}`. `point` goes from 0 to 1 across the tab's picture.
   * @stable
   */
  http.post('/api/owners/:id/message', async (context) => {
    const owner = context.req.param('id')
    const { text, tab: named, point: place, element: earlier = null } = await bodyOf(context, messageRequest)
    actions.checkCanBeTold(owner)
    const tab = named === undefined ? place && relay.currentTab(owner)?.id : actions.tab(named).id
    // A picture of another's tab would show the agent what it may not see.
    if (tab !== undefined && actions.tab(tab).owner !== owner)
      throw new Refusal('conflict', `Tab ${tab} is not one of ${owner}'s. Name one of its own, or none.`)
    if (place && tab === undefined) throw new Refusal('conflict', `${owner} has no tab to point at.`)
    const element = place && tab ? (await pointAt(liveTab(deps, tab), place, deps.findSource)).element : earlier
    const id = relay.inbox.post(owner, { text, tab: tab ?? null, element })
    await deps.saveInbox()
    return context.json({ ...OK, id })
  })
}
