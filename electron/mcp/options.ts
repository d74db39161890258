// What becomes of each option of @playwright/mcp. Most need nothing from Tabyard: the server itself applies them.
import { isDeepStrictEqual } from 'node:util'
import type { BrowserContextOptions } from 'playwright-core'
import type { SessionMode, SessionProxy } from '../../shared/sessions'
import type { ServerConfig } from './playwright'
import { fieldsOf, valueAt } from './protocol'

export interface ServerOption {
  flag?: string
  /** After `PLAYWRIGHT_MCP_`, where it is not the flag in capitals. */
  variable?: string
  /** Its place in a `--config` file. */
  setting?: string
}

type IgnoredOption = ServerOption & { reason: string }

const ENDPOINT = 'Tabyard supplies the endpoint'
const EXTENSION = "it is for Playwright's own extension, and --extension here uses Tabyard's"

/** These would take the server to another browser, so it never sees them. */
export const DROPPED: IgnoredOption[] = [
  { flag: 'cdp-endpoint', setting: 'browser.cdpEndpoint', reason: ENDPOINT },
  { flag: 'endpoint', setting: 'browser.remoteEndpoint', reason: ENDPOINT },
  {
    flag: 'user-data-dir',
    setting: 'browser.userDataDir',
    reason: 'each session has its own profile; `tabyard template save <name> --from <dir>` copies the logins',
  },
]

const IGNORED: IgnoredOption[] = [
  ...DROPPED,
  { flag: 'cdp-header', variable: 'CDP_HEADERS', setting: 'browser.cdpHeaders', reason: ENDPOINT },
  { flag: 'remote-header', variable: 'REMOTE_HEADERS', setting: 'browser.remoteHeaders', reason: ENDPOINT },
  { flag: 'extension', setting: 'extension', reason: "give `tabyard mcp` the flag --extension, which uses Tabyard's" },
  { flag: 'extension-token', reason: EXTENSION },
  { flag: 'background', setting: 'background', reason: EXTENSION },
  { flag: 'no-tab-group', setting: 'tabGroup', reason: EXTENSION },
  { flag: 'profile-dir-name', reason: EXTENSION },
]

/** The `contextOptions` that Playwright applies page by page, so that they work in any Chrome and for one owner alone. */
const PAGE_OPTIONS = `baseURL bypassCSP colorScheme contrast deviceScaleFactor extraHTTPHeaders forcedColors geolocation
  hasTouch httpCredentials ignoreHTTPSErrors isMobile javaScriptEnabled locale offline reducedMotion screen
  serviceWorkers strictSelectors timezoneId userAgent viewport`.split(/\s+/)

/** The `contextOptions` that change a whole cookie jar, with the flag for each. */
const JAR_OPTIONS = { permissions: '--grant-permissions', storageState: '--storage-state' }

/** The `launchOptions` that become a session's own settings. */
const LAUNCH_OPTIONS = ['headless', 'proxy', 'channel', 'executablePath', 'chromiumSandbox', 'args']

/** A device's description names the browser that it has, which the bare server ignores too. */
const OTHER_OPTIONS = ['proxy', 'defaultBrowserType']

export const ignoredNote = (name: string, reason: string): string => `${name} is ignored: ${reason}.`

const variableOf = ({ flag = '', variable }: ServerOption): string =>
  `PLAYWRIGHT_MCP_${variable ?? flag.toUpperCase().replaceAll('-', '_')}`

export const hasOwnJar = (mode: SessionMode | undefined): boolean => mode !== 'shared' && mode !== 'extension'

/** The environment without the variables of ignored options. */
export function withoutIgnoredVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const names = IGNORED.map(variableOf)
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)))
}

export interface GivenOptions {
  args: string[]
  env: NodeJS.ProcessEnv
  mode: SessionMode | undefined
  /** The host is on another machine. */
  isElsewhere: boolean
  config: ServerConfig
  /** What the server makes of no options at all. */
  defaults: ServerConfig
  /** Whether the `--config` file sets this. */
  isInFile(setting: string): boolean
}

/** The flag or the variable by which an option was given, if it was. */
export function nameAsGiven(option: ServerOption, { args, env }: GivenOptions): string | undefined {
  if (!option.flag) return undefined
  const flags = [`--${option.flag}`, `--no-${option.flag}`]
  const flag = args.map((arg) => arg.replace(/=.*/s, '')).findLast((arg) => flags.includes(arg))
  return flag ?? (env[variableOf(option)] ? variableOf(option) : undefined)
}

/** The server fills in a channel, a sandbox and `headless` where none was chosen, so their values do not tell. */
export function isChosen(option: ServerOption, given: GivenOptions): boolean {
  return nameAsGiven(option, given) !== undefined || given.isInFile(option.setting ?? '')
}

/** One sentence for each option that was given and has no meaning here. */
export function ignoredOptions(given: GivenOptions): string[] {
  const { mode, config, defaults } = given
  const isSet = (path: string): boolean => {
    const value = valueAt(config, path)
    return value !== undefined && !isDeepStrictEqual(value, valueAt(defaults, path))
  }
  const notes = IGNORED.flatMap((option) => {
    const { setting, reason } = option
    const name = nameAsGiven(option, given) ?? (setting && isSet(setting) && `${setting} in --config`)
    return name ? ignoredNote(name, reason) : []
  })
  const { launchOptions, contextOptions } = config.browser
  for (const name of Object.keys(launchOptions)) {
    const path = `browser.launchOptions.${name}`
    if (!LAUNCH_OPTIONS.includes(name) && isSet(path))
      notes.push(ignoredNote(`${path} in --config`, 'Tabyard launches Chrome, and not Playwright'))
  }
  for (const name of Object.keys(contextOptions)) {
    if (PAGE_OPTIONS.includes(name) || OTHER_OPTIONS.includes(name)) continue
    const flag = JAR_OPTIONS[name as keyof typeof JAR_OPTIONS] as string | undefined
    if (!flag)
      notes.push(ignoredNote(`browser.contextOptions.${name} in --config`, 'it needs a context that Playwright made'))
    else if (!hasOwnJar(mode)) notes.push(ignoredNote(flag, `with --${mode} it would change the cookie jar of others`))
  }
  return notes
}

const proxyIn = ({ browser }: ServerConfig): BrowserContextOptions['proxy'] =>
  browser.contextOptions.proxy ?? browser.launchOptions.proxy

/** What Chrome needs to know of the proxy. Its password stays in this process, which answers the proxy's challenge. */
export function sessionProxy(config: ServerConfig): SessionProxy | undefined {
  const proxy = proxyIn(config)
  if (!proxy) return undefined
  const { protocol, host } = new URL(proxy.server.includes('://') ? proxy.server : `http://${proxy.server}`)
  if (protocol.startsWith('socks') && proxy.username) throw new Error('Chrome cannot sign in to a SOCKS proxy.')
  return { server: `${protocol}//${host}`, bypass: proxy.bypass }
}

/** The options for the default context, in the form that Playwright's server side takes. */
export function contextParams(config: ServerConfig, mode: SessionMode | undefined): Record<string, unknown> {
  const { contextOptions } = config.browser
  const { viewport, geolocation, extraHTTPHeaders, httpCredentials, permissions, isMobile, deviceScaleFactor } =
    contextOptions
  if (!viewport && (isMobile || deviceScaleFactor))
    throw new Error('"isMobile" and "deviceScaleFactor" need a viewport. Add --viewport-size.')
  const given = Object.entries(contextOptions).filter(([name, value]) => PAGE_OPTIONS.includes(name) && value !== null)
  return {
    ...Object.fromEntries(given),
    noDefaultViewport: !viewport,
    // With no accuracy, Chrome tells the page that its position is unavailable.
    geolocation: geolocation && { accuracy: 0, ...geolocation },
    extraHTTPHeaders: extraHTTPHeaders && Object.entries(extraHTTPHeaders).map(([name, value]) => ({ name, value })),
    httpCredentials: httpCredentials && [httpCredentials].flat(),
    permissions: hasOwnJar(mode) ? permissions : undefined,
    proxy: proxyIn(config),
  }
}

/** Whether a page that loaded before the server attached would have missed an option. A viewport it only reflows to. */
export function setsUpPages(config: ServerConfig): boolean {
  const { contextOptions, initScript, initPage } = config.browser
  const lists = [initScript, initPage, config.network?.allowedOrigins, config.network?.blockedOrigins]
  return (
    lists.some((list) => list?.length) ||
    Boolean(proxyIn(config)?.username) ||
    [...PAGE_OPTIONS, 'permissions'].some((name) => name !== 'viewport' && fieldsOf(contextOptions)[name] !== undefined)
  )
}
