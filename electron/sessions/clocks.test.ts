import { afterEach, expect, test, vi } from 'vitest'
import { AwakeClock, steadyDate, STEP_MS } from './clocks'

afterEach(() => vi.useRealTimers())

test('the awake clock counts steps that end on time, and nothing of a sleep', () => {
  vi.useFakeTimers()
  let time = 0
  const clock = new AwakeClock(() => time)
  const pass = (ms) => {
    clock.setAlarm(3_600_000, () => {})
    time += ms
    return clock.now()
  }
  expect([pass(10), pass(STEP_MS), pass(8 * 3_600_000), pass(5)]).toEqual([
    10,
    STEP_MS + 10,
    STEP_MS + 10,
    STEP_MS + 15,
  ])
  expect(vi.getTimerCount()).toBe(1)
  clock.setAlarm(Infinity, () => {})
  expect(vi.getTimerCount()).toBe(0)
})

test('the steady date does not follow the clock', () => {
  const date = steadyDate()
  const start = Date.now()
  vi.setSystemTime(start + 400 * 86_400_000)
  expect(Math.abs(date() - start)).toBeLessThan(86_400_000)
})
