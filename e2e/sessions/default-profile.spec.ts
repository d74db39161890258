import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/fixtures'

test('Chrome opens the profile Default, though its folder names another as the last', async ({ yard, home, site }) => {
  const folder = join(home, 'shared-profile')
  mkdirSync(join(folder, 'Profile 1'), { recursive: true })
  const profile = { last_used: 'Profile 1', last_active_profiles: ['Profile 1'], info_cache: { 'Profile 1': {} } }
  writeFileSync(join(folder, 'Local State'), JSON.stringify({ profile }))
  await (await yard.raw('a')).open(site.url)
  expect(['Default', 'Profile 1'].map((name) => existsSync(join(folder, name, 'History')))).toEqual([true, false])
})
