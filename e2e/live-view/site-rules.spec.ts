import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { WebSocketServer } from 'ws'
import { expect, test } from '../support/mcp'
import { tabIdOf } from '../support/yard'

const BLOCKED = 'net::ERR_BLOCKED_BY_CLIENT'

test("rules hold for navigations, redirects, popups and frames, beside the agent's own routes", async ({
  yard,
  site,
  home,
}) => {
  const reached = []
  site.route('/closed', (_, response, url) => (reached.push(url.search), response.end('reached')))
  const closed = (how) => `${site.crossSiteUrl}/closed?${how}`
  site.route('/redirect', (_, response) => response.writeHead(302, { location: closed('redirect') }).end())
  const attempts = async () =>
    (await yard.control.request('GET', '/api/timeline?owner=a')).filter(({ kind }) => kind === 'blocked')
  let expected = 0
  const isBlocked = (how) => expect.poll(async () => (await attempts()).length, how).toBe(++expected)

  const context = (await yard.playwright('a')).contexts()[0]
  const page = await context.newPage()
  await context.route('**/mocked', (route) => route.fulfill({ body: 'from the route' }))
  await context.route('**/rewritten', (route) => route.continue({ url: closed('rewritten') }))
  await page.goto(closed('before'))
  writeFileSync(join(home, 'config.json'), JSON.stringify({ siteRules: { a: { block: ['localhost'] } } }))
  await yard.control.request('GET', '/api/settings')
  await page.waitForURL('about:blank')

  for (const url of [closed('goto'), `${site.url}/redirect`, `${site.url}/rewritten`]) {
    const failed = page.waitForEvent('framenavigated')
    await expect(page.goto(url)).rejects.toThrow(BLOCKED)
    await Promise.all([failed, isBlocked(url)])
  }
  expect((await attempts())[0].text).toBe(`A site rule blocked ${site.crossSiteUrl}/closed`)
  await page.goto(`${site.url}/mocked`)
  expect(await page.textContent('body')).toBe('from the route')

  await page.goto(site.page(`<iframe src="${closed('frame')}"></iframe><a href="${closed('link')}">link</a>`))
  await isBlocked('frame')
  await page.click('a', { modifiers: ['ControlOrMeta'] })
  await isBlocked('ctrl-click')
  for (const features of ['', 'noopener']) {
    await page.evaluate(([url, features]) => void open(url, '_blank', features), [closed('popup'), features])
    await isBlocked(`popup ${features}`)
  }
  const middle = site.page(`<iframe src="${closed('nested')}"></iframe>`).replace('127.0.0.1', 'other.localhost')
  await yard.control.request('PATCH', '/api/settings', {
    siteRules: { a: { allow: ['127.0.0.1', '*.localhost'] }, '*': { block: ['everyone.localhost'] } },
  })
  await page.goto(site.page(`<iframe src="${middle}"></iframe>`))
  await isBlocked('a frame in a cross-site frame')
  await (await context.browser().newBrowserCDPSession()).send('Target.createTarget', { url: closed('created') })
  await isBlocked('a tab that is created at the address')

  const other = await (await yard.playwright('b')).contexts()[0].newPage()
  await other.goto(closed('other'))
  await expect(other.goto(site.url.replace('127.0.0.1', 'everyone.localhost'))).rejects.toThrow(BLOCKED)
  await yard.post(`tabs/${await tabIdOf(other)}/assign`, { owner: 'a' })
  await yard.control.request('PATCH', '/api/settings', { siteRules: null })
  await page.goto(closed('after'))
  expect(reached).toEqual(['?before', '?other', '?after'])
})

test('a page that a service worker serves from a blocked host is left at once', async ({ yard, site }) => {
  site.file('/worker.js', 'text/javascript', `onfetch = (event) => event.respondWith(new Response('offline'))`)
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  await page.goto(site.crossSiteUrl)
  await page.evaluate(() => navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready))
  await page.goto(site.url)
  await yard.control.request('PATCH', '/api/settings', { siteRules: { '*': { block: ['localhost'] } } })
  await page.evaluate((url) => void (location.href = url), `${site.crossSiteUrl}/offline`)
  await expect.poll(() => page.url()).toBe('about:blank')
})

/** Tries each kind of request that a page or a worker has, with `name` in its path, and settles when all have ended. */
async function tryAll(origin, name) {
  const at = (kind) => `${origin}/hit?${name}-${kind}`
  const ended = (target) => new Promise((resolve) => (target.onload = target.onopen = target.onerror = resolve))
  const stream = new EventSource(at('stream'))
  const tries = [
    fetch(at('fetch'), { mode: 'no-cors' }),
    ended(new WebSocket(at('socket').replace('http', 'ws'))),
    ended(stream),
  ]
  if (globalThis.document) {
    navigator.sendBeacon(at('beacon'))
    const xhr = new XMLHttpRequest()
    xhr.open('GET', at('xhr'))
    xhr.send()
    const part = (tag, values) => ended(document.head.appendChild(Object.assign(document.createElement(tag), values)))
    tries.push(ended(xhr), part('script', { src: at('script') }), part('img', { src: at('image') }))
    tries.push(part('link', { rel: 'stylesheet', href: at('style') }))
  }
  await Promise.allSettled(tries)
  stream.close()
}

test('`block` covers every request of an open page and its workers, and `allow` all but its parts', async ({
  yard,
  site,
}) => {
  const reached = new Set()
  site.route('/hit', (_, response, url) => (reached.add(url.search.slice(1)), response.writeHead(404).end()))
  new WebSocketServer({ server: site.server }).on('connection', (_, { url }) => reached.add(url.split('?')[1]))
  const answer = `async ({ data, ports }) => (await (${tryAll})(...data), ports[0].postMessage(0))`
  const passOn = `onfetch = (event) => void (event.request.url.includes('through') && event.respondWith(fetch(event.request)))`
  site.file(
    '/worker.js',
    'text/javascript',
    `onmessage = ${answer}; onconnect = ({ ports }) => (ports[0].onmessage = onmessage); ${passOn}`,
  )
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  await page.goto(site.url)
  await page.evaluate(() => navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready))
  await page.goto(
    site.page(
      `<script>tryAll = ${tryAll}; worker = new Worker('/worker.js'); shared = new SharedWorker('/worker.js').port</script>`,
    ),
  )
  async function reachedUnder(rule, origin = site.crossSiteUrl) {
    await yard.control.request('PATCH', '/api/settings', { siteRules: { a: rule } })
    reached.clear()
    await page.evaluate(async (origin) => {
      await Promise.all(['page', 'through'].map((name) => tryAll(origin, name)))
      const workers = {
        worker: globalThis.worker,
        shared: globalThis.shared,
        service: navigator.serviceWorker.controller,
      }
      for (const [name, worker] of Object.entries(workers)) {
        const { port1, port2 } = new MessageChannel()
        worker.postMessage([origin, name], [port2])
        await new Promise((resolve) => (port1.onmessage = resolve))
      }
    }, origin)
    return [...reached].sort()
  }

  expect(await reachedUnder({})).toHaveLength(25)
  expect(await reachedUnder({ block: ['localhost'] })).toEqual([])
  const parts = ['page', 'through'].flatMap((name) => ['image', 'script', 'style'].map((kind) => `${name}-${kind}`))
  expect(await reachedUnder({ allow: ['127.0.0.1'] })).toEqual(parts)
  expect(await reachedUnder({ allow: ['127.0.0.1'] }, site.url)).toHaveLength(25)
  const entries = (await yard.control.request('GET', '/api/timeline?owner=a')).filter(({ kind }) => kind === 'blocked')
  // Once under each of the two rules.
  expect(entries.map(({ refusedHost }) => refusedHost)).toEqual(Array(2).fill(new URL(site.crossSiteUrl).host))
  expect(await reachedUnder({})).toHaveLength(25)
})

test.describe('a Chrome that starts under a rule', () => {
  test.use({ settings: { siteRules: { a: { block: ['localhost'] } } } })

  test('loads no page ahead', async ({ yard, site }) => {
    const reached = []
    site.route('/ahead', (request, response) => (reached.push(request.url), response.end()))
    const page = await (await yard.playwright('a')).contexts()[0].newPage()
    const session = await page.context().newCDPSession(page)
    const isOff = new Promise((resolve) =>
      session.on('Preload.preloadEnabledStateUpdated', ({ disabledByPreference }) => resolve(disabledByPreference)),
    )
    await session.send('Preload.enable')
    const rules = { prefetch: [{ urls: [`${site.crossSiteUrl}/ahead`] }] }
    await page.goto(site.page(`<script type="speculationrules">${JSON.stringify(rules)}</script>`))
    expect([await isOff, reached]).toEqual([true, []])
  })
})

for (const client of ['raw', 'playwright'])
  test(`no socket gets out from the first line of a new frame, popup or worker: ${client}`, async ({ yard, site }) => {
    const outcomes = {}
    site.route(
      '/outcome',
      (_, response, url) => (Object.assign(outcomes, Object.fromEntries(url.searchParams)), response.end()),
    )
    new WebSocketServer({ server: site.server })
    await yard.post('site-rules', { owner: '*', rule: { block: ['bank.localhost'] } })
    const tries = (name) => `const socket = new WebSocket('ws://bank.localhost:${new URL(site.url).port}')
      socket.onopen = socket.onerror = ({ type }) => fetch('/outcome?${name}=' + type)`
    const script = (name, code = tries(name)) => site.file(`/${name}.js`, 'text/javascript', code)
    const page = (name, options = {}) => site.page(`<script>${tries(name)}</script>`, options)
    const url = site.page(`<iframe src="${page('frame', { crossSite: true })}"></iframe><script>
      open('${page('popup')}')
      new Worker('${script('worker')}')
      new Worker('${script('outer', `new Worker('${script('inner')}')`)}')
      new SharedWorker('${script('shared')}')
      navigator.serviceWorker.register('${script('service')}')
    </script>`)
    const connection = await yard[client]('a')
    const open = async () => {
      if (client === 'raw') return connection.open(url)
      await (await connection.contexts()[0].newPage()).goto(url)
    }
    const refused = (...names) => Object.fromEntries(names.map((name) => [name, 'error']))
    await open()
    await expect.poll(() => outcomes).toEqual(refused('frame', 'popup', 'worker', 'inner', 'shared', 'service'))

    await test.step('nor from a shared worker that starts again', async () => {
      for (const { id } of (await yard.state()).tabs) await yard.post(`tabs/${id}/close`)
      delete outcomes.shared
      await open()
      await expect.poll(() => outcomes).toMatchObject(refused('shared'))
    })
  })

test('an MCP agent is told of a refused host, and of an open page or frame that a new rule closes', async ({
  yard,
  site,
  mcp,
}) => {
  await yard.control.request('PATCH', '/api/settings', {
    siteRules: { k: { allow: ['127.0.0.1', 'frame.localhost'] } },
  })
  const agent = await mcp(['--key', 'k'])
  await agent.open(site.page(`<iframe src="${site.url.replace('127.0.0.1', 'frame.localhost')}/inner"></iframe>`))
  const told = await agent.call('browser_evaluate', { function: `() => fetch('${site.crossSiteUrl}').catch(String)` })
  expect(told).toContain(`refused your page's request to "${new URL(site.crossSiteUrl).host}"`)
  await yard.control.request('PATCH', '/api/settings', { siteRules: { k: { allow: ['127.0.0.1'] } } })
  const { parts } = yard.parts.openBrowsers.tab((await yard.state()).tabs[0].id)
  const frameUrl = async () =>
    (await [...parts.frames][0]?.send('Page.getFrameTree'))?.frameTree.frame.url ?? 'about:blank'
  await expect.poll(frameUrl).toBe('about:blank')
  await yard.control.request('PATCH', '/api/settings', { siteRules: { k: { block: ['127.0.0.1'] } } })
  expect(await agent.call('browser_snapshot')).toContain('A site rule closed your page on "127.0.0.1')
  await expect.poll(() => agent.tabs()).toEqual(['about:blank'])
})
