import { afterEach, beforeEach, expect, test } from 'vitest'
import { createRig, settle } from '../relay/testing/rig'

let rig
beforeEach(() => void (rig = createRig()))
afterEach(() => rig.close())

/** What the host has done to keep a tab drawing. */
async function measuresOn(chrome, tab) {
  await settle()
  const last = (pattern) => chrome.received.findLast((each) => each.tab?.id === tab && pattern.test(each.method))
  return [
    ...(last(/FocusEmulation/)?.params.enabled ? ['focus'] : []),
    ...(last(/Screencast/)?.method === 'Page.startScreencast' ? ['screencast'] : []),
  ]
}

test('in a headless window, a tab needs the screencast only while another shares the window', async () => {
  const { chrome } = await rig.addBrowser()
  const client = await rig.connect('agent')
  const first = (await client.open()).targetId
  expect(await measuresOn(chrome, first)).toEqual(['focus'])
  const second = (await client.open()).targetId
  for (const tab of [first, second]) expect(await measuresOn(chrome, tab)).toEqual(['focus', 'screencast'])
  chrome.closeTab(chrome.tabs.get(first))
  expect(await measuresOn(chrome, second)).toEqual(['focus'])
})

test('a headless session gives each tab a window, so that none needs the screencast', async () => {
  const { chrome } = await rig.addBrowser({ kind: 'session' })
  const client = await rig.connect('agent')
  for (const { targetId } of [await client.open(), await client.open()])
    expect(await measuresOn(chrome, targetId)).toEqual(['focus'])
})

test('with a window, a tab is kept drawing while it has an owner or a viewer', async () => {
  const { chrome } = await rig.addBrowser({ headless: false })
  const { targetId } = await (await rig.connect('agent')).open()
  const unwatch = rig.openBrowsers.keepAlive.watch(rig.openBrowsers.tab(targetId))
  rig.relay.actions.release(targetId)
  expect(await measuresOn(chrome, targetId)).toEqual(['focus', 'screencast'])
  unwatch()
  expect(await measuresOn(chrome, targetId)).toEqual([])
  rig.relay.actions.assign(targetId, 'agent')
  expect(await measuresOn(chrome, targetId)).toEqual(['focus', 'screencast'])
})
