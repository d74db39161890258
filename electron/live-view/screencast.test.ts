import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Emitter } from '../system/emitter'
import { Screencast } from './screencast'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

/** A Chrome from before `sendLastFrame`: it sends three frames ahead, and forgets what it paints after those. */
function olderChrome() {
  const page = { picture: 'first', running: false, inFlight: 0, starts: 0, refusals: 0 }
  const session = new Emitter()
  const paint = (picture) => {
    page.picture = picture
    if (!page.running || page.inFlight >= 3) return
    page.inFlight++
    session.emit('Page.screencastFrame', { data: btoa(picture), metadata: {}, sessionId: page.starts })
  }
  session.send = async (method, params) => {
    if (method === 'Page.stopScreencast') page.running = false
    if (method === 'Page.screencastFrameAck' && params.sessionId === page.starts) page.inFlight--
    if (method !== 'Page.startScreencast') return
    if (page.refusals-- > 0) throw new Error('Not attached to an active page')
    Object.assign(page, { running: true, inFlight: 0, starts: page.starts + 1 })
    setTimeout(() => paint(page.picture), 1)
  }
  const shown = []
  const cast = new Screencast(Object.assign(new Emitter(), { session, refresh() {} }))
  const shape = { maxWidth: 100, maxHeight: 100, quality: 50 }
  const watch = (maxFps) => cast.add({ shape: { ...shape, maxFps }, show: ({ jpeg }) => shown.push(String(jpeg)) })
  return { page, paint, shown, cast, watch }
}

test.each([
  [30, 10],
  [5, 10],
  [5, 600],
])('at %i frames a second, a burst of %i ends on its last picture and leaves no timer', async (maxFps, length) => {
  const { page, paint, shown, watch } = olderChrome()
  watch(maxFps)
  for (let frame = 1; frame <= length; frame++) {
    await vi.advanceTimersByTimeAsync(4)
    paint(`frame ${frame}`)
  }
  await vi.advanceTimersByTimeAsync(3000)
  expect(shown.at(-1)).toBe(`frame ${length}`)
  expect([page.running, vi.getTimerCount()]).toEqual([true, 0])
})

test('a slow viewer of an animation leaves the screencast off between frames', async () => {
  const { page, paint, shown, watch } = olderChrome()
  watch(5)
  let copied = 0
  for (let frame = 0; frame < 600; frame++) {
    await vi.advanceTimersByTimeAsync(16)
    copied += Number(page.running)
    paint(`frame ${frame}`)
  }
  expect(shown.length).toBeGreaterThan(45)
  expect(copied).toBeLessThan(100)
})

test('a start that a navigation refuses is tried again, until the screencast is closed', async () => {
  const { page, shown, cast, watch } = olderChrome()
  page.refusals = 2
  watch(30)
  await vi.advanceTimersByTimeAsync(1000)
  expect(shown).toEqual(['first'])
  cast.close()
  expect([page.running, vi.getTimerCount()]).toEqual([false, 0])
})
