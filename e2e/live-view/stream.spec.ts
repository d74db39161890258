import { once } from 'node:events'
import { expect, test } from '../support/fixtures'
import { coloredPage, COLORS, metric, watchTab } from '../support/frames'
import { tabIdOf } from '../support/yard'

const paint = (client, tab, color) =>
  client.evaluate(`document.documentElement.style.background = '${color}'`, tab.sessionId)

async function openColored(client, site, count) {
  const tabs = []
  for (const color of COLORS.slice(0, count))
    tabs.push({ color, ...(await client.open(site.page(coloredPage(color)))) })
  return tabs
}

test('streams twelve tabs: one after another, then five closed in random order, then all at once', async ({
  yard,
  site,
}) => {
  const client = await yard.raw('a')
  const tabs = await openColored(client, site, 12)
  const watchAll = async (some) => {
    const views = some.map((tab) => ({ tab, ...watchTab(yard, tab.targetId) }))
    for (const { tab, color } of views) await expect.poll(color).toBe(tab.color)
    return views
  }

  for (const tab of [tabs[0], tabs[7], tabs[0]]) {
    const [view] = await watchAll([tab])
    expect(view.messages).toEqual([{ type: 'streaming-started', tab: tab.targetId }])
    await view.close()
  }

  const five = await watchAll(tabs.slice(0, 5))
  const open = new Set(five)
  for (const [round, index] of [3, 0, 4, 1, 2].entries()) {
    await five[index].close()
    open.delete(five[index])
    for (const { tab, color } of open) {
      tab.color = COLORS[12 + ((tabs.indexOf(tab) + round * 5) % 13)]
      await paint(client, tab, tab.color)
      await expect.poll(color).toBe(tab.color)
    }
  }

  const all = await watchAll(tabs)
  expect(await metric(yard, 'streams')).toBe(12)
  for (const view of all.slice(5))
    expect(view.colors().filter((color) => color !== '#ffffff')).toEqual([view.tab.color])
  await Promise.all(all.map((view) => view.close()))
  await expect.poll(() => metric(yard, 'screencasts')).toBe(0)
  expect(await metric(yard, 'streams')).toBe(0)
  expect(await client.pageIds()).toHaveLength(12)
})

test('streams each chat of a client that has a context per chat', async ({ yard, site }) => {
  const browser = await yard.playwright('chats')
  const chats = []
  for (const color of COLORS.slice(0, 3)) {
    const page = await (await browser.newContext()).newPage()
    await page.goto(site.page(coloredPage(color)))
    chats.push({ page, color, view: watchTab(yard, await tabIdOf(page)) })
  }
  for (const { view, color } of chats) await expect.poll(view.color).toBe(color)

  await chats[0].page.context().close()
  await chats[0].view.closed
  expect(chats[0].view.messages.at(-1)).toEqual({ type: 'streaming-stopped', reason: 'The tab was closed.' })
  await chats[1].page.goto(site.page(coloredPage(COLORS[9]), { crossSite: true }))
  await expect.poll(chats[1].view.color).toBe(COLORS[9])
  expect(chats[2].view.color()).toBe(chats[2].color)
})

test('viewers of a still tab share one screencast, which grows and shrinks with them', async ({ yard, site }) => {
  const client = await yard.raw('a')
  const [tab] = await openColored(client, site, 1)
  const tile = watchTab(yard, tab.targetId)
  await expect.poll(tile.latest).toMatchObject({ width: 160, color: tab.color })
  const late = watchTab(yard, tab.targetId)
  await expect.poll(late.color).toBe(tab.color)
  const large = watchTab(yard, tab.targetId, 'maxWidth=640')
  await expect.poll(large.latest).toMatchObject({ width: 640, color: tab.color })
  expect([await metric(yard, 'streams'), await metric(yard, 'screencasts')]).toEqual([3, 1])

  await large.close()
  await paint(client, tab, COLORS[5])
  await expect.poll(tile.latest).toMatchObject({ width: 160, color: COLORS[5] })
  expect(client.events('Page.screencastFrame')).toEqual([])
})

test('shows blank, unclaimed, blocked and revived tabs', async ({ yard, site }) => {
  const client = await yard.raw('a')
  const [tab, blocked] = await openColored(client, site, 2)
  await expect.poll(watchTab(yard, (await client.open()).targetId).color).toBe('#ffffff')

  await client.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))', blocked.sessionId)
  await client.evaluate('setTimeout(() => alert("wait"))', blocked.sessionId)
  await client.event('Page.javascriptDialogOpening')
  await expect.poll(watchTab(yard, blocked.targetId).color).toBe(blocked.color)

  const view = watchTab(yard, tab.targetId)
  await expect.poll(view.color).toBe(tab.color)
  const asked = new Promise((resolve) => site.route('/go', (_, response) => resolve(response)))
  await client.evaluate(
    `fetch('/go').then(() => (document.documentElement.style.background = '${COLORS[8]}')); 0`,
    tab.sessionId,
  )
  await client.close()
  await expect.poll(async () => (await yard.tab(tab.targetId)).owner).toBe(null)
  await asked.then((response) => response.end())
  await expect.poll(view.color).toBe(COLORS[8])

  yard.parts.openBrowsers
    .tab(tab.targetId)
    .session.send('Page.crash')
    .catch(() => {})
  await expect.poll(async () => (await yard.tab(tab.targetId)).status).toBe('crashed')
  await yard.post(`tabs/${tab.targetId}/unblock`)
  await expect.poll(view.color).toBe(tab.color)
})

test('a slow viewer gets fewer frames, and the last of a burst', async ({ yard, site }) => {
  const client = await yard.raw('a')
  const [tab] = await openColored(client, site, 1)
  const flicker = (last) =>
    client.evaluate(
      `(async () => {
        for (let frame = 0; frame < 40; frame++) {
          document.documentElement.style.background = 'rgb(255,255,' + (255 - frame) + ')'
          await new Promise(requestAnimationFrame)
        }
        document.documentElement.style.background = '${last}'
      })()`,
      tab.sessionId,
    )

  const throttled = watchTab(yard, tab.targetId, 'maxWidth=160&maxFps=2')
  const start = performance.now()
  await expect.poll(throttled.color).toBe(tab.color)
  await flicker(COLORS[3])
  await expect.poll(throttled.color).toBe(COLORS[3])
  expect(throttled.frames.length).toBeLessThanOrEqual(2 + (performance.now() - start) / 490)
  await throttled.close()

  const [quick, stalled] = [watchTab(yard, tab.targetId), watchTab(yard, tab.targetId)]
  await once(stalled.ws, 'ping')
  stalled.ws.pause()
  const before = stalled.frames.length
  await flicker(COLORS[4])
  await expect.poll(quick.color).toBe(COLORS[4])
  stalled.ws.resume()
  await expect.poll(stalled.color).toBe(COLORS[4])
  expect(stalled.frames.length - before).toBeLessThanOrEqual(4)
})

test('a browser restart ends the stream, and the new browser streams', async ({ yard, site }) => {
  const [old] = await openColored(await yard.raw('a'), site, 1)
  const view = watchTab(yard, old.targetId)
  await expect.poll(view.color).toBe(old.color)
  process.kill((await yard.state()).browsers[0].pid, 'SIGKILL')
  await view.closed
  expect(view.messages.at(-1)).toEqual({ type: 'streaming-stopped', reason: "The tab's browser has gone." })

  const { targetId } = await (await yard.raw('b')).open(site.page(coloredPage(COLORS[6])))
  await expect.poll(watchTab(yard, targetId).color).toBe(COLORS[6])
  expect(await metric(yard, 'screencasts')).toBe(1)

  for (const [tab, query, message] of [
    [old.targetId, '', /There is no tab/],
    [targetId, 'quality=high', /quality/],
  ]) {
    const refused = watchTab(yard, tab, query)
    await refused.closed
    expect(refused.messages).toEqual([{ type: 'error', message: expect.stringMatching(message) }])
  }
})
