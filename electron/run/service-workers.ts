// The service workers of a launch with `--ignore-certificate-errors`.
import type { Browser } from '../browsers/browser'
import type { BrowserTab } from '../browsers/browser-tab'
import { isolatedWorld, runInPage } from '../browsers/page-script'
import { ignoreBrowserWide } from '../relay/certificates'
import type { Client } from '../relay/client'
import { intercept, type PausedRequest, type Verdict } from '../rules/interceptor'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'

const FETCH_MS = 30_000

/** Runs in the page. */
async function fetchScript(url: string): Promise<{ status: number; headers: [string, string][]; text: string }> {
  const response = await fetch(url, { cache: 'no-store', redirect: 'error' })
  const headers: [string, string][] = []
  response.headers.forEach(
    (value, name) => void (/^content-(length|encoding)$/.test(name) || headers.push([name, value])),
  )
  return { status: response.status, headers, text: await response.text() }
}

/**
 * While any request of a browser is intercepted, as for site rules, no rule on certificates reaches a worker's main
 * script. So one of the launch's tabs fetches it. Returns the function that ends that.
 */
function fetchWorkerScripts(browser: Browser, isOfLaunch: (tab: BrowserTab) => boolean): () => void {
  async function decide({ request: { url, headers } }: PausedRequest): Promise<Verdict | void> {
    if (headers['Service-Worker'] !== 'script') return
    const site = `${new URL(url).origin}/`
    const tab = [...browser.tabsById.values()].find((each) => isOfLaunch(each) && each.url.startsWith(site))
    const script =
      tab && (await runInPage(isolatedWorld(tab), fetchScript, [url], { timeoutMs: FETCH_MS }).catch(ignore))
    if (!script) return
    const responseHeaders = script.headers.map(([name, value]) => ({ name, value }))
    return {
      fulfill: { responseCode: script.status, responseHeaders, body: Buffer.from(script.text).toString('base64') },
    }
  }
  const { stop } = intercept(browser.root, {
    stage: 'restore',
    resourceTypes: ['Other'],
    urlPrefixes: ['https://'],
    decide,
  })
  return () => void stop()
}

/** Only in a session's own Chrome: in a shared one, the rule would reach other sessions' workers. */
export function followCertificateLaunches(store: Store, clientsById: ReadonlyMap<string, Client>): void {
  const stopsByBrowser = new Map<Browser, (() => void)[]>()
  const launches = (): Client[] =>
    [...clientsById.values()].filter(
      ({ id, launch, browser }) =>
        launch?.ignoresCertificateErrors &&
        store.state.clients.has(id) &&
        store.state.browsers.get(browser.id)?.kind === 'session',
    )
  const isOfLaunch = (tab: BrowserTab): boolean => launches().some(({ owner }) => owner === tab.record()?.owner)
  store.react(({ clients }) => {
    if (clients.length === 0) return
    const wanted = new Set(launches().map(({ browser }) => browser))
    for (const [browser, stops] of stopsByBrowser)
      if (!wanted.has(browser) && stopsByBrowser.delete(browser)) for (const stop of stops) stop()
    for (const browser of wanted)
      if (!stopsByBrowser.has(browser))
        stopsByBrowser.set(browser, [ignoreBrowserWide(browser, isOfLaunch), fetchWorkerScripts(browser, isOfLaunch)])
  })
}
