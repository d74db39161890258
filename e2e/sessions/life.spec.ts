import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { profileFolder } from '../../electron/sessions/folders'
import { expect, test } from '../support/fixtures'
import { processesNaming } from '../support/processes'
import { handshake, RawClient } from '../support/raw-client'
import { startYard } from '../support/yard'
import { addAccounts, connectTo, onSite, sessionIn, sessionUrl, urlsOf, WHO } from './accounts'

const configure = (yard, values) => yard.control.request('PATCH', '/api/settings', values)
const gc = async (yard, options) => (await yard.post('gc', options)).reaped.map(({ kind, id }) => `${kind} ${id}`)

function script(home, body) {
  const path = join(home, 'chrome wrapper')
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 })
  return path
}

test('twenty connections at once start one Chrome, which stops when they leave no tab', async ({ yard, home }) => {
  await configure(yard, { chrome: script(home, `echo started >> "${home}/starts"\n"${findChrome({})}" "$@"`) })
  const urls = await Promise.all(Array.from({ length: 20 }, () => sessionUrl(yard, 'one')))
  expect(new Set(urls).size).toBe(1)
  const clients = await Promise.all(urls.map((url) => RawClient.connect(url)))
  expect(readFileSync(join(home, 'starts'), 'utf8')).toBe('started\n')
  expect((await sessionIn(yard, 'one')).leases).toHaveLength(20)
  expect(await gc(yard, { force: true })).toEqual([])

  const discovery = await (await fetch(`${urls[0].replace('ws', 'http')}/json/version`)).json()
  expect(discovery.webSocketDebuggerUrl).toBe(urls[0])
  await Promise.all(clients.map((client) => client.close()))
  await expect.poll(() => sessionIn(yard, 'one')).toMatchObject({ status: 'stopped', leases: [] })
  await expect.poll(() => processesNaming(profileFolder(home, 'one'))).toEqual([])
})

for (const mode of ['chrome', 'light', 'shared']) {
  test(`a ${mode} session keeps its tabs, logins and URL through a stop and a host restart`, async ({ home, site }) => {
    addAccounts(site)
    const first = await startYard(home)
    const url = await sessionUrl(first, 'kept', { mode })
    const client = await RawClient.connect(url)
    const urls = [`${site.url}/sign-in?user=ann`, `${site.url}/two#part`, 'about:blank']
    const { sessionId } = await client.open(urls[0])
    await client.evaluate(`history.replaceState(null, '', '/one'); localStorage.note = 'kept'`, sessionId)
    urls[0] = `${site.url}/one`
    for (const address of urls.slice(1)) await client.open(address)
    await first.post('sessions/kept/stop')
    await client.closed
    expect(await sessionIn(first, 'kept')).toMatchObject({ status: 'stopped', tabs: 3 })
    expect((await first.state()).tabs).toEqual([])
    expect(await urlsOf(await RawClient.connect(url))).toEqual(urls)
    await first.close()

    const second = await startYard(home, { port: Number(new URL(first.url).port) })
    try {
      const again = await RawClient.connect(url)
      expect(await urlsOf(again)).toEqual(urls)
      expect(await onSite(again, site, `Promise.all([${WHO}, localStorage.note])`)).toEqual(['ann', 'kept'])
      expect(await onSite(await second.raw('plain'), site, WHO)).toBe(mode === 'shared' ? 'ann' : 'nobody')
      expect(await urlsOf(again)).toEqual(urls)

      await second.control.request('DELETE', '/api/sessions/kept')
      expect(await handshake(url)).toMatchObject({ status: 401 })
      expect(readdirSync(join(home, 'profiles'))).toEqual([])
    } finally {
      await second.close()
    }
  })
}

test('a session cookie outlives a Chrome that does not keep it, and a sign-out is not undone', async ({
  yard,
  home,
  site,
}) => {
  addAccounts(site)
  const forgetful = `printf '{}' > "${profileFolder(home, 'k')}/Default/Preferences"`
  await configure(yard, { chrome: script(home, `${forgetful}\nexec "${findChrome({})}" "$@"`) })
  const first = await connectTo(yard, 'k')
  // Such a Chrome also drops them with its last window.
  await first.open()
  await onSite(first, site, `fetch('/sign-in?user=ann').then(() => 1)`)
  await yard.post('sessions/k/stop')
  const client = await connectTo(yard, 'k')
  expect(await onSite(client, site, WHO)).toBe('ann')
  await client.send('Storage.clearCookies')
  await yard.post('sessions/k/stop')
  expect(await (await connectTo(yard, 'k')).send('Storage.getCookies')).toEqual({ cookies: [] })
})

test('a handed-over tab and a person each hold a lease, and the tab comes back to its host', async ({ yard, site }) => {
  const [a, b] = await Promise.all([connectTo(yard, 'a'), connectTo(yard, 'b')])
  const { targetId } = await a.open(`${site.url}/form`)
  await a.close()
  const kinds = async () => (await sessionIn(yard, 'a')).leases.map(({ kind, holder }) => `${kind} ${holder}`)

  await yard.post(`tabs/${targetId}/take-over`)
  await expect.poll(kinds).toEqual(['person a person'])
  expect(await gc(yard, { force: true })).toEqual([])
  await yard.post(`tabs/${targetId}/hand-back`)
  expect(await gc(yard, { force: true, dryRun: true })).toEqual(['session a'])

  await expect(yard.post('sessions/a/assign', { owner: 'nobody' })).rejects.toMatchObject({ status: 404 })
  expect(await yard.post('sessions/a/assign', { owner: 'b' })).toMatchObject({ tabs: [targetId] })
  expect(await kinds()).toEqual(['handoff b'])
  expect(await gc(yard, { force: true })).toEqual([])
  expect(await b.evaluate('document.title', await b.attach(targetId))).toBe('/form')

  await yard.post('sessions/a/stop')
  expect(await urlsOf(b)).toEqual([])
  const [tab] = await (await connectTo(yard, 'a')).pageIds()
  expect(await yard.tab(tab)).toMatchObject({ owner: 'a', url: `${site.url}/form` })

  await yard.post(`tabs/${tab}/assign`, { owner: 'b' })
  await yard.post('sessions/b/stop')
  expect(await yard.tab(tab)).toMatchObject({ owner: 'a' })
})

for (const [what, begin] of Object.entries({
  'a Chrome that is on its way out': (yard) =>
    yard.parts.openBrowsers.browsersById.get('session:slow').root.send('Browser.close'),
  'a session that is being deleted': (yard) => yard.control.request('DELETE', '/api/sessions/slow'),
})) {
  test(`a host that closes waits for ${what}`, async ({ yard, home }) => {
    const lingers = `"${findChrome({})}" "$@"\nexec 3>&- 4>&-\nsleep 1\ntouch "${home}/ended"`
    await configure(yard, { chrome: script(home, lingers) })
    await connectTo(yard, 'slow')
    const gone = new Promise((resolve) => yard.parts.openBrowsers.on('browser-gone', resolve))
    begin(yard).catch(() => {})
    await gone
    await yard.close()
    expect(existsSync(join(home, 'ended'))).toBe(true)
    expect(existsSync(profileFolder(home, 'slow'))).toBe(!what.includes('deleted'))
  })
}

test('at maxBrowsers the longest idle Chrome makes room, and leased ones are named', async ({ yard, site }) => {
  await configure(yard, { maxBrowsers: 2 })
  const clients = []
  for (const key of ['newer', 'older']) {
    clients.unshift(await connectTo(yard, key))
    await clients[0].open(site.url)
  }
  expect(await handshake(await sessionUrl(yard, 'third'))).toMatchObject({
    status: 503,
    message: expect.stringMatching(/"maxBrowsers" allows are leased: newer, older/),
  })
  for (const [index, client] of clients.entries()) {
    await client.close()
    await expect.poll(() => sessionIn(yard, ['older', 'newer'][index])).toMatchObject({ status: 'idle' })
  }
  await connectTo(yard, 'third')
  const statuses = (await yard.state()).sessions.map(({ key, status, tabs }) => [key, status, tabs])
  expect(statuses).toEqual([
    ['newer', 'idle', 1],
    ['older', 'stopped', 1],
    ['third', 'running', 0],
  ])
})

test('the reaper closes left tabs and jars, spares what is in use, and deletes old profiles', async ({
  yard,
  home,
  site,
}) => {
  const [leaver, jarred, stayer] = await Promise.all(['leaver', 'jarred?isolate=1', 'stayer?offers=none'].map(yard.raw))
  const [left, , kept] = await Promise.all([leaver, jarred, stayer].map((client) => client.open(site.url)))
  const shared = await yard.parts.directory.open('shared', 'stayer')
  const persons = await shared.openTab({ url: 'about:blank' })
  await Promise.all([leaver.close(), jarred.close(), sessionUrl(yard, 'unused')])
  await expect.poll(() => yard.tab(left.targetId)).toMatchObject({ owner: null })
  expect(await gc(yard, { force: true })).toEqual([])
  expect((await sessionIn(yard, 'unused')).reapAt).toBeGreaterThan(Date.now() + 29 * 86_400_000)

  await configure(yard, { idleTtlHours: 0.00005, profileTtlDays: 0.000005 })
  await expect
    .poll(yard.state)
    .toMatchObject({ contexts: [], sessions: [], tabs: [{ id: kept.targetId }, { id: persons.id }] })
  expect(existsSync(profileFolder(home, 'unused'))).toBe(false)
})

test('no profile is deleted by the default time while the chosen one cannot be read', async ({ home }) => {
  const stored = JSON.parse(readFileSync(join(__dirname, '../formats/sessions-v1.json'), 'utf8'))
  writeFileSync(
    join(home, 'sessions.json'),
    JSON.stringify({ ...stored, sessions: [{ ...stored.sessions[0], lastUsedAt: 0 }], leases: [] }),
  )
  writeFileSync(join(home, 'config.json'), '{"profileTtlDays": "99999"}')
  const yard = await startYard(home)
  await yard.post('gc')
  const { sessions } = await yard.state()
  await configure(yard, { profileTtlDays: 30 })
  await yard.post('gc')
  const later = await yard.state()
  await yard.close()
  expect([sessions, later.sessions]).toMatchObject([[{ reapAt: null }], []])
})

test('a failed launch names its remedy and quotes the log, and a stale lock is cleared', async ({ yard, home }) => {
  const url = await sessionUrl(yard, 'k')
  const failure = async (settings) => (await configure(yard, settings), (await handshake(url)).message)
  expect(await failure({ chrome: script(home, 'echo "Missing X server or \\$DISPLAY" >&2; exit 1') })).toMatch(
    /no display\. Run with --headless.*logs.k\.chrome\.log\nMissing X server/,
  )
  expect(await failure({ chrome: script(home, 'exec /no/such/chrome') })).toMatch(/exited with code 127\. Check that/)
  expect(await failure({ chrome: script(home, 'sleep 3'), launchTimeoutMs: 1000 })).toMatch(
    /within 1000 ms.*launchTimeoutMs/,
  )
  expect(await sessionIn(yard, 'k')).toMatchObject({ status: 'stopped', leases: [] })

  await configure(yard, { chrome: null, launchTimeoutMs: null })
  // The second names a process that lives, this one, which must be neither waited for nor killed.
  for (const holder of ['another-machine-1234', `${hostname()}-${process.pid}`]) {
    symlinkSync(holder, join(profileFolder(home, 'k'), 'SingletonLock'))
    expect(await handshake(url)).toEqual({ status: 101 })
    await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ status: 'stopped' })
    await yard.post('sessions/k/stop')
  }
})

test('keys stay inside the home and apart, and a damaged registry is rebuilt from the profiles', async ({ home }) => {
  const first = await startYard(home)
  const keys = ['Key', 'key', '...', 'c:', '__proto__']
  const paths = await Promise.all(
    keys.map(async (key) => (await first.post('sessions', { key, name: `the ${key}` })).path),
  )
  for (const key of ['..', '../x', 'a b', '', 'x'.repeat(129)])
    await expect(first.post('sessions', { key })).rejects.toMatchObject({ status: 400 })
  expect(await handshake(first.cdp('key'))).toMatchObject({ status: 409 })
  await first.close()
  expect(new Set(readdirSync(join(home, 'profiles')).map((name) => name.toLowerCase())).size).toBe(keys.length)
  expect(statSync(join(home, 'sessions.json')).mode & 0o777).toBe(0o600)

  writeFileSync(join(home, 'sessions.json'), '{"version": 1, "sessions": [{"key"')
  mkdirSync(join(home, 'profiles', 'not ours'))
  const second = await startYard(home)
  const { sessions, notices } = await second.state()
  const found = await Promise.all(keys.map((key) => second.control.request('GET', `/api/sessions/${key}/address`)))
  await second.close()
  expect(sessions.map(({ name }) => name).sort()).toEqual(keys.map((key) => `the ${key}`).sort())
  expect(found.map(({ path }) => path)).toEqual(paths)
  expect(readFileSync(/kept as (\S+),/.exec(notices[0].message)[1], 'utf8')).toContain('[{"key"')

  writeFileSync(join(home, 'sessions.json'), '{"version": 99}')
  await expect(startYard(home)).rejects.toThrow(/from a newer Tabyard/)
  expect(readFileSync(join(home, 'sessions.json'), 'utf8')).toBe('{"version": 99}')
})
