import { afterEach, beforeEach, expect, test } from 'vitest'
import { isPaused } from '../state/owners'
import { snapshot } from '../state/snapshot'
import { emptyState, transition } from '../state/transition'
import { createRig, settle } from './testing/rig'

let rig, chrome
beforeEach(async () => {
  rig = createRig()
  ;({ chrome } = await rig.addBrowser())
})
afterEach(() => rig.close())

test('help, approvals, dialogs and pairings are rows of one table, and a tab takes its rows with it', async () => {
  const { store, relay } = rig
  const client = await rig.connect('a')
  const { targetId: tab, sessionId } = await client.open()
  const kinds = async () => (await settle(), snapshot(store.state).waits.map(({ kind }) => kind))
  const helped = client.send('Tabyard.requestHelp', { reason: 'Sign in' }, sessionId).catch(String)
  await settle()
  const decided = relay.approvals.ask({ kind: 'click', tab, owner: 'a', what: 'Pay' }, new AbortController().signal)
  store.dispatch({ type: 'pairing-changed', pairing: { key: 'k', name: 'Edge', approved: false } })
  chrome.tabs.get(tab).openDialog('Sure?')
  expect(await kinds()).toEqual(['help', 'approval', 'pairing', 'dialog'])
  expect(snapshot(store.state).waits[1]).toMatchObject({ owner: 'a', tab, text: 'Pay', deadline: expect.any(Number) })

  relay.actions.release(tab)
  expect(await kinds()).toEqual(['pairing', 'dialog'])
  expect([(await decided).outcome, await helped]).toEqual(['withdrawn', expect.stringContaining('Error')])
  chrome.closeTab(chrome.tabs.get(tab))
  store.dispatch({ type: 'pairing-changed', pairing: { key: 'k', name: 'Edge', approved: true } })
  expect(await kinds()).toEqual([])
})

test('neither a release nor an undo leaves a claim, until the person hands the tab over again', async () => {
  const { actions } = rig.relay
  const clients = { a: await rig.connect('a'), wrong: await rig.connect('wrong'), other: await rig.connect('other') }
  const { targetId: tab } = await clients.a.open()
  async function seenBy() {
    const names = []
    for (const [name, client] of Object.entries(clients))
      if ((await client.send('Target.getTargets')).targetInfos.some(({ targetId }) => targetId === tab))
        names.push(name)
    return names
  }
  actions.assign(tab, 'wrong')
  actions.undo(tab)
  actions.release(tab)
  expect(await seenBy()).toEqual(['other'])
  actions.undo(tab)
  expect(await seenBy()).toEqual(['a'])
  actions.assign(tab, 'wrong')
  expect(await seenBy()).toEqual(['wrong'])
})

test('resuming a subagent during "pause all" frees it alone, until its session is paused again', () => {
  const owners = ['k', 'k~a', 'k~b']
  const subagents = new Map(owners.slice(1).map((owner) => [owner, { owner }]))
  let state = { ...emptyState, sessions: new Map([['k', {}]]), subagents }
  const pausedAfter = (type, owner) => (
    (state = transition(state, { type, owner })),
    owners.filter((each) => isPaused(state, each))
  )
  pausedAfter('all-paused')
  expect(pausedAfter('owner-resumed', 'k~a')).toEqual(['k', 'k~b'])
  expect(pausedAfter('owner-resumed', 'k~b')).toEqual(['k'])
  expect(pausedAfter('owner-paused', 'k')).toEqual(owners)
})
