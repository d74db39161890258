import { mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { CodeCache } from './code-cache'

let home
beforeEach(() => vi.stubEnv('TABYARD_HOME', (home = mkdtempSync(join(tmpdir(), 'tabyard-code-')))))
afterEach(() => (vi.unstubAllEnvs(), rmSync(home, { recursive: true })))

const stored = () => readdirSync(join(home, 'cache', 'compiled')).map((name) => join(home, 'cache', 'compiled', name))

/** What a new process would get from the file. */
function load(file) {
  const require = createRequire(file)
  const cache = new CodeCache()
  cache.preload(file)
  const answer = require(file).answer()
  cache.save()
  delete require.cache[file]
  return answer
}

test('compiled code is stored once, and is not used for a changed file of the same length', () => {
  const file = join(home, 'library.cjs')
  writeFileSync(file, 'exports.answer = () => 1')
  utimesSync(file, 1, 1)
  expect(load(file)).toBe(1)
  const { ino } = statSync(stored()[0])
  expect(load(file)).toBe(1)
  expect(stored().map((path) => statSync(path).ino)).toEqual([ino])

  writeFileSync(file, 'exports.answer = () => 2')
  expect(load(file)).toBe(2)
})

test('a file loads where no code can be stored', () => {
  writeFileSync(join(home, 'cache'), '')
  writeFileSync(join(home, 'library.cjs'), 'exports.answer = () => require("node:path").basename(__filename)')
  expect(load(join(home, 'library.cjs'))).toBe('library.cjs')
})
