// Who has the keyboard, under a real window manager.
import { chromium } from 'playwright-core'
import { expect } from '../support/fixtures'
import { tabIdOf } from '../support/yard'
import { addAccounts, connectTo, onSite, sessionIn, sessionUrl, WHO } from './accounts'
import { test } from './desk'

test.skip(process.platform !== 'linux', 'Only Linux has Xvfb.')
test.use({ settings: { windowSize: '560x400', windowCascade: [300, 180] } })

test("an agent's tabs, clicks and keys leave the person's focus alone, unless it may raise its own", async ({
  desk,
  xvfb,
  yard,
  site,
}) => {
  const url = await sessionUrl(yard, 'k', { headless: false, display: xvfb.display })
  const work = async (context, title) => {
    const page = await context.newPage()
    await page.goto(site.page(`<input><button onclick="document.title = document.querySelector('input').value">Go`))
    await page.bringToFront()
    await page.locator('input').pressSequentially(title)
    await page.click('button')
    expect(await page.title()).toBe(title)
    await page.screenshot()
    return page
  }
  const browser = await chromium.connectOverCDP(url)
  const pages = []
  for (const context of [browser.contexts()[0], browser.contexts()[0], await browser.newContext()]) {
    pages.push(await work(context, 'quiet'))
    expect(desk.focused()).toBe('editor')
  }
  expect((await yard.state()).tabs.map(({ id }) => id)).toEqual(await Promise.all(pages.map(tabIdOf)))
  await Promise.all(pages.map((page) => page.close()))
  await expect.poll(desk.windows).toBe('')

  await work((await chromium.connectOverCDP(`${url}?foreground=1`)).contexts()[0], 'raised')
  await expect.poll(desk.focused).toContain('raised')
})

/** The tab in front of the agent's, which holds the window's mirror. */
function frontTab(yard, agentsTab) {
  const targets = [...yard.parts.openBrowsers.tab(agentsTab).browser.targetsById.values()]
  return targets.find(({ info, tab }) => info.type === 'page' && tab.id !== agentsTab).tab
}

const valueIn = async (tab, expression) =>
  (await tab.session.send('Runtime.evaluate', { expression, returnByValue: true })).result.value

test('a page that the person opens in the tab in front becomes a tab like any other', async ({ xvfb, yard, site }) => {
  const client = await connectTo(yard, 'k', { headless: false, display: xvfb.display })
  const { targetId } = await client.open()
  await frontTab(yard, targetId).session.send('Page.navigate', { url: `${site.url}/mine` })
  await expect.poll(async () => (await yard.state()).tabs[1]).toMatchObject({ title: '/mine', openedBy: 'person' })
})

test("what the mirror was about to draw stays out of the person's pages", async ({ xvfb, yard, site }) => {
  const client = await connectTo(yard, 'k', { headless: false, display: xvfb.display })
  const { targetId } = await client.open()
  const agents = yard.parts.openBrowsers.tab(targetId)
  const front = frontTab(yard, targetId)
  await expect.poll(() => valueIn(front, 'document.images[0]?.src')).toMatch(/^data:/)

  // Each script of the mirror begins by asking for its world. From here on, those wait for the person's page.
  const send = front.session.send.bind(front.session)
  let release
  const released = new Promise((resolve) => (release = resolve))
  const waiting = []
  front.session.send = (method, ...rest) => {
    if (method !== 'Page.createIsolatedWorld') return send(method, ...rest)
    waiting.push(released.then(() => send(method, ...rest)))
    return waiting.at(-1)
  }
  for (const change of [
    () => valueIn(agents, `document.body.style.background = 'red'`),
    () => valueIn(agents, `document.title = 'Cart'`).then(() => agents.refresh()),
    () => send('Page.reload'),
  ]) {
    const before = waiting.length
    await change()
    await expect.poll(() => waiting.length).toBeGreaterThan(before)
  }

  const htmlAfterScripts = async () => {
    await Promise.allSettled(waiting)
    await front.probe()
    return valueIn(front, 'document.documentElement.innerHTML')
  }
  const mine = '<head><title>Mine</title></head><body><img><p id="name">Ada</p></body>'
  await send('Page.navigate', { url: site.page(mine) })
  await expect.poll(async () => (await yard.state()).tabs[1]?.title).toBe('Mine')
  release()
  expect(await htmlAfterScripts()).toBe(mine)

  await send('Page.navigate', { url: 'about:blank' })
  await expect.poll(async () => (await yard.state()).tabs[1].url).toBe('about:blank')
  await front.probe()
  expect(await htmlAfterScripts()).toBe('<head></head><body></body>')
})

test('`tabyard login` saves what the person signed in to when they close its window', async ({
  desk,
  xvfb,
  yard,
  site,
  cli,
}) => {
  addAccounts(site)
  const url = site.page(`<script>fetch('/sign-in?user=ann').then(() => (document.title = 'signed in'))</script>`)
  const login = cli.with({ env: xvfb.display })('login', url)
  await expect.poll(desk.focused).toContain('signed in')
  desk.xdotool('key', 'alt+F4')
  expect(await login).toMatchObject({ code: 0, stdout: expect.stringContaining('"default": 1 cookie') })
  expect(await onSite(await connectTo(yard, 'new'), site, WHO)).toBe('ann')
})

test('a window rests, parks and comes back without taking the focus, and not while the person is in it', async ({
  desk,
  xvfb,
  yard,
  site,
  mcp,
}) => {
  const agent = await mcp(['--key', 'k', '--headed'], { env: xvfb.display })
  await agent.open(`${site.url}/first`)
  await agent.open(site.page('<title>Draft</title><input>'))
  await agent.call('browser_type', { element: 'the field', target: 'input', text: 'kept' })
  const configure = (values) => yard.control.request('PATCH', '/api/settings', values)
  await configure({ restAfterSeconds: 0.1 })
  await expect.poll(async () => (await yard.state()).tabs[0].resting).toBe(true)
  await configure({ parkAfterMinutes: 0.005 })
  await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ parked: true })
  await configure({ parkAfterMinutes: 0 })
  const facts = `[document.querySelector('input').value, document.visibilityState, history.length > 1]`
  expect(await agent.evaluate(facts)).toEqual(['kept', 'visible', true])
  expect(desk.focused()).toBe('editor')

  const tab = yard.parts.openBrowsers.tab((await yard.state()).tabs[0].id)
  await tab.browser.root.send('Target.activateTarget', { targetId: tab.id })
  await expect.poll(desk.focused).toContain('Draft')
  const rule = yard.parts.reaper.idleRules.byKind.get('quiet')
  await rule.act('k', () => true)
  expect(await sessionIn(yard, 'k')).toMatchObject({ status: 'running' })
  desk.xdotool('search', '--name', 'editor', 'windowactivate', '--sync')
  await configure({ parkAfterMinutes: 0.005 })
  await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ parked: true })
})
