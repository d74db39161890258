import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { listStoredCookies } from '../../electron/logins/cookie-store'
import { storedLocalStorage } from '../../electron/logins/stored-local-storage'
import { profileFolder } from '../../electron/sessions/folders'
import { expect, test } from '../support/fixtures'
import { connectTo, onSite } from './accounts'

test("a well-used profile's cookie store and local storage are read as Chrome has them", async ({
  yard,
  home,
  site,
}) => {
  const cookies = Array.from({ length: 300 }, (_, n) => ({
    name: `c${n}`,
    value: 'x'.repeat(n * 13 + 1),
    domain: `s${n % 30}.test`,
    path: '/',
  }))
  const edits = [
    // Enough for LevelDB to turn its log into compressed tables.
    `for (let n = 0; n < 900; n++) localStorage['key ' + n] = (n % 2 ? '鍵' : 'é').repeat(n) + Math.random().toString().repeat(n / 3)`,
    `for (let n = 0; n < 900; n += 3) delete localStorage['key ' + n]; localStorage['key 1'] = 'ü'.repeat(70000); localStorage['鍵'] = ''`,
  ]
  let expected
  for (const edit of edits) {
    const client = await connectTo(yard, 'k')
    await client.send('Storage.setCookies', { cookies })
    expected = await onSite(client, site, `${edit}; ({ ...localStorage })`)
    await yard.post('sessions/k/stop')
  }
  const profile = join(profileFolder(home, 'k'), 'Default')
  expect(readdirSync(join(profile, 'Local Storage', 'leveldb')).join()).toContain('.ldb')
  const [{ origin, localStorage }] = await storedLocalStorage(profile)
  expect([origin, Object.fromEntries(localStorage.map(({ name, value }) => [name, value]))]).toEqual([
    site.url,
    expected,
  ])

  const file = readdirSync(profile, { recursive: true }).find((name) => /^(Network.)?Cookies$/.test(name))
  const names = (list) => list.map(({ domain, name }) => `${domain} ${name}`).sort()
  expect(names(await listStoredCookies(readFileSync(join(profile, file))))).toEqual(names(cookies))
})
