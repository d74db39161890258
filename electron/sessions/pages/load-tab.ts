// Loads a page, and finds out how that went.
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import { ignore, settlesWithin } from '../../system/deadline'

/** A page counts as quiet after this long with no request of its scripts. One that never is gets `longestMs`. */
const QUIET = { ms: 250, longestMs: 5000 }
/** A load includes the requests that are under way at its end. Leaving the page then could lose a new token. */
const ANSWERED = { ms: 0, longestMs: 2000 }

type UntilQuiet = (times: typeof QUIET) => Promise<unknown>

type PageEvent = 'Page.loadEventFired' | 'Page.frameNavigated' | 'Page.navigatedWithinDocument'

/** Settles at the first of these events, or when the tab closes. */
export function nextOf({ session }: BrowserTab, ...events: PageEvent[]): Promise<void> {
  if (session.closed) return Promise.resolve()
  return new Promise((resolve) => {
    const stops = [...events, 'closed' as const].map((name) =>
      session.on(name, () => {
        for (const stop of stops) stop()
        resolve()
      }),
    )
  })
}

/** Returns a function that settles once the page's scripts have stopped making requests. */
function watchRequests(network: CdpSession): UntilQuiet {
  const open = new Set<string>()
  let onChange = ignore
  network.on('Network.requestWillBeSent', ({ requestId, type = 'Other' }) => {
    if (['Document', 'Script', 'Fetch', 'XHR'].includes(type)) open.add(requestId)
    onChange()
  })
  for (const end of ['Network.responseReceived', 'Network.loadingFailed'] as const)
    network.on(end, ({ requestId }) => void (open.delete(requestId) && onChange()))
  return async ({ ms, longestMs }) => {
    let timer: NodeJS.Timeout | undefined
    const quiet = new Promise((resolve) => {
      onChange = () => {
        clearTimeout(timer)
        if (open.size === 0) timer = setTimeout(resolve, ms)
      }
      onChange()
    })
    await settlesWithin(quiet, longestMs)
    onChange = ignore
    clearTimeout(timer)
  }
}

export interface Load {
  /** Settles with null once the page has loaded, or else with the cause in a few words. */
  failure: Promise<string | null>
  /** Settles once the page has also stopped making requests, one of which may have replaced its site's token. */
  quiet: Promise<void>
}

/** Loads the address with a GET, or with none reloads the tab. Neither promise rejects. */
export function loadTab(tab: BrowserTab, url: string | undefined, timeoutMs: number): Load {
  const opening = tab.openSession()
  let untilQuiet: UntilQuiet = () => Promise.resolve()
  const load = async (): Promise<string | null> => {
    const network = await opening
    untilQuiet = watchRequests(network)
    const frameId = tab.page.info.targetId
    let [request, failure]: [string, string | null] = ['', null]
    const ended = new Promise<void>((resolve) => {
      let isCommitted = false
      network.on('Network.requestWillBeSent', (event) => {
        if (event.type === 'Document' && event.frameId === frameId) request = event.requestId
      })
      network.on('Network.responseReceived', ({ requestId, response: { status } }) => {
        if (requestId === request) failure = status >= 500 ? `its server answered ${status}` : null
      })
      network.on('Network.loadingFailed', ({ requestId, errorText, canceled }) => {
        if (requestId !== request || (canceled && isCommitted)) return
        failure ??= errorText
        // Otherwise Chrome's error page follows.
        if (canceled) resolve()
      })
      network.on(
        'Page.frameNavigated',
        ({ frame }) => (isCommitted ||= frame.id === frameId && frame.url !== 'about:blank'),
      )
      network.on('Page.loadEventFired', () => isCommitted && resolve())
      network.on('closed', resolve)
    })
    await Promise.all([
      network.send('Network.enable', { maxTotalBufferSize: 0, maxPostDataSize: 0 }),
      network.send('Page.enable'),
    ])
    const navigation =
      url === undefined ? tab.session.send('Page.reload') : tab.session.send('Page.navigate', { url }, timeoutMs)
    navigation.catch(ignore)
    if (!(await settlesWithin(ended, timeoutMs))) return `it was still loading after ${timeoutMs / 1000} s`
    await untilQuiet(ANSWERED)
    return failure
  }
  const failure = load().catch(() => 'its tab did not answer')
  const quiet = failure.then(async (cause) => {
    if (cause === null) await untilQuiet(QUIET)
    await opening.then((network) => network.detach(), ignore)
  })
  return { failure, quiet }
}
