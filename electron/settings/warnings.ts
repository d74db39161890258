// Finds valid settings that will not work. They are still saved, since a script may create the missing thing next.
// It reads only the home, so that `tabyard config` and `doctor` need no running host.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { messageOf } from '../../shared/refusal'
import type { SettingName, Settings, SettingWarnings } from '../../shared/settings'
import { findChrome } from '../browsers/chrome/locate'
import { readPairings } from '../browsers/extension/pairing-file'
import { isEveryday, remotesFile, type Endpoint } from '../browsers/remote/endpoint'
import { templateFolder } from '../sessions/folders'
import { browserOfPairing } from '../state/pairings'
import { inHome } from '../system/home'
import { readStored } from '../system/stored-file'

const remotesIn = (home: string): Endpoint[] => readStored(inHome(home, 'remotes.json'), remotesFile)?.remotes ?? []

function browserNames(home: string): string[] {
  const paired = readPairings(home).pairings.map(({ key }) => browserOfPairing(key))
  return ['shared', ...(paired.length > 0 ? ['extension'] : []), ...paired, ...remotesIn(home).map(({ name }) => name)]
}

function isChromeFound(settings: Settings): boolean {
  try {
    return Boolean(findChrome(settings))
  } catch {
    return false
  }
}

type Check = (settings: Settings, home: string) => string | false | undefined

const CHECKS: Partial<Record<SettingName, Check>> = {
  defaultBrowser: ({ defaultBrowser }, home) =>
    defaultBrowser !== 'shared' &&
    !browserNames(home).includes(defaultBrowser) &&
    `There is no browser “${defaultBrowser}”, so agents that name no browser cannot connect. The browsers are: ${browserNames(home).join(', ')}.`,
  overflowRemote({ overflowRemote }, home) {
    const remote = remotesIn(home).find(({ name }) => name === overflowRemote)
    if (remote)
      return isEveryday(remote.url) && `“${overflowRemote}” is your own Chrome, so no session overflows to it.`
    return (
      overflowRemote && `There is no remote browser “${overflowRemote}”, so no session overflows until it is added.`
    )
  },
  defaultTemplate: ({ defaultTemplate }, home) =>
    defaultTemplate &&
    !existsSync(templateFolder(home, defaultTemplate)) &&
    `There is no template “${defaultTemplate}”, so new sessions cannot start until it is saved.`,
  sourceProfile: ({ sourceProfile = '' }) =>
    /[\\/]/.test(sourceProfile) &&
    !existsSync(sourceProfile.replace(/^~(?=[\\/])/, homedir())) &&
    `There is nothing at ${sourceProfile}, so no template can be saved from it.`,
  chrome: (settings) =>
    settings.chrome && !isChromeFound(settings) && `${settings.chrome} is not a program, so no Chrome can start.`,
  channel: (settings) =>
    settings.channel &&
    (settings.chrome
      ? "The channel has no effect while Chrome's path is set."
      : !isChromeFound(settings) && `${settings.channel} is not installed, so no Chrome can start.`),
  holdTimeoutMs: ({ holdTimeoutMs }) =>
    holdTimeoutMs < 5000 && 'That is too short for you to answer an approval, or to hand a tab back in time.',
  sandbox: ({ sandbox }) =>
    sandbox && process.getuid?.() === 0 && "Chrome's sandbox cannot run as root, so no Chrome can start.",
  extraChromeArgs({ extraChromeArgs }) {
    const stray = extraChromeArgs.find((argument) => !argument.startsWith('-'))
    return stray && `“${stray}” is not a flag. Write each one as --name or --name=value.`
  },
}

export function settingWarnings(home: string, settings: Settings): SettingWarnings {
  const warnings = Object.entries(CHECKS).map(([name, check]) => {
    try {
      return [name, check(settings, home)]
    } catch (error) {
      return [name, messageOf(error)]
    }
  })
  return Object.fromEntries(warnings.filter(([, warning]) => warning)) as SettingWarnings
}
