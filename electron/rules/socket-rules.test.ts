import { expect, test } from 'vitest'
import { blockReason } from './site-rules'
import { conditionsOf } from './socket-rules'

/** The patterns for `wss`, with a minus before those that are offline. */
function patternsFor(...rules) {
  const refuses = (url) => blockReason({ ...rules }, Object.keys(rules), url) !== null
  const conditions = conditionsOf({ rules, refuses }).filter(({ urlPattern }) => urlPattern.startsWith('wss:'))
  return conditions.map(({ urlPattern, offline }) => (offline ? '-' : '') + urlPattern.slice(6, -2))
}

test('blocked hosts come first, then those that every list allows, and then all others', () => {
  expect(patternsFor({ block: ['bank.test', '[::1]:3000'] })).toEqual([
    '-bank.test:*',
    '-*.bank.test:*',
    '-[\\:\\:1]:3000',
  ])
  expect(patternsFor({ allow: ['shop.test', 'news.test'] }, { allow: ['*.shop.test'], block: ['*:22'] })).toEqual([
    '-*:22',
    '*.shop.test:*',
    '*.shop.test:*',
    '-*:*',
  ])
})
