import type { Command } from 'commander'
import type { ListOptions } from '../system/terminal'

export function addConfigCommands(program: Command): void {
  const config = program
    .command('config')
    .description('show or change the settings')
    .option('--json', 'print an array')
    .action(async (options: ListOptions) => (await import('./stored-settings')).listSettings(options))
  config
    .command('get')
    .description("print a setting's value")
    .argument('<name>')
    .action(async (name: string) => (await import('./stored-settings')).getSetting(name))
  config
    .command('set')
    .description('change a setting; text needs no JSON quotes')
    .argument('<name>')
    .argument('<value...>')
    .option('-y, --yes', 'do not ask, even if it deletes something; give it before the name')
    // Chrome's flags are values here.
    .passThroughOptions()
    .action(async (name: string, words: string[], { yes }: { yes?: boolean }) =>
      (await import('./stored-settings')).setSetting(name, words, yes),
    )
  config
    .command('unset')
    .description('give a setting its default again')
    .argument('<name>')
    .option('-y, --yes', 'do not ask, even if it deletes something')
    .action(async (name: string, { yes }: { yes?: boolean }) =>
      (await import('./stored-settings')).setSetting(name, ['null'], yes),
    )
}
