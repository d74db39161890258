// Files as each version of their format was written, in the folders where they are kept.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { readLoginsOf } from '../logins/login-files'
import { toData, withEntries } from '../logins/logins'
import { Templates } from '../logins/templates/templates'
import { packageRoot } from '../system/package'
import { SavedPages } from './pages/saved-pages'
import { loadRegistry } from './registry'

const places = {
  sessions: 'sessions.json',
  session: 'profiles/jar-0163f1eea789/session.json',
  logins: 'profiles/jar-0163f1eea789/logins-jar.json',
  pages: 'profiles/jar-0163f1eea789/pages.json',
  template: 'templates/work-00e13ed7af55/template.json',
}

let home
beforeEach(() => {
  home = tempFolder()
  for (const [name, path] of Object.entries(places))
    cpSync(join(packageRoot, 'e2e/formats', `${name}-v1.json`), join(home, path))
})

const LOGINS = {
  cookies: [{ name: 'user', value: 'ann' }],
  origins: [{ localStorage: [{ name: 'token', value: 'example' }] }],
}

test('the registry opens, with a profile that it does not list', () => {
  expect(loadRegistry(home)).toMatchObject({
    setAside: null,
    sessions: [
      {
        key: 'Checkout:1',
        branch: 'main',
        savedTabs: [
          { url: 'https://example.com/cart', takenOver: false },
          { url: 'about:blank', takenOver: false },
        ],
      },
      { key: 'jar', kind: { mode: 'light' }, fresh: true, savedTabs: [] },
    ],
    leases: [{ session: 'Checkout:1', process: { pid: 4242 } }],
  })
})

test('a registry of version 2 opens with its pauses and take-overs', () => {
  cpSync(join(packageRoot, 'e2e/formats/sessions-v2.json'), join(home, places.sessions))
  expect(loadRegistry(home)).toMatchObject({
    sessions: [{ key: 'Checkout:1', savedTabs: [{ takenOver: true }, { takenOver: false }] }, { key: 'jar' }],
    paused: ['Checkout:1'],
    allPaused: true,
    absentTakeOvers: ['0123456789ABCDEF0123456789ABCDEF'],
  })
})

test.each([
  [{ mode: 'light', remoteName: 'far' }, 'chosen'],
  [{ mode: 'light', remoteName: 'far', isOverflow: true }, 'overflow'],
  [{ mode: 'extension', remoteName: 'far' }, 'everyday'],
])('a session on a remote keeps its kind from version 2: %o', (fields, use) => {
  const file = JSON.parse(readFileSync(join(packageRoot, 'e2e/formats/sessions-v2.json'), 'utf8'))
  Object.assign(file.sessions[0], fields, { remote: true })
  writeFileSync(join(home, places.sessions), JSON.stringify(file))
  const [{ kind, madeWithAgentToken }] = loadRegistry(home).sessions
  expect([kind, madeWithAgentToken]).toEqual([{ mode: 'remote', remote: 'far', use }, true])
})

test('a registry of version 3 opens, with a profile of version 2', () => {
  cpSync(join(packageRoot, 'e2e/formats/sessions-v3.json'), join(home, places.sessions))
  cpSync(join(packageRoot, 'e2e/formats/session-v2.json'), join(home, places.session))
  expect(loadRegistry(home)).toMatchObject({
    sessions: [{ kind: { mode: 'remote', remote: 'far', use: 'chosen' } }, { key: 'jar', kind: { mode: 'light' } }],
    paused: ['Checkout:1'],
  })
})

test.each([1, 2])("a template and a session's logins of version %i open", async (version) => {
  for (const name of ['logins', 'template'])
    cpSync(join(packageRoot, 'e2e/formats', `${name}-v${version}.json`), join(home, places[name]))
  const templates = new Templates(home, () => ({ defaultTemplate: 'work' }))
  expect(await templates.list()).toMatchObject([{ name: 'work', sites: ['example.com'], isDefault: true }])
  expect(toData((await templates.copyTo('work', join(home, 'copy'))).logins)).toMatchObject(LOGINS)
  const { entries } = await readLoginsOf({ folder: dirname(join(home, places.logins)) })
  expect(toData(withEntries(new Map(), entries))).toMatchObject(LOGINS)
})

test("a session's saved pages open", () => {
  expect(new SavedPages(home).read('jar')).toMatchObject([
    {
      url: 'https://example.com/cart',
      back: ['https://example.com/'],
      content: { sessionStorage: [['token', 'example']] },
    },
  ])
})
