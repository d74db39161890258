// Works out whose an intercepted request is.
import type { Browser } from '../browsers/browser'
import type { State, Tab } from '../state/model'
import { siteOfPage } from './ask-first/entries'
import type { PausedRequest } from './interceptor'

/** Where a request may come from: a tab, or with no `id` a worker whose tabs have closed. */
export type Source = Pick<Tab, 'owner' | 'url' | 'controlMode' | 'openedBy'> & { id: string | null }

/** A shared or service worker belongs to no tab, so its request counts for each tab of its site. */
export function sourcesOf(
  state: State,
  browser: Browser,
  { frameId, request }: Pick<PausedRequest, 'frameId'> & Partial<Pick<PausedRequest, 'request'>>,
  tab?: string,
): Source[] {
  const known = state.tabs.get(tab ?? '')
  if (known) return [known]
  const target = browser.targetsById.get(frameId)
  const url = target?.info.url || (request?.headers.Referer ?? request?.url ?? '')
  const context = target && browser.contextOf(target.info)
  const tabs = [...state.tabs.values()].filter(
    (each) => each.browser === browser.id && (context ?? each.context) === each.context,
  )
  const ofSite = tabs.filter((each) => siteOfPage(each.url) === siteOfPage(url))
  if (ofSite.length > 0) return ofSite
  const owner = state.contexts.get(context ?? '')?.owner ?? state.browsers.get(browser.id)?.owner ?? null
  const owners = owner === null ? [...new Set([...tabs.flatMap((each) => each.owner ?? []), null])] : [owner]
  return owners.map((each) => ({ id: null, owner: each, url, controlMode: 'agent', openedBy: 'agent' }))
}
