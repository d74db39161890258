import { afterEach, beforeEach, expect, test } from 'vitest'
import { createRig, settle } from '../relay/testing/rig'

let rig
beforeEach(() => void (rig = createRig()))
afterEach(() => rig.close())

test('a tab that closes just as it answers a probe leaves no mapping', async () => {
  const { chrome, browser } = await rig.addBrowser()
  const tab = chrome.tabs.get((await (await rig.connect('agent')).open()).targetId)
  await settle()
  const deliver = chrome.outbox.delay(() => true)
  void rig.openBrowsers.tab(tab.id).probe()
  await settle()
  chrome.closeTab(tab)
  deliver()
  await settle()
  expect([browser.tabsByFrame.size, browser.targetsById.size]).toEqual([0, 0])
})
