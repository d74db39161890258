import { Refusal } from '../../shared/refusal'
import type { BrowserTab } from '../browsers/browser-tab'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Relay } from '../relay/relay'

interface Deps {
  openBrowsers: OpenBrowsers
  relay: Relay
}

/** The tab that a route names, or a 404. */
export function liveTab({ openBrowsers, relay }: Deps, id: string): BrowserTab {
  const tab = openBrowsers.tab(relay.actions.tab(id).id)
  if (!tab) throw new Refusal('not-found', `Tab ${id} has closed.`)
  return tab
}
