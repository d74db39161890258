import fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { withProperty } from './jsonc'

test.each([
  ['', 'b', 2, '{\n  "b": 2\n}\n'],
  ['{"a": 1}', 'b', 2, '{"a": 1, "b": 2}'],
  ['{\r\t"a": {}\r}', 'a.b', [2], '{\r\t"a": {\r\t\t"b": [\r\t\t\t2\r\t\t]\r\t}\r}'],
  ['{\n  "a": 1 // of a\n}', 'b', 2, '{\n  "a": 1, // of a\n  "b": 2\n}'],
  ['{\n  "a": 1, // of a\n  // last\n}', 'b', 2, '{\n  "a": 1, // of a\n  // last\n  "b": 2,\n}'],
  ['{\r\n  "a": 1 // of a\r\n}', 'a', 2, '{\r\n  "a": 2 // of a\r\n}'],
  ['{\n  "a": 1, // of a\n  "b": 2\n}', 'b', undefined, '{\n  "a": 1 // of a\n}'],
  ['{\n  "a": 1,\n  // of b\n  "b": 2\n}', 'a', undefined, '{\n  // of b\n  "b": 2\n}'],
  ['{\n  "a": 1,\n  "a": 2\n}', 'a', 3, '{\n  "a": 1,\n  "a": 3\n}'],
  ['{\n  "a": 1,\n  "a": 2\n}', 'a', undefined, '{\n}'],
  ['{\n  "a": 1 // of a\n}', 'b.c', 2, '{\n  "a": 1, // of a\n  "b": {\n    "c": 2\n  }\n}'],
])('in %j, %s becomes %j', (text, path, value, result) => {
  expect(withProperty(text, path.split('.'), value)).toBe(result)
})

test('any edits give the right data, and keep every comment', () => {
  const edit = fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), fc.constantFrom(undefined, 1, [1], { x: 'y' }))
  const start = fc.constantFrom(
    '{ // one\n"a": 1, /* two */ "b": 2 // three\n}',
    '// one\n{"a": 1 /* two */, "b": 2, /* three */}',
    '{\n  "a": 1, // one\n  // two\n  "b": 2,\n  // three\n}',
  )
  fc.assert(
    fc.property(start, fc.array(edit), (text, edits) => {
      const errors = []
      const edited = edits.reduce((before, [key, value]) => withProperty(before, [key], value), text)
      expect(parse(edited, errors, { allowTrailingComma: true })).toEqual({ a: 1, b: 2, ...Object.fromEntries(edits) })
      expect([errors, edited.match(/one|two|three/g)]).toEqual([[], ['one', 'two', 'three']])
    }),
    { seed: 16 },
  )
})
