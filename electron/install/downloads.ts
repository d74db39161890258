// The two programs that npm does not bring, each fetched by its maker's own installer, which shows its progress.
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { findDesktop } from '../system/desktop'
import { hasDisplay } from '../system/display'
import { packageRoot } from '../system/package'
import { warn } from '../system/terminal'

const DOWNLOAD_MS = 15 * 60_000

function folderOf(name: string): string | null {
  try {
    return dirname(createRequire(join(packageRoot, 'package.json')).resolve(`${name}/package.json`))
  } catch {
    return null
  }
}

function runInstaller(script: string, args: string[]): boolean {
  const stdio = ['ignore', process.stderr, process.stderr] as const
  return spawnSync(process.execPath, [script, ...args], { stdio: [...stdio], timeout: DOWNLOAD_MS }).status === 0
}

export function downloadChrome(): boolean {
  const folder = folderOf('playwright-core')
  return folder !== null && runInstaller(join(folder, 'cli.js'), ['install', 'chromium', '--no-shell'])
}

/** Gets Electron's binary, where the app could run but for that. Only opening the app calls for it. */
export function downloadDesktop(): void {
  const folder = folderOf('electron')
  if (!folder || !hasDisplay() || findDesktop() || process.env.ELECTRON_OVERRIDE_DIST_PATH) return
  warn('Downloading Electron for the desktop app. This happens once.')
  if (!runInstaller(join(folder, 'install.js'), [])) warn('The download failed.')
}
