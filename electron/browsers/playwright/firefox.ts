// An installed Firefox, for where Playwright's own build is missing. Playwright drives it over WebDriver BiDi.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import writeFileAtomic from 'write-file-atomic'
import { packageRoot } from '../../system/package'
import { shellCommand } from '../../system/shell-words'
import { findProgram } from '../chrome/locate'
import { playwrightBuildOf } from './server'
import type { Order } from './server-thread'

const PROGRAMS = ['firefox', 'firefox-esr', '/Applications/Firefox.app/Contents/MacOS/firefox']

/** The values that ask for nothing, of each option that Playwright would silently drop on its way to this Firefox. */
const UNFOLLOWED: Record<string, unknown[]> = {
  bypassCSP: [false],
  contrast: ['no-preference', 'no-override'],
  forcedColors: ['none', 'no-override'],
  hasTouch: [false],
  isMobile: [false],
  javaScriptEnabled: [true],
  media: ['screen', 'no-override'],
  reducedMotion: ['no-preference', 'no-override'],
}
const TAKES_OPTIONS = /"method":"(newContext|newContextForReuse|emulateMedia)"/

/** Playwright turns this off, and any `file:` page could then read the home. */
export const FIREFOX_PREFS = { 'security.fileuri.strict_origin_policy': true }

/** None on Windows, where Playwright cannot start the script that stands in for it. */
export function findFirefox(): string | undefined {
  return process.platform === 'win32' ? undefined : findProgram(PROGRAMS)
}

/** Which Firefox `/playwright` would start, for `doctor`. */
export async function describeFirefox(): Promise<string> {
  const build = playwrightBuildOf('firefox')
  if (existsSync(build)) return `Playwright's build, ${build}`
  const program = findFirefox()
  if (!program) return 'none; only /playwright?browser=firefox needs one'
  const version = await promisify(execFile)(program, ['--version'], { timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => 'a version that it does not tell',
  )
  return `${version}, ${program}`
}

/** Writes the stand-in's script into the folder. */
export function firefoxOptions(program: string, folder: string): Order['options'] {
  const executablePath = join(folder, 'firefox')
  const words = [process.execPath, join(packageRoot, 'out', 'main', 'cli.js'), '--as-firefox', program]
  const command = shellCommand(['exec', ...words], { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' })
  writeFileAtomic.sync(executablePath, `#!/bin/sh\n${command} "$@"\n`, { mode: 0o700 })
  const light = { 'layout.css.prefers-color-scheme.content-override': 1 }
  return { channel: 'moz-firefox', executablePath, firefoxUserPrefs: { ...FIREFOX_PREFS, ...light } }
}

/** The answer, in Playwright's protocol, to a call with options that this Firefox cannot follow. */
export function refusalOf(call: Buffer): string | undefined {
  if (!TAKES_OPTIONS.test(call.toString('latin1', 0, 200))) return undefined
  let message: { id?: unknown; params?: Record<string, unknown> }
  try {
    message = JSON.parse(call.toString()) as typeof message
  } catch {
    return undefined
  }
  const { id, params } = message
  const names = Object.entries(UNFOLLOWED)
    .filter(([name, plain]) => params?.[name] !== undefined && !plain.includes(params[name]))
    .map(([name]) => name)
  if (names.length === 0) return undefined
  const text = `The installed Firefox cannot follow ${names.join(', ')}. Leave that out, or install Playwright's own Firefox where Tabyard runs.`
  return JSON.stringify({ id, error: { error: { name: 'Error', message: text } } })
}
