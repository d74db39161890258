import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isOwner } from '../state/owners'
import { STOPPED } from '../state/session-life'
import { sessionViews } from '../state/sessions'
import { emptyState, transition } from '../state/transition'
import { idleThings } from './idle-things'

const after = (...events) => events.reduce(transition, emptyState)
const session = (key) => ({
  type: 'session-created',
  session: { key, name: key, kind: { mode: 'chrome' }, madeFor: null, savedTabs: [], ...STOPPED },
})
const browser = (id, more) => ({
  type: 'browser-started',
  browser: { id, kind: 'shared', owner: null, personal: false, ...more },
})
const chrome = (key) => browser(`session:${key}`, { kind: 'session', owner: key })
const tab = (id, browser, more) => ({
  type: 'tab-opened',
  id,
  browser,
  context: 'default',
  url: '',
  title: '',
  at: 0,
  ...more,
})

test('an unclaimed tab is idle only if an agent opened it, outside any session', () => {
  const state = after(
    ...[browser('shared'), browser('mine', { kind: 'extension', personal: true }), session('a'), chrome('a')],
    tab('left', 'shared', { creator: null }),
    tab('left in mine', 'mine', { creator: null }),
    tab('personal', 'mine'),
    tab('held', 'shared', { creator: null }),
    { type: 'tab-taken-over', tab: 'held' },
    tab('hosted', 'session:a', { creator: null }),
  )
  expect(idleThings(state).map(({ kind, id }) => `${kind}: ${id}`)).toEqual([
    'idle: a',
    'tab: left',
    'tab: left in mine',
  ])
})

test('whatever happens, a session that is in use is not idle, and one that is deleted leaves nothing behind', () => {
  const [key, id] = [fc.constantFrom('a', 'b'), fc.constantFrom('1', '2')]
  const event = fc
    .tuple(key, id, fc.nat(8))
    .map(
      ([key, id, choice]) =>
        [
          session(key),
          chrome(key),
          tab(id, `session:${key}`),
          { type: 'tab-assigned', tab: id, owner: key, at: 0 },
          { type: 'tab-taken-over', tab: id },
          { type: 'lease-taken', lease: { id, session: key, kind: 'mcp', holder: id, process: null } },
          { type: 'lease-ended', id },
          { type: 'browser-gone', browser: `session:${key}` },
          { type: 'session-removed', key },
        ][choice],
    )
  const property = fc.property(fc.array(event, { minLength: 20, maxLength: 60 }), (events) => {
    const state = after(...events)
    const [tabs, leases] = [[...state.tabs.values()], [...state.leases.values()]]
    expect(tabs.filter(({ owner }) => owner !== null && !isOwner(state, owner))).toEqual([])
    expect(leases.filter(({ session }) => !state.sessions.has(session))).toEqual([])
    for (const { key, leases: shown } of sessionViews(state)) {
      const isHere = ({ browser }) => browser === `session:${key}`
      const isUsed =
        leases.some(({ session }) => session === key) ||
        tabs.some((tab) => isHere(tab) && tab.owner !== null && tab.owner !== key) ||
        tabs.some((tab) => (isHere(tab) || tab.owner === key) && tab.controlMode === 'person')
      expect([shown.length > 0, idleThings(state).some(({ id }) => id === key)]).toEqual([isUsed, !isUsed])
    }
  })
  fc.assert(property, { seed: 3, numRuns: 300 })
})
