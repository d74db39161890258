import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createPoolRig } from './testing/pool-rig'

const MINUTE = 60_000
let rig
beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }))
afterEach(async () => {
  vi.useRealTimers()
  await rig.close()
})

const goalOf = (key) => rig.store.state.sessions.get(key)?.goal
const reap = async (options) => (await rig.reaper.reap(options)).map(({ kind, id }) => `${kind} ${id}`)
const leaveIdle = async (key) => rig.leases.end((await rig.run({ key }, 'about:blank')).lease)

test('a session is stopped after its idle time, which even the shortest use starts anew', async () => {
  rig = createPoolRig({ idleTtlHours: 1 })
  await leaveIdle('k')
  await vi.advanceTimersByTimeAsync(50 * MINUTE)
  await rig.leases.during('k', 'a script', async () => {})
  await vi.advanceTimersByTimeAsync(59 * MINUTE)
  expect(goalOf('k')).toBe('running')
  await vi.advanceTimersByTimeAsync(2 * MINUTE)
  expect(goalOf('k')).toBe('stopped')
})

test('a session whose lease ends just after its last tab closed is stopped at once', async () => {
  rig = createPoolRig({ idleTtlHours: 1 })
  const { lease } = await rig.run({ key: 'k' }, 'about:blank')
  await rig.pool.closeTabs('k')
  rig.leases.end(lease)
  await vi.advanceTimersByTimeAsync(5000)
  expect(goalOf('k')).toBe('stopped')
})

test('a dry run lists what a real one does, and changes nothing', async () => {
  rig = createPoolRig()
  await leaveIdle('idle')
  await rig.run({ key: 'leased' }, 'about:blank')
  const exited = await rig.lease({ key: 'temporary' }, { temporary: true })
  vi.spyOn(rig.leases, 'exited').mockResolvedValue([exited])
  const before = rig.store.state
  const listed = await reap({ dryRun: true, force: true })
  expect(listed).toEqual(['session idle', 'profile temporary'])
  expect(rig.store.state).toBe(before)
  expect(await reap({ force: true })).toEqual(listed)
})

test('with a list of ids, nothing else is reaped', async () => {
  rig = createPoolRig()
  for (const key of ['listed', 'due-since']) await leaveIdle(key)
  expect(await reap({ force: true, only: ['listed'] })).toEqual(['session listed'])
  expect(goalOf('due-since')).toBe('running')
})

test("an owner's idle browser is ended, but not while a client is being given it", async () => {
  rig = createPoolRig({ idleTtlHours: 1 })
  const { browser } = await rig.addBrowser({ id: 'fleet/a', kind: 'remote', owner: 'a' })
  let isClaimed = true
  rig.reaper.browserReapers.set('remote', { reason: '', isClaimed: () => isClaimed, end: () => browser.close() })
  await vi.advanceTimersByTimeAsync(61 * MINUTE)
  expect(browser.root.closed).toBe(false)
  isClaimed = false
  await vi.advanceTimersByTimeAsync(MINUTE)
  expect(browser.root.closed).toBe(true)
})

test("Playwright's browser ends half a minute after its use, and the shared Chrome once it is empty", async () => {
  rig = createPoolRig()
  const { browser: shared } = await rig.addBrowser()
  const { browser: runners } = await rig.addBrowser({ id: 'playwright:chromium:a', kind: 'playwright', owner: 'a' })
  const end = (id) => rig.openBrowsers.browsersById.get(id).close()
  for (const kind of ['shared', 'playwright'])
    rig.reaper.browserReapers.set(kind, { reason: '', isClaimed: () => false, end })
  const jar = await rig.relay.contexts.jar(shared, 'away')
  await vi.advanceTimersByTimeAsync(MINUTE / 3)
  expect(runners.root.closed).toBe(false)
  await vi.advanceTimersByTimeAsync(MINUTE)
  expect([runners.root.closed, shared.root.closed]).toEqual([true, false])
  const tab = await shared.openTab({ url: 'about:blank' })
  await rig.relay.contexts.dispose(jar)
  await vi.advanceTimersByTimeAsync(MINUTE)
  expect(shared.root.closed).toBe(false)
  await tab.close()
  await vi.advanceTimersByTimeAsync(MINUTE)
  expect(shared.root.closed).toBe(true)
})
