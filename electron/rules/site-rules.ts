// Decides whether the site rules let an agent visit an address.
import { sessionOf } from '../../shared/names'
import { coveringHost, EVERYONE, hasEntries, HOST_LISTS, type SiteRules } from '../../shared/site-rules'
import type { State, Tab } from '../state/model'
import { aliasesOf } from '../state/session-names'

export function hasRules(rules: SiteRules): boolean {
  return hasEntries(rules, ...HOST_LISTS)
}

/** The names whose rules apply to an owner. A file edited by hand may have a session's rule under its display name. */
export function ruleNamesOf({ sessions }: Pick<State, 'sessions'>, owner: string | null): string[] {
  if (owner === null) return [EVERYONE]
  // A subagent, `<key>~<id>`, is bound by its session's rule.
  const key = sessionOf(owner)
  const session = sessions.get(key)
  const aliases = session ? aliasesOf(session).filter((name) => !sessions.has(name)) : []
  return [...new Set([EVERYONE, owner, key, ...aliases])]
}

/** Why one of the named rules blocks the address. Null if none does. */
export function blockReason(
  rules: SiteRules,
  names: string[],
  address: string,
  label = (name: string): string => name,
): string | null {
  if (!/^(http|ws)s?:/.test(address) || !URL.canParse(address)) return null
  const url = new URL(address)
  for (const name of names) {
    const { allow = [], block = [] } = (Object.hasOwn(rules, name) && rules[name]) || {}
    const rule = `The rule for ${name === EVERYONE ? 'all agents' : label(name)}`
    const blocked = coveringHost(block, url)
    if (blocked !== undefined) return `${rule} blocks ${blocked}.`
    if (allow.length > 0 && coveringHost(allow, url) === undefined) return `${rule} allows only other hosts.`
  }
  return null
}

/** Rules bind agents only. They skip a tab that the person has taken over, and an unclaimed one that the person opened. */
export function bindsTab(tab: Pick<Tab, 'owner' | 'openedBy' | 'controlMode'>): boolean {
  return tab.controlMode !== 'person' && !(tab.owner === null && tab.openedBy === 'person')
}

/** Only `block` covers a part of a page, such as a script or an image. */
export function mayVisit(
  rules: SiteRules,
  state: Pick<State, 'sessions'>,
  tab: Pick<Tab, 'owner' | 'openedBy' | 'controlMode'>,
  address: string,
  isPagePart = false,
): boolean {
  const names = ruleNamesOf(state, tab.owner).filter((name) => Object.hasOwn(rules, name))
  const binding = isPagePart ? Object.fromEntries(names.map((name) => [name, { block: rules[name]?.block }])) : rules
  return !bindsTab(tab) || blockReason(binding, names, address) === null
}
