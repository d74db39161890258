import { rmSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { lockHome } from '../system/host-lock'
import { hostFilePath } from './control-client'
import { hasLeft } from './end-host'

/** A home as a running host with this pid has it. */
async function homeOf(pid) {
  const home = tempFolder()
  writeFileSync(hostFilePath(home), JSON.stringify({ version: 1, pid }))
  return { home, unlock: await lockHome(home) }
}

test('a host has left only once its file is gone and its lock is free', async () => {
  const { home, unlock } = await homeOf(process.pid)
  expect(await hasLeft(home, process.pid)).toBe(false)
  rmSync(hostFilePath(home))
  expect(await hasLeft(home, process.pid)).toBe(false)
  unlock()
  expect(await hasLeft(home, process.pid)).toBe(true)
})

test('a host has left when the next one holds the lock', async () => {
  const { home, unlock } = await homeOf(process.pid)
  expect(await hasLeft(home, process.ppid)).toBe(true)
  unlock()
})
