import { mkdir, readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { messageOf, Refusal } from '../../../shared/refusal'
import { pairOf, type Settings } from '../../../shared/settings'
import { hasEntries, HOST_LISTS } from '../../../shared/site-rules'
import { Browser } from '../browser'
import type { BrowserFacts, OpenBrowsers } from '../open-browsers'
import {
  AUTOMATION_FLAGS,
  HEADED_FLAGS,
  HEADLESS_FLAGS,
  mergeFeatureLists,
  mergeHostRules,
  PORTABLE_LOGIN_FLAGS,
  sandboxFlags,
} from './flags'
import { findChrome } from './locate'
import { ChromeProcess } from './process'
import { KEEP_SESSION_COOKIES_FLAG, prepareProfile } from './profile'

interface Start {
  profile: string
  logPath: string
  settings: Settings
  headless: boolean
  flags?: string[]
  env?: NodeJS.ProcessEnv
  untinted?: boolean
  /** For reading a profile whose cookies an everyday Chrome encrypted. */
  systemKeychain?: boolean
}

export type Launch = Start & Pick<BrowserFacts, 'id' | 'kind' | 'name' | 'owner'>

const REMEDIES: [sign: RegExp, cause: string, remedy: string][] = [
  [
    /Missing X server|cannot open display|platform failed to initialize/i,
    'no display',
    'Run with --headless, or start Xvfb.',
  ],
  [
    /No usable sandbox|without --no-sandbox/i,
    'its sandbox cannot start',
    'Allow user namespaces, or run `tabyard config set sandbox false`.',
  ],
  [/error while loading shared libraries/i, 'a system library is missing', 'Install the library named below.'],
  [
    /SingletonLock: Permission denied|Failed to create a ProcessSingleton/i,
    'it cannot write to its profile, as happens to a snap or a flatpak',
    'Run `npx playwright-core install chromium`, or set "chrome" to one that is not confined.',
  ],
  [
    /remote debugging is disallowed by the system admin/i,
    'your organisation has turned its policy RemoteDebuggingAllowed off',
    'Ask your administrator to turn it on, or which browser you may automate, and set "chrome" to that.',
  ],
  [/No space left/i, 'the disk is full', 'Free some disk space.'],
]

/** Why Chrome did not come up, and what to do about it. `ending` is how it ended; null if it never answered. */
export async function explainFailure(
  program: string,
  { logPath, settings }: Pick<Launch, 'logPath' | 'settings'>,
  ending: string | null,
): Promise<Refusal> {
  const output = (await readFile(logPath, 'utf8').catch(() => '')).trim()
  const [sign, cause, remedy] = REMEDIES.find(([each]) => each.test(output)) ?? [
    undefined,
    `${program} ${ending}`,
    'Check that it is a Chrome that can run here, or choose another with `tabyard config set chrome <path>`.',
  ]
  const what =
    ending === null && !sign
      ? `Chrome did not start within ${settings.launchTimeoutMs} ms. Raise the setting "launchTimeoutMs", or check that ${program} is a Chrome.`
      : `Chrome ${ending === null ? 'did not answer' : 'exited during startup'}: ${cause}. ${remedy}`
  return new Refusal(
    'unavailable',
    `${what} Log: ${logPath}\n${output.split('\n').slice(-6).join('\n').slice(-1500)}`.trim(),
  )
}

async function start(launch: Start, adopt: (chrome: ChromeProcess) => Promise<Browser>): Promise<Browser> {
  const { profile, logPath, settings, headless, flags = [], env, untinted, systemKeychain } = launch
  const program = findChrome(settings)
  const args = [
    ...AUTOMATION_FLAGS,
    ...(systemKeychain ? [] : PORTABLE_LOGIN_FLAGS),
    ...sandboxFlags(settings),
    ...(headless ? HEADLESS_FLAGS : HEADED_FLAGS),
    ...(settings.windowSize ? [`--window-size=${pairOf(settings.windowSize).join(',')}`] : []),
    `--user-data-dir=${profile}`,
    KEEP_SESSION_COOKIES_FLAG,
    '--no-startup-window',
    ...flags,
    ...settings.extraChromeArgs,
  ]
  let chrome: ChromeProcess
  try {
    const options = { untinted, neverPreloads: hasEntries(settings.siteRules, ...HOST_LISTS, 'askBeforeRequest') }
    await Promise.all([prepareProfile(profile, options), mkdir(dirname(logPath), { recursive: true, mode: 0o700 })])
    chrome = new ChromeProcess(program, mergeHostRules(mergeFeatureLists(args)), logPath, env)
  } catch (error) {
    if (error instanceof Refusal) throw error
    const remedy = 'Check that the disk has room, and that the folder can be written to.'
    throw new Refusal('unavailable', `Cannot start Chrome on ${profile}: ${messageOf(error)}. ${remedy}`)
  }
  try {
    return await adopt(chrome)
  } catch (error) {
    if (error instanceof Refusal) throw error
    const ending = await chrome.exited
    throw await explainFailure(program, launch, /did not answer/.test(messageOf(error)) ? null : ending)
  }
}

/** Starts a Chrome with no tab and no window, and adds it to the open browsers. */
export async function launchChrome(openBrowsers: OpenBrowsers, launch: Launch): Promise<Browser> {
  const { id, kind, name, owner, headless, settings } = launch
  return start(launch, (chrome) =>
    openBrowsers.add(
      { id, kind, name, owner, headless, pid: chrome.pid, personal: false },
      chrome,
      settings.launchTimeoutMs,
    ),
  )
}

/** Runs a job in a headless Chrome that no agent and no dashboard sees. It has written its profile when this settles. */
export async function withUnlistedChrome<Result>(
  launch: Omit<Start, 'headless'>,
  job: (browser: Browser) => Promise<Result>,
): Promise<Result> {
  const browser = await start({ ...launch, headless: true }, async (chrome) => {
    const starting = new Browser('unlisted', chrome)
    try {
      await starting.start(launch.settings.launchTimeoutMs)
      await starting.attach()
      return starting
    } catch (error) {
      await starting.close()
      throw error
    }
  })
  try {
    return await job(browser)
  } finally {
    await browser.close()
  }
}
