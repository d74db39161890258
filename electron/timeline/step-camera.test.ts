import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Emitter } from '../system/emitter'
import { PictureLine, StepCamera } from './step-camera'

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }))
afterEach(() => void vi.useRealTimers())

/** A camera on a page whose frames take 50 ms to come. */
function start(line = new PictureLine()) {
  const tab = Object.assign(new Emitter(), { id: 't', session: Object.assign(new Emitter(), { children: [] }) })
  const frame = { jpeg: Buffer.of(), metadata: { deviceWidth: 800, deviceHeight: 600, pageScaleFactor: 1 } }
  const rig = { tab, owner: 'ann', saved: [] }
  rig.camera = new StepCamera(tab, {
    line,
    sharesScreencast: () => false,
    ownerToPicture: () => rig.owner,
    watch: (_, viewer) => (setTimeout(() => viewer.show(frame), 50), () => {}),
    save: (_, { id }) => rig.saved.push(id),
  })
  return rig
}

test('quick steps share pictures, each step gets one, and then no timer is left', async () => {
  const { camera, saved } = start()
  const steps = Array.from({ length: 100 }, () => ({}))
  for (const step of steps) {
    camera.picture(step)
    await vi.advanceTimersByTimeAsync(20)
  }
  await vi.advanceTimersByTimeAsync(1000)
  expect(saved).toEqual([...new Set(steps.map(({ pictureId }) => pictureId))])
  expect([saved.length, vi.getTimerCount()]).toEqual([6, 0])
})

test('tabs take turns, and one that has closed gives up its own', async () => {
  const line = new PictureLine()
  const rigs = [start(line), start(line), start(line)]
  const counts = () => rigs.map(({ saved }) => saved.length)
  for (const { camera } of rigs) camera.picture({})
  await vi.advanceTimersByTimeAsync(200)
  expect(counts()).toEqual([1, 0, 0])
  rigs[1].camera.cancel()
  await vi.advanceTimersByTimeAsync(250)
  expect(counts()).toEqual([1, 0, 1])
})

test('a picture waits for its page to load', async () => {
  const { camera, tab, saved } = start()
  tab.emit('navigated', {})
  camera.picture({})
  await vi.advanceTimersByTimeAsync(1000)
  expect(saved).toEqual([])
  tab.session.emit('Page.loadEventFired')
  await vi.advanceTimersByTimeAsync(200)
  expect(saved).toHaveLength(1)
})

test.each([50, 140])('no picture is kept if the person takes the tab %i ms after the step', async (ms) => {
  const rig = start()
  rig.camera.picture({})
  await vi.advanceTimersByTimeAsync(ms)
  rig.owner = undefined
  await vi.advanceTimersByTimeAsync(5000)
  expect(rig.saved).toEqual([])
})
