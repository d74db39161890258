// The unpacked desktop app, as electron-builder makes it from the Electron binary that the other tests use.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { _electron } from 'playwright-core'
import { findDesktop } from '../../electron/system/desktop'
import { packageRoot } from '../../electron/system/package'
import { expect, run, test } from './user'

const tool = (...path) => join(packageRoot, 'node_modules', ...path)

/** Returns the app's own folder inside the package. */
async function buildApp(output) {
  const dist = process.env.ELECTRON_OVERRIDE_DIST_PATH ?? tool('electron', 'dist')
  const version = readFileSync(join(dist, 'version'), 'utf8').trim().replace(/^v/, '')
  const config = [`-c.electronDist=${dist}`, `-c.electronVersion=${version}`, `-c.directories.output=${output}`]
  await run(process.execPath, [tool('electron-builder', 'cli.js'), '--dir', '--publish=never', ...config], {
    cwd: packageRoot,
  })
  const folder = readdirSync(output).find((name) => /unpacked$|^mac/.test(name))
  return join(output, folder, process.platform === 'darwin' ? 'Tabyard.app/Contents/Resources/app' : 'resources/app')
}

test('the packaged app does the main job, takes commands, and sets up `tabyard mcp`', async ({ user, site }) => {
  test.setTimeout(600_000)
  const folder = await buildApp(join(user.folder, 'apps'))
  const mainJob = ['test', 'dashboard/main-job.spec.ts', '--project=node', `--output=${join(user.folder, 'results')}`]
  const { TEST_WORKER_INDEX, TEST_PARALLEL_INDEX, ...outer } = process.env
  await run(process.execPath, [tool('@playwright', 'test', 'cli.js'), ...mainJob], {
    cwd: packageRoot,
    env: { ...outer, TABYARD_TEST_APP: folder },
  })

  const { command, args } = findDesktop(folder)
  // With no display: a command never starts Chromium.
  const { stdout } = await run(command, [...args, 'extension', 'path'], { env: user.env })
  expect(stdout.trim()).toContain(join('app', 'out', 'extension'))

  expect((await run(command, [...args, 'share-login', '--help'], { env: user.env })).stdout).toContain('share-login [')

  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  const env = { ...user.env, DISPLAY, WAYLAND_DISPLAY, TABYARD_HEADLESS: '1' }
  const app = await _electron.launch({ executablePath: command, args, env })
  try {
    await app.firstWindow()
    await app.evaluate(({ Tray, dialog }) => {
      Tray.prototype.setContextMenu = (menu) => (globalThis.menu = menu)
      dialog.showMessageBox = async ({ detail }) => ((globalThis.said = detail), { response: 1 })
    })
    // Any change of state draws the tray's menu again.
    await run(command, [...args, 'cdp', 'redraw', '--ensure'], { env: user.env })
    await expect.poll(() => app.evaluate(() => globalThis.menu !== undefined)).toBe(true)
    await app.evaluate(() => globalThis.menu.items.find(({ label }) => label === 'Set up agents…').click())
    await expect.poll(() => app.evaluate(() => globalThis.said)).toContain('Cursor: set up')
    expect(readFileSync(user.configs.cursor, 'utf8')).toContain('apps')
    expect(await user.browseByEntry(`${site.url}/hello`)).toContain('Page Title: /hello')
  } finally {
    const exited = app.waitForEvent('close')
    app.process().kill()
    await exited
  }
})
