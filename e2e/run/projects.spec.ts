// `tabyard run` takes a project as it is.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:https'
import { join, resolve } from 'node:path'
import { chromium } from 'playwright-core'
import { findFirefox } from '../../electron/browsers/playwright/firefox'
import { sessionUrl } from '../sessions/accounts'
import { expect, fixture, test } from './session'

const node = process.execPath

test('Firefox and WebKit projects start as they do outside it', async ({ home, work }) => {
  test.skip(process.platform === 'win32', 'An installed Firefox is not looked for on Windows.')
  test.slow()
  const env = { FIREFOX: findFirefox(), PLAYWRIGHT_BROWSERS_PATH: join(home, 'none'), NODE_OPTIONS: '--title=kept' }
  const runner = [resolve('node_modules/@playwright/test/cli.js'), 'test', '--output', join(home, 'results')]
  const { stdout } = await work.run([node, ...runner, '-c', fixture('three-browsers.config.mjs')], env)
  const tests = JSON.parse(stdout).suites[0].specs.flatMap((spec) => spec.tests)
  // Playwright's own builds are not here, so all that those two can do is look for them.
  expect(
    Object.fromEntries(
      tests.map(({ projectName, results: [last] }) => [projectName, last.error?.message ?? last.status]),
    ),
  ).toEqual({
    chromium: 'passed',
    firefox: expect.stringContaining(`Executable doesn't exist at ${join(home, 'none', 'firefox')}`),
    webkit: expect.stringContaining(`Executable doesn't exist at ${join(home, 'none', 'webkit')}`),
    installed: 'passed',
  })
  const yearOld = `require(${JSON.stringify(require.resolve('playwright-core-year-old'))}).webkit.launch().catch((error) => console.log(process.title, error.message))`
  expect((await work.run([node, '-e', yearOld], env)).stdout).toMatch(/^kept .*Executable doesn't exist/)
})

test("a launch's service worker gets past a bad certificate, and the session's other tabs do not", async ({
  yard,
  work,
}) => {
  test.skip(process.platform === 'win32', 'It uses a signal.')
  const pem = execFileSync('openssl', 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout -'.split(' '), {
    stdio: 'pipe',
  })
  const secure = createServer({ key: pem, cert: pem }, ({ url }, response) =>
    response
      .writeHead(200, { 'content-type': url.endsWith('.js') ? 'text/javascript' : 'text/html', connection: 'close' })
      .end(
        url === '/worker.js' ? `importScripts('/part.js'); oninstall = (event) => event.waitUntil(fetch('/data'))` : '',
      ),
  )
  await once(secure.listen(0, '127.0.0.1'), 'listening')
  const SECURE = `https://127.0.0.1:${secure.address().port}/`
  const agent = await chromium.connectOverCDP(await sessionUrl(yard, 'work'))
  const loads = async (context) => (await context.newPage()).goto(SECURE).then(Boolean, () => false)
  const earlier = await agent.contexts()[0].newPage()

  const { child, output, ended } = work.start([node, fixture('secure.mjs')], { SECURE })
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toBe('ready\n')
  await expect(earlier.goto(SECURE)).rejects.toThrow('net::ERR')
  expect(await loads(agent.contexts()[0])).toBe(false)
  expect(await loads(await agent.newContext({ ignoreHTTPSErrors: true }))).toBe(true)
  child.kill('SIGUSR2')
  expect((await ended).code).toBe(0)
  await expect((await agent.contexts()[0].newPage()).goto(SECURE)).rejects.toThrow('ERR_CERT')
  secure.close().closeAllConnections()
})
