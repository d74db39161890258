import { readFileSync, writeFileSync } from 'node:fs'
import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { settingsSchema } from '../../shared/settings'
import { readSettings, settingsPath, writeSettings } from './settings-file'

function homeWith(content) {
  const home = tempFolder()
  writeFileSync(settingsPath(home), content)
  return home
}

test('format 1 opens whole', () => {
  const text = readFileSync('e2e/formats/config-v1.json', 'utf8')
  const { version, ...stored } = parse(text)
  expect(readSettings(homeWith(text))).toMatchObject({ settings: stored, problems: [] })
})

const saved = '\uFEFF// mine\r\n{\r\n  "idleTtlHours": 2, /* hours */\r\n}\r\n'
test.each([
  ['UTF-8 with a byte order mark', Buffer.from(saved)],
  ['UTF-16', Buffer.from(saved, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(saved, 'utf16le').swap16()],
])('%s, CRLF, comments and a trailing comma are read, and the comments survive an edit', (_, bytes) => {
  const home = homeWith(bytes)
  writeSettings(home, { channel: 'chrome' })
  expect(readSettings(home)).toMatchObject({ settings: { idleTtlHours: 2, channel: 'chrome' }, problems: [] })
  expect(readFileSync(settingsPath(home), 'utf8')).toMatch(/\/\/ mine\r\n[^]*\/\* hours \*\//)
})

test('a wrong or unknown setting is named, keeps its last good value, and costs the others nothing', () => {
  const previous = readSettings(homeWith('{"maxBrowsers": 3}')).settings
  const { settings, problems } = readSettings(
    homeWith('{"maxBrowsers": "many", "idle_ttl_hours": 5, "port": 1}'),
    previous,
  )
  expect(settings).toMatchObject({ maxBrowsers: 3, idleTtlHours: 1, port: 1 })
  expect(problems).toEqual([
    expect.stringContaining('"maxBrowsers" cannot be "many"'),
    expect.stringContaining('Did you mean "idleTtlHours"?'),
  ])
})

test.each([
  ['{"profileTtlDays": "90"}', true],
  ['{"profile_ttl": 90}', true],
  ['{"port": 1 "profileTtlDays": 90}', true],
  ['{"version": 2}', true],
  ['{"port": "x", "colour": 1, "profileTtlDays": 90}', false],
])('whether %s leaves profileTtlDays unread is %s', (text, isUnread) => {
  expect(readSettings(homeWith(text)).unread.includes('profileTtlDays')).toBe(isUnread)
})

test('a file that is not JSON is named by line and never overwritten', () => {
  const broken = '{\n  "port": 1\n  "headless": true\n}'
  const home = homeWith(broken)
  expect(readSettings(home).problems).toEqual([expect.stringContaining('line 3: comma expected')])
  expect(() => writeSettings(home, { port: 2 })).toThrow('line 3')
  expect(readFileSync(settingsPath(home), 'utf8')).toBe(broken)
})

test.each([
  '{"siteRules": {"a": {"block": ["bank.test", "x:99999"]}}}',
  '{"port": 1 "siteRules": {"a": {"block": ["bank.test"]}}}',
  '{"site_rules": {"a": {"block": ["bank.test"]}}}',
])('%s is named as a problem, and its good rule applies from the start', (text) => {
  const { settings, problems } = readSettings(homeWith(text))
  expect([settings.siteRules.a.block[0], problems.length]).toEqual(['bank.test', 1])
})

test('a comment stays on its line when the version and a setting are added', () => {
  const home = homeWith('{\n  "port": 1 // mine\n}\n')
  writeSettings(home, { maxBrowsers: 2 })
  expect(readFileSync(settingsPath(home), 'utf8')).toBe(
    '{\n  "port": 1, // mine\n  "version": 1,\n  "maxBrowsers": 2\n}\n',
  )
})

test.each(['launchTimeoutMs', 'holdTimeoutMs'])('%s that would overflow a timer is refused, and never used', (name) => {
  expect(() => writeSettings(homeWith('{}'), { [name]: 2 ** 31 })).toThrow('at most 24 days')
  expect(readSettings(homeWith(`{"${name}": 1e12}`)).settings[name]).toBeLessThanOrEqual(30_000)
})

test('every refusal says in words what was expected', () => {
  for (const name of Object.keys(settingsSchema.shape).filter((each) => each !== 'siteRules')) {
    for (const value of ['?', -1, 1.5, {}, [{}]]) {
      const [problem = ': expected'] = readSettings(homeWith(JSON.stringify({ [name]: value }))).problems
      expect(problem).toContain(': expected')
      expect(problem).not.toMatch(/pattern|received|Invalid|Too (small|big)|[<>]=/)
    }
  }
})

test('null restores a default, and one wrong value writes none', () => {
  const home = homeWith('{"port": 1, "maxBrowsers": 2}')
  writeSettings(home, { port: null })
  expect(() => writeSettings(home, { maxBrowsers: 5, channel: 'opera' })).toThrow('"channel" cannot be "opera"')
  expect(readSettings(home).settings).toMatchObject({ port: 9988, maxBrowsers: 2 })
})

test.each(['{"requireToken": "true"}', '{"requireToken": true "port": 1}'])('%s leaves the host closed', (text) => {
  expect(readSettings(homeWith(text))).toMatchObject({
    settings: { requireToken: true },
    problems: [expect.any(String)],
  })
})

test.each([
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
  ['UTF-16 with no mark', (text) => Buffer.from(text, 'utf16le')],
])('a file in %s is named with the remedy, and its token and rules still hold', (_, encode) => {
  const home = homeWith(encode('// für mich\n{"requireToken": true, "siteRules": {"*": {"block": ["bank.test"]}}}'))
  expect(readSettings(home)).toMatchObject({
    settings: { requireToken: true, siteRules: { '*': { block: ['bank.test'] } } },
    problems: [expect.stringContaining('Save it as UTF-8')],
  })
})

test('a deep or a very wrong file gives a few short problems', () => {
  const deep = `{"port": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`
  expect(readSettings(homeWith(deep)).problems).toEqual([expect.stringContaining('levels deep')])
  const wrong = Array(200_000).fill(1)
  const { problems } = readSettings(homeWith(JSON.stringify({ port: wrong, siteRules: { a: { block: wrong } } })))
  expect(problems.join().length).toBeLessThan(3000)
})
