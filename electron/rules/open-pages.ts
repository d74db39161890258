// Takes tabs off pages that are closed to their owners. A page can be open before its rule, come with a handoff, or be
// served by a service worker with no request to intercept.
import type { Protocol } from 'devtools-protocol'
import type { BrowserTab } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { frameSessions } from '../browsers/frame-sessions'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'

export interface PageRule {
  /** False where no page of the tab could be closed, so that its frames need no look. */
  binds(tab: BrowserTab): boolean
  closes(tab: BrowserTab, url: string): boolean | Promise<boolean>
  /** `wasOpen` is false for a page that had only just arrived. */
  left?(tab: BrowserTab, url: string, wasOpen: boolean): void
}

const framesIn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): Protocol.Page.Frame[] => [
  frame,
  ...childFrames.flatMap(framesIn),
]

/** Returns a function that looks at a tab again, for when the rule has changed. */
export function keepTabsOff(store: Store, openBrowsers: OpenBrowsers, rule: PageRule): (tab: BrowserTab) => void {
  /** For an error page this is Chrome's own address, whereas the state has the one that failed. */
  const urlsByTab = new WeakMap<BrowserTab, string>()

  async function leave(
    tab: BrowserTab,
    session: CdpSession,
    { id, url }: { id?: string; url: string },
    wasOpen: boolean,
  ): Promise<void> {
    if (!(await rule.closes(tab, url))) return
    rule.left?.(tab, url, wasOpen)
    await session.send('Page.navigate', { url: 'about:blank', frameId: id })
  }

  function lookAgain(tab: BrowserTab): void {
    if (!rule.binds(tab)) return
    leave(tab, tab.session, { url: urlsByTab.get(tab) ?? tab.url }, true).catch(ignore)
    for (const session of frameSessions(tab)) {
      session.send('Page.getFrameTree').then(({ frameTree }) => {
        for (const frame of framesIn(frameTree))
          if (frame.id !== tab.pageId) leave(tab, session, frame, true).catch(ignore)
      }, ignore)
    }
  }

  openBrowsers.on('tab-opened', (tab) => {
    if (tab.isPaused) urlsByTab.set(tab, 'about:blank')
    tab.on('navigated', (frame) => {
      if (frame.parentId === undefined) urlsByTab.set(tab, frame.url)
      leave(tab, tab.session, frame, false).catch(ignore)
    })
  })
  store.react(({ tabs }) => {
    for (const { key, before, after } of tabs) {
      const isNewlyBound = before && after && (before.owner !== after.owner || before.controlMode !== after.controlMode)
      const tab = isNewlyBound ? openBrowsers.tab(key) : undefined
      if (tab) lookAgain(tab)
    }
  })
  return lookAgain
}
