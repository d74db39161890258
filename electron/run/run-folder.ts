// The folder of one `tabyard run`: its stand-in for Chrome, and the sockets of agent-browser's daemons.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { inHome } from '../system/home'
import { packageRoot } from '../system/package'
import { isAlive } from '../system/processes'
import { quoted } from '../system/shell-words'

/** The file by which a folder is known to be a run's. The home may hold the person's own `runs` too. */
const MARK = '.tabyard-run'

/** The folders that runs have made in this home, ended or not. */
function runFolders(home: string): { path: string; pid: number }[] {
  const runs = inHome(home, 'runs')
  return readdirSync(runs)
    .map((name) => ({ path: join(runs, name), pid: parseInt(name) }))
    .filter(({ path }) => existsSync(join(path, MARK)))
}

/** For a purge. `runs/` itself goes only if nothing else is in it. */
export function deleteRunFolders(home: string): void {
  for (const { path } of runFolders(home)) rmSync(path, { recursive: true, force: true })
  if (readdirSync(inHome(home, 'runs')).length === 0) rmdirSync(inHome(home, 'runs'))
}

export class RunFolder {
  readonly path: string
  readonly standIn: string

  /** Also deletes the folders of runs that were killed. */
  constructor(home: string) {
    const runs = inHome(home, 'runs')
    mkdirSync(runs, { recursive: true, mode: 0o700 })
    for (const { path, pid } of runFolders(home)) if (!isAlive(pid)) rmSync(path, { recursive: true, force: true })
    this.path = mkdtempSync(join(runs, `${process.pid}-`))
    this.standIn = join(this.path, 'chrome')
    writeFileSync(join(this.path, MARK), '')
  }

  /** The URL is in the script, since a tool may give its browser an environment of its own. */
  writeStandIn(launchUrl: string, chrome: string | undefined): void {
    const cli = [process.execPath, join(packageRoot, 'out', 'main', 'cli.js')].map(quoted).join(' ')
    const lines = [
      '#!/bin/sh',
      `case "$1" in --version|--product-version) exec ${quoted(chrome ?? 'false')} "$1";; esac`,
      `TABYARD_LAUNCH_URL=${quoted(launchUrl)} NODE_OPTIONS= exec ${cli} --as-chrome "$@"`,
    ]
    writeFileSync(this.standIn, `${lines.join('\n')}\n`, { mode: 0o700 })
  }

  /** Ends the daemons that the command started. No later command could reach them. */
  remove(): void {
    for (const name of readdirSync(this.path).filter((each) => each.endsWith('.pid'))) {
      const pid = Number(readFileSync(join(this.path, name), 'utf8'))
      if (pid > 1 && isAlive(pid)) process.kill(pid)
    }
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 })
  }
}
