import type { OpenBrowsers } from '../browsers/open-browsers'
import { ChromeWindows, type WindowDeps } from './chrome-windows'
import { X11Desktop } from './x11-desktop'

/** Looks after the windows of each Chrome that the host starts with a display. */
export function keepWindows(deps: WindowDeps, openBrowsers: OpenBrowsers): void {
  openBrowsers.on('browser-started', (browser) => {
    const { browsers, sessions } = deps.store.state
    const { kind, headless, owner, pid } = browsers.get(browser.id) ?? {}
    if ((kind !== 'session' && kind !== 'shared') || headless || !pid) return
    const env = { ...process.env, ...sessions.get(owner ?? '')?.display }
    browser.windows = new ChromeWindows(deps, browser, X11Desktop.connect(env, pid))
  })
}
