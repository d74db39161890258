import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { isInHome, uploadsHome } from './home-paths'

const root = mkdtempSync(join(tmpdir(), 'tabyard-paths-'))
const at = (path) => `${root}/${path}`
const home = at('user/home')
for (const folder of ['user/home/profiles', 'user/home/work', 'user/home-2', 'plain/sub', 'linking/sub', 'cycle'])
  mkdirSync(at(folder), { recursive: true })
writeFileSync(at('user/home/tokens.json'), '')
const LINKS = { link: 'user/home/profiles', dangling: 'user/home/new', 'linking/sub/up': 'user', 'cycle/self': 'cycle' }
for (const [link, target] of Object.entries(LINKS)) symlinkSync(at(target), at(link))
afterAll(() => rmSync(root, { recursive: true }))

test('every spelling of a place in the home is in it', () => {
  const inside = [
    'user/home',
    'user//home/./x/y',
    'plain/../user/home/tokens.json',
    'link',
    'link/../tokens.json',
    'dangling/a',
  ]
  expect(inside.filter((path) => !isInHome(home, at(path)))).toEqual([])
  expect(['user', 'user/home-2/a', 'user/home/../a', 'plain/new'].filter((path) => isInHome(home, at(path)))).toEqual(
    [],
  )
})

test("a project inside the home is open, unless it is the home or one of Tabyard's folders", () => {
  const isClosed = (path, project) => isInHome(home, join(home, path), join(home, project))
  expect([isClosed('work/a', 'work'), isClosed('a', 'work'), isClosed('a', ''), isClosed('a', '..')]).toEqual([
    false,
    true,
    true,
    true,
  ])
  expect(isClosed('profiles/a', 'profiles')).toBe(true)
})

test('a folder uploads the home if it is above it, or has a link that leads there', async () => {
  const folders = ['user', 'linking', 'plain', 'cycle']
  expect(await Promise.all(folders.map((path) => uploadsHome(home, at(path))))).toEqual([true, true, false, false])
})
