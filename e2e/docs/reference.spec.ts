// The generated reference is whole and current.
import { spawnSync } from 'node:child_process'
import { expect, test } from '@playwright/test'
import { Command } from 'commander'
import { z } from 'zod'

test('every command, setting and route is described, and docs/reference is current', () => {
  const { status, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/docs.mjs', '--check'])
  expect({ status, stderr: String(stderr) }).toEqual({ status: 0, stderr: '' })
})

test('what has no description is named', async () => {
  const [{ commandsPage }, { settingsPage }, { routesIn }] = await Promise.all(
    ['commands', 'settings', 'routes'].map((name) => import(`../../scripts/docs/${name}.mjs`)),
  )
  const lacking = []
  const lacks = (what) => lacking.push(what)
  const program = new Command('tabyard').commandsGroup('All:')
  program.command('bare').option('--flag')
  commandsPage(program, lacks)
  settingsPage(z.object({ plain: z.string().optional() }), lacks)
  const source = [
    "http.get('/api/bare', answer)",
    '/** Has no path. */ sockets.add({ path })',
    "/** @internal */ http.get('/hidden', answer)",
    "/** Described. */ deps.http.post('/api/:id', answer)",
  ]
  expect(routesIn('a.ts', source.join('\n'), lacks)).toEqual([
    { names: ['POST /api/:id'], description: 'Described.', isStable: false },
  ])
  expect(lacking).toEqual([
    'The command `tabyard bare`',
    '`tabyard bare --flag`',
    'The setting `plain`',
    'The route at a.ts:1',
    expect.stringContaining('a.ts:2 needs `@route'),
  ])
})
