// The extension is scripted here, for the races and silences that a real one cannot be made to produce.
import { EventEmitter } from 'node:events'
import { afterEach, expect, test, vi } from 'vitest'
import { matchesGlob } from '../../../shared/glob'
import { Browser } from '../browser'
import { ExtensionTransport } from './extension-transport'
import { Link } from './link'
import { isSharedDomain } from './site-data'

const settle = () => new Promise((resolve) => setImmediate(resolve))

let link
afterEach(() => {
  link?.close('The test is over.')
  vi.useRealTimers()
})

/** One shared tab. Every request is answered at once, but for those with this method, which wait for `answer`. */
async function start(slowMethod = 'Runtime.evaluate') {
  const ws = Object.assign(new EventEmitter(), { close: vi.fn(), terminate: vi.fn() })
  const say = (message) => ws.emit('message', Buffer.from(JSON.stringify(message)))
  const requests = []
  const slowIds = []
  ws.send = (json) => {
    const { type, id, name, params } = JSON.parse(json)
    if (type !== 'request') return
    requests.push([params.method ?? name, params.params])
    if (params.method === slowMethod) slowIds.push(id)
    else queueMicrotask(() => say({ type: 'answer', id, result: {} }))
  }
  link = new Link(ws)
  const browser = new Browser('extension:test', new ExtensionTransport(link, { product: 'Chrome/150', userAgent: '' }))
  const info = { targetId: 'PAGE', url: 'https://shop.test/', title: '' }
  say({ type: 'shared', tab: 1, info, openedBy: 'person', owner: null, takenOver: false })
  await browser.start()
  await browser.attach()
  const event = async (method, params) => (say({ type: 'event', tab: 1, method, params }), settle())
  const answer = async (result) => (say({ type: 'answer', id: slowIds.pop(), result }), settle())
  return { browser, tab: browser.tabsById.get('PAGE'), requests, event, answer, ws }
}

test('an extension that is silent past its pings goes, and its pending calls are rejected', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  const { browser, tab, ws } = await start()
  const closed = vi.fn()
  browser.on('closed', closed)
  const pending = tab.session.send('Runtime.evaluate', { expression: '1' })
  vi.advanceTimersByTime(30_000)
  expect(closed).not.toHaveBeenCalled()
  vi.advanceTimersByTime(10_000)
  await expect(pending).rejects.toThrow('The extension stopped answering.')
  expect(closed).toHaveBeenCalledExactlyOnceWith('The extension stopped answering.')
  expect(ws.terminate).toHaveBeenCalled()
})

test('a large result arrives whole, whether it is passed on to a client or read by the host', async () => {
  const { tab, answer } = await start()
  const result = { result: { value: `${'é'.repeat(100_000)}","sessionId":"OTHER"}` } }
  const asked = tab.session.send('Runtime.evaluate', { expression: 'text' })
  await answer(result)
  expect(await asked).toEqual(result)

  const session = await tab.openSession()
  session.passThrough = vi.fn()
  session.forward(7, 'Runtime.evaluate', { expression: 'text' })
  await answer(result)
  const [message] = session.passThrough.mock.lastCall
  expect(message).toMatchObject({ id: 7, sessionId: session.id, body: { id: 7, result, sessionId: session.id } })

  const read = new Promise((resolve) => link.request('command', { tab: 1, method: 'Runtime.evaluate' }, resolve))
  await answer(result)
  expect((await read).result).toEqual(result)
})

test("the tab is reset when its last agent leaves, and only the host's set-up is made again", async () => {
  const { tab, requests } = await start()
  await tab.session.send('Page.startScreencast', { quality: 50 })
  const [first, second] = [await tab.openSession(), await tab.openSession()]
  await first.send('Network.enable')
  await first.detach()
  expect(requests.map(([name]) => name)).not.toContain('reset')
  await second.detach()
  expect(requests.slice(requests.findIndex(([name]) => name === 'reset')).map(([name]) => name)).toEqual([
    'reset',
    'Page.enable',
    'Target.setAutoAttach',
    'Page.stopScreencast',
    'Page.startScreencast',
  ])
})

test("a request passes its owner first, and the host's rules then see the address that it was given", async () => {
  const { tab, requests, event } = await start()
  const owner = await tab.openSession()
  const seen = []
  for (const [name, session] of Object.entries({ host: tab.session, owner })) {
    await session.send('Fetch.enable')
    session.on('Fetch.requestPaused', ({ request }) => seen.push([name, request.url]))
  }
  await event('Fetch.requestPaused', { requestId: 'R', request: { url: 'https://shop.test/' } })
  await owner.send('Fetch.continueRequest', { requestId: 'R', url: 'https://bank.test/' })
  await expect(owner.send('Fetch.continueRequest', { requestId: 'R' })).rejects.toThrow('Invalid InterceptionId')
  expect(seen).toEqual([
    ['owner', 'https://shop.test/'],
    ['host', 'https://bank.test/'],
  ])
  expect(requests.map(([name]) => name)).not.toContain('Fetch.continueRequest')
  await tab.session.send('Fetch.continueRequest', { requestId: 'R' })
  expect(requests.at(-1)).toEqual(['Fetch.continueRequest', { requestId: 'R', url: 'https://bank.test/' }])
})

test.each([
  ['*', '', true],
  ['*/a?c', 'https://x/abc', true],
  ['*/a\\?c', 'https://x/abc', false],
  ['*/a\\?c*', 'https://x/a?c=1', true],
  ['https://x/', 'https://x/more', false],
  ['*a*a*a*a*a*a*b', 'a'.repeat(5000), false],
])('the pattern %s', (pattern, url, matches) => expect(matchesGlob(pattern, url)).toBe(matches))

test.each([
  ['mail.example.com', true],
  ['.example.com', true],
  ['example.com', false],
  ['.ample.com', false],
  ['bank.example.com', false],
  ['', false],
])('a cookie of %j, with mail.example.com shared', (domain, isShared) =>
  expect(isSharedDomain(['about:blank', 'https://mail.example.com/inbox'], domain)).toBe(isShared),
)
