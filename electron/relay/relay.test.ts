import { afterEach, beforeEach, expect, test } from 'vitest'
import { createRig, settle } from './testing/rig'

let rig, chrome
beforeEach(async () => {
  rig = createRig()
  ;({ chrome } = await rig.addBrowser())
})
afterEach(() => rig.close())

const ownerOf = (tab) => rig.store.state.tabs.get(tab).owner

test('overlapping creates go to their own makers, though Chrome reports the tabs before it answers', async () => {
  const clients = [await rig.connect('a'), await rig.connect('b')]
  const release = chrome.outbox.delay('Target.createTarget')
  const opening = clients.map((client) => client.open())
  await settle()
  expect(rig.store.state.tabs.size).toBe(0)
  release()
  expect((await Promise.all(opening)).map(({ targetId }) => ownerOf(targetId))).toEqual(['a', 'b'])
})

test('an isolated client has cookies of its own', async () => {
  const [plain, isolated] = [await rig.connect('plain'), await rig.connect('isolated', { isolate: true })]
  const cookies = [{ name: 'user', value: 'ann', domain: 'example.com' }]
  await isolated.send('Storage.setCookies', { cookies })
  expect(await isolated.send('Storage.getCookies')).toEqual({ cookies })
  expect(await plain.send('Storage.getCookies')).toEqual({ cookies: [] })
})

test('a browser that goes takes its tabs and clients with it', async () => {
  const client = await rig.connect('a')
  await client.open()
  chrome.exit()
  expect(client.closedWith).toEqual({ code: 1001, reason: 'Chrome exited or crashed' })
  expect([rig.store.state.tabs.size, rig.store.state.clients.size]).toEqual([0, 0])
})

test("a screenshot of the host's and one of the agent's never overlap, whichever comes first", async () => {
  const client = await rig.connect('a')
  const { targetId, sessionId } = await client.open()
  const takers = {
    host: () => rig.openBrowsers.tab(targetId).screenshots.take({ quality: 1 }),
    agent: () => client.send('Page.captureScreenshot', { quality: 2 }, sessionId),
  }
  const asked = () => chrome.paramsOf('Page.captureScreenshot').map(({ quality }) => quality)
  for (const [order, whileFirstIsPending] of [
    [['host', 'agent'], [1]],
    [
      ['agent', 'host'],
      [1, 2, 2],
    ],
  ]) {
    const release = chrome.outbox.delay('Page.captureScreenshot')
    const taking = order.map((who) => takers[who]())
    await settle()
    expect(asked()).toEqual(whileFirstIsPending)
    release()
    await Promise.all(taking)
  }
  expect(asked()).toEqual([1, 2, 2, 1])
})
