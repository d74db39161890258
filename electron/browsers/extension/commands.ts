import type { Command } from 'commander'
import type { PairingView } from '../../../shared/pairings'
import { route } from '../../../shared/route'
import { ensureHost } from '../../client/reach-host'
import { resolveHome } from '../../system/home'
import { say, sayList, type Columns, type ListOptions } from '../../system/terminal'

const COLUMNS: Columns<PairingView> = {
  KEY: ({ key }) => key,
  NAME: ({ name }) => name,
  STATUS: ({ approved, connected }) => (!approved ? 'waiting for approval' : connected ? 'connected' : 'offline'),
  TABS: ({ tabs }) => tabs,
  DEFAULT: ({ isDefault }) => (isDefault ? 'yes' : null),
}

export function addExtensionCommands(program: Command): void {
  const extension = program.command('extension').description('share tabs of your own Chrome through the extension')

  extension
    .command('path')
    .description('print the folder to load unpacked in chrome://extensions')
    .action(async () => say((await import('../../system/extension-folder')).extensionFolder(resolveHome())))

  extension
    .command('ls')
    .description('list the paired browsers, and those that wait for approval')
    .option('--json', 'print an array')
    .action(async (options: ListOptions) => {
      const pairings = await (await ensureHost()).request<PairingView[]>('GET', '/api/extensions')
      const none = 'No extension has connected. Load the folder from `tabyard extension path` in chrome://extensions.'
      sayList(pairings, COLUMNS, options, none)
    })

  extension
    .command('approve <key>')
    .description('pair the browser whose extension shows this key')
    .option('--default', 'also make it the default browser, which plain /cdp/<clientId> reaches')
    .action(async (key: string, options: { default?: boolean }) => {
      await (await ensureHost()).request('POST', route`/api/extensions/${key}/approve`, options)
      const how = options.default ? 'It is the default browser.' : `Agents reach it with ?browser=extension:${key}.`
      say(`Approved ${key}. ${how}`)
    })

  extension
    .command('revoke <key>')
    .description('end a pairing, or decline one that waits; its tabs stay open')
    .action(async (key: string) => {
      await (await ensureHost()).request('DELETE', route`/api/extensions/${key}`)
      say(`Revoked ${key}.`)
    })
}
