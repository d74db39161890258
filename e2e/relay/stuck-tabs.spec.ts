// Tabs that never load, spin, crash or flood, while their owner stays connected.
import { chromium } from 'playwright-core'
import { sessionUrl } from '../sessions/accounts'
import { expect, test } from '../support/mcp'
import { RawClient } from '../support/raw-client'
import { tabIdOf } from '../support/yard'

test('a connect finishes without a tab whose first response has not come, and gets the tab later', async ({
  yard,
  site,
}) => {
  const url = await sessionUrl(yard, 'k')
  const requested = new Promise((resolve) => site.route('/slow', (_, response) => resolve(response)))
  await (await RawClient.connect(url)).send('Target.createTarget', { url: `${site.url}/slow` })
  const response = await requested
  const [context] = (await chromium.connectOverCDP(url)).contexts()
  expect(context.pages()).toEqual([])
  const arriving = context.waitForEvent('page')
  response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>late</h1>')
  expect(await (await arriving).textContent('h1')).toBe('late')
})

test('a tab that starts to spin is marked, and unblock frees it after a reload was tried', async ({ yard, site }) => {
  const page = await (await yard.playwright('agent')).contexts()[0].newPage()
  await page.goto(site.page('<title>fresh</title>'))
  const id = await tabIdOf(page)
  const spinning = page.waitForEvent('console')
  await page.evaluate('setTimeout(() => { document.title = "stuck"; console.log("spinning"); for (;;); }, 50)')
  await spinning
  const reloaded = page.reload()
  await expect.poll(async () => (await yard.tab(id)).status).toBe('unresponsive')
  await yard.post(`tabs/${id}/unblock`)
  await reloaded
  expect(await page.title()).toBe('fresh')
  expect((await yard.tab(id)).status).not.toBe('unresponsive')
})

test('after the person reloads a crashed tab, a script and an MCP agent each have a page that works', async ({
  yard,
  site,
  mcp,
}) => {
  const [context] = (await yard.playwright('script')).contexts()
  const agent = await mcp(['--key', 'chat'])
  await (await context.newPage()).goto(site.page('<title>script</title>'))
  await agent.open(site.page('<title>chat</title>'))
  const arriving = context.waitForEvent('page')
  for (const { id } of (await yard.state()).tabs) {
    yard.parts.openBrowsers
      .tab(id)
      .session.send('Page.crash')
      .catch(() => {})
    await expect.poll(async () => (await yard.tab(id)).status).toBe('crashed')
    await yard.post(`tabs/${id}/unblock`)
  }
  expect(await (await arriving).title()).toBe('script')
  expect(context.pages()).toHaveLength(1)
  await expect.poll(() => agent.evaluate('document.title').catch(String)).toBe('chat')
  expect((await yard.state()).tabs).toHaveLength(2)
})

test('Chrome throttles a page that floods it with history changes', async ({ yard, site }) => {
  const client = await yard.raw('agent')
  const { sessionId } = await client.open(site.page(''))
  const flood = 'for (let i = 1; i <= 1000; i++) history.replaceState(0, "", "#" + i); Number(location.hash.slice(1))'
  expect(await client.evaluate(flood, sessionId)).toBeLessThan(1000)
})
