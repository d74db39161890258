import { expect, test } from 'vitest'
import { datedBySite } from './login-files'
import { fromData, observed, toData, withEntries } from './logins'
import { plan, planUndo, resultsOf } from './plan'

const cookie = (domain, name, value = '1', expires = -1) => ({ name, domain, value, path: '/', expires })
const cookiesAt = (time, ...cookies) => fromData({ cookies, origins: [] }, () => time)
const storage = (values) => ({
  cookies: [],
  origins: [
    { origin: 'https://a.test', localStorage: Object.entries(values).map(([name, value]) => ({ name, value })) },
  ],
})
const after = (target, planned) => toData(withEntries(target, resultsOf(planned)))

test("a sign-in drops a site's older cookies, but none on loopback, of a parent domain, or that is newer", () => {
  const source = cookiesAt(5, cookie('app.a.test', 'id'), cookie('localhost', 'id'))
  const old = cookiesAt(1, cookie('app.a.test', 'id.1'), cookie('.a.test', 'sso'), cookie('localhost', 'other'))
  const target = withEntries(old, cookiesAt(9, cookie('app.a.test', 'cart')).values())
  const { cookies } = after(target, plan(source, target, { sites: ['app.a.test', 'localhost'], dropsOldCookies: true }))
  expect(cookies.map(({ name }) => name)).toEqual(['sso', 'other', 'cart', 'id', 'id'])
})

test('a cookie that runs out is no sign-out, and a longer life is no new login but is passed on', () => {
  const soon = Date.now() / 1000 + 60
  const [short, long] = [soon, soon + 86_400].map((expires) => cookie('a.test', 'id', '1', expires))
  expect(observed(cookiesAt(1, cookie('a.test', 'id', '1', 5)), { cookies: [], origins: [] }, 9).size).toBe(0)
  const renewed = observed(cookiesAt(1, short), { cookies: [long], origins: [] }, 9)
  expect([...renewed.values()]).toEqual([...cookiesAt(1, long).values()])
  expect(after(cookiesAt(1, short), plan(renewed, cookiesAt(1, short), { sites: null })).cookies).toEqual([long])
})

test('an undo takes a token out of local storage, and leaves what the page has stored since', () => {
  const target = fromData(storage({ theme: 'dark' }), () => 1)
  const { changes } = plan(
    fromData(storage({ token: 'shared' }), () => 2),
    target,
    { sites: null },
  )
  const undone = (values) => {
    const current = fromData(storage(values), () => 3)
    return after(current, planUndo(changes, current))
  }
  expect(undone({ draft: 'text', token: 'shared' })).toEqual(storage({ draft: 'text', theme: 'dark' }))
  expect(undone({ token: 'own' })).toEqual(storage({ token: 'own' }))
})

test('a database that cannot be read is neither copied nor replaced', () => {
  const databases = (time, name, stores) =>
    fromData(
      {
        cookies: [],
        origins: [{ origin: 'https://a.test', localStorage: [], databases: [{ name, version: 1, stores }] }],
      },
      () => time,
    )
  for (const [source, target] of [
    [databases(2, 'auth', null), databases(1, 'auth', '[]')],
    [databases(2, 'auth', '[]'), databases(1, 'auth', null)],
    [databases(2, 'auth', '[]'), databases(1, null, null)],
  ])
    expect(plan(source, target, { sites: null, force: true })).toMatchObject({ changes: [], opaque: [{}] })
})

test("an earlier release's logins are as new as their sites' times, or with none as the file", () => {
  const data = { cookies: [cookie('.app.a.test', 'id'), cookie('given.test', 'id')], origins: [] }
  const times = (file) => [...datedBySite(data, file).values()].map(({ changedAt }) => changedAt)
  expect([times({ savedAt: 10, changedAt: { 'a.test': 5 } }), times({ savedAt: 10 })]).toEqual([
    [5, 0],
    [10, 10],
  ])
})
