// `config.json`: read as people save it, and edited in place so that their comments stay.
import { readFileSync } from 'node:fs'
import { firstFew, messageOf, Refusal } from '../../shared/refusal'
import { settingsSchema, type SettingName, type Settings, type SettingsView } from '../../shared/settings'
import { clip } from '../../shared/words'
import { inHome } from './home'
import { parseJsonc, withProperty } from './jsonc'
import { writePrivate } from './private-file'
import { checkedSiteRules, readSiteRules, type SessionName } from './site-rules-setting'
import { errorCode } from './stored-file'
import { decodeText } from './text-file'

const FORMAT = 1
const NAMES = Object.keys(settingsSchema.shape) as SettingName[]

const quoted = (value: unknown): string => clip(JSON.stringify(value).slice(0, 400), 200)

export function settingsPath(home: string): string {
  return inHome(home, 'config.json')
}

function readText(path: string): string {
  try {
    return decodeText(readFileSync(path))
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return ''
    throw new Refusal('bad-request', `Cannot read ${path}: ${messageOf(error)}.`)
  }
}

function parseObject(path: string, text: string): Record<string, unknown> {
  const { data = {}, fault } = parseJsonc(text)
  if (fault) throw new Refusal('bad-request', `Cannot read ${path}: ${fault}. Correct it there.`)
  if (typeof data !== 'object' || data === null || Array.isArray(data)) {
    throw new Refusal('bad-request', `${path} must hold one object, such as {"idleTtlHours": 2}.`)
  }
  return data as Record<string, unknown>
}

/** The setting that a name means, allowing for another letter case, separators, or a missing unit. */
function nearestName(name: string): SettingName | undefined {
  const simple = (text: string): string =>
    text
      .replace(/[-_\s]/g, '')
      .toLowerCase()
      .replace(/(days?|hours?|ms)$/, '')
  return NAMES.find((known) => simple(known) === simple(name))
}

export function settingName(name: string): SettingName {
  const near = nearestName(name)
  if (near === name) return near
  const remedy = near ? `Did you mean "${near}"?` : `The settings are: ${NAMES.join(', ')}.`
  throw new Refusal('bad-request', `Unknown setting ${quoted(name)}. ${remedy}`)
}

function checked(name: SettingName, value: unknown): unknown {
  const parsed = settingsSchema.shape[name].safeParse(value ?? undefined)
  if (parsed.success) return parsed.data
  const faults = new Set(parsed.error.issues.map(({ message }) => message))
  throw new Refusal('bad-request', `Setting "${name}" cannot be ${quoted(value)}: ${[...faults].join('; ')}.`)
}

/** Whether the file gives this setting a value, even one that equals the default. */
export function isInFile(home: string, name: SettingName): boolean {
  try {
    return (parseObject('', readText(settingsPath(home)))[name] ?? null) !== null
  } catch {
    return false
  }
}

/** What is left of a file that cannot be read as it is. Names of settings and hosts are ASCII in any encoding. */
function asciiOf(path: string): string {
  try {
    return readFileSync(path, 'latin1').replace(/[^\t-~]/g, '')
  } catch {
    return ''
  }
}

/** Never throws: whatever is wrong is named in `problems`, and keeps its value from `previous`. */
export function readSettings(home: string, previous: Settings = settingsSchema.parse({})): SettingsView {
  const path = settingsPath(home)
  let stored: Record<string, unknown>
  try {
    stored = parseObject(path, readText(path))
  } catch (error) {
    const text = asciiOf(path)
    // A mistake elsewhere in the file must not turn off the need for a token.
    const requireToken = previous.requireToken || /requireToken\W+true/.test(text)
    // Nor must it lift the site rules. The parser reads past most mistakes.
    const salvaged = readSiteRules((parseJsonc(text).data as Partial<Settings> | undefined)?.siteRules).rules
    const siteRules = { ...salvaged, ...previous.siteRules }
    return { settings: { ...previous, requireToken, siteRules }, problems: [messageOf(error)], unread: NAMES, path }
  }
  const { version = FORMAT, $schema, ...values } = stored
  const problems =
    Number(version) === FORMAT
      ? []
      : [`${path} has format ${JSON.stringify(version)}, and this Tabyard reads ${FORMAT}.`]
  const unread = new Set(problems.length > 0 ? NAMES : [])
  const settings: Record<string, unknown> = settingsSchema.parse({})
  for (const [name, value] of Object.entries(values)) {
    try {
      // Site rules apply even under a misspelt name, and their good entries apply beside bad ones.
      if (name === 'siteRules' || (nearestName(name) === 'siteRules' && !('siteRules' in values))) {
        const { rules, faults } = readSiteRules(value)
        settings.siteRules = rules
        problems.push(...faults.map((fault) => `${path}: ${fault}`))
      }
      const known = settingName(name)
      if (known === 'siteRules') continue
      settings[known] = known === 'requireToken' ? true : previous[known]
      settings[known] = checked(known, value)
    } catch (error) {
      problems.push(`${path}: ${messageOf(error)}`)
      const meant = nearestName(name)
      if (meant) unread.add(meant)
    }
  }
  return { settings: settings as Settings, problems: firstFew(problems), unread: [...unread], path }
}

/** Sets each property, or removes it where its value is undefined. Refuses, and writes nothing, if the file is not JSON. */
export function editSettingsFile(home: string, edits: [path: string[], value: unknown][]): void {
  const path = settingsPath(home)
  let text = readText(path)
  if (!('version' in parseObject(path, text))) text = withProperty(text, ['version'], FORMAT)
  for (const [property, value] of edits) text = withProperty(text, property, value)
  writePrivate(path, text)
}

/** The values as they are to be stored, with undefined for null. Refuses if one is wrong. */
export function checkedSettings(values: Record<string, unknown>, sessions: SessionName[] = []): Partial<Settings> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => {
      checked(settingName(name), value)
      return [name, name === 'siteRules' && value !== null ? checkedSiteRules(value, sessions) : (value ?? undefined)]
    }),
  )
}

/** Sets each value, or removes it where it is null. `sessions` are those whose display names a site rule may use. */
export function writeSettings(home: string, values: Record<string, unknown>, sessions: SessionName[] = []): void {
  editSettingsFile(
    home,
    Object.entries(checkedSettings(values, sessions)).map(([name, value]) => [[name], value]),
  )
}
