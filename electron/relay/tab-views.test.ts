// What a client is told of tabs that are stuck, crash, or change hands while it sets them up.
import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createRig, seededRandom, settle } from './testing/rig'

const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }

let rig, chrome
beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'] })
  rig = createRig({ holdTimeoutMs: 5000 })
  ;({ chrome } = await rig.addBrowser())
})
afterEach(async () => {
  await rig.close()
  vi.useRealTimers()
})

const pass = async (ms) => (await vi.advanceTimersByTimeAsync(ms), settle())
const healthOf = ({ id }) => rig.store.state.tabs.get(id).health

/** The sessions that a client has now, by target id. */
function sessionsOf({ messages }) {
  const sessions = new Map()
  for (const { method, params } of messages) {
    if (method === 'Target.attachedToTarget') sessions.set(params.sessionId, params.targetInfo.targetId)
    if (method === 'Target.detachedFromTarget') sessions.delete(params.sessionId)
  }
  return [...sessions].map(([sessionId, targetId]) => ({ sessionId, targetId }))
}

async function unclaimedTab(url = 'https://a.test/') {
  const tab = chrome.openTab(url)
  await pass(500)
  return tab
}

async function library(id = 'agent', filter = undefined) {
  const client = await rig.connect(id)
  await client.send('Target.setAutoAttach', { ...AUTO_ATTACH, filter })
  return client
}

test.each([
  ['spins', (tab) => tab.spin(), (tab) => tab.resume()],
  [
    'waits for a server',
    (tab) => tab.startNavigation('https://slow.test/'),
    (tab) => tab.navigate('https://slow.test/'),
  ],
  ['shows a dialog', (tab) => tab.openDialog('Hi'), (tab) => tab.closeDialog()],
  ['has crashed', (tab) => tab.crash(), (tab) => tab.navigate(tab.url)],
])('a connect does not wait for a tab that %s, which is announced when it recovers', async (_, spoil, cure) => {
  const [stuck, well] = [await unclaimedTab(), await unclaimedTab()]
  spoil(stuck)
  await pass(5000)
  const connecting = library()
  await settle()
  await pass(1)
  const client = await connecting
  expect(sessionsOf(client)).toMatchObject([{ targetId: well.id }])
  cure(stuck)
  await settle()
  expect(sessionsOf(client)).toMatchObject([{ targetId: well.id }, { targetId: stuck.id }])
})

test('a tab whose first response has not come is announced with its first document', async () => {
  const tab = await unclaimedTab('')
  const connecting = library()
  await settle()
  await pass(1000)
  const client = await connecting
  expect(sessionsOf(client)).toEqual([])
  tab.navigate('https://slow.test/')
  await settle()
  expect(sessionsOf(client)).toMatchObject([{ targetId: tab.id }])
})

test('a tab that freezes during set-up is withdrawn, and one that freezes after it is not', async () => {
  const [early, late] = [await unclaimedTab(), await unclaimedTab()]
  const client = await library()
  early.spin()
  const setUps = sessionsOf(client).map(({ sessionId }) => client.send('Page.enable', {}, sessionId).catch(String))
  late.spin()
  await pass(2000)
  expect(await Promise.all(setUps)).toEqual(['Error: Target closed', {}])
  await pass(20_000)
  expect(sessionsOf(client)).toMatchObject([{ targetId: late.id }])
})

test('a spinning tab is unresponsive within 10 s, also if it was told to reload, and a slow load is not', async () => {
  const client = await rig.connect('agent')
  const opened = [await client.open(), await client.open(), await client.open()]
  const tabs = opened.map(({ targetId }) => chrome.tabs.get(targetId))
  await settle()
  chrome.handlers['Page.reload'] = ({ tab }) => tab.startNavigation(tab.url)
  tabs[0].spin()
  tabs[1].spin()
  for (const { sessionId } of opened.slice(1)) await client.send('Page.reload', {}, sessionId)
  await pass(10_000)
  expect(tabs.map(healthOf)).toEqual(['unresponsive', 'unresponsive', 'ok'])
  await pass(60_000)
  expect(healthOf(tabs[2])).toBe('unresponsive')

  const unblocking = Promise.all(tabs.map(({ id }) => rig.relay.actions.unblock(id)))
  await pass(3000)
  await unblocking
  expect(tabs.map(healthOf)).toEqual(['ok', 'ok', 'ok'])
})

test.each([
  ['the person', 'pages', undefined, true],
  ['the client itself', 'pages', undefined, false],
  ['the person', 'tabs', [{ type: 'tab' }], false],
])('after %s reloads a crashed tab, a client that attaches to %s', async (who, _, filter, getsNewSession) => {
  const client = await library('agent', filter)
  const { targetId } = await client.send('Target.createTarget', { url: 'https://a.test/' })
  const [{ sessionId }] = sessionsOf(client)
  chrome.tabs.get(targetId).crash()
  await settle()
  await (who === 'the person' ? rig.relay.actions.unblock(targetId) : client.send('Page.reload', {}, sessionId))
  await settle()
  expect(sessionsOf(client).map((session) => session.sessionId !== sessionId)).toEqual([getsNewSession])
})

test('a page whose set-up timed out at the gate is announced again when the pause ends', async () => {
  await unclaimedTab()
  const client = await library()
  const [first] = sessionsOf(client)
  rig.relay.actions.pause('agent')
  const setUp = client.send('Page.enable', {}, first.sessionId).catch(String)
  await pass(5000)
  expect([await setUp, sessionsOf(client)]).toEqual([expect.stringContaining('paused agent'), [first]])
  rig.relay.actions.resume('agent')
  await settle()
  expect(sessionsOf(client)).toEqual([{ ...first, sessionId: expect.not.stringMatching(`^${first.sessionId}$`) }])
})

test.each([
  ['resumes it', (client, sessionId) => client.send('Runtime.runIfWaitingForDebugger', {}, sessionId)],
  ['detaches', (client, sessionId) => client.send('Target.detachFromTarget', { sessionId })],
  ['leaves', (client) => client.close()],
  ['has taken 10 s', () => pass(10_000)],
])('a new tab stays paused through its owner’s set-up, until the owner %s', async (_, finish) => {
  const client = await library()
  const tab = chrome.tabs.get((await client.send('Target.createTarget', { url: 'https://a.test/' })).targetId)
  const [{ sessionId }] = sessionsOf(client)
  await client.send('Fetch.enable', {}, sessionId)
  expect(tab.isPaused).toBe(true)
  await finish(client, sessionId)
  await settle()
  expect(tab.isPaused).toBe(false)
})

test.each([
  ['older than the navigation is followed by it again', 'EMPTY', ['Page.frameNavigated', 'Page.frameAttached']],
  ['that shows the navigation is followed by nothing', 'LOADED', []],
])('an overtaken frame tree %s', async (_, loaderId, repeated) => {
  const client = await rig.connect('agent')
  const { targetId, sessionId } = await client.open()
  const tab = chrome.tabs.get(targetId)
  await client.send('Page.enable', {}, sessionId)
  const from = client.messages.length
  const release = chrome.outbox.delay('Page.getFrameTree')
  tab.loaderId = loaderId
  void client.send('Page.getFrameTree', {}, sessionId)
  tab.emit('Page.frameNavigated', { frame: { ...tab.frame, loaderId: 'LOADED' } })
  tab.emit('Page.frameAttached', { frameId: 'CHILD', parentFrameId: tab.id })
  await settle()
  release()
  await settle()
  const heard = client.messages.slice(from).map(({ method }) => method ?? 'tree')
  expect(heard).toEqual(['Page.frameNavigated', 'Page.frameAttached', 'tree', ...repeated])
})

const KINDS = 'create create popup use use assign release close crash spin dialog reconnect settle settle wait'
const actions = fc.array(fc.tuple(fc.constantFrom(...KINDS.split(' ')), fc.nat(2), fc.nat(5)), {
  maxLength: 30,
  size: 'max',
})

test('in any order of events, only owners drive, every command is answered, and each client ends with its own tabs', async () => {
  let commandsChecked = 0
  const property = fc.asyncProperty(actions, fc.nat(), async (steps, seed) => {
    await rig.close()
    rig = createRig()
    ;({ chrome } = await rig.addBrowser())
    chrome.outbox.shuffle(seededRandom(seed))
    const [pending, trespasses] = [new Set(), []]
    const send = (client, ...command) => {
      const answer = client.send(...command).catch(() => {})
      const entry = { client, command }
      pending.add(entry)
      void answer.then(() => pending.delete(entry))
    }
    const connect = async (id) => {
      const client = await rig.connect(id, { offers: id !== 'c' })
      send(client, 'Target.setAutoAttach', AUTO_ATTACH)
      return client
    }
    const names = ['a', 'b', 'c']
    const clients = await Promise.all(names.map(connect))
    chrome.handlers['Fetch.enable'] = ({ tab, params }) => {
      commandsChecked++
      if (rig.store.state.tabs.get(tab.id).owner !== params.by) trespasses.push(params)
    }
    for (const [kind, who, which] of steps) {
      const client = clients[who]
      const tab = [...chrome.tabs.values()].at(which % chrome.tabs.size)
      const isKnown = rig.store.state.tabs.has(tab?.id)
      const isFree = isKnown && tab.state === 'running'
      // Any session that it was ever given, so also ones that it has lost.
      const { sessionId } = client.events('Target.attachedToTarget').at(-1 - (which % 2)) ?? {}
      if (kind === 'create') send(client, 'Target.createTarget', { url: 'https://a.test/' })
      if (kind === 'popup' && isFree) chrome.openTab('https://b.test/', { opener: tab })
      if (kind === 'use' && sessionId) send(client, 'Fetch.enable', { by: names[who] }, sessionId)
      if (kind === 'assign' && isKnown) rig.relay.actions.assign(tab.id, names[who])
      if (kind === 'release' && isKnown) rig.relay.actions.release(tab.id)
      if (kind === 'close' && tab) chrome.closeTab(tab)
      if (kind === 'crash' && isFree) tab.crash()
      if (kind === 'spin' && isFree) tab.spin()
      if (kind === 'dialog' && isFree) tab.openDialog('Hi')
      if (kind === 'reconnect') clients[who] = (client.close(), await connect(names[who]))
      if (kind === 'settle') await settle()
      else await (kind === 'wait' ? pass(3000) : Promise.resolve())
    }
    for (const tab of chrome.tabs.values()) tab.navigate(tab.url)
    await pass(15_000)

    expect(trespasses).toEqual([])
    expect([...pending].filter(({ client }) => !client.closedWith)).toEqual([])
    expect([...chrome.tabs.values()].filter(({ isPaused }) => isPaused)).toEqual([])
    const tabs = [...rig.store.state.tabs.values()]
    expect(tabs.map(({ id }) => id).sort()).toEqual([...chrome.tabs.keys()].sort())
    for (const [index, name] of names.entries()) {
      const due = tabs.filter(
        ({ owner, pastOwners, barred }) =>
          owner === name || (!owner && !barred.includes(name) && (name !== 'c' || pastOwners.includes(name))),
      )
      expect(
        sessionsOf(clients[index])
          .map(({ targetId }) => targetId)
          .sort(),
      ).toEqual(due.map(({ id }) => id).sort())
    }
    // Nothing that the clients were given stays attached in Chrome once they have gone.
    const given = clients.flatMap((client) =>
      client.events('Target.attachedToTarget').map(({ sessionId }) => sessionId),
    )
    for (const client of clients) client.close()
    await settle()
    expect(given.filter((id) => chrome.sessions.has(id))).toEqual([])
  })
  await fc.assert(property, { seed: 9, numRuns: 150 })
  expect(commandsChecked).toBeGreaterThan(20)
})
