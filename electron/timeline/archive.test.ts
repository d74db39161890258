import { appendFileSync, copyFileSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { Archive, ARCHIVE_BOUNDS } from './archive'
import { Search } from './search'

let folder
beforeEach(() => void (folder = tempFolder()))

const entry = (text, values = {}) => ({ at: Date.now(), kind: 'clicked', tab: 't', owner: 'a', text, ...values })
async function rows(archive, query, now = undefined) {
  const search = new Search({ limit: 100, ...query }, (owner) => (owner === 'k1' ? 'Check out' : owner))
  await archive.read(search, now)
  return search.rows
}
const texts = async (archive, query = {}, now = undefined) => (await rows(archive, query, now)).map(({ text }) => text)
const paths = () => readdirSync(folder).map((name) => join(folder, name))

test('opens format 1, where a handoff belongs to both owners', async () => {
  copyFileSync(join(__dirname, '../../e2e/formats/timeline-v1.jsonl'), join(folder, '001767268800000.jsonl'))
  const archive = new Archive(folder)
  const read = (query) => texts(archive, query, 1767268900000)
  expect(await read({ owner: 'nobody' })).toEqual([])
  expect(await read({ owner: 'shopper' })).toEqual([
    'Went to https://example.com/cart',
    'Handed over from shopper to payer',
  ])
  expect(await read({ owner: 'payer' })).toEqual(['Handed over from shopper to payer'])
})

test('reads past a torn line and a later format, and keeps its order when the clock goes back', async () => {
  new Archive(folder).append([entry('first')])
  appendFileSync(paths()[0], '{"at":17')
  writeFileSync(join(folder, '000000000000001.jsonl'), `{"version":2}\n${JSON.stringify(entry('later format'))}\n`)
  const archive = new Archive(folder)
  archive.append([entry('second')], Date.now() - 60_000)
  expect(await texts(archive)).toEqual(['first', 'second'])
  archive.append([entry('third', { tab: 'other' })])
  expect(await texts(archive, { tab: 'other' })).toEqual(['third'])
})

test('stays within its size, keeping the newest', async () => {
  const archive = new Archive(folder, { ...ARCHIVE_BOUNDS, bytes: 5000, fileBytes: 1000 })
  for (let index = 0; index < 300; index++) archive.append([entry(String(index))])
  expect(paths().reduce((bytes, path) => bytes + statSync(path).size, 0)).toBeLessThan(5100)
  expect(await texts(archive, { limit: 30 })).toEqual(Array.from({ length: 30 }, (_, index) => String(270 + index)))
})

test('pages reach every entry once, past 10,000, through equal times, a clock set back and new entries', async () => {
  const archive = new Archive(folder, { ...ARCHIVE_BOUNDS, fileBytes: 50_000 })
  const start = Date.now()
  const all = Array.from({ length: 12_000 }, (_, index) => entry(String(index), { at: start + ((index >> 3) % 1000) }))
  for (let index = 0; index < all.length; index += 101) archive.append(all.slice(index, index + 101))
  let found = []
  for (let page = await rows(archive, { limit: 997 }); page.length > 0;) {
    found = [...page, ...found]
    archive.append([entry('new', { at: start + 5000 })])
    page = await rows(archive, { limit: 997, before: page[0].cursor })
  }
  expect(found.map(({ text }) => text)).toEqual(all.map(({ text }) => text))
})

test('a search, the error filter and the list of owners cover every file', async () => {
  const archive = new Archive(folder, { ...ARCHIVE_BOUNDS, fileBytes: 1000 })
  archive.append([entry('Save FAILED', { kind: 'console-error', owner: 'k1', title: 'Cart' })])
  for (let index = 0; index < 50; index++) archive.append([entry('Clicked')])
  for (const query of [{ search: 'failed save' }, { search: 'cart' }, { search: 'check out' }, { errors: true }])
    expect(await texts(archive, query)).toEqual(['Save FAILED'])
  expect(await texts(archive, { search: 'late' })).toEqual([])
  archive.append([entry('Late')])
  expect(await texts(archive, { search: 'late' })).toEqual(['Late'])
  expect([...(await archive.owners()).keys()].sort()).toEqual(['a', 'k1'])
})

test('forgets after a week', async () => {
  const archive = new Archive(folder)
  archive.append([entry('old')])
  const [soon, later] = [-60_000, 60_000].map((margin) => Date.now() + ARCHIVE_BOUNDS.ageMs + margin)
  archive.prune(soon)
  expect(await texts(archive, {}, soon)).toEqual(['old'])
  expect(await texts(archive, {}, later)).toEqual([])
  archive.prune(later)
  expect(paths()).toEqual([])
})

test("a session's run includes its subagents, also from a file that was read before, and a failed call is an error", async () => {
  new Archive(folder).append([
    entry('own', { owner: 'k~one', kind: 'tool', outcome: 'failed' }),
    entry('other', { owner: 'k2' }),
  ])
  const archive = new Archive(folder)
  expect(await texts(archive, { errors: true })).toEqual(['own'])
  expect(await texts(archive, { owner: 'k' })).toEqual(['own'])
  expect(await texts(archive, { owner: 'k~two' })).toEqual([])
})
