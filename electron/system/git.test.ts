import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { worktreeAt } from './git'

test.skipIf(process.platform === 'win32')('git is asked for a branch in a reftable, once for each change', () => {
  const folder = tempFolder()
  const [root, tables] = [join(folder, 'shop'), join(folder, 'shop', '.git', 'reftable')]
  mkdirSync(tables, { recursive: true })
  writeFileSync(join(root, '.git', 'HEAD'), 'ref: refs/heads/.invalid\n')
  // Debian 12's git is too old for the format, so a script plays it.
  vi.stubEnv('PATH', folder)
  onTestFinished(() => void vi.unstubAllEnvs())
  const branchAfter = (list) => (writeFileSync(join(tables, 'tables.list'), list), worktreeAt(root).branch)
  expect(branchAfter('first')).toBe('shop')

  writeFileSync(join(folder, 'git'), '#!/bin/sh\necho "$3 $4" >> "$0.log"; echo feat/cart', { mode: 0o755 })
  expect([branchAfter('second'), branchAfter('second')]).toEqual(['feat/cart', 'feat/cart'])
  expect(readFileSync(join(folder, 'git.log'), 'utf8')).toBe('branch --show-current\n')
})
