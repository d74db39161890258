import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { parseCommand } from './command'
import { LIMITS } from './limits'
import { ConnectionRate } from './rate'

test('any text is either a well-formed command or an error', () => {
  const field = (good) => fc.oneof(good, good, fc.jsonValue())
  const almost = fc.record(
    {
      id: field(fc.integer()),
      method: field(fc.constant('A.b')),
      params: field(fc.object()),
      sessionId: field(fc.string()),
    },
    { requiredKeys: [] },
  )
  const outcomes = new Set()
  const property = fc.property(
    fc.oneof(
      fc.string(),
      fc.json(),
      almost.map((value) => JSON.stringify(value)),
    ),
    (text) => {
      const command = parseCommand(text)
      outcomes.add(command.error?.code ?? 'ok')
      if (command.error) return
      expect(command.id | 0).toBe(command.id)
      expect(command.method).toMatch(/^[\w.]+$/)
      expect(Object.prototype.toString.call(command.params)).toBe('[object Object]')
      expect(typeof (command.sessionId ?? '')).toBe('string')
    },
  )
  fc.assert(property, { seed: 3, numRuns: 3000 })
  expect(outcomes).toEqual(new Set(['ok', -32700, -32600]))
})

test('nesting that Chrome would drop in silence is refused by id', () => {
  const nested = (depth) =>
    parseCommand(`{"id":1,"method":"A.b","params":{"a":${'['.repeat(depth)}${']'.repeat(depth)}}}`)
  expect(nested(200).error).toBeUndefined()
  expect(nested(100_000)).toMatchObject({ id: 1, error: { message: expect.stringContaining('nested') } })
})

test('a message that is too deep is never parsed whole, and brackets in its strings do not count', () => {
  const parse = vi.spyOn(JSON, 'parse')
  const [open, close] = ['['.repeat(100_000), ']'.repeat(100_000)]
  const late = parseCommand(`{"params":{"a":${open}${close}},"method":"A.b","sessionId":"S","id":7}`)
  const unclosed = parseCommand(`{"id":7,"method":"A.b","params":{"a":${open}`)
  const longest = Math.max(...parse.mock.calls.map(([text]) => text.length))
  parse.mockRestore()
  expect(late).toMatchObject({ id: 7, sessionId: 'S', error: { message: expect.stringContaining('nested') } })
  expect([unclosed.error.code, longest < 100]).toEqual([-32700, true])
  const params = { a: `\\`, b: `"${open}`, c: open }
  expect(parseCommand(JSON.stringify({ id: 1, method: 'A.b', params })).params).toEqual(params)
})

test('an owner past its connection rate is refused until it has waited, and no other is', () => {
  const rate = new ConnectionRate()
  const burst = Array.from({ length: LIMITS.connectionBurst + 5 }, () => rate.allows('eager', 0))
  expect(burst.filter(Boolean)).toHaveLength(LIMITS.connectionBurst)
  expect([rate.allows('calm', 0), rate.allows('eager', 0), rate.allows('eager', 1000)]).toEqual([true, false, true])
})
