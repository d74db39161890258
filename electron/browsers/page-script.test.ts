import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { sourceOfCall } from './page-script'

test('arguments arrive as data, and a function as code', () => {
  const data = JSON.parse('{"__proto__": 1, "text": "\\"]); throw 1 //\\u2028`${x}`"}')
  const script = (value, double, missing, text) => JSON.stringify([value, double(2), missing === undefined, text])
  const source = sourceOfCall(script, [data, (number) => number * 2, undefined, "'"])
  expect(runInNewContext(source)).toBe(JSON.stringify([data, 4, true, "'"]))
})
