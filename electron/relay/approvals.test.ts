import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createRig, settle } from './testing/rig'

const TIMEOUT_MS = 1000
let rig, client, tab, reached, isStillThere, send

// A check that asks about each input of the type "press", in place of the one that reads the page.
beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
  rig = createRig({ holdTimeoutMs: TIMEOUT_MS })
  const { chrome } = await rig.addBrowser()
  client = await rig.connect('agent')
  tab = await client.open()
  reached = []
  isStillThere = true
  chrome.handlers['Input.dispatchMouseEvent'] = ({ params }) => (reached.push(params.type), {})
  send = (type) =>
    client.send('Input.dispatchMouseEvent', { type }, tab.sessionId).then(
      () => 'ok',
      ({ message }) => message,
    )
  await send('claim')
  reached.length = 0
  rig.relay.gate.inputCheck = {
    appliesTo: () => true,
    async check({ owner, tab, command }, signal, untilOpen) {
      if (command.params.type !== 'press') return
      const question = { owner, tab, what: 'Click', kind: 'click', site: 'a', entries: [], box: null }
      const { outcome } = await rig.relay.approvals.ask(question, signal, () => untilOpen().then(() => isStillThere))
      if (outcome !== 'allowed') throw new Error(outcome)
    },
  }
})
afterEach(async () => (vi.useRealTimers(), rig.close()))

const waiting = async () => (await settle(), [...rig.store.state.waits.keys()])
const answer = async (allow, note?) => rig.relay.approvals.answer((await waiting())[0], { allow, note })
const outcomes = () => rig.relay.inbox.take('agent').map(({ content }) => content.approval.outcome)

test('input waits behind a press, and an allowed press reaches the page once', async () => {
  const sent = ['move', 'press', 'release'].map(send)
  const [id] = await waiting()
  expect(reached).toEqual(['move'])
  await answer(true)
  expect(() => rig.relay.approvals.answer(id, { allow: true })).toThrow('No approval')
  expect([await Promise.all(sent), reached]).toEqual([
    ['ok', 'ok', 'ok'],
    ['move', 'press', 'release'],
  ])
  expect(await client.send('Tabyard.takeMessages')).toEqual({ messages: [], notes: [] })
})

test('retries of a denied press ask nobody, until they pause or a new tool call begins', async () => {
  const first = send('press')
  await answer(false, 'no')
  expect(await first).toContain('denied')
  for (let retry = 0; retry < 3; retry++) {
    vi.advanceTimersByTime(2000)
    expect(await send('press')).toContain('denied')
  }
  expect(await client.send('Tabyard.takeMessages')).toMatchObject({ messages: [{ text: 'no' }] })
  for (const forget of [() => vi.advanceTimersByTime(3001), () => rig.relay.approvals.forgetRefusals('agent')]) {
    forget()
    const again = send('press')
    await answer(false)
    await again
  }
  expect([reached, outcomes()]).toEqual([[], ['denied', 'denied']])
})

test.each([
  ['nobody answers', () => vi.advanceTimersByTime(TIMEOUT_MS), 'unanswered'],
  ['its tool call ends', () => rig.relay.gate.expireCommandsOf('agent'), 'withdrawn'],
  ['its client goes', () => client.close(), 'withdrawn'],
  ['its tab is released', () => rig.relay.actions.release(tab.targetId), 'withdrawn'],
  ['its control has gone', () => ((isStillThere = false), answer(true)), 'changed'],
])('a press never happens if %s', async (_, event, outcome) => {
  void send('press')
  expect(await waiting()).toHaveLength(1)
  await event()
  expect([await waiting(), reached, outcomes()]).toEqual([[], [], [outcome]])
})

test('a press that is allowed during a take-over waits for the hand-back', async () => {
  const sent = send('press')
  await waiting()
  rig.relay.actions.takeOver(tab.targetId)
  await answer(true)
  expect([await waiting(), reached]).toEqual([[], []])
  rig.relay.actions.handBack(tab.targetId)
  expect([await sent, reached]).toEqual(['ok', ['press']])
})
