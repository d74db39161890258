import type { ReactNode } from 'react'
import type { SettingsView } from '../../shared/settings'
import { EVERYONE } from '../../shared/site-rules'
import { Page } from '../controls/page'
import { Problem } from '../controls/problem'
import { useHost } from '../host/host-state'
import { useResource } from '../host/use-resource'
import { ownerChoices } from '../model/groups'
import { useDraftNames } from '../state/drafts'
import { openOverlay } from '../state/overlay'
import { openPage, useView } from '../state/view'
import { RULE_DRAFT, SiteRuleCard } from './site-rule-card'
import { SiteRuleTest } from './site-rule-test'

/** No client id has a space. */
const OTHER_CLIENT = 'other client'

export function SiteRules(): ReactNode {
  const { data, error } = useResource<SettingsView>('/api/settings')
  const subject = useView((view) => view.subject)
  const owners = useHost((state) => state.owners)
  const rules = new Map(Object.entries(data?.settings.siteRules ?? {}))
  const named = [...rules.keys()].filter((name) => name !== EVERYONE)
  const unsaved = useDraftNames(RULE_DRAFT)
  const choices = ownerChoices(owners, named)

  const add = (owner: string): void =>
    owner === OTHER_CLIENT ? openOverlay({ type: 'name-client' }) : openPage('rules', owner)

  return (
    <Page
      title="Site rules"
      tools={
        <>
          <span className="grow" />
          <select aria-label="Add rules for" value="" onChange={(event) => add(event.target.value)}>
            <option value="" disabled>
              Add rules for…
            </option>
            {choices
              .filter(({ id }) => !rules.has(id))
              .map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            <option value={OTHER_CLIENT}>An agent that is not here yet…</option>
          </select>
        </>
      }
    >
      <div className="stack narrow">
        <p className="muted">
          One host a line: <code>example.com</code> covers its subdomains too, and <code>*.example.com</code> only them.
          An agent must pass its own rules and those for all. A rule applies to open pages at once, and a refused host
          shows in the timeline. Rules guard against mistakes and are no sandbox.
        </p>
        <Problem text={error} />
        {data &&
          [...new Set([subject ?? EVERYONE, EVERYONE, ...named, ...unsaved])].map((owner) => (
            <SiteRuleCard key={owner} owner={owner} rule={rules.get(owner)} />
          ))}
        <SiteRuleTest owners={choices} />
      </div>
    </Page>
  )
}
