import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { PictureStore } from './picture-store'

let folder
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'tabyard-pictures-'))))
afterEach(() => rmSync(folder, { recursive: true }))

const BOUNDS = { ageMs: 60_000, bytes: 250, count: 100 }
const save = (store, owner, id) => store.save(owner, { id, width: 8, height: 6 }, Buffer.alloc(100))
const onDisk = () =>
  readdirSync(folder, { recursive: true })
    .flatMap((name) => /(\w+)-8x6\.jpg$/.exec(name)?.[1] ?? [])
    .sort()

test('the oldest pictures make room, also after a restart, and none outlasts its time', async () => {
  const first = new PictureStore(folder, BOUNDS)
  for (const id of ['a', 'b', 'c']) await save(first, 'ann', id)
  expect([onDisk(), first.find('a')]).toEqual([['b', 'c'], undefined])

  const second = new PictureStore(folder, BOUNDS)
  await save(second, 'bob', 'd')
  expect(onDisk()).toHaveLength(2)
  expect(second.find('d', Date.now() + 61_000)).toBeUndefined()
  await second.prune(Date.now() + 61_000)
  expect(onDisk()).toEqual([])
})

test('small pictures are bounded by their number', async () => {
  const store = new PictureStore(folder, { ...BOUNDS, bytes: Infinity, count: 3 })
  for (const id of ['a', 'b', 'c', 'd']) await save(store, 'ann', id)
  expect([onDisk(), store.find('a')]).toEqual([['b', 'c', 'd'], undefined])
})

test("a session's pictures go with it: its subagents' too, and one that is still being saved", async () => {
  const store = new PictureStore(folder)
  await Promise.all([
    save(store, '..', 'a'),
    save(store, 'Ann', 'b'),
    save(store, 'ann~sub', 'c'),
    save(store, 'ann', 'd'),
    store.removeSession('ann'),
  ])
  expect([onDisk(), await store.read('c')]).toEqual([['a', 'b'], undefined])
})

test('opens format 1', async () => {
  cpSync('e2e/formats/timeline-pictures-v1', folder, { recursive: true })
  const store = new PictureStore(folder)
  expect((await store.read('0123456789abcdef0123')).subarray(0, 2)).toEqual(Buffer.of(0xff, 0xd8))
  expect(store.find('0123456789abcdef0123')).toMatchObject({ width: 1280, height: 720 })
  await store.removeSession('reader')
  expect(readdirSync(join(folder, 'v1'))).toEqual([])
})
