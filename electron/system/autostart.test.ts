import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { setAutostart } from './autostart'

test("an entry quotes its paths, and another home's setting leaves it alone", () => {
  const config = tempFolder()
  vi.stubEnv('XDG_CONFIG_HOME', config)
  const entries = () =>
    readdirSync(join(config, 'autostart')).map((name) => readFileSync(join(config, 'autostart', name), 'utf8'))

  setAutostart('/home/a b', ['/opt/100% "$x"/tabyard', '--tray'])
  setAutostart('/home/other', null)
  expect(entries()).toEqual([
    expect.stringContaining(String.raw`Exec=env "TABYARD_HOME=/home/a b" "/opt/100%% \\"\\$x\\"/tabyard" "--tray"`),
  ])
  setAutostart('/home/a b', null)
  expect(entries()).toEqual([])
})
