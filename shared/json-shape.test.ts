import fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapeFault } from './json-shape'

const depthOf = (value) =>
  typeof value === 'object' && value !== null ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0

test('the depth is that of the parsed value, whatever its strings hold', () => {
  const text = fc.string({ unit: fc.constantFrom('[', '{', ']', '"', '\\', 'a') })
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, text, fc.array(tie('value')), fc.dictionary(text, tie('value'), { maxKeys: 2 })),
  }))
  const property = fc.property(value, (data) => {
    const [json, depth] = [JSON.stringify([data]), depthOf([data])]
    expect(shapeFault(json, { depth })).toBeUndefined()
    expect(shapeFault(json, { depth: depth - 1 })).toContain('levels deep')
  })
  fc.assert(property, { seed: 23 })
})

test('items are counted outside strings', () => {
  expect(shapeFault('["a,b,c",2,3]', { depth: 1, items: 3 })).toBeUndefined()
  expect(shapeFault('[1,2,3,4]', { depth: 1, items: 3 })).toBe('has more than 3 items')
})
