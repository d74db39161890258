import { beforeEach, expect, test, vi } from 'vitest'
import { tempFolder } from '../../../e2e/support/temp-folder'
import { fromData, toData } from '../logins'
import { Templates } from './templates'

/** Lets that many renames of folders work, and fails all later ones, as after a crash. */
const disk = vi.hoisted(() => ({ renamesLeft: Infinity }))
vi.mock('node:fs', async (original) => {
  const fs = await original()
  const renameSync = (from, to) => {
    if (disk.renamesLeft-- <= 0) throw new Error('EIO: i/o error')
    fs.renameSync(from, to)
  }
  return { ...fs, renameSync }
})

let templates
let clock = 0
beforeEach(() => {
  disk.renamesLeft = Infinity
  templates = new Templates(tempFolder(), () => ({}))
})

/** Each login is `<domain> <cookie name> <value>`. */
function save(logins, options) {
  const cookies = logins.map((login) => {
    const [domain, name, value] = login.split(' ')
    return { domain, name, value, path: '/', expires: -1, httpOnly: false, secure: false }
  })
  return templates.save('work', { logins: fromData({ cookies, origins: [] }, () => ++clock) }, options)
}
const saved = () =>
  toData(templates.read('work').logins).cookies.map(({ domain, name, value }) => `${domain} ${name} ${value}`)

test.each([0, 1, 2, 3])('a replace that fails after %i renames loses neither version', async (renames) => {
  for (const value of ['oldest', 'old']) await save([`a.test id ${value}`])
  disk.renamesLeft = renames
  const saving = save(['a.test id new'])
  if (renames === 0) await expect(saving).rejects.toThrow('"work" was not changed: EIO')
  else await saving
  const [current, previous] = renames === 0 ? ['old', 'oldest'] : ['new', 'old']
  expect(saved()).toEqual([`a.test id ${current}`])
  expect(await templates.list()).toMatchObject([{ name: 'work', canUndo: true }])
  disk.renamesLeft = Infinity
  await templates.undo('work')
  expect(saved()).toEqual([`a.test id ${previous}`])
})

test('a replace says what it drops, and an undo can itself be undone', async () => {
  await save(['a.test id 1', '.b.test id 1'])
  await expect(templates.undo('work')).rejects.toThrow('nothing to undo')
  const { warnings } = await save(['a.test id 2', '.b.test id 2'], { sites: ['a.test'] })
  expect(warnings).toEqual([expect.stringMatching(/dropped its logins for b\.test\. `tabyard template undo work`/)])
  await templates.undo('work')
  expect(saved()).toEqual(['a.test id 1', '.b.test id 1'])
  await templates.undo('work')
  expect(saved()).toEqual(['a.test id 2'])
  await templates.remove('work')
  expect([templates.has('work'), await templates.list()]).toEqual([false, []])
})

test('a merge replaces the sites that are named and found, and otherwise drops nothing', async () => {
  await save(['app.a.test stale 1', '.a.test sso 1', 'b.test id 1'], { sites: ['a.test', 'b.test'] })
  const { template, warnings } = await save(['app.a.test id 2'], { sites: ['app.a.test', 'b.test'], merge: true })
  expect(saved()).toEqual(['.a.test sso 1', 'b.test id 1', 'app.a.test id 2'])
  expect([template.sites, warnings]).toEqual([['a.test', 'b.test', 'app.a.test'], ['No login was found for b.test.']])
  await save(['b.test tracker 3', 'app.a.test id 3'], { merge: true })
  expect(saved()).toEqual(['.a.test sso 1', 'b.test id 1', 'app.a.test id 3', 'b.test tracker 3'])
})

test('a save that finds nothing is refused, and names the sites that there are', async () => {
  await save(['a.test id 1'])
  await expect(save(['a.test id 2'], { sites: ['a.tset'] })).rejects.toThrow(
    'No login was found for a.tset, so nothing was saved. The source has logins for a.test.',
  )
  expect(saved()).toEqual(['a.test id 1'])
})
