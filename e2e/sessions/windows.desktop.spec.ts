import { hueOf } from '../../shared/colors'
import { expect } from '../support/fixtures'
import { addAccounts, connectTo, onSite, sessionIn, urlsOf, WHO } from './accounts'
import { test } from './xvfb'

test.skip(process.platform !== 'linux', 'Only Linux has Xvfb.')
test.use({ settings: { windowSize: '560x400', windowCascade: [300, 180] } })

/** In degrees; null for a grey. */
function hueOfPixel([red, green, blue]) {
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 60) return null
  return (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI
}

const hueDistance = (a, b) => (a === null ? Infinity : Math.abs(((a - b + 540) % 360) - 180))

test("each session's window has its colour, its size and its place", async ({ xvfb, yard }) => {
  const configure = (values) => yard.control.request('PATCH', '/api/settings', values)
  const open = async (key) => {
    const client = await connectTo(yard, key, { headless: false, display: xvfb.display })
    const targetId = (await client.pageIds())[0] ?? (await client.open()).targetId
    const { bounds } = await client.send('Browser.getWindowForTarget', { targetId })
    return { bounds, hue: () => hueOfPixel(xvfb.pixel(bounds.left + 380, bounds.top + 12)) }
  }
  const keys = ['ann', 'dan']
  for (const key of keys) await yard.post('sessions', { key })
  const hues = (await yard.state()).sessions.map(({ color }) => hueOf(color))
  expect(hueDistance(...hues)).toBeGreaterThan(40)
  for (const [slot, key] of keys.entries()) {
    const { bounds, hue } = await open(key)
    expect(bounds).toMatchObject({ left: 300 * (slot + 1), top: 180 * (slot + 1) })
    // With no window manager, Chrome keeps a pixel off each side.
    expect([bounds.width, bounds.height]).toEqual([expect.closeTo(560, -1), expect.closeTo(400, -1)])
    await expect.poll(() => hueDistance(hue(), hues[slot])).toBeLessThan(15)
  }

  await Promise.all(keys.map((key) => yard.post(`sessions/${key}/stop`)))
  await configure({ profileTheme: '200,0,0' })
  const red = await open('ann')
  await expect.poll(() => hueDistance(red.hue(), 0)).toBeLessThan(15)
  await configure({ profileTheme: false })
  const { bounds, hue } = await open('dan')
  await expect.poll(() => Math.min(...xvfb.pixel(bounds.left + 380, bounds.top + 12))).toBeGreaterThan(150)
  expect(hue()).toBeNull()
})

test('a headless session is reopened with a window, its tabs and its logins', async ({ xvfb, yard, site }) => {
  addAccounts(site)
  const first = await connectTo(yard, 'k', { display: { DISPLAY: ':no-such-display' } })
  await onSite(first, site, `fetch('/sign-in?user=ann').then(() => 1)`)
  await first.open(`${site.url}/passkey`)
  await expect(yard.post('sessions/k/reopen-headed')).rejects.toThrow('no display')
  expect((await yard.state()).browsers).toMatchObject([{ headless: true }])

  await yard.post('sessions', { key: 'k', display: xvfb.display })
  await yard.post('sessions/k/reopen-headed')
  const { pid } = await sessionIn(yard, 'k')
  const client = await connectTo(yard, 'k')
  expect((await yard.state()).browsers).toMatchObject([{ headless: false, pid }])
  expect(await urlsOf(client)).toEqual([`${site.url}/passkey`])
  expect(await onSite(client, site, WHO)).toBe('ann')
})

test.describe('when the person holds a tab', () => {
  test.use({ settings: { holdTimeoutMs: 50 } })

  test('it is still theirs in the window, and the MCP waits for it', async ({ xvfb, yard, site, mcp }) => {
    const agent = await mcp(['--key', 'k', '--headless'], { env: xvfb.display })
    await agent.open(`${site.url}/passkey`)
    await agent.call('browser_tabs', { action: 'new', url: `${site.url}/passkey` })
    await yard.post(`tabs/${(await yard.state()).tabs[1].id}/take-over`)

    await yard.post('sessions/k/reopen-headed')
    const { tabs, browsers } = await yard.state()
    expect(browsers).toMatchObject([{ headless: false }])
    expect(tabs.map(({ controlMode }) => controlMode)).toEqual(['agent', 'person'])
    await expect(agent.open(`${site.url}/elsewhere`)).rejects.toThrow('A person has taken over')

    await yard.parts.openBrowsers
      .tab(tabs[1].id)
      .session.send('Runtime.evaluate', { expression: `window.user = 'ann'` })
    await yard.post(`tabs/${tabs[1].id}/hand-back`)
    expect(await agent.call('browser_evaluate', { function: '() => window.user' })).toMatch(/reloaded[^]*"ann"/)
  })
})
