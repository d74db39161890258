// The files of a Chrome profile that hold logins. The source is only ever read.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { chmod, copyFile, mkdir, readdir, readFile, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { DEFAULT_CONTEXT } from '../../shared/api'
import type { Settings } from '../../shared/settings'
import { count } from '../../shared/words'
import { accessRemedy, channelOfProfile } from '../browsers/chrome/everyday'
import { withUnlistedChrome } from '../browsers/chrome/launch'
import { findInstalled } from '../browsers/chrome/locate'
import { withScratch } from '../sessions/scratch'
import { ignore } from '../system/deadline'
import { inHome } from '../system/home'
import { errorCode } from '../system/stored-file'
import { listStoredCookies, queryFile } from './cookie-store'
import { readLevelDb } from './leveldb'
import {
  fromData,
  NO_LOGINS,
  storageEntry,
  UNREAD_DATABASES,
  withEntries,
  type Cookie,
  type Entry,
  type Item,
  type Logins,
  type OriginData,
} from './logins'
import { inOrigins, readCookies, readIn, wholeOrigin } from './origin-pages'
import { countLockedPasswords, PASSWORD_FILES } from './passwords'
import { isOfSites, isOriginOfSites, someOf, webOriginOf } from './sites'
import { storedLocalStorage } from './stored-local-storage'

const withJournals = (name: string): string[] => [name, `${name}-journal`, `${name}-wal`]

/** Windows has them in `Network`. */
const COOKIE_FILES = [join('Network', 'Cookies'), 'Cookies']

/** What is copied as it is, by what to call it. Cookies are not: they are read out, and set anew in each session. */
const WHOLE_FILES = {
  'local storage': ['Local Storage'],
  'saved passwords': PASSWORD_FILES.flatMap(withJournals),
  preferences: ['Preferences'],
}

const holdsLogins = (folder: string): boolean =>
  [...COOKIE_FILES, 'Preferences', 'Local Storage', 'IndexedDB'].some((name) => existsSync(join(folder, name)))

function lastUsedProfile(folder: string): string {
  try {
    const { profile } = JSON.parse(readFileSync(join(folder, 'Local State'), 'utf8')) as {
      profile: { last_used?: string }
    }
    return profile.last_used ?? 'Default'
  } catch {
    return 'Default'
  }
}

/** The one profile that a folder means: itself, or the last used one of a user data folder. Null if it has none. */
export function profileIn(folder: string): string | null {
  return [join(folder, lastUsedProfile(folder)), join(folder, 'Default'), folder].find(holdsLogins) ?? null
}

/** Makes private copies. A running Chrome may delete a file meanwhile, so one that is missing is no error. */
export async function copyPrivately(from: string, to: string): Promise<boolean> {
  try {
    if ((await stat(from)).isDirectory()) {
      const names = (await readdir(from)).filter((name) => name !== 'LOCK')
      const copies: boolean[] = []
      for (const name of names) copies.push(await copyPrivately(join(from, name), join(to, name)))
      return copies.includes(true)
    }
    await mkdir(dirname(to), { recursive: true, mode: 0o700 })
    await copyFile(from, to)
    await chmod(to, 0o600)
    return true
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false
    throw error
  }
}

/** The entries of a profile's IndexedDB folder that belong to web sites. `name` is a path within the profile. */
export function storedDatabases(profile: string): { name: string; origin: string }[] {
  const folder = join(profile, 'IndexedDB')
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const [, scheme, host = '', port] = /^(https?)_(.+)_(\d+)(\.|$)/.exec(name) ?? []
    const origin = webOriginOf(
      `${scheme}://${host.startsWith('[') ? host.replaceAll('_', ':') : host}${port === '0' ? '' : `:${port}`}`,
    )
    return origin === null ? [] : [{ name: join('IndexedDB', name), origin }]
  })
}

/**
 * Copies into the profile `to`, and names what it found. With `sites`, only what can be told apart by site.
 * `isOwn` is for a profile that one of Tabyard's Chromes wrote.
 */
export async function copyLoginFiles(
  profile: string,
  to: string,
  sites: string[] | null,
  isOwn: boolean,
): Promise<{ files: string[]; warnings: string[] }> {
  const locked = sites ? 0 : await countLockedPasswords(profile, isOwn)
  const copied = new Set<string>()
  const databases = storedDatabases(profile).filter(({ origin }) => isOriginOfSites(origin, sites))
  const wanted = {
    IndexedDB: databases.map(({ name }) => name),
    ...(sites ? {} : WHOLE_FILES),
    ...(locked > 0 && { 'saved passwords': [] }),
  }
  for (const [kind, names] of Object.entries(wanted))
    for (const name of names) if (await copyPrivately(join(profile, name), join(to, name))) copied.add(kind)
  // On Windows it has the key to the saved passwords.
  if (!sites && process.platform === 'win32')
    await copyPrivately(join(profile, '..', 'Local State'), join(to, '..', 'Local State'))
  const warning = `Left out the saved passwords: ${count(locked, 'password')} had a key that does not come with a copy.`
  return { files: [...copied], warnings: locked > 0 ? [warning] : [] }
}

/** When a file, or the newest one in a folder, was last written. */
async function writtenAt(path: string): Promise<number> {
  const names = await readdir(path).catch(() => [])
  const files = await Promise.all(
    [path, ...names.map((name) => join(path, name))].map((each) => stat(each).catch(ignore)),
  )
  return files.reduce((latest, file) => Math.max(latest, file?.mtimeMs ?? 0), 0)
}

/** What can be read with no Chrome: its local storage, and which origins have databases. */
export async function loginsInFiles(profile: string): Promise<Logins> {
  const unread = storedDatabases(profile).map(async ({ name, origin }): Promise<Entry> => {
    return { item: { kind: 'database', origin, ...UNREAD_DATABASES }, changedAt: await writtenAt(join(profile, name)) }
  })
  const storage = (await storedLocalStorage(profile)).map((data) => storageEntry(data, data.changedAt))
  return withEntries(NO_LOGINS, [...storage, ...(await Promise.all(unread))])
}

export async function serviceWorkerOrigins(profile: string): Promise<string[]> {
  const rows = await readLevelDb(join(profile, 'Service Worker', 'Database')).catch(() => [])
  return rows.flatMap(([key]) => webOriginOf(/^INITDATA_UNIQUE_ORIGIN:(.*)/.exec(key.toString())?.[1] ?? '') ?? [])
}

/** Names the sites whose logins Chrome renews with a key in this device's hardware, if there are any. */
export async function deviceBoundWarnings(profile: string, sites: readonly string[] | null): Promise<string[]> {
  const read = async (folder: string): Promise<unknown[][]> =>
    queryFile(await readFile(join(profile, folder, 'Device Bound Sessions')), 'SELECT key FROM dbsc_session_tbl')
  const rows = (await Promise.all(['', 'Network'].map((folder) => read(folder).catch(() => [])))).flat()
  const hosts = rows.flatMap(([site]) => (webOriginOf(String(site)) ? `.${new URL(String(site)).hostname}` : []))
  const bound = hosts.filter((host) => isOfSites(host, sites))
  const warning = `The login of ${someOf(bound)} is bound to this device's browser, so a copy of it ends within minutes. Use \`tabyard mcp --extension\` or --shared for it.`
  return bound.length > 0 ? [warning] : []
}

/** When Chrome last wrote its cookies. */
export async function cookiesWrittenAt(profile: string): Promise<number> {
  return Math.max(...(await Promise.all(COOKIE_FILES.map((name) => writtenAt(join(profile, name))))))
}

export interface StoredCookies {
  logins: Logins
  /** Says which could not be read, if any. */
  warning: string | null
}

/** Has a Chrome decrypt a copy of the profile's cookies: with Tabyard's fixed key, or else with the system's keychain. */
export async function storedCookies(
  home: string,
  settings: Settings,
  profile: string,
  sites: string[] | null,
): Promise<StoredCookies> {
  const file = COOKIE_FILES.map((name) => join(profile, name)).find((path) => existsSync(path))
  if (!file) return { logins: NO_LOGINS, warning: null }
  let stored: Awaited<ReturnType<typeof listStoredCookies>>
  try {
    stored = (await listStoredCookies(readFileSync(file))).filter(({ domain }) => isOfSites(domain, sites))
  } catch (error) {
    const cause =
      accessRemedy(error) ??
      (errorCode(error)?.match(/^E[A-Z]+$/) ? 'Close the Chrome that uses it.' : 'It is damaged.')
    return { logins: NO_LOGINS, warning: `No cookie could be read from ${file}. ${cause}` }
  }
  const read = (systemKeychain: boolean, chrome = settings.chrome): Promise<Cookie[]> =>
    withScratch(home, async (copy) => {
      const place = join(copy, 'Default', process.platform === 'win32' ? 'Network' : '', 'Cookies')
      for (const suffix of withJournals('')) await copyPrivately(file + suffix, place + suffix)
      if (process.platform === 'win32')
        await copyPrivately(join(profile, '..', 'Local State'), join(copy, 'Local State'))
      const logPath = inHome(home, 'logs', 'template chrome.log')
      const launch = { profile: copy, logPath, settings: { ...settings, chrome }, systemKeychain }
      return withUnlistedChrome(launch, (browser) => readCookies({ browser, context: DEFAULT_CONTEXT }))
    })
  const lostFrom = (cookies: Cookie[]): string[] => {
    const found = new Set(cookies.map(({ domain, name }) => `${domain} ${name}`))
    return stored.filter(({ domain, name }) => !found.has(`${domain} ${name}`)).map(({ domain }) => domain)
  }
  let cookies = await read(false)
  if (lostFrom(cookies).length > 0) {
    const channel = channelOfProfile(profile)
    const decrypted = await read(true, channel && findInstalled(channel)).catch(() => [])
    if (decrypted.length > cookies.length) cookies = decrypted
  }
  const lost = lostFrom(cookies)
  const warning = `${count(lost.length, 'cookie')} of ${someOf(lost)} could not be read: Chrome encrypted them with a key that does not come with a copy. Sessions will be signed out there. Sign in with \`tabyard login\`, or use \`tabyard mcp --extension\`.`
  const times = new Map(stored.map(({ domain, name, changedAt }) => [`${domain} ${name}`, changedAt]))
  const timeOf = (item: Item): number =>
    (item.kind === 'cookie' && times.get(`${item.cookie.domain} ${item.cookie.name}`)) || 0
  return { logins: fromData({ cookies, origins: [] }, timeOf), warning: lost.length > 0 ? warning : null }
}

/** In characters of JSON. A profile has many apps' data, and a database of a login is small. */
const COPIED_DATABASE_LENGTH = 256 << 10

/** Has a Chrome read the databases of these origins from a copy of the profile's files. */
export function readStoredDatabases(
  home: string,
  settings: Settings,
  profile: string,
  origins: string[],
): Promise<OriginData[]> {
  return withScratch(home, async (copy) => {
    for (const { name, origin } of storedDatabases(profile))
      if (origins.includes(origin)) await copyPrivately(join(profile, name), join(copy, 'Default', name))
    const launch = { profile: copy, logPath: inHome(home, 'logs', 'template chrome.log'), settings }
    const found = await withUnlistedChrome(launch, (browser) =>
      inOrigins({ browser, context: DEFAULT_CONTEXT }, origins.map(wholeOrigin), (page, wanted) =>
        readIn(page, wanted, { longest: COPIED_DATABASE_LENGTH }),
      ),
    )
    return found.filter((data) => !!data)
  })
}
