// The options of @playwright/mcp that say how its browser is launched and labelled, turned into a session's own.
import { resolve } from 'node:path'
import type { SessionRequest, SessionSettings } from '../../shared/sessions'
import { settingsSchema } from '../../shared/settings'
import { hasOwnJar, ignoredNote, isChosen, nameAsGiven, type GivenOptions, type ServerOption } from './options'

const COLORS: Record<string, string> = {
  ...{ blue: '#366bd4', red: '#d43636', yellow: '#d4c736', green: '#36d450' },
  ...{ pink: '#d4369f', purple: '#8536d4', cyan: '#36c7d4', orange: '#d47836' },
}

const BROWSER: ServerOption = { flag: 'browser', setting: 'browser.launchOptions.channel' }
const SANDBOX: ServerOption = { flag: 'sandbox', setting: 'browser.launchOptions.chromiumSandbox' }
const PROGRAM: ServerOption = { flag: 'executable-path', setting: 'browser.launchOptions.executablePath' }
const ARGS: ServerOption = { setting: 'browser.launchOptions.args' }
const ISOLATED: ServerOption = { flag: 'isolated', setting: 'browser.isolated' }
const COLOR: ServerOption = { flag: 'session-color', setting: 'sessionColor' }

/** The channel that the server gives for `--browser chromium`. Any Chrome that Tabyard finds is one. */
const ANY_CHROMIUM = ['chromium', 'chrome-for-testing']

export interface SessionOptions extends Pick<SessionRequest, 'name' | 'color' | 'settings'> {
  isIsolated: boolean
}

export function sessionOptions(given: GivenOptions): { options: SessionOptions; ignored: string[] } {
  const { config, defaults, mode, isElsewhere } = given
  const { browserName, isolated, launchOptions } = config.browser
  const { channel, executablePath, chromiumSandbox, args = [] } = launchOptions
  const ignored: string[] = []
  const refuse = (option: ServerOption, reason: string): void =>
    void ignored.push(ignoredNote(nameAsGiven(option, given) ?? `${option.setting} in --config`, reason))

  const settings: SessionSettings = {}
  const launchWith = (option: ServerOption, values: SessionSettings): void => {
    if (isElsewhere) refuse(option, 'the host is on another machine, and its settings choose the Chrome')
    else if (mode !== 'chrome') refuse(option, `with --${mode} the session has no Chrome of its own to launch`)
    else Object.assign(settings, values)
  }
  if (browserName !== 'chromium')
    refuse({ ...BROWSER, setting: 'browser.browserName' }, '`tabyard mcp` drives only Chrome, Chromium and Edge')
  else if (channel && !ANY_CHROMIUM.includes(channel) && isChosen(BROWSER, given) && !executablePath) {
    const known = settingsSchema.shape.channel.safeParse(channel).data
    if (known) launchWith(BROWSER, { channel: known })
    else refuse(BROWSER, `Tabyard cannot find ${channel} by name; give its path with --executable-path`)
  }
  if (executablePath) launchWith(PROGRAM, { chrome: resolve(executablePath) })
  if (isChosen(SANDBOX, given)) launchWith(SANDBOX, { sandbox: chromiumSandbox })
  const extraChromeArgs = args.filter((arg) => !defaults.browser.launchOptions.args?.includes(arg))
  if (extraChromeArgs.length > 0) launchWith(ARGS, { extraChromeArgs })
  if (config.timeouts?.idle !== undefined) settings.parkAfterMinutes = config.timeouts.idle / 60_000

  if (isolated && !hasOwnJar(mode)) refuse(ISOLATED, `with --${mode} the logins are not this session's alone`)
  const color = COLORS[config.sessionColor ?? '']
  if (config.sessionColor && !color) refuse(COLOR, `the colours are ${Object.keys(COLORS).join(', ')}`)
  const isIsolated = isolated === true && hasOwnJar(mode)
  return { options: { isIsolated, name: config.sessionName, color, settings }, ignored }
}
