import { createHash } from 'node:crypto'
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { profileFolder, templateFolder } from '../../electron/sessions/folders'
import { expect, test } from '../support/cli'
import { addAccounts, connectTo, onSite, sessionIn, stateFile, WHO } from './accounts'

const database = (use) => `new Promise((resolve) => {
  const request = indexedDB.open('logins')
  request.onupgradeneeded = () => request.result.createObjectStore('keys')
  request.onsuccess = () => {
    const transaction = request.result.transaction('keys', 'readwrite')
    const step = transaction.objectStore('keys').${use}
    transaction.oncomplete = () => resolve(step.result ?? null)
  }
})`
const signIn = (user) =>
  `localStorage.token = '${user}-é-鍵'; fetch('/sign-in?user=${user}').then(() => ${database(`put('${user}', 'key')`)})`
const EVERYTHING = `Promise.all([${WHO}, localStorage.token ?? null, ${database("get('key')")}])`

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile())
const fingerprint = (folder) =>
  filesUnder(folder).map((name) => [
    name,
    createHash('sha1')
      .update(readFileSync(join(folder, name)))
      .digest('hex'),
  ])

test.beforeEach(({ site }) => addAccounts(site))

test('a template takes the logins of a running session or a profile, whole or by site', async ({
  yard,
  home,
  site,
  cli,
}) => {
  const other = { url: site.crossSiteUrl }
  const source = await connectTo(yard, 'source')
  await onSite(source, other, signIn('bob'))
  await source.evaluate(signIn('ann'), (await source.open(site.url)).sessionId)
  const seeded = async (key, request) => {
    const client = await connectTo(yard, key, request)
    const found = [await onSite(client, site, EVERYTHING), await onSite(client, other, EVERYTHING)]
    await client.close()
    return found
  }
  const [ann, bob] = ['ann', 'bob'].map((user) => [user, `${user}-é-鍵`, user])
  const nobody = ['nobody', null, null]

  await yard.post('templates', { name: 'live', from: 'source' })
  expect((await seeded('a', { template: 'live' }))[0]).toEqual(ann)

  await yard.post('sessions/source/stop')
  const pwPool = join(home, 'pw-pool')
  const profile = join(pwPool, 'templates', 'old')
  cpSync(join(profileFolder(home, 'source'), 'Default'), join(profile, 'Default'), { recursive: true })
  const before = fingerprint(profile)
  const { stdout, stderr } = await cli.with({ env: { PW_POOL_HOME: pwPool } })(
    'template',
    'save',
    'whole',
    '--from',
    'old',
    '--default',
  )
  expect(stderr).toBe('')
  expect(stdout).toContain('2 cookies, local storage of 2 sites, IndexedDB, saved passwords, preferences.')
  await yard.post('templates', { name: 'part', from: join(profile, 'Default'), sites: ['http://localhost/login'] })
  expect(fingerprint(profile)).toEqual(before)

  const whole = templateFolder(home, 'whole')
  expect(
    filesUnder(whole).filter((name) => /Cache|History/.test(name) || statSync(join(whole, name)).mode & 0o077),
  ).toEqual([])
  expect(fingerprint(templateFolder(home, 'part')).filter(([name]) => /Login Data|127\.0/.test(name))).toEqual([])
  expect(readFileSync(join(templateFolder(home, 'part'), 'template.json'), 'utf8')).not.toContain('ann')
  expect(await seeded('b', {})).toEqual([ann, bob])
  expect(await seeded('c', { template: 'part' })).toEqual([nobody, bob])
  expect(await seeded('d', { fresh: true })).toEqual([nobody, nobody])
  expect(await seeded('e', { mode: 'light' })).toEqual([ann, bob])

  // As if the keychain of another Chrome had encrypted them.
  const cookies = join(profile, 'Default', 'Cookies')
  writeFileSync(cookies, readFileSync(cookies, 'latin1').replaceAll('v10', 'v11'), 'latin1')
  const { warnings } = await yard.post('templates', { name: 'locked', from: profile })
  expect(warnings).toEqual([expect.stringMatching(/2 cookies of .*localhost.* could not be read: Chrome encrypted/)])
  await connectTo(yard, 'f', { template: 'locked' })
  expect((await yard.state()).notices).toMatchObject([{ message: `f: ${warnings[0]}` }])
})

test('a template seeds once, push renews its logins but keeps newer ones, and export gives Playwright its state', async ({
  yard,
  home,
  site,
  cli,
}) => {
  const save = (user) => yard.post('templates', { name: 'work', from: stateFile(home, site, user) })
  await save('ann')
  const requests = { running: {}, stopped: {}, jar: { mode: 'light' }, apart: { fresh: true, template: undefined } }
  const connect = (key) => connectTo(yard, key, { template: 'work', ...requests[key] })
  const running = await connect('running')
  for (const key of ['stopped', 'jar', 'apart']) {
    await connect(key)
    await yard.post(`sessions/${key}/stop`)
  }
  await save('bob')
  expect(await onSite(running, site, WHO)).toBe('ann')
  expect((await cli('template', 'push', 'work')).stdout).toContain('in 3 sessions: running, stopped, jar')
  for (const [key, user] of Object.entries({ running: 'bob', stopped: 'bob', jar: 'bob', apart: 'nobody' })) {
    const token = key === 'apart' ? null : 'bob-token'
    expect(await onSite(await connect(key), site, `Promise.all([${WHO}, localStorage.token])`)).toEqual([user, token])
  }
  expect(await sessionIn(yard, 'stopped')).toMatchObject({ template: 'work' })

  const state = `Promise.all([${WHO}, localStorage.token])`
  for (const key of ['running', 'stopped', 'jar']) await onSite(await connect(key), site, signIn('cat'))
  for (const key of ['stopped', 'jar']) await yard.post(`sessions/${key}/stop`)
  // Saving the same cookies again does not make them newer.
  await save('bob')
  const skips = (await cli('template', 'push', 'work')).stdout.trim().split('\n')
  expect(skips.map((line) => /^Skipped 127.0.0.1 in (\w+)/.exec(line)?.[1])).toEqual(['running', 'stopped', 'jar'])
  expect(await onSite(running, site, state)).toEqual(['cat', 'cat-é-鍵'])
  expect((await cli('template', 'push', 'work', '--force')).stdout).toContain('in 3 sessions')
  expect(await onSite(running, site, state)).toEqual(['bob', 'bob-token'])

  const path = join(home, 'exported.json')
  await cli('template', 'export', 'work', path)
  expect(statSync(path).mode & 0o777).toBe(0o600)
  const page = await (await yard.playwright('script')).newPage({ storageState: path })
  await page.goto(`${site.url}/me`)
  expect([await page.title(), await page.evaluate('localStorage.token')]).toEqual(['bob', 'bob-token'])

  writeFileSync(path, '{"cookies": [{"name": "a", "value": "s3cret"}]}')
  await expect(yard.post('templates', { name: 'work', from: path })).rejects.toThrow(/cookies\[0\]\.domain/)
  await expect(yard.post('templates', { name: '../up', from: path })).rejects.toMatchObject({ status: 400 })
  await expect(yard.post('sessions', { key: 'new', template: 'wrok' })).rejects.toThrow('The templates are: work.')
  expect(await cli.json('template', 'ls')).toMatchObject([{ name: 'work', sites: null }])
  await cli('template', 'rm', 'work')
  expect(existsSync(templateFolder(home, 'work'))).toBe(false)
})

test('login runs a Chrome with no automation, and adds what it signed in to to the default template', async ({
  yard,
  home,
  site,
  cli,
}) => {
  // In place of the person's window: its Chrome is run headless, and told to quit once the page has signed in.
  const wrapper = join(home, 'bin', 'chrome')
  mkdirSync(join(home, 'bin'))
  const body = `case "$*" in *--remote-debugging*) ;; *) echo "$*" > "${home}/flags"; echo $$ > "${home}/pid"; set -- --headless "$@" ;; esac`
  // As Chrome does on macOS and Windows, it resets the preference that keeps session cookies. Sessions are left alone.
  const reset = `for arg; do case "$arg" in */profiles/*) ;; --user-data-dir=*) echo {} > "\${arg#*=}/Default/Preferences" ;; esac; done`
  writeFileSync(wrapper, `#!/bin/sh\n${reset}\n${body}\nexec "${findChrome({})}" "$@"\n`, { mode: 0o755 })
  await cli('config', 'set', 'chrome', wrapper)
  site.route('/close', (_, response) =>
    response.end(() => process.kill(Number(readFileSync(join(home, 'pid'), 'utf8')), 'SIGINT')),
  )
  const login = (user, crossSite) =>
    cli(
      'login',
      site.page(`<script>fetch('/sign-in?user=${user}').then(() => fetch('/close'))</script>`, { crossSite }),
    )
  expect(await login('ann', false)).toMatchObject({ code: 0, stderr: '' })
  expect(readFileSync(join(home, 'flags'), 'utf8')).not.toMatch(/automation|debugging|headless/)
  expect((await login('bob', true)).stdout).toContain('"default": 2 cookies')

  const client = await connectTo(yard, 'new')
  expect([await onSite(client, site, WHO), await onSite(client, { url: site.crossSiteUrl }, WHO)]).toEqual([
    'ann',
    'bob',
  ])
})
