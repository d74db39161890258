import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { RunFolder } from './run-folder'

test("a run deletes the folders of killed runs, and nothing of the person's", () => {
  const home = tempFolder()
  const runs = join(home, 'runs')
  const dead = spawnSync(process.execPath, ['-v']).pid
  const own = ['experiment-1', 'notes.txt', String(dead), String(process.pid)]
  mkdirSync(runs)
  writeFileSync(join(runs, 'notes.txt'), '')
  for (const name of own.filter((each) => each !== 'notes.txt')) mkdirSync(join(runs, name))
  const first = new RunFolder(home)
  expect(readdirSync(runs).sort()).toEqual([...own, basename(first.path)].sort())
  renameSync(first.path, join(runs, `${dead}-killed`))
  new RunFolder(home).remove()
  expect(readdirSync(runs).sort()).toEqual(own.sort())
})
