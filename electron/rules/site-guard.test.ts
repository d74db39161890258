import { afterEach, expect, test } from 'vitest'
import { createRig, settle } from '../relay/testing/rig'
import { withEmptyPages } from '../sessions/pages/empty-pages'
import { SiteGuard } from './site-guard'

let rig
afterEach(() => rig.close())

/** An agent's tab under these rules. `request` plays one request of it, and says what the host did with it. */
async function guarded(siteRules, kind = 'shared') {
  rig = createRig({ siteRules })
  const guard = new SiteGuard(rig.relay, rig.settings)
  const blocked = []
  guard.on('refused', ({ url }) => blocked.push(url))
  const { chrome } = await rig.addBrowser({ kind })
  const { targetId } = await (await rig.connect('a')).open()
  await settle()
  const tab = rig.openBrowsers.tab(targetId)
  const session = kind === 'shared' ? chrome.root : chrome.sessions.get(tab.session.id)
  const fetches = () => chrome.received.filter((each) => each.session === session && each.method.startsWith('Fetch.'))
  const answerTo = (requestId) => fetches().find(({ params }) => params.requestId === requestId)?.method ?? 'waits'
  async function request(url, resourceType = 'Document', method = 'GET') {
    const { patterns = [] } = fetches().findLast((each) => /able$/.test(each.method))?.params ?? {}
    if (!patterns.some((each) => (each.resourceType ?? resourceType) === resourceType)) return 'not intercepted'
    const event = { requestId: url, frameId: targetId, resourceType, request: { url, method, headers: {} } }
    chrome.emit(session, 'Fetch.requestPaused', event)
    await settle()
    return answerTo(url)
  }
  return { guard, chrome, tab, blocked, request, answerTo }
}

test('with no rules nothing is intercepted', async () => {
  const { chrome } = await guarded({})
  expect(chrome.paramsOf('Fetch.enable')).toEqual([])
})

test.each(['shared', 'remote'])('a %s browser refuses a blocked page, but not to the person', async (kind) => {
  const { tab, request, blocked } = await guarded({ a: { block: ['bank.test'] } }, kind)
  expect(await request('https://shop.test/')).toBe('Fetch.continueRequest')
  expect(await request('https://bank.test/')).toBe('Fetch.failRequest')
  rig.relay.actions.takeOver(tab.id)
  expect(await request('https://bank.test/person')).toBe('Fetch.continueRequest')
  expect(blocked).toEqual(['https://bank.test/'])
})

test("`block` covers every request, `allow` all but a page's parts, and each host is reported once", async () => {
  const { request, blocked } = await guarded({
    a: { allow: ['shop.test', 'bank.test'] },
    '*': { block: ['bank.test'] },
  })
  const types = ['XHR', 'Fetch', 'Ping', 'EventSource', 'Other', 'Script', 'Stylesheet', 'Image', 'Font', 'Media']
  async function passed(host) {
    const answers = []
    for (const type of types) answers.push(await request(`https://${host}/${type}`, type))
    return types.filter((_, at) => answers[at] === 'Fetch.continueRequest')
  }
  expect([await passed('shop.test'), await passed('cdn.test'), await passed('bank.test')]).toEqual([
    types,
    types.slice(5),
    [],
  ])
  expect(blocked).toEqual(['https://cdn.test/XHR', 'https://bank.test/XHR'])
  expect(rig.relay.inbox.take('a').map(({ content }) => /"(.*)"/.exec(content.note)[1])).toEqual([
    'cdn.test',
    'bank.test',
  ])
})

test('an open page is left when a rule, a hand-back or a handoff closes it', async () => {
  const { chrome, tab } = await guarded({ b: { block: ['news.test'] } })
  const page = chrome.tabs.get(tab.id)
  const after = async (url, step) => (page.navigate(url), await settle(), step(), await settle(), page.url)
  const { actions } = rig.relay
  await rig.connect('b')
  const block = () => rig.settings.update({ siteRules: { a: { block: ['bank.test'] }, b: { block: ['news.test'] } } })
  expect(await after('https://bank.test/', block)).toBe('about:blank')
  actions.takeOver(tab.id)
  expect(await after('https://bank.test/', () => {})).toBe('https://bank.test/')
  expect(await after('https://bank.test/', () => actions.handBack(tab.id))).toBe('about:blank')
  expect(await after('https://news.test/', () => actions.assign(tab.id, 'b'))).toBe('about:blank')
})

test('a request waits for its approval, and is refused when the host stops', async () => {
  const { guard, request, answerTo } = await guarded({ a: { askBeforeRequest: ['DELETE *'] } })
  expect(await request('https://shop.test/1', 'XHR', 'DELETE')).toBe('waits')
  rig.relay.approvals.answer([...rig.store.state.waits.keys()][0], { allow: true })
  expect(await request('https://shop.test/2', 'XHR', 'DELETE')).toBe('waits')
  await guard.close()
  expect(['https://shop.test/1', 'https://shop.test/2'].map(answerTo)).toEqual([
    'Fetch.continueRequest',
    'Fetch.failRequest',
  ])
})

test('rules and ask-first still hold on a remote tab that was restored', async () => {
  const { tab, request } = await guarded({ a: { block: ['bank.test'], askBeforeRequest: ['* shop.test'] } }, 'remote')
  tab.isRebuildingHistory = true
  const visit = await withEmptyPages(tab.session, () => request('https://shop.test/earlier'))
  tab.isRebuildingHistory = false
  expect(await request('https://bank.test/')).toBe('Fetch.failRequest')
  expect(await request('https://shop.test/', 'XHR', 'DELETE')).toBe('waits')
  expect(visit).toBe('Fetch.fulfillRequest')
})

test("a remote's new shared worker runs only once its requests and its sockets are guarded", async () => {
  const { chrome, tab } = await guarded({ a: { block: ['bank.test'], askBeforeRequest: ['* shop.test'] } }, 'remote')
  chrome.tabs.get(tab.id).navigate('https://shop.test/')
  await settle()
  const targetInfo = { targetId: 'WORKER', type: 'shared_worker', url: 'https://shop.test/worker.js' }
  const parents = [...chrome.sessions.values()].filter(({ autoAttach }) =>
    autoAttach?.filter.some(({ type }) => type === 'shared_worker'),
  )
  for (const parent of parents) {
    const sessionId = `WORKER-${parent.id}`
    chrome.sessions.set(sessionId, { id: sessionId, parent, type: 'worker', domains: new Set() })
    chrome.emit(parent, 'Target.attachedToTarget', { sessionId, targetInfo, waitingForDebugger: true })
  }
  await settle()
  const sent = chrome.received.filter(({ session }) => session.type === 'worker').map(({ method }) => method)
  expect(sent.slice(0, sent.indexOf('Runtime.runIfWaitingForDebugger') + 1)).toEqual(
    expect.arrayContaining([
      'Fetch.enable',
      'Network.emulateNetworkConditionsByRule',
      'Runtime.runIfWaitingForDebugger',
    ]),
  )
})
