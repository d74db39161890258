import { get } from 'node:http'
import fc from 'fast-check'
import { chromium } from 'playwright-core'
import { expect, test } from '../support/fixtures'
import { startPlainChrome } from '../support/plain-chrome'
import { handshake } from '../support/raw-client'
import { startYard } from '../support/yard'

const status = (url, headers = {}) =>
  new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)))
const bearer = (token) => ({ authorization: `Bearer ${token}` })

test('a foreign Origin or Host is refused, token or not', async ({ yard }) => {
  const foreign = [
    { origin: 'https://evil.test' },
    { origin: 'null' },
    { origin: 'http://localhost:1' },
    { host: 'evil.test' },
    { host: 'localhost.evil.test' },
  ]
  for (const header of foreign) {
    const headers = { ...header, ...bearer(yard.token) }
    for (const path of ['/', '/json/version', '/json/list', '/api/state', '/metrics'])
      expect(await status(yard.url + path, headers), path).toBe(403)
    for (const path of ['/cdp/a', '/api/events', '/extension'])
      expect(await handshake(yard.url + path, { headers }), path).toMatchObject({ status: 403 })
  }
  expect(await status(`${yard.url}/api/state`, { origin: yard.url, ...bearer(yard.token) })).toBe(200)
})

test('the control API needs its token, which a one-time code buys once', async ({ yard }) => {
  for (const headers of [{}, bearer('wrong'), bearer(yard.parts.guard.tokens.agent)]) {
    for (const path of ['/api/state', '/api/state/', '/%61pi/state', '/metrics', '/api/nope'])
      expect(await status(yard.url + path, headers), path).toBe(401)
    expect(await handshake(`${yard.url}/api/events`, { headers })).toMatchObject({ status: 401 })
  }
  const body = JSON.stringify(await yard.post('codes'))
  const trade = async () => (await fetch(`${yard.url}/token`, { method: 'POST', body })).json()
  expect([await trade(), await trade()]).toMatchObject([{ token: yard.token }, { error: { code: 'unauthorized' } }])
})

test('requireToken closes the agent endpoints', async ({ yard }) => {
  await yard.control.request('PATCH', '/api/settings', { requireToken: true })
  const { agentToken } = await yard.control.request('GET', '/api/host')
  for (const path of ['/json/version', '/json/list', '/json/close/x', '/cdp/a'])
    expect(await status(yard.url + path), path).toBe(401)
  for (const path of ['/cdp/a', '/devtools/page/x', '/playwright/a'])
    expect(await handshake(yard.url + path), path).toMatchObject({ status: 401 })
  expect(await handshake(yard.cdp('a'), { headers: bearer(agentToken) })).toEqual({ status: 101 })
  await chromium.connectOverCDP(`${yard.url}/cdp/b?token=${agentToken}`)
})

test('a host that listens beyond loopback always requires the agent token', async ({ home }) => {
  const yard = await startYard(home, { host: '0.0.0.0' })
  const { agent } = yard.parts.guard.tokens
  const results = [
    await status(`${yard.url}/json/list`),
    await status(`${yard.url}/json/list?token=${agent}`, { host: 'host.docker.internal:9988' }),
    await status(`${yard.url}/json/list?token=${agent}`, { host: 'evil.test' }),
  ]
  await yard.close()
  expect(results).toEqual([401, 200, 403])
})

test('a real page can neither read, drive nor frame the host, even from a rebound name', async ({ yard, site }) => {
  const opener = await yard.raw('opener')
  const { targetId } = await opener.open()
  await opener.close()
  const chrome = await startPlainChrome(['--host-resolver-rules=MAP rebound.test 127.0.0.1'])
  try {
    const page = await (await chromium.connectOverCDP(chrome.ws)).newPage()
    const attack = async ({ host, tab }) => {
      const close = `${host}/json/close/${tab}`
      const read = (path) =>
        fetch(host + path).then(
          (response) => response.ok,
          () => false,
        )
      const socket = (path) =>
        new Promise((resolve) =>
          Object.assign(new WebSocket(host.replace('http', 'ws') + path), {
            onopen: () => resolve(true),
            onerror: () => resolve(false),
          }),
        )
      const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties))
      await fetch(close, { mode: 'no-cors', referrerPolicy: 'no-referrer' }).catch(() => {})
      await new Promise((onerror) => add('img', { src: close, onerror }))
      for (const method of ['get', 'post']) {
        const frame = add('iframe', { name: method })
        await new Promise(
          (onload) => ((frame.onload = onload), add('form', { action: close, method, target: method }).submit()),
        )
      }
      await new Promise((onload) => add('iframe', { name: 'dashboard', src: `${host}/`, onload }))
      return Promise.all([
        ...['/json/list', '/json/version', '/api/state', '/extensions/status'].map(read),
        ...['/cdp/evil', `/devtools/page/${tab}`, '/extension', '/playwright/evil'].map(socket),
      ])
    }
    await page.goto(site.page('<body>'))
    expect(await page.evaluate(attack, { host: yard.url, tab: targetId })).toEqual(Array(8).fill(false))
    expect(page.frames().at(-1).url()).toBe('chrome-error://chromewebdata/')

    // As after DNS rebinding: the page's own origin leads to the host.
    const rebound = yard.url.replace('127.0.0.1', 'rebound.test')
    await page.route(`${rebound}/attacker`, (route) => route.fulfill({ contentType: 'text/html', body: '<body>' }))
    await page.goto(`${rebound}/attacker`)
    expect(await page.evaluate(attack, { host: rebound, tab: targetId })).toEqual(Array(8).fill(false))
    expect(await yard.state()).toMatchObject({ clients: [], tabs: [{ id: targetId }] })
  } finally {
    await chrome.close()
  }
})

test('any body gets a result or a clear refusal from the control API, never a failure', async ({ yard }) => {
  const { targetId } = await (await yard.raw('a')).open()
  const paths = ['assign', 'answer', 'dialog']
    .map((action) => `tabs/${targetId}/${action}`)
    .concat('clients/b/kill', 'gc', 'extensions/x/approve', 'sessions/x/assign')
  const fields = fc.dictionary(
    fc.constantFrom('owner', 'outcome', 'note', 'accept', 'closeTabs', 'dryRun', '__proto__'),
    fc.jsonValue({ maxDepth: 1 }),
  )
  const property = fc.asyncProperty(
    fc.constantFrom(...paths),
    fc.oneof(
      fc.string(),
      fc.json(),
      fields.map((value) => JSON.stringify(value)),
    ),
    async (path, body) => {
      const response = await fetch(`${yard.url}/api/${path}`, { method: 'POST', headers: bearer(yard.token), body })
      const { error } = await response.json()
      expect(response.status).toBeLessThan(500)
      expect(typeof error?.message).toBe(response.ok ? 'undefined' : 'string')
    },
  )
  await fc.assert(property, { seed: 5, numRuns: 200 })
})

test('a deep, long or very wrong body gets a short refusal from every route, and a long list works', async ({
  yard,
}) => {
  const send = async (method, path, body) => {
    const response = await fetch(yard.url + path, { method, headers: bearer(yard.token), body })
    return { status: response.status, text: await response.text() }
  }
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`
  const lists = (length) =>
    ['only', 'sites', 'to', 'extraChromeArgs'].map((name) => ({ [name]: Array(length).fill(1) }))
  const bodies = [
    `{"port": ${deep}, "owner": "a", "rule": {"block": ${deep}}}`,
    ...[...lists(5000), lists(300_000)[0], { ['x'.repeat(500_000)]: 1, owner: 'y'.repeat(500_000) }].map((body) =>
      JSON.stringify(body),
    ),
  ]
  const routes = yard.parts.http.routes.filter(
    ({ method, path }) => /^(POST|PATCH|PUT)$/.test(method) && path !== '/api/quit',
  )
  for (const { method, path } of routes)
    for (const body of bodies) {
      const { status, text } = await send(method, path.replace(/:\w+(\{[^}]*\})?/g, 'x'), body)
      expect([status < 500, text.length < 5000], `${path}: ${text.slice(0, 200)}`).toEqual([true, true])
    }

  const hosts = (length) => Array.from({ length }, (_, index) => `ads-${index}.tracker.example`)
  const save = (block) => send('POST', '/api/site-rules', JSON.stringify({ owner: '*', rule: { block } }))
  expect(await save(hosts(100_001))).toEqual({ status: 400, text: expect.stringContaining('more than 100,000') })
  expect((await save(hosts(100_000))).status).toBe(200)
  const { text } = await send('GET', '/api/site-rules/check?url=https://a.ads-99999.tracker.example')
  expect(JSON.parse(text)).toMatchObject({ allowed: false, reason: expect.stringContaining('ads-99999') })
})
