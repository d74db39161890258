import { expect, test } from 'vitest'
import { owner, session, state, tab } from '../../e2e/dashboard/samples'
import { quitQuestion, trayModel } from './tray-model'

const helpOn = (tab, owner) => [{ kind: 'help', tab, owner, text: 'Enter\nthe code' }]
const item = (items, label) => items.find((each) => each.label === label)

test.each([
  ['tray', { tabs: [tab('a', 'ann')] }],
  ['tray-badge', { tabs: [tab('a', 'ann')], waits: helpOn('a', 'ann') }],
  ['tray-badge', { waits: [{ kind: 'pairing', tab: null, owner: null, text: 'Edge' }] }],
  ['tray-paused', { tabs: [tab('a', 'ann', { controlMode: 'person' })] }],
  ['tray-paused', { tabs: [tab('a', 'ann', { controlMode: 'person' })], waits: helpOn('a', 'ann') }],
  ['tray-badge', { tabs: [tab('a', 'ann', { controlMode: 'person' }), tab('b', 'bob')], waits: helpOn('b', 'bob') }],
  ['tray-paused', { allPaused: true }],
])('the icon is %s for case %#', (icon, parts) => {
  expect(trayModel(state(parts), true).icon).toBe(icon)
})

test("a session's connections count as one agent, and a request for help leads to its tab", () => {
  const clients = [{ owner: 'ann' }, { owner: 'ann' }]
  const { summary, items } = trayModel(state({ clients, tabs: [tab('a', 'ann')], waits: helpOn('a', 'ann') }), true)
  expect(summary).toBe('1 agent, 1 tab, 1 waiting for you')
  expect(item(items, 'ann asks: Enter the code').action).toEqual({ show: { tab: 'a' } })
})

test('live sessions are listed with their actions, and stopping one asks first', () => {
  const sessions = [session('a:1', { name: 'shop', tabs: 2 }), session('old', { status: 'stopped' })]
  const { items } = trayModel(state({ sessions, owners: [owner('a:1', { paused: true })] }), true)
  const actions = item(items, 'shop: paused, 2 tabs').items
  expect(item(actions, 'Resume').action).toEqual({ post: '/api/owners/a%3A1/resume' })
  expect(item(actions, 'Stop…').action).toMatchObject({
    ask: { detail: expect.stringContaining('comes back with its form text') },
    fates: expect.stringMatching(/tab-fates\?action=stop$/),
  })
  expect(item(items, 'All sessions (2)…').action).toEqual({ show: { page: 'sessions' } })
})

test('a quit asks only when it costs something, and promises no save that fails', () => {
  expect(quitQuestion(0, [])).toBeNull()
  expect(quitQuestion(2, []).detail).toContain('Sessions keep their logins')
  for (const agents of [0, 2]) {
    const { detail } = quitQuestion(agents, ['Cannot write sessions.json.'])
    expect(detail).toContain('Cannot write sessions.json.')
    expect(detail).not.toContain('keep their logins')
  }
})
