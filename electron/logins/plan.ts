// What a move of logins changes, and what takes that back. Seed, save, merge, push, share, follow and
// `--storage-state` differ only in their source, target and scope.
import { z } from 'zod'
import {
  entrySchema,
  goneAt,
  hasExpired,
  hostOf,
  idOf,
  isItemOfSites,
  isOpaque,
  isSameValue,
  originOf,
  storageEntry,
  UNREAD_DATABASES,
  type Entry,
  type Item,
  type Logins,
} from './logins'
import { isLoopbackHost, isOfSites } from './sites'

export interface Scope {
  /** Null for all. */
  sites: readonly string[] | null
  /** Of those sites' storage, only that of these origins. */
  origins?: readonly string[]
  /** Also deletes the target's older cookies of those sites that the source never had, such as a longer token's parts. */
  dropsOldCookies?: boolean
  /** Also over what is newer. */
  force?: boolean
}

export const changeSchema = z.object({ before: entrySchema.optional(), after: entrySchema })
export type Change = z.infer<typeof changeSchema>

export interface Plan {
  changes: Change[]
  /** The target's entries that stay though they differ, as they are newer. */
  newer: Entry[]
  /** The databases that stay as they are, since the source's or the target's cannot be read. */
  opaque: Entry[]
}

/** Chrome shortens any cookie's life to this. */
const LONGEST_COOKIE_MS = 400 * 24 * 3_600_000
const HOUR_MS = 3_600_000

export function isInScope(item: Item, { sites, origins }: Scope): boolean {
  const origin = originOf(item)
  return isItemOfSites(item, sites) && (origin === null || (origins?.includes(origin) ?? true))
}

function outlasts({ item: a }: Entry, { item: b }: Entry, now: number): boolean {
  if (a.kind !== 'cookie' || b.kind !== 'cookie' || b.cookie.expires < 0) return false
  return Math.min(a.cookie.expires * 1000, now + LONGEST_COOKIE_MS) > b.cookie.expires * 1000 + HOUR_MS
}

/** The target's cookies that a sign-in of the source has made obsolete, as sign-outs at the time of that sign-in. */
function oldCookies(offered: Entry[], source: Logins, target: Logins, sites: readonly string[]): Entry[] {
  return sites.flatMap((site) => {
    const ofSite = offered.filter(
      ({ item, isGone }) => !isGone && item.kind === 'cookie' && isItemOfSites(item, [site]),
    )
    const signedInAt = ofSite.reduce((latest, { changedAt }) => Math.max(latest, changedAt), -1)
    return [...target].flatMap(([id, { item, changedAt, isGone }]) => {
      if (isGone || item.kind !== 'cookie' || source.has(id) || changedAt > signedInAt) return []
      // Without its dot, a parent domain's cookie is not the site's: other sites use it too. On loopback, other apps do.
      const host = hostOf(item).replace(/^\./, '')
      return isOfSites(host, [site]) && !isLoopbackHost(host) ? goneAt(item, signedInAt + 1) : []
    })
  })
}

/** Newer wins, item by item. A sign-out is a change like any other. */
export function plan(source: Logins, target: Logins, scope: Scope, now = Date.now()): Plan {
  const offered = [...source.values()].filter(
    ({ item, isGone }) => isInScope(item, scope) && (isGone || !hasExpired(item, now)),
  )
  const obsolete = scope.dropsOldCookies ? oldCookies(offered, source, target, scope.sites ?? []) : []
  const result: Plan = { changes: [], newer: [], opaque: [] }
  for (const [id, after] of new Map([...offered, ...obsolete].map((entry) => [idOf(entry.item), entry]))) {
    const { item } = after
    const found = target.get(id)
    const before = found && !found.isGone && hasExpired(found.item, now) ? undefined : found
    const unread = item.kind === 'database' && target.has(idOf({ ...item, ...UNREAD_DATABASES }))
    if (isOpaque(after) || (before && isOpaque(before)) || unread) {
      if (!after.isGone && after.changedAt > (before?.changedAt ?? -1)) result.opaque.push(after)
    } else if (isSameValue(before, after)) {
      if (before && !before.isGone && outlasts(after, before, now))
        result.changes.push({ before, after: { ...after, changedAt: before.changedAt } })
    } else if (!before || scope.force || after.changedAt > before.changedAt) result.changes.push({ before, after })
    else if (!after.isGone) result.newer.push(before)
  }
  return result
}

/** Local storage with the change taken out, and whatever else its pages have stored since. Null if they changed the same keys. */
function storageWithout({ before, after }: Change, current: Entry): Entry | null {
  const valuesOf = (entry: Entry | undefined): Map<string, string> =>
    new Map(entry?.item.kind === 'storage' ? entry.item.localStorage.map(({ name, value }) => [name, value]) : [])
  const [earlier, written, values] = [valuesOf(before), valuesOf(after), valuesOf(current)]
  for (const name of new Set([...earlier.keys(), ...written.keys()])) {
    const value = earlier.get(name)
    if (value === written.get(name)) continue
    if (values.get(name) !== written.get(name)) return null
    if (value === undefined) values.delete(name)
    else values.set(name, value)
  }
  const localStorage = [...values].map(([name, value]) => ({ name, value }))
  return storageEntry({ origin: originOf(current.item) ?? '', localStorage }, current.changedAt)
}

/** Takes the changes back, where their items have not changed since. Those that have are `newer`. */
export function planUndo(changes: Change[], target: Logins): Plan {
  const result: Plan = { changes: [], newer: [], opaque: [] }
  for (const change of changes) {
    const { before, after } = change
    const current = target.get(idOf(after.item))
    if (isSameValue(current, after)) {
      // Dated so that no move takes it for a sign-out.
      result.changes.push({ before: current, after: before ?? goneAt(after.item, 0) })
    } else if (current && !isSameValue(current, before)) {
      const rest = after.item.kind === 'storage' ? storageWithout(change, current) : null
      if (rest) result.changes.push({ before: current, after: rest })
      else result.newer.push(current)
    }
  }
  return result
}

export const resultsOf = ({ changes }: Pick<Plan, 'changes'>): Entry[] => changes.map(({ after }) => after)
