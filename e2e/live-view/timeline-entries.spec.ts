import { expect, test } from '../support/mcp'

const timeline = (yard, query) => yard.control.request('GET', `/api/timeline?${query}`)
const words = async (yard, query) => (await timeline(yard, query)).map(({ text }) => text)

test("entries have a new tab's URL, its title, and what an error logged", async ({ yard, site, cli }) => {
  const raw = await yard.raw('raw')
  const url = site.page('<title>Cart</title>')
  const { targetId } = await raw.send('Target.createTarget', { url: `${url}?code=s3cret` })
  await expect.poll(async () => (await yard.tab(targetId)).title).toBe('Cart')
  await raw.evaluate('console.error("plain", {a: 1})', await raw.attach(targetId))
  await expect
    .poll(() => words(yard, 'owner=raw'))
    .toEqual(['Opened a tab', `Went to ${url}`, 'Console error: plain {…}'])
  expect((await timeline(yard, 'owner=raw')).map(({ title }) => title).slice(1)).toEqual([new URL(url).host, 'Cart'])

  const page = await (await yard.playwright('ann')).contexts()[0].newPage()
  await page.goto(url)
  await page.evaluate(() => {
    for (const code of [42, 43]) console.error('save failed', { code, password: 's3cret', items: [1] })
  })
  await expect
    .poll(() => words(yard, 'owner=ann&errors=1'))
    .toEqual([42, 43].map((code) => `Console error: save failed {code: ${code}, password: …, items: Array(1)}`))
  expect(await cli.json('log', '--search', 'FAILED 43', '--errors')).toMatchObject([{ owner: 'ann' }])
  expect(JSON.stringify(await timeline(yard, ''))).not.toContain('s3cret')
})

test('a tool call is logged on the tab that it acted on', async ({ yard, site, mcp }) => {
  const agent = await mcp(['--key', 'k'])
  await agent.open(site.page('<title>First</title>'))
  await agent.call('browser_tabs', { action: 'new' })
  await agent.open(site.page('<title>Second</title>'))
  await agent.call('browser_tabs', { action: 'select', index: 0 })
  await agent.call('browser_evaluate', { function: '() => 1' })
  await agent.call('browser_console_messages', { level: 'error' })
  await agent.call('browser_snapshot', {})
  await agent.call('browser_tabs', { action: 'select', index: 1 })
  await agent.call('browser_snapshot', {})
  const { tabs } = await yard.state()
  const calls = (await timeline(yard, 'owner=k')).filter(({ kind }) => kind === 'tool')
  expect(calls.map(({ tab }) => tabs.findIndex(({ id }) => id === tab))).toEqual([0, 1, 1, 0, 0, 0, 0, 1, 1])
})
