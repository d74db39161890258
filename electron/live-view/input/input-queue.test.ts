import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { InputQueue } from './input-queue'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

/** A page that answers nothing until it is told to. */
function busyPage() {
  const sent = []
  const answers = []
  const queue = new InputQueue((message) => (sent.push(message), new Promise((resolve) => answers.push(resolve))))
  return { sent, queue, answer: (index) => (answers[index](), vi.advanceTimersByTimeAsync(0)) }
}

const move = (x) => ({ type: 'mouse', action: 'move', x })
const key = { type: 'key', action: 'down', key: 'a' }

test('a key waits for no move, and only the newest move goes before it', () => {
  const { sent, queue } = busyPage()
  for (const message of [move(1), move(2), move(3), key]) queue.push(message)
  expect(sent).toEqual([move(1), move(3), key])
})

test('a key waits for the click that focuses its field, but not for ever', async () => {
  const { sent, queue, answer } = busyPage()
  const [down, up] = ['down', 'up'].map((action) => ({ type: 'mouse', action }))
  for (const message of [down, up, key]) queue.push(message)
  await answer(0)
  expect(sent).toEqual([down, up])
  await vi.advanceTimersByTimeAsync(1000)
  expect(sent).toEqual([down, up, key])
})

test('wheel turns add up while the page is busy', async () => {
  const { sent, queue, answer } = busyPage()
  const wheel = (deltaY) => ({ type: 'wheel', deltaX: 0, deltaY })
  for (const message of [wheel(1), wheel(2), move(1), wheel(3)]) queue.push(message)
  await answer(0)
  await answer(1)
  expect(sent).toEqual([wheel(1), move(1), wheel(5)])
})
