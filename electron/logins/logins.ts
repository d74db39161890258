// A jar's logins as plain data: a map of items, each with the time when it last changed. Any Chrome can be given them,
// whatever key it encrypts its own with.
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { isOfSites, isOriginOfSites, siteOf } from './sites'

/** As CDP has it. */
export const cookieSchema = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  /** In seconds; -1 for a session cookie. */
  expires: z.number(),
  httpOnly: z.boolean(),
  secure: z.boolean(),
  sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
  priority: z.enum(['Low', 'Medium', 'High']).optional(),
  sourceScheme: z.enum(['Unset', 'NonSecure', 'Secure']).optional(),
  sourcePort: z.number().optional(),
  partitionKey: z.object({ topLevelSite: z.string(), hasCrossSiteAncestor: z.boolean() }).optional(),
})
export type Cookie = z.infer<typeof cookieSchema>

export const storageSchema = z.object({
  origin: z.string(),
  localStorage: z.array(z.object({ name: z.string(), value: z.string() })),
})

const databaseSchema = z.object({
  /** Null stands for all of an origin's databases, where only Chrome's files have them. */
  name: z.string().nullable(),
  version: z.number(),
  /** JSON that storage-scripts.ts reads. Null if the database cannot be copied as data. */
  stores: z.string().nullable(),
})
export type Database = z.infer<typeof databaseSchema>

const itemSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('cookie'), cookie: cookieSchema }),
  storageSchema.extend({ kind: z.literal('storage') }),
  databaseSchema.extend({ kind: z.literal('database'), origin: z.string() }),
])
/** The unit of every move: a cookie, one origin's local storage, or one of its IndexedDB databases. */
export type Item = z.infer<typeof itemSchema>

export const entrySchema = z.object({
  item: itemSchema,
  changedAt: z.number(),
  /** The jar had the item and no longer has it, as after a sign-out. Its value is not kept. */
  isGone: z.boolean().optional(),
})
export type Entry = z.infer<typeof entrySchema>

/** By `idOf`. */
export type Logins = ReadonlyMap<string, Entry>
export const NO_LOGINS: Logins = new Map()

/** What a page of an origin can read. Without `databases`, those were not looked at. */
export type OriginData = z.infer<typeof storageSchema> & { databases?: Database[] }

/** Logins with no history, as a browser or a file gives them. */
export interface LoginData {
  cookies: Cookie[]
  origins: OriginData[]
}

/** How many sign-outs a jar remembers. */
const GONE_ITEMS = 2000

export function idOf(item: Item): string {
  if (item.kind === 'storage') return JSON.stringify([item.origin])
  if (item.kind === 'database') return JSON.stringify([item.origin, item.name])
  const { domain, path, name, partitionKey } = item.cookie
  return JSON.stringify([domain, path, name, partitionKey?.topLevelSite, partitionKey?.hasCrossSiteAncestor])
}

export const originOf = (item: Item): string | null => (item.kind === 'cookie' ? null : item.origin)
export const hostOf = (item: Item): string =>
  item.kind === 'cookie' ? item.cookie.domain : new URL(item.origin).hostname

export function isItemOfSites(item: Item, sites: readonly string[] | null): boolean {
  if (sites === null) return true
  return item.kind === 'cookie' ? isOfSites(item.cookie.domain, sites) : isOriginOfSites(item.origin, sites)
}

export const hasExpired = (item: Item, now: number): boolean =>
  item.kind === 'cookie' && item.cookie.expires >= 0 && item.cookie.expires * 1000 <= now

/** A database that only Chrome's own files have: it is too large, or holds a key that cannot leave its browser. */
export const isOpaque = ({ item, isGone }: Entry): boolean =>
  !isGone && item.kind === 'database' && item.stores === null

/** Stands for an origin's databases until a page has read them. */
export const UNREAD_DATABASES: Database = { name: null, version: 0, stores: null }

/** What a change is a change of. A cookie's new expiry is none. Null for an item that is not there. */
export function valueOf(entry: Entry | undefined): unknown {
  if (!entry || entry.isGone) return null
  const { item } = entry
  if (item.kind === 'cookie') return item.cookie.value
  return item.kind === 'storage' ? item.localStorage : [item.version, item.stores]
}

export const isSameValue = (a: Entry | undefined, b: Entry | undefined): boolean =>
  isDeepStrictEqual(valueOf(a), valueOf(b))

export function goneAt(item: Item, changedAt: number): Entry {
  if (item.kind === 'cookie') item = { ...item, cookie: { ...item.cookie, value: '' } }
  else item = item.kind === 'storage' ? { ...item, localStorage: [] } : { ...item, stores: null }
  return { item, changedAt, isGone: true }
}

export function storageEntry({ origin, localStorage }: OriginData, changedAt: number): Entry {
  const sorted = localStorage.toSorted((a, b) => (a.name < b.name ? -1 : 1))
  const item = { kind: 'storage', origin, localStorage: sorted } as const
  return sorted.length > 0 ? { item, changedAt } : goneAt(item, changedAt)
}

export function withEntries(logins: Logins, entries: Iterable<Entry>): Logins {
  const all = new Map(logins)
  for (const entry of entries) all.set(idOf(entry.item), entry)
  const gone = [...all].filter(([, { isGone }]) => isGone).sort(([, a], [, b]) => b.changedAt - a.changedAt)
  for (const [id] of gone.slice(GONE_ITEMS)) all.delete(id)
  return all
}

export const filtered = (logins: Logins, isWanted: (entry: Entry, id: string) => boolean): Logins =>
  new Map([...logins].filter(([id, entry]) => isWanted(entry, id)))

/** The items that are there. */
export const itemsOf = (logins: Logins): Item[] =>
  [...logins.values()].flatMap(({ item, isGone }) => (isGone ? [] : item))

export const sitesOf = (items: Item[]): string[] => [...new Set(items.map((item) => siteOf(hostOf(item))))].sort()
export const sitesIn = (logins: Logins): string[] => sitesOf(itemsOf(logins))

export const originsOf = (logins: Logins): string[] => [
  ...new Set([...logins.values()].flatMap(({ item }) => originOf(item) ?? [])),
]

export function fromData({ cookies, origins }: LoginData, timeOf: (item: Item) => number): Logins {
  const items: Item[] = cookies.map((cookie) => ({ kind: 'cookie', cookie }))
  for (const data of origins) {
    if (data.localStorage.length > 0) items.push(storageEntry(data, 0).item)
    for (const database of data.databases ?? []) items.push({ kind: 'database', origin: data.origin, ...database })
  }
  return new Map(items.map((item) => [idOf(item), { item, changedAt: timeOf(item) }]))
}

export function toData(logins: Logins): LoginData {
  const cookies: Cookie[] = []
  const byOrigin = new Map<string, OriginData>()
  for (const item of itemsOf(logins)) {
    if (item.kind === 'cookie') {
      cookies.push(item.cookie)
      continue
    }
    const data = byOrigin.get(item.origin) ?? { origin: item.origin, localStorage: [] }
    byOrigin.set(item.origin, data)
    if (item.kind === 'storage') data.localStorage = item.localStorage
    else (data.databases ??= []).push({ name: item.name, version: item.version, stores: item.stores })
  }
  return { cookies, origins: [...byOrigin.values()] }
}

/**
 * The logins after a look at their jar, which found all its cookies and these origins. Items for which `isStale` holds
 * stay as they are. The same map if nothing differs.
 */
export function observed(
  logins: Logins,
  found: LoginData,
  changedAt: number,
  isStale: (id: string) => boolean = () => false,
): Logins {
  const present = fromData(found, () => changedAt)
  const byOrigin = new Map(found.origins.map((data) => [data.origin, data]))
  const wasLookedAt = (item: Item): boolean =>
    item.kind === 'cookie' ||
    (item.kind === 'storage' ? byOrigin.has(item.origin) : !!byOrigin.get(item.origin)?.databases)
  // A change is later than what it changed, whatever the clock says.
  const after = (old: Entry | undefined): number => Math.max(changedAt, (old?.changedAt ?? 0) + 1)
  const changes: Entry[] = []
  const ended = new Set<string>()
  for (const [id, entry] of present) {
    const old = logins.get(id)
    if (isStale(id) || (!old?.isGone && isDeepStrictEqual(old?.item, entry.item))) continue
    changes.push({ item: entry.item, changedAt: old && isSameValue(old, entry) ? old.changedAt : after(old) })
  }
  for (const [id, old] of logins) {
    if (old.isGone || present.has(id) || !wasLookedAt(old.item) || isStale(id)) continue
    // A cookie that runs out is no sign-out.
    if (hasExpired(old.item, Date.now()) || (old.item.kind === 'database' && old.item.name === null)) ended.add(id)
    else changes.push(goneAt(old.item, after(old)))
  }
  if (changes.length + ended.size === 0) return logins
  return withEntries(
    filtered(logins, (_, id) => !ended.has(id)),
    changes,
  )
}
