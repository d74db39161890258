import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { findHost } from '../../electron/client/control-client'
import { findDesktop } from '../../electron/system/desktop'
import { expect, test } from '../support/cli'
import { metric } from '../support/frames'
import { button, expectColor, liveView, painted, tile } from './board'
import { appEnvironment, launchApp } from './fixtures'

/** Notes what the app shows outside its window, and answers its questions with `seen.answer`. */
function watchDesktop(app) {
  return app.evaluate(({ Tray, Notification, dialog }) => {
    const seen = (globalThis.seen = { notifications: [], questions: [], answer: 0 })
    const { setContextMenu } = Tray.prototype
    Tray.prototype.setContextMenu = function (menu) {
      setContextMenu.call(this, (seen.menu = menu))
    }
    Notification.prototype.show = function () {
      seen.notifications.push(this)
    }
    dialog.showMessageBox = async ({ message }) => (seen.questions.push(message), { response: seen.answer })
  })
}

const trayLabels = (app) => app.evaluate(() => globalThis.seen.menu?.items.map(({ label }) => label) ?? [])
const windowsShown = (app) =>
  app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().map((window) => window.isVisible()))

async function clickTray(app, label) {
  await expect.poll(() => trayLabels(app)).toContain(label)
  await app.evaluate((_, label) => globalThis.seen.menu.items.find((item) => item.label === label).click(), label)
}

function startAgain(home, flags = []) {
  const { command, args } = findDesktop()
  return once(spawn(command, [...args, ...flags], { env: appEnvironment(home), stdio: 'ignore' }), 'exit')
}

test('the app lives in the tray: it notifies, hides its window, and asks before it quits', async ({ home, site }) => {
  const { app, yard, exited, stop } = await launchApp(home, ['--tray'])
  try {
    await watchDesktop(app)
    const ann = await yard.raw('ann')
    const { sessionId } = await ann.open(site.page(painted('red', 'Login')))
    await expect.poll(() => trayLabels(app)).toContain('1 agent, 1 tab')
    expect(await windowsShown(app)).toEqual([])

    const help = ann.send('Tabyard.requestHelp', { reason: 'Enter the code' }, sessionId)
    await expect.poll(() => trayLabels(app)).toContain('ann asks: Enter the code')
    const notified = await app.evaluate(() => globalThis.seen.notifications.map(({ title, body }) => [title, body]))
    expect(notified).toEqual([['ann asks for your help', 'Enter the code']])
    await app.evaluate(() => globalThis.seen.notifications[0].emit('click'))
    const dashboard = await app.firstWindow()
    await expectColor(liveView(dashboard), 'red')
    await button(dashboard, 'Decline').click()
    expect(await help).toEqual({ outcome: 'declined' })

    await test.step('the window is closed to Node and to other pages', async () => {
      expect(await dashboard.evaluate(() => [typeof require, typeof process, open('about:blank')])).toEqual([
        'undefined',
        'undefined',
        null,
      ])
      const refused = app.evaluate(
        ({ BrowserWindow }) =>
          new Promise((resolve) =>
            BrowserWindow.getAllWindows()[0].webContents.once('will-navigate', (event) =>
              resolve(event.defaultPrevented),
            ),
          ),
      )
      await windowsShown(app)
      await dashboard.evaluate((url) => (location.href = url), site.url)
      expect(await refused).toBe(true)
    })

    await test.step('a closed window streams nothing, and starting the app again shows it', async () => {
      const streams = () => metric(yard, 'streams')
      await expect.poll(streams).toBe(1)
      await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
      await expect.poll(streams).toBe(0)
      expect(await windowsShown(app)).toEqual([false])
      expect(await startAgain(home)).toEqual([0, null])
      await expect.poll(() => windowsShown(app)).toEqual([true])
      await expect.poll(streams).toBe(1)
    })

    await clickTray(app, 'Pause all')
    await expect.poll(async () => (await yard.state()).allPaused).toBe(true)

    if (process.platform === 'linux') {
      const folder = join(home, 'xdg', 'autostart')
      for (const startAtLogin of [true, false]) {
        await yard.control.request('PATCH', '/api/settings', { startAtLogin })
        await expect.poll(() => existsSync(folder) && readdirSync(folder).length > 0).toBe(startAtLogin)
      }
    }

    await clickTray(app, 'Quit Tabyard')
    await expect
      .poll(() => app.evaluate(() => globalThis.seen.questions))
      .toEqual(['Quit Tabyard while 1 agent is connected?'])
    expect(await findHost(home)).not.toBeNull()
    await app.evaluate(({ app }) => ((globalThis.seen.answer = 1), void setTimeout(() => app.quit())))
    expect(await exited).toEqual([0, null])
    expect(existsSync(join(home, 'host.json'))).toBe(false)
  } finally {
    await stop()
  }
})

test('the app is a window for a host that runs already, and becomes the host once that has gone', async ({
  yard,
  home,
  site,
}) => {
  const { app, exited, stop } = await launchApp(home)
  try {
    await watchDesktop(app)
    const dashboard = await app.firstWindow()
    await (await yard.raw('ann')).open(site.page('<title>Served</title>'))
    await expect(tile(dashboard, 'Served')).toBeVisible()
    expect(await trayLabels(app)).toContain('Quit (the host keeps running)')

    await yard.close()
    await clickTray(app, 'Start the host')
    await expect(dashboard.getByText('Connect your first agent')).toBeVisible()
    const host = await findHost(home)
    expect(host.pid).toBe(app.process().pid)
    await host.request('POST', '/api/quit')
    expect(await exited).toEqual([0, null])
  } finally {
    await stop()
  }
})

test('a request for help starts the tray when only `serve` runs', async ({ serve, home }) => {
  test.skip(process.platform === 'win32', "The app is found by Chromium's lock, which is a link only on Unix.")
  const yard = await serve(['--headless'], { env: { ELECTRON_OVERRIDE_DIST_PATH: '', ...appEnvironment(home) } })
  const ann = await yard.raw('ann')
  ann.send('Tabyard.requestHelp', { reason: 'Sign in' }, (await ann.open()).sessionId).catch(() => {})

  const isLocked = () =>
    existsSync(join(home, 'desktop')) && readdirSync(join(home, 'desktop')).includes('SingletonLock')
  await expect.poll(isLocked).toBe(true)
  const pid = Number(
    readlinkSync(join(home, 'desktop', 'SingletonLock'))
      .split('-')
      .at(-1),
  )
  try {
    // A second start returns once the first app has answered it.
    expect(await startAgain(home, ['--tray'])).toEqual([0, null])
    expect((await findHost(home)).pid).toBe(yard.pid)
  } finally {
    process.kill(pid)
  }
  await expect.poll(isLocked).toBe(false)
})

test('a window that was open comes back when the app next starts in the tray', async ({ home }) => {
  const visibleWindows = ({ app }) =>
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().filter((window) => window.isVisible()).length)
  const first = await launchApp(home)
  await expect.poll(() => visibleWindows(first)).toBe(1)
  // As `tabyard restart` ends it.
  await first.yard.post('quit')
  await first.exited
  const second = await launchApp(home, ['--tray'])
  await expect.poll(() => visibleWindows(second)).toBe(1)
  await second.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
  await second.stop()
  expect(readdirSync(join(home, 'desktop'))).not.toContain('window-is-open')
})

test('a dashboard that fails to load is loaded again', async ({ home }) => {
  const { app, stop } = await launchApp(home, ['--tray'])
  try {
    await app.evaluate(async ({ app, session }) => {
      await app.whenReady()
      globalThis.loads = 0
      session.defaultSession.webRequest.onBeforeRequest(({ resourceType }, answer) =>
        answer({ cancel: resourceType === 'mainFrame' && ++globalThis.loads === 1 }),
      )
    })
    await startAgain(home)
    await expect.poll(() => app.evaluate(() => globalThis.loads)).toBe(2)
    await expect((await app.firstWindow()).getByRole('heading', { name: 'Tabs', exact: true })).toBeVisible()
  } finally {
    await stop()
  }
})
