// Every way to move a login, on a pool of scripted Chromes.
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { DEFAULT_CONTEXT_ID } from '../browsers/testing/scripted-browser'
import { createPoolRig } from '../sessions/testing/pool-rig'
import { packageRoot } from '../system/package'
import { fromData, toData } from './logins'
import { LoginSharing } from './sharing/login-sharing'
import { pushTemplate, undoPush } from './templates/push'
import { saveTemplate } from './templates/sources'

const [SITE, APP, OTHER_APP] = ['https://a.test', 'http://localhost:3000', 'http://localhost:4000']
/** Each is a cookie, or with no `cookie` its origin's local storage. */
const ITEMS = {
  siteCookie: { origin: SITE, cookie: 'id' },
  siteToken: { origin: SITE },
  appCookie: { origin: APP, cookie: 'app' },
  otherCookie: { origin: OTHER_APP, cookie: 'other' },
  appToken: { origin: APP },
  otherToken: { origin: OTHER_APP },
}
const MODES = { a: 'chrome', b: 'light', c: 'light' }
const cookieOf = (name, domain, value) => ({
  name,
  domain,
  value,
  path: '/',
  expires: -1,
  httpOnly: true,
  secure: false,
})
const hostOf = (item) => new URL(ITEMS[item].origin).hostname

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }))
afterEach(() => void vi.useRealTimers())
const later = () => (vi.setSystemTime(Date.now() + 1000), Date.now())

async function setUp() {
  const rig = createPoolRig({ defaultTemplate: 'work' })
  const { pool, store } = rig
  const seed = fromData({ cookies: [cookieOf('id', 'a.test', 'seed')], origins: [] }, Date.now)
  await pool.templates.save('work', { logins: seed })
  for (const [key, mode] of Object.entries(MODES)) await rig.run({ key, mode }, 'about:blank')
  const sharing = new LoginSharing(pool)

  /** Starts the session, and takes its tab to the item's origin. */
  async function visit(key, item) {
    const { placement } = await pool.start(key)
    const { chrome, storage } = rig.launches.findLast(({ id }) => id === placement.browser)
    const context = placement.context === 'default' ? DEFAULT_CONTEXT_ID : placement.context
    const { origin, cookie } = ITEMS[item]
    const { id } = [...store.state.tabs.values()].find(({ owner }) => owner === key)
    const arrive = async (url) => {
      chrome.tabs.get(id).navigate(url)
      await vi.waitUntil(() => store.state.tabs.get(id).url === url, { interval: 1 })
    }
    const others = () => chrome.cookiesByContext.get(context).filter(({ name }) => name !== cookie)
    await arrive(`${origin}/`)
    return {
      tab: () => store.state.tabs.get(id),
      leave: () => arrive('about:blank'),
      get: () =>
        (cookie
          ? chrome.cookiesByContext.get(context).find(({ name }) => name === cookie)?.value
          : storage.get(`${context} ${origin}`)?.[0]?.value) ?? null,
      async set(value) {
        if (cookie)
          chrome.cookiesByContext.set(context, [...others(), ...(value ? [cookieOf(cookie, hostOf(item), value)] : [])])
        else storage.set(`${context} ${origin}`, value ? [{ name: 'token', value }] : [])
        pool.keepSoon(key)
        await pool.logins.running(key).keep({ origins: [origin] })
      },
    }
  }
  async function valuesOf(holder) {
    const current = () => pool.logins.current(pool.session(holder))
    const { logins } = holder === 'work' ? pool.templates.read(holder) : await pool.withProfile(holder, current)
    const { cookies, origins } = toData(logins)
    const valueOf = ({ origin, cookie }) =>
      (cookie
        ? cookies.find(({ name }) => name === cookie)
        : origins.find((each) => each.origin === origin)?.localStorage[0]
      )?.value
    return Object.fromEntries(
      Object.entries(ITEMS).flatMap(([name, item]) => (valueOf(item) ? [[name, valueOf(item)]] : [])),
    )
  }
  const signIn = async (key, item, value) => (later(), (await visit(key, item)).set(value))
  const share = async (key, item, request) =>
    sharing.share((await visit(key, item)).tab(), { answer: false, ...request })
  return { ...rig, sharing, visit, valuesOf, signIn, share }
}

const session = fc.constantFrom(...Object.keys(MODES))
const item = fc.constantFrom(...Object.keys(ITEMS))
const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant('signIn'), session, item) },
  fc.tuple(fc.constant('signOut'), session, item),
  { weight: 2, arbitrary: fc.tuple(fc.constant('share'), session, item, session, fc.boolean()) },
  { weight: 2, arbitrary: fc.tuple(fc.constant('merge'), session) },
  fc.tuple(fc.constant('stop'), session),
  { weight: 3, arbitrary: fc.tuple(fc.constantFrom('push', 'push', 'undoPush', 'undoShare')) },
)

test('whatever is done in whatever order, no move loses a newer login or touches another origin', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 20 }), async (steps) => {
    const yard = await setUp()
    // The rules, stated apart from the product: who has which value since when. Null is a sign-out.
    const model = Object.fromEntries(
      ['work', ...Object.keys(MODES)].map((holder) => [holder, { siteCookie: ['seed', 1] }]),
    )
    const valueIn = (holder, name) => model[holder][name]?.[0] ?? null
    const undos = {}
    function move(slot, from, holders, names = Object.keys(ITEMS)) {
      const changes = holders.flatMap((to) =>
        names
          .filter(
            (name) => valueIn(from, name) !== valueIn(to, name) && model[from][name]?.[1] > (model[to][name]?.[1] ?? 0),
          )
          .map((name) => ({ to, name, before: model[to][name], after: (model[to][name] = model[from][name]) })),
      )
      if (changes.length > 0) undos[slot] = changes
    }
    async function undo(slot, run) {
      if (!undos[slot]) return expect(run()).rejects.toThrow('to undo')
      await run()
      for (const { to, name, before, after } of undos[slot])
        if (valueIn(to, name) === after[0]) model[to][name] = before
      delete undos[slot]
    }
    /** A page gets what the model says, however it reached its session. */
    async function visit(key, name) {
      const page = await yard.visit(key, name)
      await vi.waitUntil(() => page.get() === valueIn(key, name), { interval: 1, timeout: 5000 })
      return page
    }
    async function change(key, name, value) {
      const page = await visit(key, name)
      if (value !== valueIn(key, name)) model[key][name] = [value, later()]
      await page.set(value)
      await page.leave()
    }
    const actions = {
      signIn: (key, name) => change(key, name, `token of ${later()}`),
      signOut: (key, name) => change(key, name, null),
      async share(key, name, to, withTemplate) {
        if (to === key) return
        const isShared = (other) =>
          ITEMS[other].cookie ? hostOf(other) === hostOf(name) : ITEMS[other].origin === ITEMS[name].origin
        const names = Object.keys(ITEMS).filter(isShared)
        const page = await visit(key, name)
        const sharing = yard.sharing.share(page.tab(), {
          to: [to],
          template: withTemplate ? 'work' : null,
          answer: false,
        })
        if (names.every((each) => valueIn(key, each) === null)) await expect(sharing).rejects.toThrow('no login')
        else await sharing.then(() => move('share', key, withTemplate ? [to, 'work'] : [to], names))
        await page.leave()
      },
      async merge(key) {
        const refused = (error) => expect(error.message).toContain('No login was found')
        await saveTemplate(yard.pool, { name: 'work', from: key, merge: true }).catch(refused)
        move('merge', key, ['work'])
      },
      async push() {
        await pushTemplate(yard.pool, 'work', { all: false, force: false })
        move('push', 'work', Object.keys(MODES))
      },
      undoPush: () => undo('push', () => undoPush(yard.pool, 'work')),
      undoShare: () => undo('share', () => yard.sharing.undo()),
      stop: async (key) => expect(await yard.pool.stop(key)).toEqual([]),
    }
    try {
      for (const [action, ...args] of steps) {
        later()
        await actions[action](...args)
        for (const holder of Object.keys(model)) {
          const names = Object.keys(ITEMS).filter((name) => valueIn(holder, name) !== null)
          expect(await yard.valuesOf(holder), holder).toEqual(
            Object.fromEntries(names.map((name) => [name, valueIn(holder, name)])),
          )
        }
      }
      for (const key of Object.keys(MODES)) for (const name of Object.keys(ITEMS)) await visit(key, name)
    } finally {
      await yard.close()
    }
  })
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 24),
    numRuns: Number(process.env.RUNS ?? 15),
    endOnFailure: true,
  })
}, 200_000)

async function withYard(run) {
  const yard = await setUp()
  await run(yard).finally(() => yard.close())
}

test('a share names what it left as newer, and overwrites that when forced', () =>
  withYard(async ({ signIn, share, valuesOf }) => {
    await signIn('a', 'siteCookie', 'older')
    await signIn('b', 'siteCookie', 'newer')
    expect(await share('a', 'siteCookie', {})).toMatchObject({
      sessions: ['c'],
      warnings: [expect.stringMatching(/^b keeps what it has for a\.test .*--force/)],
    })
    expect(await share('a', 'siteCookie', { force: true })).toMatchObject({ sessions: ['b', 'c'], warnings: [] })
    expect(await valuesOf('b')).toEqual({ siteCookie: 'older' })
  }))

test('an undo leaves the login in no version of the template, and in no template that the share made', () =>
  withYard(async ({ signIn, share, sharing, valuesOf, pool }) => {
    await signIn('a', 'appToken', 'secret')
    const { id } = await share('a', 'appToken', { to: [], template: 'work' })
    await signIn('b', 'otherToken', 'kept')
    await saveTemplate(pool, { name: 'work', from: 'b', merge: true })
    await expect(sharing.undo('another')).rejects.toThrow('no such share')
    await sharing.undo(id)
    expect(await valuesOf('work')).toEqual({ siteCookie: 'seed', otherToken: 'kept' })
    await pool.templates.undo('work')
    expect(await valuesOf('work')).toEqual({ siteCookie: 'seed' })

    await share('a', 'appToken', { to: [], template: 'new' })
    await sharing.undo()
    expect([pool.templates.has('new'), sharing.last()]).toEqual([false, null])
  }))

test("a deleted session's logins do not stay behind for an undo", () =>
  withYard(async ({ signIn, share, sharing, pool, home }) => {
    await signIn('b', 'appToken', 'replaced')
    await signIn('a', 'appToken', 'shared')
    await share('a', 'appToken', {})
    const stored = () => readFileSync(join(home, 'logins-undo.json'), 'utf8')
    expect(stored()).toContain('replaced')
    await pool.remove('b')
    expect(await sharing.undo()).toMatchObject({ sessions: ['c'], warnings: [] })
    expect(stored()).not.toContain('replaced')
  }))

test('a stored undo of version 1 opens', () =>
  withYard(async ({ sharing, home }) => {
    cpSync(join(packageRoot, 'e2e/formats/logins-undo-v1.json'), join(home, 'logins-undo.json'))
    expect(sharing.last()).toEqual({ id: '0a1b2c3d', sites: ['example.com'] })
  }))

test('a followed site has one login, also in a stopped session, and other sites stay apart', () =>
  withYard(async ({ signIn, visit, valuesOf, pool }) => {
    await signIn('c', 'siteCookie', 'first')
    await pool.stop('c')
    await pool.following.follow('work', ['a.test', 'localhost:3000'])
    expect(await valuesOf('a')).toEqual({ siteCookie: 'first' })
    await signIn('a', 'siteCookie', 'second')
    await signIn('a', 'appToken', 'followed')
    await signIn('a', 'otherToken', 'own')
    await pool.following.catchUp('b')
    expect((await visit('c', 'siteCookie')).get()).toBe('second')
    for (const holder of ['work', 'b', 'c'])
      expect(await valuesOf(holder)).toEqual({ siteCookie: 'second', appToken: 'followed' })

    await expect(pool.following.unfollow('work', ['b.test'])).rejects.toThrow('It follows a.test, localhost:3000.')
    await pool.following.unfollow('work', ['a.test'])
    await signIn('a', 'siteCookie', 'third')
    await pool.following.catchUp('b')
    expect(await valuesOf('b')).toMatchObject({ siteCookie: 'second' })
  }))
