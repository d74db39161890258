import type { Browser } from '../browsers/browser'
import type { Launch } from '../browsers/chrome/launch'
import type { Directory } from '../browsers/directory'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Relay } from '../relay/relay'
import type { Store } from '../state/store'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'

/** The parts of the host that the pool works with. */
export interface PoolDeps {
  home: string
  store: Store
  settings: LiveSettings
  log: Log
  openBrowsers: OpenBrowsers
  directory: Directory
  relay: Relay
  launchChrome(launch: Launch): Promise<Browser>
  /** Whether the site rules let this owner go there. */
  mayVisit(owner: string, url: string): boolean
  isHeadless(requested?: boolean): boolean
}
