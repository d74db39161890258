// What an agent has set outlasts its idle time, and its tabs are as it left them, or else it is told.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/mcp'
import { inDatabase, keptLogins, sessionIn } from './accounts'

test('a session with a mock and emulation does not park, and a stop names them', async ({ yard, home, site, mcp }) => {
  let payments = 0
  site.route('/pay', (_, response) => response.end(`real ${++payments}`))
  const initPage = join(home, 'init-page.cjs')
  writeFileSync(
    initPage,
    `exports.default = async ({ page }) => { await page.setViewportSize({ width: 500, height: 500 }) }`,
  )
  const [agent, plain] = await Promise.all([
    mcp(['--key', 'k', '--light']),
    mcp(['--key', 'plain', '--light', '--init-page', initPage]),
  ])
  const run = (who, body) => who.call('browser_run_code_unsafe', { code: `async (page) => { ${body} }` })
  for (const each of [agent, plain]) await each.open(site.url)
  await agent.call('browser_resize', { width: 390, height: 844 })
  await run(
    agent,
    `await page.emulateMedia({ colorScheme: 'dark' }); await page.route('**/pay', (route) => route.fulfill({ body: 'mock' })); page.on('dialog', (dialog) => dialog.accept())`,
  )
  // What was taken back, or what an option sets again, keeps nobody from parking.
  await run(
    plain,
    `await page.route('**/a', () => {}); await page.unroute('**/a'); await Promise.all([page.waitForEvent('load'), page.reload()]); for (const isOffline of [true, false]) await page.context().setOffline(isOffline)`,
  )

  await yard.control.request('PATCH', '/api/settings', { parkAfterMinutes: 0.005 })
  await expect.poll(() => sessionIn(yard, 'plain')).toMatchObject({ parked: true })
  const state = `Promise.all([innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, fetch('/pay', { method: 'POST' }).then((reply) => reply.text())])`
  expect([await agent.evaluate(state), payments]).toEqual([[390, true, 'mock'], 0])

  await yard.post('sessions/k/stop')
  expect(await agent.call('browser_snapshot')).toContain(
    'earlier connection: viewport size, media emulation, routes, event listeners.',
  )
  await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ parked: true })
  expect(await agent.call('browser_snapshot')).not.toContain('earlier connection')
})

test('a light session does not park while it has a key that cannot leave its browser', async ({
  yard,
  home,
  site,
  mcp,
}) => {
  const [agent, plain] = await Promise.all(['k', 'plain'].map((key) => mcp(['--key', key, '--light'])))
  await agent.open(site.url)
  const key = `crypto.subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, false, ['sign'])`
  await agent.evaluate(`${key}.then((key) => ${inDatabase("put(key, 'user')")})`)
  await expect(() => expect(keptLogins(home, 'k').origins).toMatchObject([{ databases: [{ stores: null }] }])).toPass()
  await plain.open(site.url)
  await yard.control.request('PATCH', '/api/settings', { parkAfterMinutes: 0.005 })
  await expect.poll(() => sessionIn(yard, 'plain')).toMatchObject({ parked: true })
  expect(await agent.evaluate(`${inDatabase("get('user')")}.then((key) => key?.type)`)).toBe('secret')
})

test('a first tab that is slow to come is the one that gets the page', async ({ yard, site, mcp }) => {
  const { openBrowsers } = yard.parts
  const stop = openBrowsers.on('tab-opened', ({ liveness }) => {
    stop()
    // As on a busy machine: the tab answers well after its agent has connected.
    const connected = expect.poll(async () => (await yard.state()).clients).toHaveLength(1)
    const late = connected.then(() => new Promise((resolve) => setTimeout(resolve, 4000)))
    const whenReady = liveness.whenReady.bind(liveness)
    liveness.whenReady = () => late.then(whenReady)
  })
  await (await mcp(['--key', 'k'])).open(`${site.url}/first`)
  expect((await yard.state()).tabs.map(({ url }) => url)).toEqual([`${site.url}/first`])
})
