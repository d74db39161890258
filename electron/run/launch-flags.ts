// Reads the command line that a tool would have given Chrome: what a launch follows, refuses and has to leave out.
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { LaunchRequest } from '../../shared/run'
import { ROUTINE_FEATURES, ROUTINE_FLAGS, ROUTINE_VALUES } from './routine-flags'

const FOLLOWED = ['remote-debugging-port', 'remote-debugging-pipe', 'no-startup-window', 'ignore-certificate-errors']
const PROXY_FLAGS = ['proxy-server', 'proxy-bypass-list']

const NO_SCRIPTED_PROXY = 'a session takes only a fixed proxy. Use --proxy-server'
const NO_ONE_SHOT = 'a session runs no one-shot commands of Chrome. Use a script'
const REFUSALS: Record<string, string> = {
  'proxy-pac-url': NO_SCRIPTED_PROXY,
  'proxy-auto-detect': NO_SCRIPTED_PROXY,
  'dump-dom': NO_ONE_SHOT,
  'print-to-pdf': NO_ONE_SHOT,
  screenshot: NO_ONE_SHOT,
}

/** Each tool names its throwaway profile in its own way, which is all that tells who is launching. */
const TOOLS_BY_PROFILE: [RegExp, string][] = [
  [/^puppeteer_dev_/, 'Puppeteer'],
  [/^playwright_\w*dev_profile/, 'Playwright'],
  [/^lighthouse\./, 'Lighthouse'],
  [/^agent-browser-/, 'agent-browser'],
  [/scoped_dir|^\.?(org\.chromium|com\.google)\./, 'Selenium'],
]

/** By name, without the dashes. As in Chrome, the last of a repeated flag counts. */
export function flagsIn(args: string[]): Map<string, string> {
  const matches = args.map((arg) => /^--?([^=]+)(?:=(.*))?$/s.exec(arg))
  return new Map(matches.flatMap((match) => (match ? [[match[1] as string, match[2] ?? '']] : [])))
}

export interface LaunchPlan {
  request: LaunchRequest
  /** The flags that the launch leaves out. Values may be secrets, so only features are spelt out. */
  ignored: string[]
}

function ignoredIn(flags: Map<string, string>, hasThrowawayProfile: boolean): string[] {
  return [...flags].flatMap(([name, value]) => {
    if (/^(en|dis)able-features$/.test(name)) {
      const features = value.split(',').filter((feature) => feature && !ROUTINE_FEATURES.has(feature))
      return features.map((feature) => `--${name}=${feature}`)
    }
    const isFollowed = FOLLOWED.includes(name) || (PROXY_FLAGS.includes(name) && flags.get('proxy-server'))
    const isRoutine =
      ROUTINE_FLAGS.has(name) ||
      ROUTINE_VALUES.has(`--${name}=${value}`) ||
      (name === 'user-data-dir' && hasThrowawayProfile)
    return isFollowed || isRoutine ? [] : `--${name}`
  })
}

/** Throws for a flag that must not be left out. `otherName` is for a tool that cannot be told from its flags. */
export function planLaunch(args: string[], otherName: string): LaunchPlan {
  const flags = flagsIn(args)
  for (const [name, reason] of Object.entries(REFUSALS))
    if (flags.has(name)) throw new Error(`The launch with --${name} was refused: ${reason}.`)
  const profile = basename(flags.get('user-data-dir') ?? '')
  const tool = TOOLS_BY_PROFILE.find(([pattern]) => pattern.test(profile))?.[1]
  const given = args.filter((arg) => arg !== '' && !arg.startsWith('-'))
  const urls = given.map((arg) => (URL.canParse(arg) && !/^[\w.-]+:\d/.test(arg) ? arg : addressOf(arg)))
  const proxyServer = flags.get('proxy-server')
  const request = {
    name: tool ?? otherName,
    urls: urls.length > 0 || flags.has('no-startup-window') ? urls : ['about:blank'],
    port: flags.has('remote-debugging-port') ? Number(flags.get('remote-debugging-port')) || 0 : undefined,
    endsWithClient: false,
    proxy: proxyServer ? { proxyServer, proxyBypassList: flags.get('proxy-bypass-list') } : undefined,
    isHeadless: flags.has('headless') || undefined,
    ignoresCertificateErrors: flags.has('ignore-certificate-errors'),
  }
  return { request, ignored: ignoredIn(flags, tool !== undefined) }
}

/** Chrome also takes a file's path, or an address with no scheme. */
function addressOf(arg: string): string {
  return existsSync(arg) ? pathToFileURL(arg).href : `http://${arg}`
}
