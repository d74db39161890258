import { keptLogins, addAccounts, sessionIn, stateFile, WHO } from '../sessions/accounts'
import { coloredPage, COLORS, watchTab } from '../support/frames'
import { expect, test } from './browserless'

// An agent would call again when a wait is up. Here each call waits to the end.
test.use({ settings: { holdTimeoutMs: 240_000, launchTimeoutMs: 120_000 } })
const PATIENT = { timeout: 240_000 }

test('six agents share a fleet of three, through a full queue, a forced drop and parking', async ({
  yard,
  home,
  site,
  fleet,
  cli,
  mcp,
}) => {
  addAccounts(site)
  await yard.post('templates', { name: 'work', from: stateFile(home, site, 'ann') })
  expect(await cli('browser', 'add', 'fleet', `${fleet.url}&timeout=3600000`, '--per-owner')).toMatchObject({ code: 0 })
  const keys = ['s1', 's2', 's3', 's4', 's5', 's6']
  const agents = await Promise.all(keys.map((key) => mcp(['--key', key, '--remote', 'fleet', '--template', 'work'])))
  const heard = new Set()
  const visit = async (agent) => {
    const options = { ...PATIENT, onprogress: ({ message }) => heard.add(message) }
    expect((await agent.attempt('browser_navigate', { url: `${site.url}/me` }, options)).text).toContain(
      'Page Title: ann',
    )
  }
  const waiting = async () => (await yard.state()).remotes[0].waiting?.toSorted()

  await Promise.all(agents.slice(0, 3).map(visit))
  const later = agents.slice(3).map(visit)
  await expect.poll(waiting).toEqual(['s4', 's5', 's6'])
  expect(await fleet.pressure()).toMatchObject({ running: 3, queued: 1 })
  expect((await fleet.pressure()).recentlyRejected).toBeGreaterThan(0)
  await Promise.all(keys.slice(0, 3).map((key) => yard.parts.pool.park(key)))
  await Promise.all(later)
  expect([...heard].join()).toMatch(/"fleet" is full. This session is number \d in line/)
  expect(await waiting()).toBeUndefined()
  expect(await sessionIn(yard, 's1')).toMatchObject({ mode: 'remote', parked: true, tabs: 1 })

  const agent = agents[3]
  const page = site.page(coloredPage(COLORS[2], ''))
  await agent.evaluate(`fetch('/sign-in?user=bob').then(() => (localStorage.token += '+'))`)
  await agent.open(page)
  await expect
    .poll(watchTab(yard, (await yard.state()).tabs.find(({ owner }) => owner === 's4').id).color)
    .toBe(COLORS[2])
  await expect.poll(() => keptLogins(yard.home, 's4').cookies[0].value).toBe('bob')
  await fleet.endAllBrowsers()
  await expect.poll(async () => (await yard.state()).browsers).toEqual([])
  expect((await agent.attempt('browser_snapshot', {}, PATIENT)).text).toContain('The remote "fleet" ended a browser')
  expect([await agent.tabs(), await agent.evaluate(WHO), await agent.evaluate('localStorage.token')]).toEqual([
    [page],
    'bob',
    'ann-token+',
  ])
  await expect.poll(fleet.pressure).toMatchObject({ running: 1, queued: 0 })

  const [{ id }] = (await yard.state()).tabs
  await yard.post(`tabs/${id}/take-over`)
  const held = agent.attempt(
    'browser_snapshot',
    {},
    { ...PATIENT, onprogress: () => yard.post(`tabs/${id}/hand-back`) },
  )
  expect((await held).text).toContain('A person had your tab')
  expect(JSON.stringify(await yard.control.request('GET', '/api/timeline?owner=s4'))).toContain(page)

  const script = `const browser = await (await import('playwright-core')).chromium.launch()
    const page = await browser.newPage()
    await page.goto('${site.url}/me')
    console.log(await page.title())
    await browser.close()`
  const flags = ['--key', 'r', '--remote', 'fleet', '--template', 'work', '--signed-in']
  const ran = await cli('run', ...flags, '--', process.execPath, '--input-type=module', '-e', script)
  expect([ran.stdout, (await sessionIn(yard, 'r')).mode]).toEqual(['ann\n', 'remote'])
})

test("the service's default time limit is named, and a wrong token is not waited for", async ({
  yard,
  site,
  fleet,
  mcp,
}) => {
  await yard.post('remotes', { name: 'fleet', url: fleet.url, perOwner: true })
  await yard.post('remotes', { name: 'wrong', url: `${fleet.url}x`, perOwner: true })
  const agent = await mcp(['--key', 'k', '--remote', 'fleet'])
  await agent.open(`${site.url}/kept`)
  await yard.post('sessions', { key: 'w', remote: 'wrong' })
  await expect(yard.post('sessions/w/start')).rejects.toThrow('401 Unauthorized. Check its token')
  await expect.poll(async () => (await yard.state()).browsers).toEqual([])
  const text = await agent.call('browser_tabs', { action: 'list' })
  expect(text).toMatch(/The time limit of the remote "fleet" ended a browser after \d+ s.*timeout=/)
  expect(text).toContain('/kept')
})
