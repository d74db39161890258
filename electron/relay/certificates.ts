// `--ignore-certificate-errors` for a launch's service workers. Chrome lets a worker past a bad certificate only by a
// rule for the whole browser. So while such a launch lasts, that rule is on, and each tab that has not asked for it
// turns bad certificates down itself.
import type { Browser } from '../browsers/browser'
import type { BrowserTab } from '../browsers/browser-tab'
import { ignore } from '../system/deadline'
import type { TargetSession } from './target-session'

const ignorersByTab = new WeakMap<BrowserTab, Set<TargetSession>>()

/** Records that a client has told one of its CDP sessions whether to ignore certificate errors. */
export function noteCertificateRule(session: TargetSession, ignores: boolean): void {
  if (!session.tab) return
  const ignorers = ignorersByTab.get(session.tab) ?? new Set()
  ignorersByTab.set(session.tab, ignorers)
  if (!ignores) return void ignorers.delete(session)
  if (!ignorers.has(session)) session.on('closed', () => ignorers.delete(session))
  ignorers.add(session)
}

/** Returns the function that ends it. */
export function ignoreBrowserWide(browser: Browser, isOfLaunch: (tab: BrowserTab) => boolean): () => void {
  const stopsByTab = new Map<BrowserTab, (() => void)[]>()
  const guard = (tab: BrowserTab): void => {
    const { session } = tab
    const unlisten = session.on('Security.certificateError', ({ eventId }) => {
      const action = isOfLaunch(tab) || ignorersByTab.get(tab)?.size ? 'continue' : 'cancel'
      session.send('Security.handleCertificateError', { eventId, action }).catch(ignore)
    })
    session.send('Security.enable').catch(ignore)
    session.send('Security.setOverrideCertificateErrors', { override: true }).catch(ignore)
    const unswap = tab.on('swapped', () => (unguard(tab), guard(tab)))
    stopsByTab.set(tab, [unlisten, unswap, () => void session.send('Security.disable').catch(ignore)])
  }
  const unguard = (tab: BrowserTab): void => {
    for (const stop of stopsByTab.get(tab) ?? []) stop()
    stopsByTab.delete(tab)
  }
  const stops = [browser.on('tab-opened', guard), browser.on('tab-closed', unguard)]
  for (const tab of browser.tabsById.values()) guard(tab)
  browser.root.send('Security.setIgnoreCertificateErrors', { ignore: true }).catch(ignore)
  return () => {
    browser.root.send('Security.setIgnoreCertificateErrors', { ignore: false }).catch(ignore)
    for (const stop of stops) stop()
    for (const tab of stopsByTab.keys()) unguard(tab)
  }
}
