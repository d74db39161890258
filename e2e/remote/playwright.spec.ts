import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { chromium, webkit } from 'playwright-core'
import yearOld from 'playwright-core-year-old'
import { version } from 'playwright-core/package.json'
import { expect, test } from '../support/cli'
import { coloredPage, COLORS, watchTab } from '../support/frames'
import { handshake, RawClient } from '../support/raw-client'
import { startYard } from '../support/yard'

const endpoint = (yard, path) => `${yard.url.replace('http', 'ws')}/playwright/${path}`

function isRunning(pid) {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

test('leases a browser whose tabs show live and view-only, which can be paused, reaped and killed', async ({
  yard,
  site,
}) => {
  const browser = await chromium.connect(endpoint(yard, 'pw?browser=chromium'))
  const context = await browser.newContext()
  await context.addInitScript('window.early = true')
  const page = await context.newPage()
  await page.goto(site.page(coloredPage(COLORS[7])))
  const [popup] = await Promise.all([context.waitForEvent('page'), page.evaluate(() => void open('/popup'))])
  expect(await popup.evaluate('early')).toBe(true)
  await popup.close()

  await expect.poll(yard.state).toMatchObject({
    browsers: [{ kind: 'playwright', owner: 'pw', pid: expect.any(Number) }],
    clients: [{ id: 'pw', protocol: 'playwright' }],
    tabs: [{ owner: 'pw', viewOnly: true, title: COLORS[7] }],
  })
  const { tabs, browsers } = await yard.state()
  const { id, pid } = browsers[0]
  await expect.poll(watchTab(yard, tabs[0].id).color).toBe(COLORS[7])
  await expect(yard.post(`tabs/${tabs[0].id}/take-over`)).rejects.toThrow('can only be watched')
  if (process.platform === 'linux') expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).not.toContain('debugging-port')
  await expect(chromium.connect(endpoint(yard, 'pw'))).rejects.toThrow('already connected')
  expect((await handshake(yard.cdp('pw'))).status).toBe(409)

  await yard.post('owners/pw/pause')
  const held = page.evaluate(() => Date.now())
  await yard.control.request('GET', '/api/usage')
  const resumedAt = Date.now()
  await yard.post('owners/pw/resume')
  expect(await held).toBeGreaterThanOrEqual(resumedAt)

  expect((await yard.post('gc', { force: true })).reaped).toEqual([])
  await browser.close()
  await expect.poll(yard.state).toMatchObject({ browsers: [{ pid }], clients: [], tabs: [] })
  const silent = await RawClient.connect(endpoint(yard, 'pw'))
  silent.ws.pause()
  const again = await chromium.connect(endpoint(yard, 'pw'))
  expect((await yard.state()).browsers).toMatchObject([{ pid }])
  silent.ws.terminate()
  await again.close()
  await expect
    .poll(async () => (await yard.post('gc', { force: true })).reaped)
    .toMatchObject([{ kind: 'browser', id }])
  expect(isRunning(pid)).toBe(false)

  const killed = await chromium.connect(endpoint(yard, 'pw'))
  await yard.post('clients/pw/kill')
  await expect.poll(() => killed.isConnected()).toBe(false)
  await expect.poll(yard.state).toMatchObject({ browsers: [], clients: [] })
})

test("serves the test runner's workers, and leaves no browser when the host is killed", async ({ serve, home }) => {
  const yard = await serve()
  const project = join(home, 'project')
  mkdirSync(project)
  const use = { connectOptions: { wsEndpoint: endpoint(yard, 'suite') } }
  writeFileSync(
    join(project, 'playwright.config.js'),
    `module.exports = ${JSON.stringify({ use, fullyParallel: true })}`,
  )
  writeFileSync(
    join(project, 'both.spec.js'),
    `const { test, expect } = require(${JSON.stringify(require.resolve('@playwright/test'))})
    const { existsSync, writeFileSync } = require('node:fs')
    for (const [own, other] of ['ab', 'ba'])
      test(own, async ({ page }) => {
        await page.setContent(own)
        writeFileSync(own, '')
        await expect.poll(() => existsSync(other), { timeout: 60000 }).toBe(true)
        await expect(page.locator('body')).toHaveText(own)
      })`,
  )
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(TEST_|PW_|FORCE_COLOR)/.test(name)))
  const args = [require.resolve('@playwright/test/cli'), 'test', '--workers=2', '--timeout=60000']
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: project, env })
  expect(stdout).toContain('2 passed')

  const crashing = await chromium.connect(endpoint(yard, 'suite'))
  process.kill((await yard.state()).browsers[0].pid, 'SIGKILL')
  await expect.poll(() => crashing.isConnected()).toBe(false)
  await expect.poll(yard.state).toMatchObject({ browsers: [], clients: [] })

  await (await chromium.connect(endpoint(yard, 'suite'))).newPage()
  const [{ pid }] = (await yard.state()).browsers
  await yard.stop('SIGKILL')
  await expect.poll(() => isRunning(pid)).toBe(false)
  expect(readdirSync(join(home, 'playwright')).join()).toContain('profile')
  await (await startYard(home)).close()
  expect(existsSync(join(home, 'playwright'))).toBe(false)
})

test('tells a client of another version, or of a missing browser, what to do', async ({ serve, home }) => {
  const yard = await serve(undefined, { env: { PLAYWRIGHT_BROWSERS_PATH: join(home, 'none') } })
  await expect(yearOld.chromium.connect(endpoint(yard, 'old'))).rejects.toThrow(
    new RegExp(`Playwright 1\\.57\\.0 and Tabyard has ${version}.*Install Playwright ${version}`),
  )
  await expect(webkit.connect(endpoint(yard, 'kit'))).rejects.toThrow(`npx playwright-core@${version} install webkit`)
  for (const path of ['', 'a b', 'a?browser=opera']) expect((await handshake(endpoint(yard, path))).status).toBe(400)
  expect(await yard.state()).toMatchObject({ browsers: [], clients: [] })
})
