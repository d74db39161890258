import { afterEach, expect, test, vi } from 'vitest'
import { DelayedLoads } from './delayed-loads'

afterEach(() => vi.useRealTimers())

test('a tab loads once: when its server asks, or else when the delay runs out', async () => {
  vi.useFakeTimers()
  const delays = new DelayedLoads()
  const loaded = []
  for (const id of ['asked', 'forgotten']) delays.add(id, async () => loaded.push(id))
  await delays.load([{ id: 'asked' }, { id: 'asked' }, { id: 'unknown' }])
  expect([loaded, delays.has({ id: 'forgotten' })]).toEqual([['asked'], true])
  await vi.runAllTimersAsync()
  expect(loaded).toEqual(['asked', 'forgotten'])
})

test("a start that failed delays nothing of the session's next one", async () => {
  const delays = new DelayedLoads()
  const start = () => Promise.reject([delays.isWanted('k'), delays.isWanted('other')])
  await expect(delays.during('k', start)).rejects.toEqual([true, false])
  expect(delays.isWanted('k')).toBe(false)
})
