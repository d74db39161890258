import { copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createPoolRig } from '../sessions/testing/pool-rig'
import { snapshot } from '../state/snapshot'
import { createHostStore } from '../state/store'
import { keepInbox } from './inbox-file'

let rig, inbox
beforeEach(() => void ({ inbox } = (rig = createPoolRig()).relay))
afterEach(() => (vi.useRealTimers(), rig.close()))

const say = (owner, text) => inbox.post(owner, { text, tab: null, element: null })
const take = (owner) => inbox.take(owner).map(({ content }) => content.note ?? content.text)
const nextHost = () => {
  const store = createHostStore(() => {})
  void keepInbox(rig.home, store).close()
  return store.state
}

test('messages are given once, and too many are refused', () => {
  for (let index = 0; index < 50; index++) say('agent', `m${index}`)
  expect(() => say('agent', 'more')).toThrow('50 messages wait')
  const delivered = () => snapshot(rig.store.state).messages.filter(({ deliveredAt }) => deliveredAt !== null)
  expect(delivered()).toEqual([])
  expect([take('agent').length, delivered().length, take('agent')]).toEqual([50, 50, []])
})

test("a note replaces the one of its topic, and no number of notes pushes out the person's words", () => {
  say('agent', 'words')
  inbox.note('agent', 'first', 'topic')
  inbox.note('agent', 'second', 'topic')
  expect(take('agent')).toEqual(['words', 'second'])
  say('agent', 'words')
  for (let index = 0; index < 60; index++) inbox.note('agent', `n${index}`)
  expect(take('agent')).toEqual(['words', ...Array.from({ length: 50 }, (_, index) => `n${index + 10}`)])
})

test('words for a subagent that ends go to its session, and a deleted session leaves nothing', async () => {
  const lease = await rig.lease({ key: 'k' })
  rig.store.dispatch({ type: 'subagent-started', owner: 'k~a', lease })
  say('k~a', 'for the subagent')
  inbox.note('k~a', 'its own business')
  rig.store.dispatch({ type: 'subagent-ended', owner: 'k~a' })
  expect([take('k'), take('k~a')]).toEqual([['for the subagent'], []])
  say('k', 'too late')
  await rig.pool.remove('k')
  expect(rig.store.state.inbox.size).toBe(0)
})

test('what has not been delivered is there for the next host', async () => {
  const file = keepInbox(rig.home, rig.store)
  say('one', 'read')
  say('two', 'unread')
  take('one')
  await file.close()
  expect([...nextHost().inbox.values()]).toMatchObject([{ owner: 'two', content: { text: 'unread' } }])
})

test('format 1 opens whole, and a damaged file is named', () => {
  const path = join(rig.home, 'inbox.json')
  copyFileSync(join(__dirname, '../../e2e/formats/inbox-v1.json'), path)
  vi.useFakeTimers({ toFake: ['Date'], now: 1767268900000 })
  expect([...nextHost().inbox.values()].map(({ content }) => content)).toMatchObject([
    { topic: 'take-over' },
    { text: 'Too small', element: { selector: '#pay' } },
    { approval: { outcome: 'denied' } },
  ])
  writeFileSync(path, '{')
  expect(nextHost().notices[0].message).toContain('inbox.json is not JSON')
})
