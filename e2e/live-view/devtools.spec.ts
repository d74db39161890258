// Chrome's own DevTools page on an agent's headless tab.
import { once } from 'node:events'
import { chromium } from 'playwright-core'
import { WebSocket } from 'ws'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { button, choose, tile } from '../dashboard/board'
import { expect, test } from '../support/mcp'
import { RawClient } from '../support/raw-client'
import { tabIdOf } from '../support/yard'

const COUNTER = '<title>Cart</title><button id=add-to-cart onclick="debugger; this.textContent++">0</button>'

test('Inspect opens DevTools on a tab, and neither a script nor an MCP agent notices', async ({
  yard,
  site,
  mcp,
  cli,
}) => {
  const context = await (
    await yard.playwright('ann')
  ).newContext({ colorScheme: 'dark', hasTouch: true, viewport: { width: 500, height: 400 } })
  const page = await context.newPage()
  await page.goto(site.page(COUNTER))
  await page.emulateMedia({ media: 'print' })
  await context.setOffline(true)
  const emulation = () =>
    page.evaluate(async () => [
      matchMedia('print').matches,
      matchMedia('(prefers-color-scheme: dark)').matches,
      navigator.maxTouchPoints,
      navigator.onLine,
      await fetch('/ping').then(
        () => 'sent',
        () => 'offline',
      ),
      innerWidth,
      document.hasFocus(),
    ])
  const before = await emulation()
  expect(before).toEqual([true, true, 1, false, 'offline', 500, true])

  const person = await chromium.launch({ executablePath: findChrome({}) })
  try {
    const [dashboard, devtools] = [await person.newPage(), await person.newPage()]
    await dashboard.goto(await yard.control.dashboardUrl())
    await choose(button(tile(dashboard, 'Cart'), 'Tab actions'), 'Inspect')
    await devtools.goto(await dashboard.getByRole('dialog').locator('pre').textContent())
    await dashboard.close()
    await expect(devtools.getByText('add-to-cart')).toBeVisible({ timeout: 30_000 })
    await page.click('button')
    expect([await page.textContent('button'), await emulation()]).toEqual(['1', before])

    const agent = await mcp(['--key', 'k'])
    await agent.open(site.page(COUNTER.replace('add-to-cart', 'second-cart')))
    const { id } = (await yard.state()).tabs.find(({ owner }) => owner === 'k')
    await devtools.goto((await cli('inspect', id)).stdout.trim())
    await expect(devtools.getByText('second-cart')).toBeVisible({ timeout: 30_000 })
    await agent.call('browser_click', { target: 'button' })
    expect(await agent.evaluate('document.querySelector("button").textContent')).toBe('1')
    expect(await yard.tab(id)).toMatchObject({ owner: 'k', controlMode: 'agent' })
    // DevTools has left the first tab by now.
    expect(await emulation()).toEqual(before)
  } finally {
    await person.close()
  }
})

test('the address opens once, for that tab alone, and a breakpoint ends with its socket', async ({ yard, site }) => {
  const page = await (await yard.playwright('ann')).contexts()[0].newPage()
  await page.goto(site.page(COUNTER))
  const other = await (await yard.raw('bob')).open()
  const tab = await tabIdOf(page)
  const address = async () => (await yard.post(`tabs/${tab}/inspect`)).webSocketUrl
  const refusal = async (url, options) => (await once(new WebSocket(url, options), 'error'))[0].message

  const url = await address()
  expect(await refusal(url, { origin: site.url })).toContain('403')
  const devtools = await RawClient.connect(url)
  expect(await refusal(url)).toContain('401')
  expect((await fetch(`${yard.url}/api/tabs/${tab}/inspect`, { method: 'POST' })).status).toBe(401)
  expect(await devtools.evaluate('document.title')).toBe('Cart')
  await expect(devtools.send('Target.attachToTarget', { targetId: other.targetId })).rejects.toThrow('one tab alone')
  await expect(devtools.evaluate('1', other.sessionId)).rejects.toThrow('not found')

  const isInspected = () => yard.parts.store.state.activity.get(tab).isInspected
  expect(isInspected()).toBe(true)
  await devtools.send('Debugger.enable')
  await devtools.send('Debugger.pause')
  const waiting = page.evaluate('1 + 1')
  await expect.poll(() => devtools.messages.some(({ method }) => method === 'Debugger.paused')).toBe(true)
  await devtools.close()
  expect(await waiting).toBe(2)
  await expect.poll(isInspected).toBe(false)

  const next = await RawClient.connect(await address())
  expect(await next.evaluate('document.title')).toBe('Cart')
  await page.close()
  await expect.poll(() => next.messages.at(-1).method).toBe('Inspector.detached')
})
