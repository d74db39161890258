import { expect, test } from 'vitest'
import { checkedSiteRules, readSiteRules } from '../system/site-rules-setting'
import { hasRules, mayVisit as mayVisitIn } from './site-rules'

const sessions = [
  { key: 'k1', name: 'Check out' },
  { key: 'k2', name: 'Twin' },
  { key: 'k3', name: 'Twin' },
]
const state = { sessions: new Map(sessions.map((session) => [session.key, session])) }
const mayVisit = (rules, tab, url) => mayVisitIn(rules, state, tab, url)
const tab = { owner: 'a', openedBy: 'agent', controlMode: 'agent' }

test.each([
  ['example.com', 'https://example.com/x', true],
  ['example.com', 'https://www.example.com', true],
  ['example.com', 'https://EXAMPLE.com./', true],
  ['Example.COM', 'http://example.com:8080', true],
  ['example.com', 'https://notexample.com', false],
  ['example.com', 'https://example.com.other.test', false],
  ['example.com', 'https://example.com@other.test', false],
  ['*.example.com', 'https://a.b.example.com', true],
  ['*.example.com', 'https://example.com', false],
  ['example.com:443', 'https://example.com', true],
  ['localhost:3000', 'http://localhost:3001', false],
  ['bücher.example', 'https://xn--bcher-kva.example', true],
  ['[::1]', 'http://[0:0:0:0:0:0:0:1]:3000', true],
  ['*:22', 'http://anywhere.test', false],
  ['*', 'http://anywhere.test', true],
])('%s covers %s: %s', (pattern, url, covered) => {
  expect(mayVisit({ a: { allow: [pattern] } }, tab, url)).toBe(covered)
  expect(mayVisit({ a: { block: [pattern] } }, tab, url)).toBe(!covered)
})

test("an owner's rule and everyone's both apply, and a block beats an allow", () => {
  const rules = { '*': { block: ['bank.test'] }, a: { allow: ['bank.test', 'shop.test'] } }
  const visits = (owner) =>
    ['bank', 'shop', 'news'].filter((name) => mayVisit(rules, { ...tab, owner }, `https://${name}.test`))
  expect(visits('a')).toEqual(['shop'])
  expect(visits('constructor')).toEqual(['shop', 'news'])
  expect(visits(null)).toEqual(['shop', 'news'])
})

test.each([
  ['.example.com', ['example.com']],
  ['"example.com"', ['example.com']],
  ['a.com;b.com, c.com', ['a.com', 'b.com', 'c.com']],
  ['https://example.com:8443/', ['example.com:8443']],
  ['*.example.com', ['*.example.com']],
])('%s is clear, and is read as %j', (entry, hosts) => {
  expect(checkedSiteRules({ a: { block: [entry] } }, [])).toEqual({ a: { block: hosts } })
  expect(readSiteRules({ a: { block: [entry] } })).toEqual({ rules: { a: { block: hosts } }, faults: [] })
})

test.each(['a.com:99999', 'a.com:0', 'a.com/admin', '*a.com', 'a.*', 'me@a.com', 'a..com', '(a.com)', '1.2.3.999', ''])(
  '“%s” is refused by name when written, and opens nothing when read',
  (entry) => {
    expect(() => checkedSiteRules({ a: { block: ['ok.test', entry] } }, [])).toThrow(`“a”: “${entry}”`)
    const { rules, faults } = readSiteRules({ a: { allow: [entry] }, b: { block: [entry, 'a.com'] } })
    expect(faults).toEqual([expect.stringContaining(`“${entry}”`), expect.stringContaining(`“${entry}”`)])
    expect(mayVisit(rules, tab, 'https://other.test')).toBe(false)
    const visits = ['a.com', 'other.test'].map((host) => mayVisit(rules, { ...tab, owner: 'b' }, `https://${host}`))
    expect(visits).toEqual([false, true])
  },
)

test.each([
  [{ a: { allow: [7] } }],
  [{ a: { allow: {} } }],
  [{ a: { alow: ['shop.test'] } }],
  [{ a: ['shop.test'] }],
  [['shop.test']],
])('%j cannot be read, so it blocks', (stored) => {
  const { rules, faults } = readSiteRules(stored)
  expect([faults.length, mayVisit(rules, tab, 'https://other.test')]).toEqual([1, false])
})

test("a session's display name is stored as its key, and applies where it was stored as it is", () => {
  const rule = { block: ['bank.test'] }
  expect(checkedSiteRules({ 'Check out': rule, later: rule }, sessions)).toEqual({ k1: rule, later: rule })
  expect(() => checkedSiteRules({ Twin: rule }, sessions)).toThrow('k2, k3')
  expect(() => checkedSiteRules({ 'No one': rule }, sessions)).toThrow('No session is called “No one”')
  expect(() => checkedSiteRules({ 'Check out': rule, k1: rule }, sessions)).toThrow('Keep one')
  const visits = (owner) => mayVisit({ 'Check out': rule }, { ...tab, owner }, 'https://bank.test')
  expect(['k1', 'k1~helper', 'k2'].map(visits)).toEqual([false, false, true])
})

test('a person, and an address with no host, are left alone', () => {
  const rules = { '*': { block: ['*'] } }
  expect(mayVisit(rules, { ...tab, controlMode: 'person' }, 'https://a.test')).toBe(true)
  expect(mayVisit(rules, { ...tab, owner: null, openedBy: 'person' }, 'https://a.test')).toBe(true)
  expect(mayVisit(rules, tab, 'about:blank')).toBe(true)
  expect(hasRules({ a: { allow: [] } })).toBe(false)
})
