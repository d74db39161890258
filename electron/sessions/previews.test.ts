// What the person is told before an action is what the action then does.
import { afterEach, expect, test } from 'vitest'
import { colorOf, hueDistance, hueOf } from '../../shared/colors'
import { settle } from '../relay/testing/rig'
import { ownerColor } from '../state/colors'
import { clientsOf, fatesOnKill, fatesOnStop } from '../state/tab-fates'
import { loadRegistry } from './registry'
import { createPoolRig } from './testing/pool-rig'

let rig
afterEach(() => rig.close())

const withFate = (fates, wanted) => fates.filter(({ fate }) => fate === wanted).map(({ tab }) => tab)

/** A tab in the default context, one that the person has, and one in a context that the client made. */
async function openEachKind(client) {
  const open = async (params) => (await client.send('Target.createTarget', params)).targetId
  const { browserContextId } = await client.send('Target.createBrowserContext', {})
  const plain = await open({ url: 'https://a.test/plain' })
  const taken = await open({ url: 'https://a.test/taken' })
  const made = await open({ url: 'https://a.test/made', browserContextId })
  rig.relay.actions.takeOver(taken)
  return { plain, taken, made }
}

test.each([false, true])('a kill closes the tabs that it said it would (closeTabs: %s)', async (closeTabs) => {
  rig = createPoolRig()
  await rig.addBrowser()
  const { plain, taken, made } = await openEachKind(await rig.connect('ann'))
  const fates = fatesOnKill(rig.store.state, 'ann', clientsOf(rig.store.state, 'ann'), closeTabs)
  expect(withFate(fates, 'closed')).toEqual(closeTabs ? [plain, made] : [made])
  expect(withFate(fates, 'kept')).toContain(taken)

  await rig.relay.actions.kill('ann', closeTabs)
  await settle()
  expect([...rig.store.state.tabs.keys()]).toEqual(withFate(fates, 'kept'))
})

test('a stop saves the tabs that it said it would', async () => {
  rig = createPoolRig()
  await rig.lease({ key: 'k' })
  const { browser } = await rig.pool.start('k')
  const { plain, taken, made } = await openEachKind(
    await rig.connect('c', { owner: 'k', browser: async () => browser }),
  )
  const fates = fatesOnStop(rig.store.state, 'k')
  expect([withFate(fates, 'saved'), withFate(fates, 'closed')]).toEqual([[plain, taken], [made]])

  expect(await rig.pool.stop('k')).toEqual([
    expect.stringMatching(/^1 tab will not reopen .*a context that the agent made/),
  ])
  expect(rig.pool.session('k').savedTabs.map(({ url }) => url)).toEqual([
    'https://a.test/plain',
    'https://a.test/taken',
  ])
})

test('new sessions get colours far apart, and keep them', async () => {
  rig = createPoolRig()
  const keys = ['s1', 's2', 's3', 's4', 's5']
  for (const key of keys) await rig.lease({ key })
  const colors = keys.map((key) => ownerColor(rig.store.state, key))
  const gaps = colors.flatMap((a, index) => colors.slice(0, index).map((b) => hueDistance(hueOf(a), hueOf(b))))
  expect(Math.min(...gaps)).toBeGreaterThan(40)

  await rig.pool.remove('s1')
  await rig.pool.registry.flush()
  expect(loadRegistry(rig.home).sessions.map(({ color }) => color)).toEqual(colors.slice(1))
  // A session of release 0.1.0 has none stored.
  rig.store.dispatch({ type: 'session-changed', key: 's2', values: { color: undefined } })
  expect(ownerColor(rig.store.state, 's2')).toBe(colorOf('s2'))
})
