// Puts a check before the requests of all of a browser's tabs and workers, and tells it whose each request is.
import type { Protocol } from 'devtools-protocol'
import type { Browser } from '../browsers/browser'
import type { BrowserTab, Target } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { beforeEachSharedWorker, frameSessions, onEachFrameSession } from '../browsers/frame-sessions'
import { sharedWorkers } from '../relay/workers'
import type { Store } from '../state/store'
import { ignore, settlesWithin } from '../system/deadline'
import { intercept, type Interception, type PausedRequest, type RequestCheck, type Verdict } from './interceptor'

const SEARCH_MS = 2000
/** A page that spins does not confirm its interception, and must not hold up the others. */
const READY_MS = 2000

export interface BrowserCheck extends Pick<RequestCheck, 'stage' | 'urlPrefixes'> {
  /** Whether the request would matter if it were this tab's. Only such tabs are searched for an unknown frame. */
  concerns(tab: BrowserTab, request: PausedRequest): boolean
  /** There is no tab for a shared or service worker. */
  decide(
    request: PausedRequest,
    tab: BrowserTab | undefined,
    stopped: AbortSignal,
  ): Verdict | void | Promise<Verdict | void>
}

function containsFrame({ frame, childFrames = [] }: Protocol.Page.FrameTree, id: string): boolean {
  return frame.id === id || childFrames.some((child) => containsFrame(child, id))
}

async function tabOf(
  store: Store,
  browser: Browser,
  check: BrowserCheck,
  request: PausedRequest,
): Promise<BrowserTab | undefined> {
  const { frameId } = request
  // Chrome does not pause a ctrl-clicked tab, so its request can arrive before the tab has an owner.
  if (!store.state.tabs.has(browser.tabsByFrame.get(frameId)?.id ?? '')) await browser.arrived()
  const known = browser.tabsByFrame.get(frameId) ?? browser.targetsById.get(frameId)?.tab
  if (known !== undefined) return known ?? undefined
  let found: BrowserTab | undefined
  const ask = async (tab: BrowserTab, session: CdpSession): Promise<void> => {
    if (!containsFrame((await session.send('Page.getFrameTree')).frameTree, frameId)) throw new Error('Not here.')
    found = tab
  }
  const suspects = [...browser.tabsById.values()].filter((tab) => check.concerns(tab, request))
  await settlesWithin(
    Promise.any(suspects.flatMap((tab) => frameSessions(tab).map((each) => ask(tab, each)))),
    SEARCH_MS,
  )
  return found ?? browser.tabsByFrame.get(frameId)
}

/** The browser's own CDP session sees a new frame's very first request, and every worker's. */
function interceptAtRoot(store: Store, browser: Browser, check: BrowserCheck): Interception {
  const { ready, stop } = intercept(browser.root, {
    ...check,
    decide: async (request, stopped) => check.decide(request, await tabOf(store, browser, check, request), stopped),
  })
  // That misses the pages and workers that are loaded already, until interception is switched on for each itself.
  const renew = async (session: CdpSession): Promise<void> => {
    const renewal = intercept(session, { stage: check.stage, urlPrefixes: ['tabyard:none'] })
    await Promise.all([renewal.ready, renewal.stop()])
  }
  const renewWorker = async ({ info }: Target): Promise<void> => {
    const session = await browser.openSession(info.targetId)
    await renew(session).finally(() => session.detach())
  }
  const renewals = [
    ...[...browser.tabsById.values()].flatMap(frameSessions).map(renew),
    ...sharedWorkers(browser).map(renewWorker),
  ]
  return { ready: Promise.all([ready, settlesWithin(Promise.allSettled(renewals), READY_MS)]).then(ignore), stop }
}

/** The extension and another relay offer no interception for a whole browser. */
function interceptEachTab(browser: Browser, check: BrowserCheck): Interception {
  const stops = new Set<() => void>()
  let starting: Promise<void>[] | undefined = []
  const guard = (session: CdpSession, tab?: BrowserTab): (() => void) => {
    const { ready, stop } = intercept(session, {
      ...check,
      decide: (request, stopped) => check.decide(request, tab, stopped),
    })
    starting?.push(ready)
    return () => void stop()
  }
  const guardTab = (tab: BrowserTab): void => {
    const stop = onEachFrameSession(tab, (session) => guard(session, tab))
    stops.add(stop)
    tab.tabSession.on('closed', () => stops.delete(stop))
  }
  browser.tabsById.forEach(guardTab)
  stops.add(browser.on('tab-opened', guardTab)).add(beforeEachSharedWorker(browser, guard))
  const ready = settlesWithin(Promise.all(starting), READY_MS).then(ignore)
  starting = undefined
  return { ready, stop: async () => stops.forEach((stop) => stop()) }
}

export function interceptBrowser(store: Store, browser: Browser, check: BrowserCheck): Interception {
  const kind = store.state.browsers.get(browser.id)?.kind
  return kind === 'extension' || kind === 'remote'
    ? interceptEachTab(browser, check)
    : interceptAtRoot(store, browser, check)
}
