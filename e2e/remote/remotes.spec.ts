import { execFileSync } from 'node:child_process'
import { copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test as base } from '../support/cli'
import { coloredPage, COLORS, watchTab } from '../support/frames'
import { startPlainChrome } from '../support/plain-chrome'
import { handshake, RawClient } from '../support/raw-client'
import { makeHome, removeHome, startYard, tabIdOf } from '../support/yard'
import { startGateway } from './gateway'

/** `kept(thing)` closes it when the test ends. */
const test = base.extend({
  kept: async ({}, use) => {
    const things = []
    await use(async (starting) => (things.push(await starting), things.at(-1)))
    for (const thing of things.reverse()) await thing.close()
  },
})

const reap = async (yard, options = {}) => (await yard.post('gc', options)).reaped

test("a container's Chromium gets ownership, live view, handoff and reconnection, and its secrets stay put", async ({
  yard,
  site,
  home,
  cli,
  kept,
}) => {
  const chrome = await kept(startPlainChrome())
  const gateway = await kept(startGateway(() => chrome, { host: 'chrome-container' }))
  const url = `http://${gateway.origin}/?token=s3cret-token`
  const wrong = await cli('browser', 'add', 'wrong', url)
  expect(wrong).toMatchObject({ code: 0, stderr: expect.stringContaining('401 Unauthorized. Check its token') })
  expect(await cli('browser', 'add', 'far', url, '--header', 'X-Api-Key: s3cret-key')).toMatchObject({ stderr: '' })

  const page = await (await yard.playwright('a?browser=far')).contexts()[0].newPage()
  await page.goto(site.page(coloredPage(COLORS[2], '<input>')))
  await page.fill('input', 'half')
  const tab = await tabIdOf(page)
  expect(await yard.tab(tab)).toMatchObject({ owner: 'a', browser: 'far' })
  await expect.poll(watchTab(yard, tab).color).toBe(COLORS[2])
  await expect((await yard.raw('b?browser=far')).attach(tab)).rejects.toThrow('is owned by a')

  const local = (await yard.playwright('local')).contexts()[0]
  const [handed] = await Promise.all([local.waitForEvent('page'), yard.post(`tabs/${tab}/assign`, { owner: 'local' })])
  expect(await handed.inputValue('input')).toBe('half')
  await yard.control.request('PATCH', '/api/settings', { siteRules: { local: { block: ['localhost'] } } })
  await handed.evaluate(
    (src) => document.body.append(Object.assign(document.createElement('iframe'), { src })),
    site.crossSiteUrl,
  )
  await expect.poll(async () => (await yard.tab(tab)).lastAction?.kind).toBe('blocked')

  const cut = await yard.raw('c?browser=far')
  gateway.isDown = true
  gateway.cut()
  expect((await cut.closed).reason).toBe('The connection to the remote browser was lost')
  const far = async () => (await yard.state()).remotes.find(({ name }) => name === 'far')
  await expect.poll(far).toMatchObject({ connections: 0, problem: expect.stringContaining('503') })
  gateway.isDown = false
  await expect.poll(() => yard.tab(tab)).toMatchObject({ owner: null, browser: 'far' })
  const again = await yard.raw('c?browser=far')
  expect(await again.evaluate('document.querySelector("input").value', await again.attach(tab))).toBe('half')

  site.file('/json/version', 'application/json', JSON.stringify({ webSocketDebuggerUrl: chrome.ws }))
  for (const [name, url] of Object.entries({ direct: chrome.url, launcher: site.url }))
    expect((await yard.post('remotes', { name, url })).problem).toContain('this host has that same browser already')
  const listed = await cli.json('browser', 'ls')
  expect(listed[1]).toEqual({
    name: 'far',
    origin: `http://${gateway.origin}`,
    perOwner: false,
    connections: 1,
    problem: null,
  })
  const shown = [wrong, listed, await yard.state(), await handshake(yard.cdp('d?browser=wrong'))]
  if (process.platform !== 'win32') expect(statSync(join(home, 'remotes.json')).mode & 0o777).toBe(0o600)

  await cli('browser', 'rm', 'far')
  await again.closed
  expect((await handshake(yard.cdp('d?browser=far'))).status).toBe(404)
  expect(await (await RawClient.connect(chrome.ws)).pageIds()).toContain(tab)
  await yard.close()
  expect(JSON.stringify(shown) + readFileSync(join(home, 'logs/host.log'))).not.toContain('s3cret')
})

test('a fleet service gets one connection for each owner, which reaping closes', async ({ yard, site, kept }) => {
  const gateway = await kept(startGateway(() => kept(startPlainChrome())))
  const url = `ws://${gateway.origin}/?token=s3cret-token`
  await yard.post('remotes', { name: 'fleet', url, headers: gateway.headers, perOwner: true })
  expect(gateway.clients.size).toBe(0)

  const [a, b] = await Promise.all([yard.raw('a?browser=fleet'), yard.raw('b?browser=fleet')])
  const { targetId } = await a.open(site.url)
  expect([gateway.clients.size, await b.pageIds()]).toEqual([2, []])
  await a.close()
  await expect.poll(async () => (await yard.state()).clients).toHaveLength(1)
  expect(await reap(yard)).toEqual([])
  const back = await yard.raw('a?browser=fleet')
  expect([gateway.clients.size, await back.pageIds()]).toEqual([2, [targetId]])

  await yard.post(`tabs/${targetId}/assign`, { owner: 'b' })
  await back.close()
  await expect.poll(async () => (await yard.state()).clients).toHaveLength(1)
  expect(await reap(yard, { force: true })).toEqual([])
  await yard.post(`tabs/${targetId}/release`)
  expect(await reap(yard, { force: true, dryRun: true })).toMatchObject([{ kind: 'browser', id: 'fleet/a' }])
  expect(gateway.clients.size).toBe(2)
  await yard.control.request('PATCH', '/api/settings', { idleTtlHours: 0 })
  await reap(yard)
  await expect.poll(() => gateway.clients.size).toBe(1)
  expect((await yard.state()).browsers.map(({ id }) => id)).toEqual(['fleet/b'])
})

test('a wss remote works with a trusted certificate, and an untrusted one gets its remedy', async ({
  home,
  serve,
  site,
  kept,
}) => {
  const certify = (name) => {
    const [key, cert] = [join(home, `${name}.key`), join(home, `${name}.pem`)]
    const flags = '-x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1'
    execFileSync('openssl', ['req', ...flags.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' })
    return { key: readFileSync(key), cert: readFileSync(cert) }
  }
  const chrome = await kept(startPlainChrome())
  const trusted = await kept(startGateway(() => chrome, { tls: certify('trusted') }))
  const unknown = await kept(startGateway(() => chrome, { tls: certify('unknown') }))
  const host = await serve(undefined, { env: { NODE_EXTRA_CA_CERTS: join(home, 'trusted.pem') } })
  const add = (name, { origin, headers }) =>
    host.post('remotes', { name, url: `wss://${origin}/?token=s3cret-token`, headers })
  expect((await add('unknown', unknown)).problem).toContain('NODE_EXTRA_CA_CERTS')
  expect(await add('trusted', trusted)).toMatchObject({ problem: null })
  const client = await host.raw('a?browser=trusted')
  expect(await client.evaluate('location.origin', (await client.open(site.url)).sessionId)).toBe(site.url)
})

test('another Tabyard is a remote, which keeps its own clients apart from ours', async ({ yard, site, kept }) => {
  const home = makeHome({ requireToken: true })
  await kept({ close: () => removeHome(home) })
  const other = await kept(startYard(home))
  const { agentToken } = await other.control.request('GET', '/api/host')
  const theirs = await (await other.raw(`native?token=${agentToken}`)).open(site.url)
  const spare = await (await other.raw(`leaver?token=${agentToken}`)).open(site.url)
  await other.post('clients/leaver/kill')
  const headers = { Authorization: `Bearer ${agentToken}` }
  expect(await yard.post('remotes', { name: 'desk', url: `${other.url}/cdp/laptop`, headers })).toMatchObject({
    connections: 1,
  })

  await expect.poll(() => yard.tab(spare.targetId)).toMatchObject({ owner: null })
  await yard.parts.openBrowsers.tab(spare.targetId).probe()
  expect((await other.tab(spare.targetId)).owner).toBe(null)
  await other.post(`tabs/${spare.targetId}/close`)
  await expect.poll(() => yard.tab(spare.targetId)).toBeUndefined()

  const context = (await yard.playwright('a?browser=desk')).contexts()[0]
  const page = await context.newPage()
  const frame = site.page('<p>framed</p>', { crossSite: true })
  await page.goto(
    site.page(
      coloredPage(COLORS[4], `<a href="/popup" target="_blank">open</a><iframe height="30" src="${frame}"></iframe>`),
    ),
  )
  expect(await page.frameLocator('iframe').locator('p').textContent()).toBe('framed')
  const [popup] = await Promise.all([context.waitForEvent('page'), page.click('a')])
  await expect.poll(() => popup.title()).toBe('/popup')
  const tab = await tabIdOf(page)
  await expect.poll(watchTab(yard, tab).color).toBe(COLORS[4])
  expect((await yard.state()).tabs.map(({ owner }) => owner)).toEqual(['a', 'a'])
  expect([(await other.tab(tab)).owner, (await other.tab(theirs.targetId)).owner]).toEqual(['laptop', 'native'])

  const isolated = await yard.puppeteer('b?browser=desk&isolate=1')
  await (await isolated.newPage()).goto(site.url)
  await yard.post(`tabs/${tab}/assign`, { owner: 'b' })
  await expect.poll(async () => (await isolated.pages()).length).toBe(2)
})

test('a remote is connected again after a restart, with no client asking', async ({ home, kept }) => {
  const otherHome = makeHome()
  const other = await startYard(otherHome)
  await kept({ close: () => other.close().then(() => removeHome(otherHome)) })
  const first = await kept(startYard(home))
  await first.post('remotes', { name: 'desk', url: other.cdp('laptop') })
  await first.close()
  await expect.poll(async () => (await other.state()).clients).toEqual([])
  const second = await kept(startYard(home))
  await expect.poll(async () => (await second.state()).remotes).toMatchObject([{ connections: 1, problem: null }])
})

test('refuses a bad remote with its reason, and opens format 1', async ({ home, site, kept }) => {
  const path = join(home, 'remotes.json')
  copyFileSync(join(__dirname, '../formats/remotes-v1.json'), path)
  const yard = await kept(startYard(home))
  expect((await yard.state()).remotes).toEqual([
    { name: 'fleet', origin: 'wss://browsers.example', perOwner: true, connections: 0, problem: null },
  ])
  for (const [request, reason] of [
    [{ name: 'fleet', url: site.url }, 'already'],
    [{ name: 'shared', url: site.url }, "Tabyard's own"],
    [{ name: 'a/b', url: site.url }, 'letters, digits'],
    [{ name: 'x', url: 'localhost:9222' }, 'starts with ws://'],
    [{ name: 'x', url: site.url, headers: { Key: 'two\nlines' } }, 'Header 1'],
  ])
    await expect(yard.post('remotes', request)).rejects.toThrow(reason)
  await expect(yard.control.request('DELETE', '/api/remotes/x')).rejects.toThrow('There is no remote')
  expect((await yard.post('remotes', { name: 'site', url: site.url })).problem).toContain('names no WebSocket')
  site.close()
  expect(await handshake(yard.cdp('a?browser=site'))).toEqual({
    status: 503,
    message: expect.stringContaining('ECONNREFUSED'),
  })
  await yard.close()

  writeFileSync(path, '{"version": 2}')
  const older = await kept(startYard(home))
  expect((await older.state()).notices[0].message).toContain('from a newer Tabyard')
  await expect(older.post('remotes', { name: 'x', url: site.url })).rejects.toThrow('from a newer Tabyard')
  expect(readFileSync(path, 'utf8')).toBe('{"version": 2}')
})
