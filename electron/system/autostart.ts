// What the app leaves with the desktop: an XDG autostart entry on Linux, and a Start-menu link on Windows.
import { createHash } from 'node:crypto'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'

/** Quotes for `Exec`, which is read twice: as a desktop entry's string, then as a command line. */
function quote(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&')}"`
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%')
}

/** Each home has an entry of its own, so that one never removes another's. Null for `command` removes it. */
export function setAutostart(home: string, command: string[] | null): void {
  const name = `tabyard-${createHash('sha256').update(home).digest('hex').slice(0, 8)}.desktop`
  const path = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', name)
  if (!command) return rmSync(path, { force: true })
  const exec = [`TABYARD_HOME=${home}`, ...command].map(quote).join(' ')
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, `[Desktop Entry]\nType=Application\nName=Tabyard\nExec=env ${exec}\nTerminal=false\n`)
}

/** On Windows, where the app that npm installed puts its link. */
export const startMenuLink = (): string =>
  join(
    process.env.APPDATA || join(homedir(), 'AppData', 'Roaming'),
    'Microsoft',
    'Windows',
    'Start Menu',
    'Programs',
    'Tabyard (npm).lnk',
  )
