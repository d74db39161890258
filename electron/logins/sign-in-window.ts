// `tabyard login`: a Chrome with no automation attached, since some identity providers refuse any other.
import { spawn } from 'node:child_process'
import { closeSync, mkdirSync, openSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { addressOf } from '../../shared/address'
import { DEFAULT_CONTEXT } from '../../shared/api'
import type { Settings } from '../../shared/settings'
import { DEFAULT_PROFILE_FLAG, PORTABLE_LOGIN_FLAGS, SAME_PROCESS_FLAGS, sandboxFlags } from '../browsers/chrome/flags'
import { explainFailure, withUnlistedChrome } from '../browsers/chrome/launch'
import { findChrome } from '../browsers/chrome/locate'
import { KEEP_SESSION_COOKIES_FLAG, prepareProfile, profileClosed } from '../browsers/chrome/profile'
import { ensureHost } from '../client/reach-host'
import { signInFolder } from '../sessions/folders'
import { createHome, inHome, resolveHome } from '../system/home'
import { readSettings } from '../system/settings-file'
import { say, warn } from '../system/terminal'
import { JarWriter } from './jar-writer'
import { filtered, isOpaque } from './logins'
import { saveTemplate } from './templates/report-saved'
import { checkTemplateName, Templates } from './templates/templates'

interface Launch {
  profile: string
  logPath: string
  settings: Settings
}

/** On Windows, closing the window would delete the session cookies. On macOS it would leave Chrome running. */
export function howToFinish(platform = process.platform): string {
  if (platform === 'darwin') return 'quit that Chrome (Cmd-Q)'
  return platform === 'win32'
    ? "choose Exit in that Chrome's menu (closing the window signs some sites out)"
    : 'close the window'
}

/** Resolves when the person has closed the Chrome. */
async function showChrome(launch: Launch, url: string): Promise<void> {
  const { profile, logPath, settings } = launch
  const program = findChrome(settings)
  await prepareProfile(profile)
  const quiet = [
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-search-engine-choice-screen',
    '--disable-background-mode',
    // As in a session's Chrome. A field trial can change the format in which logins are stored.
    '--disable-field-trial-config',
  ]
  const flags = [
    ...PORTABLE_LOGIN_FLAGS,
    ...SAME_PROCESS_FLAGS,
    DEFAULT_PROFILE_FLAG,
    ...sandboxFlags(settings),
    KEEP_SESSION_COOKIES_FLAG,
    ...quiet,
    ...settings.extraChromeArgs,
  ]
  const log = openSync(logPath, 'w', 0o600)
  const chrome = spawn(program, [...flags, `--user-data-dir=${profile}`, url], { stdio: ['ignore', log, log] })
  closeSync(log)
  const failure = await new Promise<string | null>((resolve) => {
    chrome.on('error', (error) => resolve(`could not be run (${error.message})`))
    chrome.on('exit', (code, signal) =>
      resolve(code === 0 ? null : signal ? `was killed by ${signal}` : `exited with code ${code}`),
    )
  })
  if (failure !== null) {
    const { message } = await explainFailure(program, launch, failure)
    throw new Error(
      message.replace(
        'Run with --headless, or start Xvfb.',
        'Run it on a desktop, or use `tabyard template save --from <file>`.',
      ),
    )
  }
  // A wrapper script may exit before Chrome does.
  await profileClosed(profile, Infinity)
}

export async function login({ url, template }: { url?: string; template?: string }): Promise<void> {
  const address = url === undefined ? 'about:blank' : addressOf(url)
  const home = resolveHome()
  const { settings } = readSettings(home)
  const name = template ?? (settings.defaultTemplate || 'default')
  checkTemplateName(name)
  createHome(home)
  mkdirSync(inHome(home, 'logs'), { recursive: true, mode: 0o700 })
  const templates = new Templates(home, () => settings)
  const launch = { profile: signInFolder(home, name), logPath: inHome(home, 'logs', 'login chrome.log'), settings }

  // The window starts with what the template has, so that signing in to one more site loses no other.
  if (templates.has(name)) {
    await profileClosed(launch.profile)
    await rm(launch.profile, { recursive: true, force: true })
    const { logins, inFiles } = await templates.copyTo(name, launch.profile)
    const unwritten = new Map(filtered(logins, (entry, id) => !inFiles.has(id) && !isOpaque(entry)))
    const warnings = await withUnlistedChrome(launch, (browser) =>
      new JarWriter({ browser, context: DEFAULT_CONTEXT }, unwritten).write(() => true),
    )
    for (const warning of warnings) warn(warning)
  }
  say(`Sign in to the sites that your agents need, then ${howToFinish()} to save the template "${name}".`)
  await showChrome(launch, address)
  await saveTemplate(
    await ensureHost(),
    { name, from: launch.profile },
    template === undefined || !settings.defaultTemplate,
  )
  await rm(launch.profile, { recursive: true, force: true, maxRetries: 5 })
  say(`To renew the logins of existing sessions, run \`tabyard template push ${name}\`.`)
}
