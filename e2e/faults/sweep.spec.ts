import { expect, test } from '../support/fixtures'
import { processesNaming } from '../support/processes'

test('a Chrome that hangs survives one sweep, is ended by the second, and is replaced', async ({ home, yard }) => {
  const client = await yard.raw('agent')
  const { sessionId } = await client.open()
  const [{ pid }] = (await yard.state()).browsers
  process.kill(pid, 'SIGSTOP')
  const stuck = client.evaluate('1', sessionId).catch(String)
  await yard.parts.openBrowsers.sweep(50)
  expect((await yard.state()).clients).toHaveLength(1)

  await yard.parts.openBrowsers.sweep(50)
  expect(await stuck).toBe('Error: The socket closed.')
  expect((await yard.state()).notices).toMatchObject([{ message: expect.stringContaining('stopped answering') }])
  await expect.poll(() => processesNaming(home)).toEqual([])
  await (await yard.raw('agent')).open()
})

test('a sweep drops and counts a tab whose end went unreported, and no other', async ({ yard }) => {
  const client = await yard.raw('agent')
  const [lost, kept] = [await client.open(), await client.open()]
  const browser = yard.parts.openBrowsers.browsersById.get('shared')
  // Chrome never loses these events by itself, so the loss is staged.
  const { tabSession, tabTargetId } = browser.tabsById.get(lost.targetId)
  browser.connection.forget(tabSession)
  const removeTarget = browser.removeTarget
  const destroyed = new Promise((resolve) => (browser.removeTarget = (id) => id === tabTargetId && resolve()))
  await client.send('Target.closeTarget', lost)
  await destroyed
  browser.removeTarget = removeTarget
  expect((await yard.state()).tabs).toHaveLength(2)

  await yard.parts.openBrowsers.sweep()
  expect((await yard.state()).tabs.map(({ id }) => id)).toEqual([kept.targetId])
  expect(await yard.parts.metrics.registry.metrics()).toContain('tabyard_orphaned_mappings_total 1')
})
