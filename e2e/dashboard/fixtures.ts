import { once } from 'node:events'
import { join } from 'node:path'
import { _electron, chromium } from 'playwright-core'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { findHost } from '../../electron/client/control-client'
import { findDesktop } from '../../electron/system/desktop'
import { expect, test as base } from '../support/fixtures'
import { doorsOf, startYard } from '../support/yard'

export { expect }

const WINDOW_SIZE = { width: 1240, height: 800 }

/** The environment of an app that touches nothing outside its home. */
export function appEnvironment(home) {
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  return { ...env, TABYARD_HOME: home, TABYARD_PORT: '0', TABYARD_HEADLESS: '1', XDG_CONFIG_HOME: join(home, 'xdg') }
}

/** The built desktop app, once its home has a host. `stop` ends it as a logout would. */
export async function launchApp(home, flags = []) {
  // e2e/install sets this to a packaged app's folder, to run the main job there.
  const { command, args } = findDesktop(process.env.TABYARD_TEST_APP)
  const app = await _electron.launch({ executablePath: command, args: [...args, ...flags], env: appEnvironment(home) })
  const child = app.process()
  const exited = once(child, 'exit')
  await expect.poll(() => findHost(home), { intervals: [50] }).not.toBeNull()
  return { app, exited, yard: { ...doorsOf(await findHost(home)), home }, stop: () => (child.kill(), exited) }
}

/** The Electron window, for the app's own host or for one that runs already. Chromium stands in where there is none. */
export async function openDashboard(home) {
  if (findDesktop()) {
    const { app, yard, stop } = await launchApp(home)
    const page = await app.firstWindow()
    await (
      await app.browserWindow(page)
    ).evaluate((window, size) => window.setContentSize(size.width, size.height), WINDOW_SIZE)
    return { page, yard, close: stop }
  }
  const running = await findHost(home)
  const own = running ? null : await startYard(home)
  const yard = own ?? { ...doorsOf(running), home }
  const browser = await chromium.launch({ executablePath: findChrome({}) })
  const page = await browser.newPage({ viewport: WINDOW_SIZE, permissions: ['clipboard-read', 'clipboard-write'] })
  await page.goto(await yard.control.dashboardUrl())
  return { page, yard, close: () => browser.close().then(own?.close) }
}

/** `dashboard` is the page, and `yard` its host. An uncaught error or a breach of the page's policy fails the test. */
export const test = base.extend({
  opened: async ({ home }, use, testInfo) => {
    const opened = await openDashboard(home)
    const faults = []
    opened.page.setDefaultTimeout(20_000)
    opened.page.on('pageerror', (error) => faults.push(error.message))
    opened.page.on(
      'console',
      (message) => /Content Security Policy|default-src/.test(message.text()) && faults.push(message.text()),
    )
    await use(opened)
    if (testInfo.status !== testInfo.expectedStatus) {
      const shown = await opened.page.locator('body').ariaSnapshot({ timeout: 5000 }).catch(String)
      console.log(`The dashboard at the failure of "${testInfo.title}":\n${shown}`)
    }
    await opened.close()
    expect(faults).toEqual([])
  },
  yard: ({ opened }, use) => use(opened.yard),
  dashboard: ({ opened }, use) => use(opened.page),
})
