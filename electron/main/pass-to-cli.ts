// The packaged app is the only `tabyard` on its machine, so it also takes the CLI's commands.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { app } from 'electron'
import { messageOf } from '../../shared/refusal'
import { findNode } from '../system/node-program'
import { packageRoot } from '../system/package'

/**
 * If the arguments are a command, runs it on plain Node and exits as it does. It blocks on purpose:
 * Chromium then never starts, so a command needs no display and shows no icon.
 */
export function passToCli(): void {
  const start = process.argv.findIndex(
    (word, index) => index > 0 && /^([a-z][a-z-]*|--help|--version|-h|-V)$/.test(word),
  )
  if (!app.isPackaged || start < 0) return
  try {
    const cli = join(packageRoot, 'out', 'main', 'cli.js')
    process.exit(spawnSync(findNode(), [cli, ...process.argv.slice(start)], { stdio: 'inherit' }).status ?? 1)
  } catch (error) {
    console.error(`tabyard: ${messageOf(error)}`)
    process.exit(1)
  }
}
