// Which "Ask first" entries of the site rules bind an owner.
import type { AskList } from '../../../shared/ask-rules'
import { sessionOf } from '../../../shared/names'
import { EVERYONE, type SiteRules } from '../../../shared/site-rules'
import type { State } from '../../state/model'
import { ruleNamesOf } from '../site-rules'

const linesOf = (rules: SiteRules, names: string[], list: AskList): string[] =>
  names.flatMap((name) => (Object.hasOwn(rules, name) && rules[name]?.[list]) || [])

export function entriesOf(rules: SiteRules, state: State, owner: string | null, list: AskList): string[] {
  return linesOf(rules, ruleNamesOf(state, owner), list)
}

/** A page's host, or its scheme where it has no host. */
export const siteOfPage = (url: string): string =>
  URL.canParse(url) ? new URL(url).host || new URL(url).protocol : 'about:'

/** The line of `alwaysAllow` that "Always allow here" writes. The quotes tell it from one that frees a whole entry. */
export const exemption = (site: string, subject: string): string => `${site} "${subject}"`

interface Action {
  owner: string | null
  site: string
  list: AskList
  subject: string
}

/** The entries that match and that the person has not allowed for good on this site. */
export function entriesThatAsk(
  rules: SiteRules,
  state: State,
  action: Action,
  matches: (entry: string) => boolean,
): string[] {
  const { owner, site, list, subject } = action
  const has = (lines: string[], line: string): boolean =>
    lines.some((each) => each.toLowerCase() === line.toLowerCase())
  // What was allowed for a session is not allowed for its subagents.
  const own = owner !== null && owner !== sessionOf(owner) ? [EVERYONE, owner] : ruleNamesOf(state, owner)
  if (has(linesOf(rules, own, 'alwaysAllow'), exemption(site, subject))) return []
  const freed = entriesOf(rules, state, owner, 'alwaysAllow')
  return [
    ...new Set(
      entriesOf(rules, state, owner, list).filter((entry) => matches(entry) && !has(freed, `${site} ${entry}`)),
    ),
  ]
}
