import { expect, test } from 'vitest'
import { allowHost } from './allow-host'

const plan = (rules) => allowHost(rules, ['*', 'a'], { owner: 'a', host: 'api.shop.test' }, (name) => name)

test("a host is added to the owner's own list, or taken off it", () => {
  expect(plan({ a: { allow: ['b.test'], block: ['api.shop.test', 'c.test'] } })).toMatchObject({
    changed: [['a', { allow: ['b.test', 'api.shop.test'], block: ['c.test'] }]],
    isWider: false,
  })
  expect(plan({ a: { allow: ['shop.test'] } }).changed).toEqual([])
})

test("a change to everyone's rule, or to a wider entry, says so", () => {
  expect(plan({ '*': { allow: ['b.test'] } })).toMatchObject({
    changes: ['api.shop.test is allowed for all agents.'],
    isWider: true,
  })
  expect(plan({ a: { block: ['shop.test'] } })).toMatchObject({
    changes: ['shop.test is no longer blocked for a.'],
    isWider: true,
  })
})
