import { afterEach, expect, test, vi } from 'vitest'
import { patienceMs } from './patience'

afterEach(() => vi.unstubAllEnvs())

test.each([
  ['claude-code', 120_000],
  ['codex-mcp-client', 300_000],
  ['gemini-cli-mcp-client', 600_000],
  ['opencode', 60_000],
])('a waiting call is answered shortly before %s stops waiting', (program, limitMs) => {
  vi.stubEnv('CLAUDE_CODE_ENTRYPOINT', 'cli')
  expect(patienceMs(program, false)).toBeLessThanOrEqual(limitMs - 10_000)
  expect(patienceMs(program, false)).toBeGreaterThan(limitMs * 0.8)
})

test('progress extends only opencode, and `claude -p` has no background to move a call to', () => {
  vi.stubEnv('CLAUDE_CODE_ENTRYPOINT', 'sdk-cli')
  expect(patienceMs('codex-mcp-client', true)).toBe(patienceMs('codex-mcp-client', false))
  expect([patienceMs('opencode', true), patienceMs('claude-code', false)]).toEqual([900_000, 900_000])
  expect(patienceMs('another', true)).toBeUndefined()
})
