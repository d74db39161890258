// `askBeforeRequest`: works out whether a request must wait for the person.
import type { Protocol } from 'devtools-protocol'
import { withoutCredentials } from '../../../shared/address'
import { matchesRequest } from '../../../shared/ask-rules'
import type { SiteRules } from '../../../shared/site-rules'
import { clip } from '../../../shared/words'
import type { Question } from '../../relay/approvals'
import type { State } from '../../state/model'
import type { Source } from '../request-sources'
import { bindsTab } from '../site-rules'
import { entriesThatAsk, siteOfPage } from './entries'

const SUBJECT_LENGTH = 200

/** What to ask the person about a request, if anything. */
export function questionAbout(
  rules: SiteRules,
  state: State,
  sources: Source[],
  { method, url }: Protocol.Network.Request,
): Question | undefined {
  if (!/^https?:/.test(url) || !URL.canParse(url)) return undefined
  for (const { id, owner, url: page } of sources.filter(bindsTab)) {
    // A new tab is still blank when its first request leaves.
    const site = siteOfPage(/^https?:/.test(page) ? page : url)
    const matches = (entry: string): boolean => matchesRequest(entry, method, new URL(url))
    const subject = clip(`${method} ${new URL(url).host}${new URL(url).pathname}`, SUBJECT_LENGTH)
    const entries = entriesThatAsk(rules, state, { owner, site, subject, list: 'askBeforeRequest' }, matches)
    const what = `${method} ${clip(withoutCredentials(url), 500)}`
    if (entries.length > 0) return { kind: 'request', tab: id, owner, what, site, entries, subject, box: null }
  }
  return undefined
}
