import { expect, test } from 'vitest'
import { createPoolRig } from '../../sessions/testing/pool-rig'
import { checkedRecipients, recipientsFor } from './recipients'

test('only sessions of the same template get a login unnamed, and an extension session never does', async () => {
  const rig = createPoolRig()
  const { tabs } = await rig.run({ key: 'source' }, 'https://a.example/')
  const requests = {
    twin: {},
    light: { mode: 'light' },
    fresh: { fresh: true },
    jar: { mode: 'shared' },
    boxed: {},
    away: { mode: 'light' },
    mine: { mode: 'extension' },
    other: {},
  }
  for (const [key, request] of Object.entries(requests))
    await rig.pool.ensure({ key, ...request }, { madeFor: null, madeWithAgentToken: key === 'boxed' })
  rig.store.dispatch({
    type: 'session-changed',
    key: 'away',
    values: { kind: { mode: 'remote', remote: 'lab', use: 'chosen' } },
  })
  const tab = rig.store.state.tabs.get(tabs[0])
  const defaults = () => recipientsFor(rig.store.state, tab).flatMap(({ key, isDefault }) => (isDefault ? [key] : []))
  expect(defaults()).toEqual([])
  for (const key of rig.store.state.sessions.keys())
    rig.store.dispatch({ type: 'session-changed', key, values: { template: key === 'other' ? 'home' : 'work' } })
  expect(defaults()).toEqual(['twin', 'light'])

  const check = (...named) => checkedRecipients(rig.store.state, tab, named)
  expect(check('source', 'fresh', 'fresh', 'jar', 'boxed', 'shared')).toEqual(['fresh', 'jar', 'boxed', 'shared'])
  expect(() => check('twin', 'mine')).toThrow('your own Chrome')
  expect(() => check('twni')).toThrow('There is no session "twni"')
  await rig.close()
})
