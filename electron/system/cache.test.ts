import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { FileCache } from './cache'
import { packageRoot } from './package'

afterEach(() => vi.unstubAllEnvs())

test('a file of version 1 is read, and a damaged or later one counts as missing', () => {
  vi.stubEnv('TABYARD_HOME', tempFolder())
  const cache = new FileCache('callers', 1)
  const path = join(cache.folder, cache.fileOf('call'))
  cpSync(join(packageRoot, 'e2e/formats/cache-v1.json'), path)
  expect(cache.get('call')).toEqual({ chat: 'chat-7', subagent: 'a1', subagentType: 'Explore' })
  for (const text of ['', 'null', '{"version":1,"val', '{"version":2,"value":1}']) {
    writeFileSync(path, text)
    expect(cache.get('call')).toBeUndefined()
  }
})
