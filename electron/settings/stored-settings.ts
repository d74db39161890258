// `tabyard config`. It works on the file, which a running host follows.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseNumber } from '../../shared/amounts'
import { settingsSchema, type SettingName, type Settings } from '../../shared/settings'
import { findHost } from '../client/control-client'
import { storedSessions } from '../sessions/registry'
import { createHome, resolveHome } from '../system/home'
import { checkedSettings, readSettings, settingName, writeSettings } from '../system/settings-file'
import { say, sayList, warn, type ListOptions } from '../system/terminal'
import { checkPortIsFree } from './free-port'
import { confirmLosses } from './losses'
import { settingWarnings } from './warnings'

const PATHS: SettingName[] = ['chrome', 'sourceProfile']

function current(): Settings {
  const { settings, problems } = readSettings(resolveHome())
  for (const problem of problems) warn(problem)
  return settings
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined ? '' : JSON.stringify(value)
}

/** Reads the words as JSON, as text, as a number with a decimal comma and as a list, and takes the first that the setting accepts. */
function valueOf(name: SettingName, words: string[]): unknown {
  const text = words.join(' ')
  // Paths are stored absolute, because the host runs in another working folder.
  if (PATHS.includes(name) && /[\\/]/.test(text) && existsSync(text)) return resolve(text)
  const readings: unknown[] = [text, parseNumber(text) ?? text, ...(text ? [text.split(/[\s,]+/).map(Number)] : [])]
  try {
    readings.unshift(JSON.parse(text))
  } catch {
    if (!text.startsWith('[')) readings.push(words[0] === '--' ? words.slice(1) : words)
  }
  if (readings[0] === null) return null
  return readings.find((value) => settingsSchema.shape[name].safeParse(value).success) ?? readings[0]
}

export function listSettings(options: ListOptions): void {
  const settings = current()
  const rows = (Object.keys(settingsSchema.shape) as SettingName[]).map((name) => ({
    name,
    value: settings[name] ?? null,
  }))
  sayList(rows, { SETTING: ({ name }) => name, VALUE: ({ value }) => asText(value ?? undefined) }, options, '')
}

export function getSetting(name: string): void {
  say(asText(current()[settingName(name)]))
}

export async function setSetting(name: string, words: string[], isAgreed = false): Promise<void> {
  const known = settingName(name)
  const value = valueOf(known, words)
  const home = resolveHome()
  createHome(home)
  const sessions = known === 'siteRules' ? storedSessions(home) : []
  const values = checkedSettings({ [known]: value }, sessions)
  if (values.port) await checkPortIsFree(values.port, Number((await findHost(home))?.url.split(':').at(-1)))
  await confirmLosses(home, values, isAgreed)
  writeSettings(home, { [known]: value }, sessions)
  const settings = current()
  say(`${known} is ${asText(settings[known]) || 'unset'}`)
  const warning = settingWarnings(home, settings)[known]
  if (warning) warn(`Warning: ${warning}`)
  if (known === 'port') say('A running host moves to it on `tabyard restart`.')
}
