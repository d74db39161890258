import { Option, type Command } from 'commander'

const agentOption = (): Option => new Option('--agent <name...>', 'only these programs, such as claude-code or codex')

export function addInstallCommands(program: Command): void {
  program
    .command('install')
    .description("check the set-up, and offer to add `tabyard mcp` to your agents' configs")
    .option('--yes', 'agree to every change and download')
    .addOption(agentOption())
    .action(async (options: { yes?: boolean; agent?: string[] }) => (await import('./install')).install(options))

  program
    .command('uninstall')
    .description("take `tabyard mcp` out of your agents' configs, and put back what it replaced")
    .option('--purge', 'also end the host and delete the stored logins, sessions and settings')
    .addOption(agentOption().conflicts('purge'))
    .action(async (options: { purge?: boolean; agent?: string[] }) => (await import('./uninstall')).uninstall(options))

  // Here for its help alone: index.ts runs it.
  program
    .command('hook')
    .description("read one event of an agent program's hook on stdin; `install` sets it up")
    .option('--home <folder>', 'in place of TABYARD_HOME, where no shell can set that')
}
