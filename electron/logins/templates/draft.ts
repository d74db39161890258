// Builds a new version of a template in a folder of its own.
import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join, sep } from 'node:path'
import { Refusal } from '../../../shared/refusal'
import type { Settings } from '../../../shared/settings'
import { count } from '../../../shared/words'
import {
  filtered,
  fromData,
  hasExpired,
  hostOf,
  idOf,
  isItemOfSites,
  isOpaque,
  isSameValue,
  itemsOf,
  NO_LOGINS,
  originOf,
  sitesOf,
  UNREAD_DATABASES,
  withEntries,
  type Entry,
  type Item,
  type Logins,
} from '../logins'
import { plan, resultsOf } from '../plan'
import {
  copyLoginFiles,
  copyPrivately,
  deviceBoundWarnings,
  loginsInFiles,
  readStoredDatabases,
  storedCookies,
  storedDatabases,
} from '../profile-files'
import { isOfSites, someOf } from '../sites'
import { asTarget, profileOf, withChanges, type Template } from './template-file'

/** Where a template's logins come from: a profile's files, data that is newer than those, or both. */
export interface Source {
  profile?: string
  logins?: Logins
  /** Whether the profile has been given this one of `logins`. */
  isInFiles?(id: string): boolean
  warnings?: string[]
}

export interface SaveOptions {
  /** Copies only the logins of these sites. */
  sites?: string[] | null
  /** Keeps what the template has for other sites, and what it has that is newer. */
  merge?: boolean
  /** Merges over what is newer too. */
  force?: boolean
}

interface Draft extends Pick<Template, 'sites' | 'logins' | 'inFiles'> {
  folder: string
  /** What was copied, in words. */
  copied: string[]
  /** For the person who saves it, and those for every session that it seeds. */
  warnings: string[]
  lastingWarnings: string[]
  /** Why it has no login, if it has none. */
  refusal: Refusal | null
}

interface Deps {
  home: string
  settings: Settings
}

/** Reading one costs a page load. The databases of the other origins stay in the files alone. */
const ORIGINS_WITH_DATABASES = 100

const isUnread = (item: Item): boolean => item.kind === 'database' && item.name === null

/** So that a jar with no profile can be given them too. */
async function withDatabasesRead({ home, settings }: Deps, profile: string, logins: Logins): Promise<Logins> {
  const unread = [...logins.values()].filter(({ item }) => isUnread(item)).sort((a, b) => b.changedAt - a.changedAt)
  const times = new Map(unread.map(({ item, changedAt }) => [originOf(item) ?? '', changedAt]))
  if (times.size === 0) return logins
  const found = await readStoredDatabases(home, settings, profile, [...times.keys()].slice(0, ORIGINS_WITH_DATABASES))
  const origins = found.flatMap(({ origin, databases }) => (databases ? { origin, localStorage: [], databases } : []))
  const read = new Set(origins.map(({ origin }) => idOf({ kind: 'database', origin, ...UNREAD_DATABASES })))
  const databases = fromData({ cookies: [], origins }, (item) => times.get(originOf(item) ?? '') ?? 0)
  return withEntries(databases, filtered(logins, (_, id) => !read.has(id)).values())
}

/** Fills `folder` from a source. */
export async function draftFrom(deps: Deps, folder: string, source: Source, sites: string[] | null): Promise<Draft> {
  const { home, settings } = deps
  const { profile, logins: known = NO_LOGINS } = source
  const { files = [], warnings: leftOut = [] } = profile
    ? await copyLoginFiles(profile, profileOf(folder), sites, profile.startsWith(join(home, sep)))
    : {}
  // A running Chrome goes on writing, so only the copy shows what the copy has.
  const copy = await loginsInFiles(profileOf(folder))
  const isCopyWhole = !sites && !existsSync(join(profile ?? '', 'LocalStorage'))
  const stored = profile && !isCopyWhole ? await loginsInFiles(profile) : copy
  const needsCookies = ![...known.values()].some(({ item }) => item.kind === 'cookie')
  const { logins: cookies = NO_LOGINS, warning = null } =
    profile && needsCookies ? await storedCookies(home, settings, profile, sites) : {}
  const unfiltered = withEntries(
    filtered(stored, ({ item }) => !source.logins || item.kind === 'storage'),
    [...cookies.values(), ...known.values()],
  )
  const wanted = filtered(unfiltered, ({ item }) => isItemOfSites(item, sites))
  const fresh = filtered(wanted, ({ item, isGone }) => isGone || !hasExpired(item, Date.now()))
  const logins = profile ? await withDatabasesRead(deps, profileOf(folder), fresh) : fresh
  const isInFiles = (entry: Entry, id: string): boolean =>
    entry.item.kind === 'database'
      ? profile !== undefined && (!known.has(id) || source.isInFiles?.(id) === true)
      : entry.item.kind === 'storage' && isSameValue(copy.get(id), entry)

  const items = itemsOf(logins)
  const amount = (kind: Item['kind']): number => items.filter((item) => item.kind === kind).length
  const expired = wanted.size - fresh.size
  const lastingWarnings = [...(warning ? [warning] : []), ...(profile ? await deviceBoundWarnings(profile, sites) : [])]
  const uncopied = profile ? [] : [...logins.values()].filter(isOpaque).map(({ item }) => hostOf(item))
  const warnings = [
    ...(source.warnings ?? []),
    ...lastingWarnings,
    ...leftOut,
    ...(expired > 0 ? [`Left out ${count(expired, 'cookie')} that had expired.`] : []),
    ...(uncopied.length > 0 ? [`Left out a database of ${someOf(uncopied)} that cannot be copied.`] : []),
  ]
  const missing = sites?.filter((site) => !items.some((item) => isItemOfSites(item, [site]))) ?? []
  const notFound = `No login was found${sites ? ` for ${missing.join(', ')}` : ''}`
  const others = itemsOf(unfiltered).flatMap((item) => (isItemOfSites(item, sites) ? [] : hostOf(item)))
  const hint = others.length > 0 ? [`The source has logins for ${someOf(others)}.`] : []
  const refusal = new Refusal('bad-request', [`${notFound}, so nothing was saved.`, ...hint, ...warnings].join(' '))
  return {
    folder,
    sites,
    logins: filtered(logins, (entry) => profile !== undefined || !isOpaque(entry)),
    inFiles: new Set(filtered(logins, isInFiles).keys()),
    copied: [
      count(amount('cookie'), 'cookie'),
      ...(amount('storage') > 0 ? [`local storage of ${count(amount('storage'), 'site')}`] : []),
      ...(amount('database') > 0 ? ['IndexedDB'] : []),
      ...files.filter((kind) => kind !== 'local storage' && kind !== 'IndexedDB'),
    ],
    warnings: [...warnings, ...(missing.length > 0 ? [`${notFound}.`] : [])],
    lastingWarnings,
    refusal: items.length === 0 ? refusal : null,
  }
}

interface Version {
  folder: string
  template: Template
}

function replaced(name: string, old: Template | undefined, draft: Draft): Version & { warnings: string[] } {
  if (draft.refusal) throw draft.refusal
  const { folder, sites, inFiles } = draft
  // An item that the old version had with the same value is no newer for being saved again.
  const earlier = filtered(old?.logins ?? NO_LOGINS, (entry, id) => draft.logins.has(id) && !isOpaque(entry))
  const { changes } = plan(draft.logins, earlier, { sites: null, force: true })
  // A sign-out matters where the files still have the login.
  const rest = filtered(
    draft.logins,
    (entry, id) => isOpaque(entry) || (entry.item.kind !== 'cookie' && !!entry.isGone && !inFiles.has(id)),
  )
  const logins = withEntries(earlier, [...resultsOf({ changes }), ...rest.values()])
  const hosts = [...new Set(itemsOf(logins).map(hostOf))]
  const isKept = (host: string): boolean => hosts.some((other) => isOfSites(other, [host.replace(/^\./, '')]))
  const dropped = [...new Set(itemsOf(old?.logins ?? NO_LOGINS).map(hostOf))].filter((host) => !isKept(host))
  const loss = `This replaced "${name}", and dropped its logins for ${someOf(dropped)}. \`tabyard template undo ${name}\` brings them back, and --merge keeps them.`
  const follows = old?.follows ?? []
  return {
    folder,
    template: { name, savedAt: Date.now(), sites, warnings: draft.lastingWarnings, follows, logins, inFiles },
    warnings: [...draft.warnings, ...(dropped.length > 0 ? [loss] : [])],
  }
}

/** A database that cannot be copied as data moves with its origin's files, and so with that origin's other databases. */
async function withDatabaseFiles(version: Version, draft: Draft, opaque: Entry[]): Promise<Template> {
  const files = storedDatabases(profileOf(draft.folder))
  const origins = new Set(
    opaque.map(({ item }) => originOf(item)).filter((origin) => files.some((file) => file.origin === origin)),
  )
  const [from, to] = [profileOf(draft.folder), profileOf(version.folder)]
  for (const { name, origin } of storedDatabases(to))
    if (origins.has(origin)) await rm(join(to, name), { recursive: true, force: true })
  for (const { name, origin } of files) if (origins.has(origin)) await copyPrivately(join(from, name), join(to, name))
  const hasMoved = ({ item }: Entry): boolean => item.kind === 'database' && origins.has(item.origin)
  const moved = filtered(draft.logins, hasMoved)
  const { logins, inFiles } = version.template
  return {
    ...version.template,
    logins: withEntries(
      filtered(logins, (entry) => !hasMoved(entry)),
      moved.values(),
    ),
    inFiles: new Set([
      ...[...inFiles].filter((id) => !moved.has(id)),
      ...[...draft.inFiles].filter((id) => moved.has(id)),
    ]),
  }
}

/**
 * The old cookies of a site are dropped only if the site was named: a source may have no more than a tracking cookie
 * of a site that the template is signed in to.
 */
async function merged(
  old: Version,
  draft: Draft,
  force: boolean,
  folder: string,
): Promise<Version & { warnings: string[] }> {
  const { sites } = draft
  const { changes, newer, opaque } = plan(draft.logins, asTarget(old.template), { sites, dropsOldCookies: true, force })
  if (draft.refusal && changes.length === 0) throw draft.refusal
  await copyPrivately(join(old.folder, 'profile'), join(folder, 'profile'))
  const changed = { folder, template: withChanges(old.template, resultsOf({ changes })) }
  const found = sites?.filter((site) => itemsOf(draft.logins).some((item) => isItemOfSites(item, [site]))) ?? []
  const template = {
    ...(await withDatabaseFiles(changed, draft, opaque)),
    savedAt: Date.now(),
    sites: sites && old.template.sites && [...new Set([...old.template.sites, ...found])],
    warnings: [...new Set([...old.template.warnings, ...draft.lastingWarnings])],
  }
  const kept = `Kept what the template has for ${someOf(sitesOf(newer.map(({ item }) => item)))} where that is newer. --force overwrites it.`
  return { folder, template, warnings: [...draft.warnings, ...(newer.length > 0 ? [kept] : [])] }
}

/** The version that a save makes, with what the person should be told. A merge is built in `spareFolder`. */
export async function nextVersion(
  name: string,
  old: Version | null,
  draft: Draft,
  { merge = false, force = false }: SaveOptions,
  spareFolder: string,
): Promise<Version & { warnings: string[] }> {
  return old && merge ? merged(old, draft, force, spareFolder) : replaced(name, old?.template, draft)
}
