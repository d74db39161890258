import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import loadSqlite from 'sql.js/dist/sql-wasm-inline.js'
import { expect, onTestFinished, test } from 'vitest'
import { canDecrypt } from './passwords'
import { copyLoginFiles } from './profile-files'

test.each([
  ['darwin', 'v10', false, false],
  ['darwin', 'v10', true, true],
  ['linux', 'v10', false, true],
  ['linux', 'v11', false, false],
  ['win32', 'v10', false, true],
  ['win32', 'v20', false, false],
])('on %s, a %s password of a profile that is our own (%s) can be read: %s', (platform, scheme, isOwn, expected) => {
  expect(canDecrypt(scheme, isOwn, platform)).toBe(expected)
})

test('passwords that no session could read are named, and not copied', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tabyard-passwords-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const database = new (await loadSqlite()).Database()
  database.run("CREATE TABLE logins (password_value BLOB); INSERT INTO logins VALUES (x'763131ff'), (x'')")
  writeFileSync(join(folder, 'Login Data'), database.export())
  writeFileSync(join(folder, 'Preferences'), '{}')
  expect(await copyLoginFiles(folder, join(folder, 'copy'), null, false)).toEqual({
    files: ['preferences'],
    warnings: [expect.stringContaining('Left out the saved passwords: 1 password')],
  })
  expect(readdirSync(join(folder, 'copy'))).toEqual(['Preferences'])
})
