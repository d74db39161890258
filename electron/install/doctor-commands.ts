import { resolve } from 'node:path'
import type { Command } from 'commander'
import { resolveHome } from '../system/home'
import { say, sayJson, warn, type ListOptions } from '../system/terminal'

async function doctor({ json, report }: ListOptions & { report?: string | true }): Promise<void> {
  const home = resolveHome()
  const { checkLine, runChecks } = await import('./checks')
  const checks = await runChecks(home)
  if (checks.some(({ status }) => status === 'failed')) process.exitCode = 1
  if (json) sayJson(checks)
  else say(checks.map(checkLine).join('\n'))
  if (report === undefined) return
  const path = resolve(report === true ? 'tabyard-report.md' : report)
  const [{ bugReport }, { writePrivate }] = await Promise.all([
    import('./bug-report'),
    import('../system/private-file'),
  ])
  writePrivate(path, await bugReport(home, checks))
  const tell = json ? warn : say
  tell(`Wrote a bug report with no tokens, cookies, addresses or page titles: ${path}`)
}

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the set-up, and say how to mend what is wrong')
    .option('--report [file]', 'also write a bug report with no secrets; by default to tabyard-report.md')
    .option('--json', 'print an array')
    .action(doctor)
}
