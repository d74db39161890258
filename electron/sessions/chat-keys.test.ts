import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { packageRoot } from '../system/package'
import { keyForChat } from './chat-keys'
import { loadRegistry } from './registry'

const PLAIN = [{ key: 'chat' }, '']
const ADMIN = [{ key: 'chat@admin', template: 'admin' }, '@admin']
const FRESH = [{ key: 'chat:fresh', fresh: true }, ':fresh']
const LIGHT = [{ key: 'chat:light', mode: 'light' }, ':light']

/** With the bare key's session as an earlier release stored it. */
function keysFor(bare, ...entries) {
  const home = tempFolder()
  const file = JSON.parse(readFileSync(join(packageRoot, 'e2e/formats/sessions-v1.json'), 'utf8'))
  file.sessions = bare ? [{ ...file.sessions[0], key: 'chat', template: null, ...bare }] : []
  writeFileSync(join(home, 'sessions.json'), JSON.stringify(file))
  const sessions = new Map(loadRegistry(home, 'usual').sessions.map((session) => [session.key, session]))
  return entries.map(([request, suffix]) => keyForChat(sessions, request, { bareKey: 'chat', suffix }))
}

test.each([
  ['no session yet', null, 'chat chat@admin chat:fresh chat:light'],
  ["0.1.0's, with no flags", { template: 'usual' }, 'chat chat@admin chat:fresh chat:light'],
  ["0.1.0's, with --template", { template: 'admin' }, 'chat:default chat chat:fresh chat:light'],
  ["0.1.0's, with --fresh", { fresh: true }, 'chat:default chat@admin chat chat:light'],
  ["0.1.0's, with --light", { mode: 'light' }, 'chat:default chat@admin chat:fresh chat'],
  ['seeded when admin was the default', { template: 'admin', suffix: '' }, 'chat chat@admin chat:fresh chat:light'],
])('the bare key goes to one entry only: %s', (_, bare, expected) =>
  expect(keysFor(bare, PLAIN, ADMIN, FRESH, LIGHT).join(' ')).toBe(expected),
)

test('one that was seeded by the default template goes to an entry that names that template too', () =>
  expect(keysFor({ template: 'usual' }, [{ key: 'chat@usual', template: 'usual' }, '@usual'])).toEqual(['chat']))
