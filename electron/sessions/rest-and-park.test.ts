import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { activityOf } from '../state/activity'
import { sessionViews } from '../state/sessions'
import { restAndPark } from './rest-and-park'
import { createPoolRig } from './testing/pool-rig'

const SECOND = 1000
const MINUTE = 60_000
let rig
beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }))
afterEach(async () => {
  vi.useRealTimers()
  await rig.close()
})

/** A leased session with one tab, whose page answers the pool's questions from `page`. */
async function idleSession(settings, mode = 'chrome') {
  rig = createPoolRig(settings)
  restAndPark(rig.pool, rig.reaper)
  const { lease, chrome, tabs } = await rig.run({ key: 'k', mode }, 'about:blank')
  const page = { plays: false, isEdited: false, listeners: [] }
  Object.assign(chrome.handlers, {
    'Runtime.queryObjects': () => ({ objects: { objectId: '1' } }),
    'DOMDebugger.getEventListeners': () => ({ listeners: page.listeners }),
    'Runtime.callFunctionOn': ({ params: { functionDeclaration: script } }) => ({
      result: {
        value: script.includes('paused') ? page.plays : script.includes('function hasEdits') ? page.isEdited : true,
      },
    }),
  })
  const count = (by) => rig.store.dispatch({ type: 'calls-counted', lease, by })
  return { lease, chrome, tab: tabs[0], page, count }
}

const restOf = (tab) => activityOf(rig.store.state, tab).rest
const goalOf = () => rig.store.state.sessions.get('k').goal
const view = () => sessionViews(rig.store.state)[0]
const pass = (ms) => vi.advanceTimersByTimeAsync(ms)

test.each([
  [{}, 'hidden'],
  [{ restAfterSeconds: 0 }, 'awake'],
])('with the settings %o a tab ends up %s, and parking waits until it is chosen', async (settings, rest) => {
  const { tab } = await idleSession(settings)
  await pass(24 * 60 * MINUTE)
  expect([restOf(tab), goalOf()]).toEqual([rest, 'running'])
  expect(vi.getTimerCount()).toBeLessThan(3)
})

test('the idle time runs from the end of the last of several calls, and the next call wakes the tab at once', async () => {
  const { tab, count } = await idleSession({ restAfterSeconds: 60 })
  count(1)
  count(1)
  count(-1)
  await pass(5 * MINUTE)
  count(-1)
  await pass(59 * SECOND)
  expect(restOf(tab)).toBe('awake')
  await pass(2 * SECOND)
  expect(restOf(tab)).toBe('hidden')
  count(1)
  expect(restOf(tab)).toBe('awake')
})

test('a call that begins while the page is being asked keeps the tab awake and the session running', async () => {
  const { tab, chrome, count } = await idleSession({ restAfterSeconds: 60, parkAfterMinutes: 1 })
  chrome.handlers['Runtime.queryObjects'] = () => (count(1), count(-1), { objects: { objectId: '1' } })
  await pass(61 * SECOND)
  expect([restOf(tab), goalOf()]).toEqual(['awake', 'running'])
})

const note = (tab, values) => rig.store.dispatch({ type: 'activity-noted', changes: new Map([[tab, values]]) })
/** Each begins a use and returns its end. */
const USES = {
  'a running call': ({ count }) => (count(1), () => count(-1)),
  'a take-over': ({ tab }) => (rig.relay.actions.takeOver(tab), () => rig.relay.actions.handBack(tab)),
  'a dialog': ({ chrome, tab }) => (chrome.tabs.get(tab).openDialog('Sure?'), () => chrome.tabs.get(tab).closeDialog()),
  'a recording': ({ tab }) => (note(tab, { recording: true }), () => note(tab, { recording: false })),
  'the large view': ({ tab }) => (note(tab, { liveViewers: 1 }), () => note(tab, { liveViewers: 0 })),
  'playing media': ({ page }) => ((page.plays = true), () => (page.plays = false)),
  'a page that does not answer': ({ chrome, tab }) => (
    chrome.tabs.get(tab).spin(),
    () => chrome.tabs.get(tab).resume()
  ),
  'an edited page with a beforeunload handler'({ page }) {
    Object.assign(page, { isEdited: true, listeners: [{ type: 'beforeunload' }] })
    return () => (page.isEdited = false)
  },
  'a download'({ tab }) {
    const { root } = rig.openBrowsers.tab(tab).browser
    root.emit('Browser.downloadWillBegin', { guid: 'g', frameId: tab, suggestedFilename: 'a.zip' })
    return () => root.emit('Browser.downloadProgress', { guid: 'g', state: 'canceled' })
  },
  "a script's connection"() {
    let end
    void rig.leases.during('k', 'a script', () => new Promise((resolve) => (end = resolve)))
    return () => end()
  },
}

test.each(Object.keys(USES))('%s keeps a session from parking, until it ends', async (use) => {
  const end = USES[use](await idleSession({ parkAfterMinutes: 1 }))
  await pass(5 * MINUTE)
  expect(goalOf()).toBe('running')
  await end()
  await pass(2 * MINUTE)
  expect(goalOf()).toBe('stopped')
})

test("a session in the person's own Chrome never parks, as its tabs would not come back", async () => {
  await idleSession({ parkAfterMinutes: 1 }, 'extension')
  await pass(5 * MINUTE)
  expect(goalOf()).toBe('running')
})

test('a session is shown as parked only until it is started, stopped or no longer leased', async () => {
  const { lease } = await idleSession({})
  vi.useRealTimers()
  await rig.pool.park('k')
  expect(view()).toMatchObject({ status: 'stopped', parked: true, parkedTabs: [{ url: 'about:blank' }] })
  expect((await rig.pool.start('k')).placement).toMatchObject({ wasParked: true, reopened: 1 })
  expect(view()).toMatchObject({ status: 'running', parked: false, parkedTabs: [] })
  await rig.pool.park('k')
  await rig.pool.stop('k')
  expect(view().parked).toBe(false)
  await rig.pool.start('k')
  await rig.pool.park('k')
  rig.leases.end(lease)
  expect(view().parked).toBe(false)
})

test('a call that meets a session as it parks gets it back running', async () => {
  await idleSession({})
  vi.useRealTimers()
  const [, { placement }] = await Promise.all([rig.pool.park('k'), rig.pool.start('k')])
  expect(placement.reopened).toBe(1)
  expect(view()).toMatchObject({ status: 'running', parked: false, tabs: 1 })
})
