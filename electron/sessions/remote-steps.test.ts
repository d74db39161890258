import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Remotes } from '../browsers/remote/remotes'
import { DEFAULT_CONTEXT_ID } from '../browsers/testing/scripted-browser'
import { ScriptedService } from '../browsers/testing/scripted-service'
import { fromData } from '../logins/logins'
import { pushTemplate } from '../logins/templates/push'
import { sessionViews } from '../state/sessions'
import { until } from '../state/store'
import { loadRegistry } from './registry'
import { createPoolRig } from './testing/pool-rig'

const COOKIE = { name: 'user', value: 'ann', domain: 'a.test', path: '/', expires: -1, httpOnly: true, secure: false }

async function setUp(settings = {}, options = {}) {
  const rig = createPoolRig({ defaultTemplate: 'work', ...settings })
  const service = await new ScriptedService().start()
  const remotes = new Remotes(join(rig.home, 'remotes.json'), rig)
  rig.pool.deps.directory.add((name, owner, cancel) => remotes.open(name, owner, cancel))
  onTestFinished(async () => {
    await remotes.close()
    service.close()
    await rig.close()
  })
  await remotes.add({ name: 'far', url: service.url, headers: {}, perOwner: true, ...options })
  await rig.pool.templates.save('work', { logins: fromData({ cookies: [COOKIE], origins: [] }, Date.now) }, {})
  const sentCookies = () => service.browsers.flatMap(({ chrome }) => [...chrome.cookiesByContext.values()].flat())
  const view = (key) => sessionViews(rig.store.state).find((session) => session.key === key)
  const soon = async (condition) => expect(await until(rig.store, condition, 4000)).toBe(true)
  return { ...rig, service, remotes, sentCookies, view, soon }
}

test('a session is seeded there, hides the blank tab, and gets a new browser with its tabs after a time limit', async () => {
  const { run, pool, home, service, sentCookies, view, soon } = await setUp()
  await run({ key: 'k', remote: 'far' }, 'about:blank')
  expect(view('k')).toMatchObject({ mode: 'remote', remote: 'far', browser: 'far/k', tabs: 1 })
  expect(sentCookies()).toMatchObject([COOKIE])
  service.browsers[0].timeOut()
  await soon(() => view('k').status === 'stopped')
  expect((await pool.start('k')).placement).toMatchObject({
    reopened: 1,
    warnings: [expect.stringContaining('time limit')],
  })
  expect(service.browsers.at(-1).chrome.cookiesByContext.get(DEFAULT_CONTEXT_ID)).toMatchObject([COOKIE])

  await pool.park('k')
  await expect.poll(() => service.browsers).toEqual([])
  expect((await pool.start('k')).placement).toMatchObject({ reopened: 1, warnings: [] })
  await pool.registry.flush()
  expect(loadRegistry(home).sessions).toMatchObject([{ key: 'k', kind: { remote: 'far' } }])
})

test('on a remote that all share, a session has a jar, and its stop leaves the connection', async () => {
  const { run, pool, service, sentCookies } = await setUp({}, { perOwner: false })
  await run({ key: 'k', remote: 'far' })
  expect([service.browsers[0].chrome.cookiesByContext.get(DEFAULT_CONTEXT_ID), sentCookies().length]).toEqual([[], 1])
  await pool.stop('k')
  expect([service.browsers.length, sentCookies()]).toEqual([1, []])
})

test.each(['stop', 'lose its lease'])('a session leaves the line when it is made to %s', async (how) => {
  const { lease, leases, pool, store, service, soon } = await setUp()
  service.room = 0
  const id = await lease({ key: 'k', remote: 'far' })
  const failed = expect(pool.start('k')).rejects.toThrow('called off')
  await soon(() => store.state.remotes.get('far').waiting?.includes('k'))
  expect(await pool.withProfile('k', async () => 'not held up')).toBe('not held up')
  await (how === 'stop' ? pool.stop('k') : leases.end(id))
  await failed
  expect(store.state.remotes.get('far').waiting).toBeUndefined()
})

test.each([
  [undefined, 0],
  [true, 1],
])('a new session overflows, and with withLogins %s gets %i cookies', async (withLogins, cookies) => {
  const { run, lease, pool, sentCookies, view } = await setUp({ maxBrowsers: 1, overflowRemote: 'far' }, { withLogins })
  await run({ key: 'local' })
  await run({ key: 'k', mode: 'chrome', template: 'work' })
  expect([view('local').mode, view('k').mode, sentCookies().length]).toEqual(['chrome', 'remote', cookies])
  expect(pool.session('k').placement.warnings.join().includes('signed out')).toBe(!withLogins)
  const { sessions } = await pushTemplate(pool, 'work', { all: true, force: true })
  expect(sessions.includes('k')).toBe(withLogins === true)
  // Its agent asks as it did before, as after a restart of the host.
  await lease({ key: 'k', mode: 'chrome', template: 'work' })
  await pool.stop('k')
  await pool.start('k')
  expect([view('k').remote, sentCookies().length]).toEqual(['far', cookies])
})

test('a session that has a profile here does not overflow', async () => {
  const { run, pool, service } = await setUp({ maxBrowsers: 1, overflowRemote: 'far' })
  await run({ key: 'old' })
  await pool.stop('old')
  await run({ key: 'local' })
  await expect(pool.start('old')).rejects.toThrow('"maxBrowsers" allows are leased')
  expect(service.handshakes).toBe(0)
})

test("a request that cannot hold is refused with its reason, and nothing is set in the person's Chrome", async () => {
  const { run, lease, remotes, home, service, sentCookies } = await setUp()
  await expect(lease({ key: 'k', remote: 'fra' })).rejects.toThrow('There is no remote browser "fra"')
  await expect(lease({ key: 'k', mode: 'remote' })).rejects.toThrow('go together')
  await lease({ key: 'k', remote: 'far' })
  await expect(lease({ key: 'k', mode: 'light' })).rejects.toThrow('in use with --remote far')

  writeFileSync(join(home, 'DevToolsActivePort'), `${new URL(service.url).port}\n/devtools/browser`)
  await remotes.add({ name: 'mine', url: home, headers: {}, perOwner: false })
  await expect(lease({ key: 'p', remote: 'mine', fresh: true })).rejects.toThrow('your own Chrome')
  await run({ key: 'p', remote: 'mine' })
  expect(sentCookies()).toEqual([])
})
