import { accessSync, constants, readdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { Refusal } from '../../../shared/refusal'
import type { Settings } from '../../../shared/settings'

export type Channel = NonNullable<Settings['channel']> | 'chromium'

/** Program names and paths on Linux, the app on macOS, and the path under a programs folder on Windows. */
const INSTALLS: Record<Channel, { linux: string[]; darwin: string; win32: string }> = {
  chrome: {
    linux: ['/opt/google/chrome/chrome', 'google-chrome-stable', 'google-chrome'],
    darwin: 'Google Chrome',
    win32: 'Google/Chrome/Application/chrome.exe',
  },
  chromium: { linux: ['chromium', 'chromium-browser'], darwin: 'Chromium', win32: 'Chromium/Application/chrome.exe' },
  msedge: {
    linux: ['/opt/microsoft/msedge/msedge', 'microsoft-edge'],
    darwin: 'Microsoft Edge',
    win32: 'Microsoft/Edge/Application/msedge.exe',
  },
  'chrome-beta': {
    linux: ['/opt/google/chrome-beta/chrome', 'google-chrome-beta'],
    darwin: 'Google Chrome Beta',
    win32: 'Google/Chrome Beta/Application/chrome.exe',
  },
  'chrome-canary': {
    linux: ['/opt/google/chrome-canary/chrome', 'google-chrome-canary'],
    darwin: 'Google Chrome Canary',
    win32: 'Google/Chrome SxS/Application/chrome.exe',
  },
}

const PLAYWRIGHT_PROGRAMS = [
  'chrome',
  'chrome.exe',
  ...['Google Chrome for Testing', 'Chromium'].map((app) => `${app}.app/Contents/MacOS/${app}`),
]

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    return []
  }
}

function onPath(name: string, env: NodeJS.ProcessEnv): string[] {
  if (isAbsolute(name)) return [name]
  // An app started from a launcher may have a bare PATH.
  return [...(env.PATH ?? '').split(delimiter), '/usr/bin', '/snap/bin']
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
}

function installed(channel: Channel, env: NodeJS.ProcessEnv): string[] {
  const { linux, darwin, win32 } = INSTALLS[channel]
  if (process.platform === 'darwin') {
    return ['/Applications', join(homedir(), 'Applications')].map((folder) =>
      join(folder, `${darwin}.app/Contents/MacOS`, darwin),
    )
  }
  if (process.platform === 'win32') {
    // Agent programs pass a server few variables, and often not the one for Edge's folder.
    const usual = ['Program Files', 'Program Files (x86)'].map((name) => `${env.SYSTEMDRIVE ?? 'C:'}\\${name}`)
    return [env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)'], ...usual].flatMap((folder) =>
      folder ? [join(folder, win32)] : [],
    )
  }
  return linux.flatMap((name) => onPath(name, env))
}

export function playwrightFolder(env: NodeJS.ProcessEnv): string {
  if (env.PLAYWRIGHT_BROWSERS_PATH) return env.PLAYWRIGHT_BROWSERS_PATH
  if (process.platform === 'darwin') return join(homedir(), 'Library/Caches/ms-playwright')
  const cache = process.platform === 'win32' ? env.LOCALAPPDATA : env.XDG_CACHE_HOME
  return join(cache || join(homedir(), '.cache'), 'ms-playwright')
}

/** The folders of Playwright's downloads of a program, newest first. */
export function playwrightBuilds(program: 'chromium' | 'ffmpeg', env: NodeJS.ProcessEnv): string[] {
  const folder = playwrightFolder(env)
  return namesIn(folder)
    .filter((name) => new RegExp(`^${program}-\\d+$`).test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((build) => join(folder, build))
}

function downloaded(env: NodeJS.ProcessEnv): string[] {
  return playwrightBuilds('chromium', env)
    .flatMap((build) => namesIn(build).map((platform) => join(build, platform)))
    .flatMap((platform) => PLAYWRIGHT_PROGRAMS.map((program) => join(platform, program)))
}

/** The first of these names and paths that can run. */
export function findProgram(names: string[]): string | undefined {
  return names.flatMap((name) => onPath(name, process.env)).find(isProgram)
}

export function findInstalled(channel: Channel, env = process.env): string | undefined {
  return installed(channel, env).find(isProgram)
}

/** The Chrome to run: the `chrome` setting, else `channel`, else Playwright's download, else an installed one. */
export function findChrome({ chrome, channel }: Pick<Settings, 'chrome' | 'channel'>, env = process.env): string {
  const found = (candidates: string[], otherwise: string): string => {
    const program = candidates.find(isProgram)
    if (program === undefined) throw new Refusal('unavailable', otherwise)
    return program
  }
  if (chrome) {
    return found(
      onPath(chrome.replace(/^~(?=[\\/])/, homedir()), env),
      `The setting "chrome" is ${chrome}, which is not a program that can run. Correct it with \`tabyard config set chrome <path>\`.`,
    )
  }
  if (channel) {
    return found(
      installed(channel, env),
      `The setting "channel" is ${channel}, which is not installed. Install it, or set "chrome" to its path.`,
    )
  }
  return found(
    [...downloaded(env), ...(Object.keys(INSTALLS) as Channel[]).flatMap((name) => installed(name, env))],
    'No Chrome was found. Run `tabyard install` to get one, or `tabyard config set chrome <path>`.',
  )
}
