import { InvalidArgumentError, type Command } from 'commander'
import { wantsHeadless, withWindowFlags, type WindowFlags } from '../system/window-options'

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text)
  throw new InvalidArgumentError('Use a number from 0 to 65535.')
}

export function addHostCommands(program: Command): void {
  withWindowFlags(program.command('serve'))
    .description('run the host without the desktop app')
    .option('--port <n>', 'the port; 0 picks a free one', parsePort)
    .option('--host <address>', 'also listen on this address; agents then need the agent token')
    .action(async ({ port, host, ...flags }: WindowFlags & { port?: number; host?: string }) =>
      (await import('./serve')).serve({ port, host, headless: wantsHeadless(flags) }),
    )

  program
    .command('open')
    .description('open the dashboard')
    .option('--url', 'only print a link that signs a browser in, once')
    .action(async (options: { url?: boolean }) => (await import('./serve')).openDashboard(options))

  program
    .command('quit')
    .description('end the host and its browsers; sessions keep their tabs and logins')
    .action(async () => (await import('../client/end-host')).quit())

  program
    .command('restart')
    .description('end the host, and start one of this release')
    .action(async () => (await import('./serve')).restart())
}
