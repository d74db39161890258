import { expect, test } from 'vitest'
import { STOPPED } from './session-life'
import { aliasesOf } from './session-names'
import { emptyState, transition } from './transition'

const UUID = '0b9c5e1a-7f3d-4c2b-9a10-3e5f6a7b8c9d'
const session = (key, values = {}) => ({
  ...STOPPED,
  key,
  name: key,
  madeFor: null,
  project: '/src/shop',
  branch: 'main',
  savedTabs: [],
  ...values,
})
const chat = (key, values = {}) => session(key, { isNamedForWork: true, ...values })
const create = (...sessions) =>
  sessions.reduce((state, each) => transition(state, { type: 'session-created', session: each }), emptyState)
const change = (state, key, values) => transition(state, { type: 'session-changed', key, values })
const names = (state) => [...state.sessions.values()].map(({ name }) => name)

test.each([
  [{ chosenName: 'mine', givenName: 'env', chatName: 'chat' }, 'mine'],
  [{ givenName: 'env', chatName: 'chat' }, 'env'],
  [{ chatName: 'Fix\nthe cart' }, 'Fix the cart'],
  [{ branch: 'feat/checkout', suffix: '@admin' }, 'feat/checkout@admin'],
  [{ branch: 'abc1234' }, 'shop'],
  [{ branch: null, project: '/' }, 'agent'],
  [{ isNamedForWork: false }, UUID],
])('%j is named %s', (values, name) => expect(names(create(chat(UUID, values)))).toEqual([name]))

test('equal names get numbers, which stay until the name itself changes', () => {
  let state = create(session('main-2'), chat('a'), chat('b'))
  expect(names(state)).toEqual(['main-2', 'main', 'main-3'])
  state = change(change(state, 'a', { branch: 'fix' }), 'b', { branch: 'main', lastUsedAt: 1 })
  expect(names(state)).toEqual(['main-2', 'fix', 'main-3'])
  state = change(change(state, 'b', { chosenName: 'mine', chatName: 'Cart' }), 'b', { branch: 'other' })
  expect(aliasesOf(state.sessions.get('b'))).toEqual(['mine', 'mine', 'Cart', 'shop'])
  expect(names(change(state, 'b', { chosenName: undefined }))).toEqual(['main-2', 'fix', 'Cart'])
})

test("an earlier release's sessions keep their names, but for UUIDs", () => {
  const sessions = [session(UUID), session(`${UUID}:light`), session('k'), session('l', { name: 'Label' })]
  const state = transition(emptyState, { type: 'registry-loaded', sessions, leases: [], subagents: [], paused: [] })
  expect(names(change(state, 'l', { branch: 'fix' }))).toEqual(['main', 'main-2', 'k', 'Label'])
})

test('subagents of one type get numbers, also after one has ended', () => {
  let state = transition(create(chat('k')), { type: 'lease-taken', lease: { id: 'l', session: 'k', kind: 'mcp' } })
  const start = (id) =>
    (state = transition(state, { type: 'subagent-started', owner: `k~${id}`, name: 'Explore', lease: 'l' }))
  for (const id of ['a', 'b', 'a']) start(id)
  state = transition(state, { type: 'subagent-ended', owner: 'k~a' })
  for (const id of ['c', 'a']) start(id)
  expect([...state.subagents.values()].map(({ name }) => name)).toEqual(['Explore 2', 'Explore 3', 'Explore'])
})
