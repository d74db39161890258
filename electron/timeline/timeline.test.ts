import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Timeline } from './timeline'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function start(append = vi.fn()) {
  const store = { state: { tabs: new Map(), activity: new Map() }, dispatch: vi.fn() }
  const [refresh, warn] = [vi.fn(), vi.fn()]
  const timeline = new Timeline(
    store,
    { tab: () => ({ refresh }), secrets: { hide: (text) => text } },
    { warn },
    { append, read: async () => [] },
  )
  const written = () => append.mock.calls.flatMap(([entries]) => entries.map(({ text }) => text))
  return { timeline, store, refresh, warn, written }
}

test('commands write nothing to the store by themselves, and an idle timeline has no timer', () => {
  const { timeline, store, refresh } = start()
  const working = () => store.dispatch.mock.lastCall[0].changes.get('t').working
  expect(vi.getTimerCount()).toBe(0)
  for (let command = 0; command < 1000; command++) timeline.touch('t')
  expect(store.dispatch).not.toHaveBeenCalled()
  vi.advanceTimersByTime(250)
  expect([store.dispatch.mock.calls.length, working()]).toEqual([1, true])
  vi.advanceTimersByTime(3000)
  expect([vi.getTimerCount(), working()]).toEqual([0, false])
  expect(refresh).toHaveBeenCalled()
})

test('an entry that is still being worded is readable, keeps its place, and is written at the close', async () => {
  const { timeline, written } = start()
  const draft = timeline.note({ kind: 'typed', tab: 't', text: 'Typed 1 character' }, 5000)
  timeline.note({ kind: 'tool', tab: null, text: 'Called a tool' })
  vi.advanceTimersByTime(1000)
  draft.entry.text = 'Typed 2 characters'
  expect(await timeline.read({ tab: 't', limit: 5 })).toMatchObject([{ text: 'Typed 2 characters' }])
  expect(written()).toEqual([])
  timeline.close()
  expect([written(), vi.getTimerCount()]).toEqual([['Typed 2 characters', 'Called a tool'], 0])
})

test('a full disk costs entries and one warning', () => {
  const { timeline, warn } = start(
    vi.fn(() => {
      throw new Error('ENOSPC')
    }),
  )
  for (const text of ['one', 'two']) {
    timeline.note({ kind: 'clicked', tab: 't', text })
    vi.advanceTimersByTime(250)
  }
  expect([warn.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0])
})
