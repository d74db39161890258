// A resting page draws nothing, so its tile would miss a hot reload. This waits in the page for a change instead.
import { setTimeout as sleep } from 'node:timers/promises'
import type { BrowserTab } from '../browsers/browser-tab'
import { isolatedWorld, runInPage } from '../browsers/page-script'

/** The pause after a change. It grows while changes keep coming, so that a page with a clock costs next to nothing. */
const PAUSE_MS = { least: 500, most: 60_000, factor: 3 }
const WAIT_MS = 25_000

/** The first change ends the observing, so a busy page pays once. */
function waitForChange(ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (hasChanged: boolean): void => {
      observer.disconnect()
      ended.abort()
      clearTimeout(timer)
      resolve(hasChanged)
    }
    const observer = new MutationObserver(() => end(true))
    const ended = new AbortController()
    const observe = (root: Document | ShadowRoot): void => {
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true })
      // A frame's reload, a new picture or a new style sheet.
      root.addEventListener('load', () => end(true), { capture: true, signal: ended.signal })
      for (const element of root.querySelectorAll('*')) {
        const inner = element.shadowRoot ?? (element as Partial<HTMLIFrameElement>).contentDocument
        if (inner) observe(inner)
      }
    }
    observe(document)
    const timer = setTimeout(end, ms, false)
  })
}

/** Calls `onChange` soon after each change of the tab's document, until `signal` aborts. */
export async function followChanges(tab: BrowserTab, onChange: () => void, signal: AbortSignal): Promise<void> {
  let pauseMs = PAUSE_MS.least
  let isStale = false
  while (!signal.aborted) {
    const since = performance.now()
    // A navigation ends the wait with an error, and is a change too.
    const waiting = runInPage(isolatedWorld(tab), waitForChange, [WAIT_MS]).catch(() => true)
    if (isStale) onChange()
    isStale = await waiting
    if (!isStale) continue
    const isBusy = performance.now() - since < 2000
    pauseMs = isBusy ? Math.min(pauseMs * PAUSE_MS.factor, PAUSE_MS.most) : PAUSE_MS.least
    await sleep(pauseMs, undefined, { ref: false })
  }
}
