import { mkdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { Refusal } from '../../shared/refusal'
import { DEFAULT_CONTEXT_ID } from '../browsers/testing/scripted-browser'
import { settle } from '../relay/testing/rig'
import { nextStep } from '../state/session-life'
import { stampOf } from '../system/processes'
import { profileFolder } from './folders'
import { loadRegistry } from './registry'
import { createPoolRig } from './testing/pool-rig'

let rig
afterEach(async () => {
  vi.useRealTimers()
  await rig?.close()
  rig = undefined
})

const BLANK = 'about:blank'
const session = (key = 'k') => rig.store.state.sessions.get(key)
const notices = () => rig.store.state.notices.map(({ message }) => message)
const cookie = { name: 'user', value: 'ann', domain: 'a.test', path: '/', expires: 2e9, httpOnly: false, secure: false }

/** Makes the next launches wait, and returns what lets them go. */
function delayLaunches() {
  let go
  const gate = new Promise((resolve) => (go = resolve))
  rig.beforeLaunch = () => gate
  return go
}

test('starts that overlap share one launch, and one failure', async () => {
  rig = createPoolRig()
  await rig.lease({ key: 'k' })
  rig.beforeLaunch = vi.fn().mockRejectedValueOnce(new Error('no display'))
  const failed = await Promise.allSettled([1, 2, 3].map(() => rig.pool.start('k')))
  expect(failed.map(({ reason }) => reason.message)).toEqual(Array(3).fill('no display'))
  expect(session()).toMatchObject({ goal: 'stopped', phase: 'stopped', slot: null })
  await Promise.all([1, 2, 3].map(() => rig.pool.start('k')))
  expect(rig.beforeLaunch).toHaveBeenCalledTimes(2)
})

test('a start that joins the launch of a Chrome that dies gets a launch of its own', async () => {
  rig = createPoolRig()
  await rig.lease({ key: 'k' })
  let die
  rig.beforeLaunch = vi.fn().mockImplementationOnce(() => new Promise((_, reject) => (die = reject)))
  const first = rig.pool.start('k')
  await vi.waitFor(() => expect(die).toBeDefined())
  const second = rig.pool.start('k')
  await new Promise(setImmediate)
  die(new Refusal('unavailable', 'Chrome was killed.'))
  await expect(first).rejects.toThrow('killed')
  expect((await second).isNew).toBe(true)
})

test('a stop during a start ends that Chrome, and a start during a stop gets a new one', async () => {
  rig = createPoolRig()
  await rig.lease({ key: 'k' })
  const go = delayLaunches()
  const starting = expect(rig.pool.start('k')).rejects.toThrow('was stopped as it started')
  await vi.waitUntil(() => session().phase === 'starting')
  const stopping = rig.pool.stop('k')
  go()
  await Promise.all([starting, stopping])
  await rig.pool.start('k')
  await Promise.all([rig.pool.stop('k'), rig.pool.start('k')])
  expect(rig.launches.map(({ chrome }) => chrome.isClosed)).toEqual([true, true, false])
})

test('a key that is asked for while it is deleted becomes a new session', async () => {
  rig = createPoolRig()
  await rig.run({ key: 'k' }, BLANK)
  const { secret } = session()
  const [, made] = await Promise.all([rig.pool.remove('k'), rig.pool.ensure({ key: 'k' })])
  expect(made).toMatchObject({ goal: 'stopped', savedTabs: [] })
  expect(made.secret).not.toBe(secret)
})

test("a key that changes to --extension opens nothing in the person's Chrome, and keeps its tabs for later", async () => {
  rig = createPoolRig()
  rig.leases.end((await rig.run({ key: 'k' }, 'https://a.test/')).lease)
  const { chrome, lease } = await rig.run({ key: 'k', mode: 'extension' })
  expect(chrome.paramsOf('Target.createTarget')).toEqual([])
  rig.leases.end(lease)
  await rig.pool.ensure({ key: 'k', mode: 'chrome' })
  expect(session().savedTabs).toMatchObject([{ url: 'https://a.test/' }])
})

test('pauses and take-overs are in the registry, and a take-over outlives a crash but not a stop', async () => {
  rig = createPoolRig()
  const { chrome, tabs } = await rig.run({ key: 'k' }, BLANK, BLANK, BLANK)
  // The tab that has just closed must not delay saving the take-over.
  await rig.relay.actions.close(tabs[2])
  rig.relay.actions.takeOver(tabs[1])
  rig.relay.actions.pause('k')
  rig.store.dispatch({ type: 'all-paused' })
  await rig.pool.registry.flush()
  const stored = loadRegistry(rig.home)
  expect(stored).toMatchObject({ paused: ['k'], allPaused: true })
  expect(stored.sessions[0].savedTabs.slice(0, 2)).toMatchObject([{ takenOver: false }, { takenOver: true }])

  const modes = () => [...rig.store.state.tabs.values()].slice(0, 2).map(({ controlMode }) => controlMode)
  chrome.exit()
  await rig.pool.start('k')
  expect(modes()).toEqual(['agent', 'person'])
  await rig.pool.stop('k')
  await rig.pool.start('k')
  expect(modes()).toEqual(['agent', 'agent'])
})

test("a take-over in a remote browser outlives the host's connection to it", async () => {
  rig = createPoolRig()
  const { chrome, browser } = await rig.addBrowser({ id: 'lab', kind: 'remote' })
  const { id } = await browser.openTab({ url: BLANK })
  rig.relay.actions.takeOver(id)
  await rig.pool.registry.flush()
  expect(loadRegistry(rig.home).absentTakeOvers).toEqual([id])
  chrome.exit()
  await rig.addBrowser({ id: 'lab', kind: 'remote' })
  rig.store.dispatch({ type: 'tab-opened', id, browser: 'lab', context: 'default', url: BLANK, title: '', at: 0 })
  expect([rig.store.state.tabs.get(id).controlMode, rig.store.state.absentTakeOvers]).toEqual(['person', []])
})

test('logins that cannot be saved are reported, refuse a stop, and are saved once they can be', async () => {
  rig = createPoolRig()
  const { chrome } = await rig.run({ key: 'k' }, BLANK)
  const path = join(profileFolder(rig.home, 'k'), 'logins-backup.json')
  rmSync(path)
  mkdirSync(path)
  chrome.cookiesByContext.set(DEFAULT_CONTEXT_ID, [cookie])
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  await expect(rig.pool.stop('k')).rejects.toThrow(/k was not stopped.*logins of k are not being saved.*--force/)
  expect([chrome.isClosed, session().phase, notices().length]).toEqual([false, 'running', 1])

  rmdirSync(path)
  await vi.advanceTimersByTimeAsync(5000)
  await vi.waitUntil(() => notices().length === 0)
  expect(readFileSync(path, 'utf8')).toContain('ann')
  expect(await rig.pool.stop('k')).toEqual([])
  await rig.pool.start('k')
  expect(rig.launches[1].chrome.cookiesByContext.get(DEFAULT_CONTEXT_ID)).toEqual([cookie])
})

test('a forced stop, and one that drops a tab, say what they lose', async () => {
  rig = createPoolRig()
  await rig.run({ key: 'k' }, `data:,${'x'.repeat(70_000)}`, BLANK)
  await rig.pool.registry.flush()
  const path = join(profileFolder(rig.home, 'k'), 'logins-backup.json')
  rmSync(path)
  mkdirSync(path)
  expect(await rig.pool.stop('k', { force: true })).toEqual([
    expect.stringContaining('logins of k are not being saved'),
    expect.stringMatching(/^1 tab will not reopen \("data:,x+…"\): an address over 64 KB/),
  ])
  expect(session()).toMatchObject({ phase: 'stopped', savedTabs: [{ url: BLANK }] })
})

test('a temporary session outlives a dropped socket while its MCP lives, and no longer', async () => {
  rig = createPoolRig()
  rig.leases.awaitReturn(await rig.lease({ key: 'lives' }, { temporary: true, stamp: await stampOf(process.pid) }))
  rig.leases.awaitReturn(await rig.lease({ key: 'exited' }, { temporary: true, stamp: 'of another process' }))
  await rig.reaper.reap()
  expect([...rig.store.state.sessions.keys()]).toEqual(['lives'])
})

test('whatever is asked in whatever order, sessions end at their goals and within maxBrowsers', async () => {
  const actions = {
    start: (key) => rig.pool.ensure({ key }).then(() => rig.leases.during(key, 'a test', () => rig.pool.start(key))),
    light: (key) => rig.pool.ensure({ key, mode: 'light' }),
    stop: (key) => rig.pool.stop(key),
    remove: (key) => rig.pool.remove(key),
    crash: async (key) => rig.launches.findLast(({ id }) => id === `session:${key}`)?.chrome.exit(),
    reap: () => rig.reaper.reap({ force: true }),
  }
  const action = fc.constantFrom('start', 'start', 'start', ...Object.keys(actions))
  const script = fc.array(fc.tuple(action, fc.constantFrom('a', 'b', 'c'), fc.boolean()), { minLength: 12 })
  let launches = 0
  const property = fc.asyncProperty(script, async (steps) => {
    rig = createPoolRig({ maxBrowsers: 2 })
    const chromes = () => [...rig.store.state.browsers.values()].filter(({ kind }) => kind === 'session')
    rig.store.react(() => expect(chromes().length).toBeLessThanOrEqual(2))
    const errors = []
    const pending = []
    for (const [name, key, waits] of steps) {
      pending.push(actions[name](key).catch((error) => errors.push(error)))
      await (waits ? pending.at(-1) : settle())
    }
    await Promise.all(pending)
    rig.reaper.close()
    const isAtRest = ({ key, phase }) => ['running', 'stopped'].includes(phase) && !nextStep(rig.store.state, key, 2)
    await vi.waitUntil(() => [...rig.store.state.sessions.values()].every(isAtRest), { interval: 1 })
    const sessions = [...rig.store.state.sessions.values()]
    expect(sessions.map(({ phase }) => phase)).toEqual(sessions.map(({ goal }) => goal))
    const running = sessions.filter(({ placement }) => placement?.kind.mode === 'chrome').map(({ key }) => key)
    expect(new Set(chromes().map(({ owner }) => owner))).toEqual(new Set(running))
    expect(errors.filter((error) => error instanceof TypeError)).toEqual([])
    launches += rig.launches.length
    await rig.close()
    rig = undefined
  })
  await fc.assert(property, { seed: 11, numRuns: 25 })
  expect(launches).toBeGreaterThan(50)
})

test('the agent token cannot choose the program that is launched', async () => {
  rig = await createPoolRig()
  const origin = { madeFor: null, madeWithAgentToken: true }
  await expect(rig.pool.ensure({ key: 'k', settings: { chrome: '/bin/sh' } }, origin)).rejects.toThrow('Only the host')
  expect(await rig.pool.ensure({ key: 'k', settings: { parkAfterMinutes: 1 } }, origin)).toMatchObject({ key: 'k' })
})
