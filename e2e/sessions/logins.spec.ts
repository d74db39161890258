// No way of moving a login loses one, in any mode.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import loadSqlite from 'sql.js'
import { profileFolder } from '../../electron/sessions/folders'
import { expect, test } from '../support/cli'
import { startSite } from '../support/site'
import { startYard } from '../support/yard'
import { addAccounts, connectTo, inDatabase, onSite, sessionIn, sessionUrl, stateFile, WHO } from './accounts'

const signIn = (user) =>
  `localStorage.token = '${user}'; fetch('/sign-in?user=${user}').then(() => ${inDatabase(`put('${user}', 'user')`)})`
const EVERYTHING = `Promise.all([${WHO}, localStorage.token ?? null, ${inDatabase("get('user')")}])`
const TOKEN = 'localStorage.token ?? null'
const all = (user) => [user, user, user]

test.beforeEach(({ site }) => addAccounts(site))

for (const mode of ['chrome', 'light', 'shared']) {
  test(`a ${mode} session's whole login outlives a stop and a killed Chrome`, async ({ home, yard, site }) => {
    let client = await connectTo(yard, 'k', { mode })
    await client.open(`${site.crossSiteUrl}/stays`)
    await onSite(client, site, signIn('ann'))
    expect((await yard.post('sessions/k/stop')).warnings).toEqual([])
    client = await connectTo(yard, 'k')
    const { sessionId } = await client.open(site.url)
    expect(await client.evaluate(EVERYTHING, sessionId)).toEqual(all('ann'))

    // The page does this by itself, long after its agent's last command.
    await client.evaluate(`void setTimeout(() => { ${signIn('bob')} }, 1500)`, sessionId)
    const folder = mode === 'shared' ? join(home, 'shared-profile') : profileFolder(home, 'k')
    const kept = () => readFileSync(join(folder, `logins-${mode === 'light' ? 'jar' : 'backup'}.json`), 'utf8')
    await expect.poll(kept).not.toContain('ann')
    process.kill((await sessionIn(yard, 'k')).pid, 'SIGKILL')
    await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ status: 'stopped' })
    client = await connectTo(yard, 'k')
    expect(await onSite(client, site, EVERYTHING)).toEqual(all('bob'))

    const { pid } = await sessionIn(yard, 'k')
    process.kill(pid, 'SIGSTOP')
    const stopping = yard.post('sessions/k/stop')
    await expect.poll(() => yard.parts.pool.session('k').phase).toBe('stopping')
    process.kill(pid, 'SIGKILL')
    expect((await stopping).warnings).toEqual([expect.stringContaining('Its browser ended before it was saved')])
  })
}

test('secure cookies of localhost are shared, restored and taken back, and a database that cannot be kept is named', async ({
  yard,
  site,
}) => {
  const cookies = ['__Host-id=1; path=/', 'part=1; partitioned; samesite=none', 'plain=1']
  const set = (rest) => cookies.map((cookie) => `document.cookie = '${cookie}; secure; ${rest}'`).join(';')
  const found = `[document.cookie.split('; ').sort().join(), localStorage.getItem('length')]`
  const source = await connectTo(yard, 'source')
  const { targetId, sessionId } = await source.open(site.url)
  await source.evaluate(`${set('')}; localStorage.setItem('length', 'kept')`, sessionId)
  await (await connectTo(yard, 'k', { mode: 'light' })).open(`${site.crossSiteUrl}/stays`)
  expect((await yard.post(`tabs/${targetId}/share-login`, { to: ['k'] })).warnings).toEqual([])
  expect((await yard.post('sessions/k/stop')).warnings).toEqual([])
  const target = await connectTo(yard, 'k')
  expect(await onSite(target, site, found)).toEqual(['__Host-id=1,part=1,plain=1', 'kept'])
  await yard.post('share-login/undo')
  expect(await onSite(target, site, found)).toEqual(['', null])

  await onSite(target, site, `loop = {}; loop.loop = loop; ${inDatabase("put(loop, 'user')")}`)
  const named = expect.stringContaining('A database of 127.0.0.1 could not be copied')
  expect((await yard.post('sessions/k/stop')).warnings).toEqual([named])
  await connectTo(yard, 'k')
  expect(yard.parts.pool.session('k').placement.warnings).toEqual([named])
})

test('a light session keeps what a frame of its site stored, and a popup that closed at once', async ({
  yard,
  site,
}) => {
  const other = await startSite()
  try {
    const frame = other.page(
      `<script>${inDatabase("put('framed', 'user')")}.then(() => parent.postMessage(0, '*'))</script>`,
    )
    const popup = other.page(
      `<script>localStorage.token = 'brief'; fetch('/closing', { keepalive: true }); close()</script>`,
      { crossSite: true },
    )
    const isClosing = new Promise((resolve) => other.route('/closing', (_, response) => resolve(response.end())))
    let client = await connectTo(yard, 'k', { mode: 'light' })
    await client.open(
      site.page(`<script>onmessage = () => open('${popup}', '', 'noopener')</script><iframe src="${frame}"></iframe>`),
    )
    await isClosing
    await expect.poll(async () => (await yard.state()).tabs).toHaveLength(1)
    await client.send('Target.closeTarget', { targetId: (await yard.state()).tabs[0].id })
    await client.open(`${site.url}/stays`)
    await yard.post('sessions/k/stop')
    client = await connectTo(yard, 'k')
    expect(await onSite(client, other, inDatabase("get('user')"))).toBe('framed')
    expect(await onSite(client, { url: other.crossSiteUrl }, TOKEN)).toBe('brief')
  } finally {
    other.close()
  }
})

for (const mode of ['chrome', 'light']) {
  test(`a share to a ${mode} session leaves another port alone, and its undo outlives a restart`, async ({
    home,
    site,
    cli,
  }) => {
    const other = await startSite()
    let yard = await startYard(home)
    try {
      const [source, target] = [
        await connectTo(yard, 'source', { mode: 'light' }),
        await connectTo(yard, 'k', { mode }),
      ]
      await target.open(`${site.crossSiteUrl}/stays`)
      await onSite(target, other, `localStorage.token = 'own'; document.cookie = 'other=own'`)
      await source.evaluate(`localStorage.token = 'theirs'`, (await source.open(other.url)).sessionId)
      const { targetId, sessionId } = await source.open(site.url)
      await source.evaluate(signIn('ann'), sessionId)
      expect(await yard.post(`tabs/${targetId}/share-login`, { to: ['k'], template: 'work' })).toMatchObject({
        warnings: [],
      })
      expect(await onSite(target, site, EVERYTHING)).toEqual(all('ann'))
      expect(await onSite(target, other, `[${TOKEN}, document.cookie]`)).toEqual(['own', 'other=own'])

      await onSite(target, site, `localStorage.token = 'since'`)
      await yard.close()
      yard = await startYard(home)
      expect((await cli('share-login', '--undo')).stderr).toContain(
        'k keeps what has changed there since for 127.0.0.1',
      )
      expect(await cli.json('template', 'ls')).toEqual([])
      expect(await onSite(await connectTo(yard, 'k'), site, EVERYTHING)).toEqual(['nobody', 'since', null])
    } finally {
      await yard.close()
      other.close()
    }
  })

  test(`a push to a ${mode} session keeps each newer item and can be undone, and a merge takes a sign-out`, async ({
    yard,
    site,
    cli,
  }) => {
    const source = await connectTo(yard, 'source', { mode })
    await source.open(`${site.crossSiteUrl}/stays`)
    const save = (options = {}) => yard.post('templates', { name: 'work', from: 'source', ...options })
    await onSite(source, site, signIn('ann'))
    await save()
    const target = await connectTo(yard, 'k', { mode, template: 'work' })
    await target.open(`${site.crossSiteUrl}/stays`)
    await onSite(target, site, signIn('bob'))
    await onSite(source, site, `document.cookie = 'theme=dark'`)
    await save()
    const both = `Promise.all([${EVERYTHING}, document.cookie])`
    expect(await yard.post('templates/work/push')).toEqual({
      sessions: ['k'],
      skipped: [{ session: 'k', sites: ['127.0.0.1'] }],
      warnings: [],
    })
    expect(await onSite(target, site, both)).toEqual([all('bob'), 'theme=dark'])
    await yard.post('templates/work/push', { force: true })
    expect(await onSite(target, site, both)).toEqual([all('ann'), 'theme=dark'])
    expect((await cli('template', 'push', 'work', '--undo')).stdout).toContain('in 1 session: k')
    expect(await onSite(target, site, both)).toEqual([all('bob'), 'theme=dark'])

    await onSite(source, site, 'localStorage.clear()')
    await source.send('Storage.clearCookies')
    await save({ merge: true })
    expect(await yard.control.request('GET', '/api/templates/work/storage-state')).toMatchObject({
      cookies: [],
      origins: [{ localStorage: [] }],
    })
  })
}

test('an agent is told "done" only if its page is signed in', async ({ yard, site }) => {
  const other = await startSite()
  const source = await connectTo(yard, 'source', { mode: 'light' })
  const { targetId, sessionId } = await source.open(site.url)
  await source.evaluate(`localStorage.token = 'ann'; ${inDatabase("put('ann', 'user')", { version: 2 })}`, sessionId)
  const pages = {
    helped: site.page(`<script>localStorage.visits = Math.random()</script>`),
    blocked: site.page(`<script>window.ready = ${inDatabase("get('user')", { staysOpen: true })}</script>`),
    rejected: site.page('<script>localStorage.clear()</script>'),
    asked: site.page('<input type=password>'),
    elsewhere: other.url,
  }
  for (const [key, url] of Object.entries(pages)) {
    const agent = await connectTo(yard, key, { mode: 'light' })
    const page = await agent.open(url)
    await agent.evaluate('window.ready', page.sessionId)
    agent.send('Tabyard.requestHelp', { reason: 'Sign in' }, page.sessionId).catch(() => {})
  }
  const waiting = async () => (await yard.state()).tabs.flatMap(({ help, owner }) => (help ? owner : []))
  await expect.poll(waiting).toHaveLength(5)
  const { answered, warnings } = await yard.post(`tabs/${targetId}/share-login`, {
    to: Object.keys(pages),
    answer: true,
  })
  other.close()
  expect([answered, await waiting()]).toEqual([['helped'], ['blocked', 'rejected', 'asked', 'elsewhere']])
  expect(warnings).toEqual([
    expect.stringMatching(/^blocked: Some storage of .* could not be set/),
    'blocked was not answered, and still waits: it did not get the whole login.',
    'rejected was not answered, and still waits: its site signed it out again.',
    'asked was not answered, and still waits: its page still asks for a password.',
  ])
})

test('cookies past the limit are named, and storage is written for the origins that are visited alone', async ({
  yard,
  home,
  site,
}) => {
  const path = stateFile(home, site, 'ann')
  const state = JSON.parse(readFileSync(path, 'utf8'))
  const many = (length, make) => Array.from({ length }, (_, n) => make(n))
  state.origins.push(
    ...many(200, (n) => ({ origin: `https://s${n}.test`, localStorage: [{ name: 'n', value: `${n}` }] })),
  )
  state.origins.push({ origin: site.crossSiteUrl, localStorage: [{ name: 'token', value: 'other' }] })
  state.cookies = many(5000, (n) => ({ name: `c${n}`, value: 'x', domain: `s${n % 100}.test`, expires: 0 }))
  writeFileSync(path, JSON.stringify(state))
  await yard.post('templates', { name: 'big', from: path })
  const atStart = `<script>document.title = localStorage.token</script>`
  for (const mode of ['chrome', 'light']) {
    const client = await connectTo(yard, mode, { mode, template: 'big' })
    const { message } = (await yard.state()).notices.at(-1)
    expect(message).toMatch(new RegExp(`^${mode}: Chrome did not keep 1,?\\d{3} cookies of s\\d+\\.test`))
    const pages = []
    yard.parts.openBrowsers.browsersById
      .get((await sessionIn(yard, mode)).browser)
      .root.on('Target.targetInfoChanged', ({ targetInfo }) => pages.push(targetInfo.url))
    const { sessionId } = await client.open(
      site.page(`${atStart}<a href="${site.page(atStart, { crossSite: true })}" style="position: fixed; inset: 0">`),
    )
    expect(await client.evaluate('document.title', sessionId)).toBe('ann-token')
    // Chrome does not pause a tab that a middle click opens.
    for (const type of ['mousePressed', 'mouseReleased'])
      await client.send('Input.dispatchMouseEvent', { type, x: 9, y: 9, button: 'middle', clickCount: 1 }, sessionId)
    await expect.poll(async () => (await yard.state()).tabs.at(-1).title).toBe('other')
    expect(pages.filter((url) => url.includes('.test'))).toEqual([])
  }
})

test.describe(() => {
  test.use({ settings: { extraChromeArgs: ['--enable-features=DomStorageSqlite'] } })

  test('a profile with its local storage in SQLite is copied, and a login that is bound to the device is named', async ({
    yard,
    home,
    site,
  }) => {
    const token = 'é鍵'.repeat(500)
    const source = await connectTo(yard, 'source')
    await source.open(`${site.crossSiteUrl}/stays`)
    const key = `crypto.subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, false, ['sign'])`
    await onSite(
      source,
      site,
      `localStorage.token = '${token}'; ${key}.then((key) => ${inDatabase("put(key, 'user')")})`,
    )
    await yard.post('sessions/source/stop')
    await yard.control.request('PATCH', '/api/settings', { extraChromeArgs: [] })
    const profile = join(home, 'everyday')
    cpSync(join(profileFolder(home, 'source'), 'Default'), profile, { recursive: true })
    expect(readFileSync(join(profile, 'LocalStorage')).length).toBeGreaterThan(0)
    const bound = new (await loadSqlite()).Database()
    bound.run(
      "CREATE TABLE dbsc_session_tbl (key TEXT, proto BLOB); INSERT INTO dbsc_session_tbl VALUES ('https://bank.test', x'')",
    )
    writeFileSync(join(profile, 'Device Bound Sessions'), bound.export())

    const { warnings } = await yard.post('templates', { name: 'work', from: profile })
    expect(warnings).toEqual([expect.stringContaining('The login of bank.test is bound to this device')])
    const found = `${inDatabase("get('user')")}.then((key) => [${TOKEN}, key?.type ?? null])`
    expect(await onSite(await connectTo(yard, 'own', { template: 'work' }), site, found)).toEqual([token, 'secret'])
    expect(await onSite(await connectTo(yard, 'jar', { template: 'work', mode: 'light' }), site, found)).toEqual([
      token,
      null,
    ])
    expect((await yard.state()).notices.at(-1).message).toContain('A database of 127.0.0.1 could not be copied')
  })
})

test("a database goes from Playwright's storageState to a session, and back", async ({ yard, home, site }) => {
  const row = `{ at: new Date(7), bytes: new Uint8Array([1, 2]), roles: new Set(['admin']), n: NaN, list: [null, 1] }`
  const read = `${inDatabase("get('user')")}.then((row) => [+row.at, ...row.bytes, ...row.roles, String(row.n), row.list])`
  const expected = [7, 1, 2, 'admin', 'NaN', [null, 1]]
  const browser = await yard.playwright('script')
  const first = await browser.newPage()
  await first.goto(site.url)
  await first.evaluate(inDatabase(`put(${row}, 'user')`))
  const path = join(home, 'state.json')
  await first.context().storageState({ path, indexedDB: true })
  await yard.post('templates', { name: 'work', from: path })
  expect(await onSite(await connectTo(yard, 'k', { template: 'work', mode: 'light' }), site, read)).toEqual(expected)

  await yard.post('templates', { name: 'work', from: 'k' })
  const second = await browser.newPage({
    storageState: await yard.control.request('GET', '/api/templates/work/storage-state'),
  })
  await second.goto(site.url)
  expect(await second.evaluate(read)).toEqual(expected)
})

test("a page that an agent's own route serves has its login from its first script", async ({ yard, home, site }) => {
  await yard.post('templates', { name: 'work', from: stateFile(home, site, 'ann') })
  for (const key of ['page', 'context']) {
    const [context] = (
      await chromium.connectOverCDP(await sessionUrl(yard, key, { template: 'work', mode: 'light' }))
    ).contexts()
    const serve = (route) =>
      route.fulfill({ contentType: 'text/html', body: '<script>atStart = localStorage.token</script>' })
    if (key === 'context') await context.route('**', serve)
    const page = await context.newPage()
    if (key === 'page') await page.route('**', serve)
    await page.goto(site.url)
    expect(await page.evaluate('atStart'), key).toBe('ann-token')
  }
})
