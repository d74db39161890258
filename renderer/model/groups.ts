// Arranges the host's tabs for the board: by owner, then by cookie jar.
import type { OwnerView, Snapshot, TabView } from '../../shared/api'
import { DEFAULT_CONTEXT } from '../../shared/literals'
import { isWithin } from '../../shared/names'
import type { SessionView } from '../../shared/sessions'
import { fullNameIn } from '../../shared/words'
import { isIdle, needsPerson, ownerActivity, tabActivity, type Activity } from './activity'

export type Show = 'all' | 'needs-you' | 'working' | 'idle' | 'unclaimed'

export interface Filter {
  query: string
  show: Show
  owner: string | null
}

export const NO_FILTER: Filter = { query: '', show: 'all', owner: null }

export interface Group {
  /** Null for the unclaimed tabs. */
  owner: OwnerView | null
  session: SessionView | null
  activity: Activity
  paused: boolean
  tabs: TabView[]
}

export interface Jar {
  id: string
  label: string
  tabs: TabView[]
}

/** After this, a session that was running when the last host ended is on the Sessions page only. */
const CUT_OFF_SHOWN_MS = 24 * 3_600_000

const wasCutOff = ({ parkedTabs, lastUsedAt }: SessionView): boolean =>
  parkedTabs.length > 0 && Date.now() - lastUsedAt < CUT_OFF_SHOWN_MS

/** One group for each owner that is live or has tabs, then one for unclaimed tabs. Sorted by name, so groups stay in place, with each session's subagents after it. */
export function groupTabs({ owners, sessions, tabs, allPaused }: Snapshot): Group[] {
  const groups = owners
    .filter(({ parent }) => !parent)
    .toSorted((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }) || a.id.localeCompare(b.id))
    .flatMap((owner) => [owner, ...owners.filter(({ parent }) => parent === owner.id)])
    .map((owner): Group => {
      const own = tabs.filter((tab) => tab.owner === owner.id)
      const session = sessions.find(({ key }) => key === owner.id) ?? null
      const doing = ownerActivity(owner, own, allPaused)
      const stopped = session?.parked ? 'parked' : session?.parkedTabs.length ? 'saved' : doing
      const activity = isIdle(doing) ? stopped : doing
      return { owner, session, activity, paused: owner.paused || allPaused, tabs: own }
    })
    .filter(
      ({ session, tabs }) =>
        !session || session.status !== 'stopped' || session.leases.length + tabs.length > 0 || wasCutOff(session),
    )
  const unclaimed = tabs.filter((tab) => !owners.some(({ id }) => id === tab.owner))
  if (unclaimed.length > 0)
    groups.push({ owner: null, session: null, activity: 'idle', paused: false, tabs: unclaimed })
  return groups
}

/** How many tiles wide the group is, given room. */
export const cellsOf = ({ tabs, session }: Group): number => Math.max(1, tabs.length, session?.parkedTabs.length ?? 0)

/** The owners to pick from, sorted by name, with `others` that are known only by id. Equal names get their ids. */
export function ownerChoices(
  owners: OwnerView[],
  others: string[],
  pastNames = new Map<string, string>(),
): { id: string; name: string }[] {
  const all = [...new Set([...owners.map(({ id }) => id), ...others])].map((id) => ({
    id,
    name: owners.some((owner) => owner.id === id) ? fullNameIn(owners, id) : (pastNames.get(id) ?? id),
  }))
  const isShared = (name: string): boolean => all.filter((each) => each.name === name).length > 1
  return all
    .map(({ id, name }) => ({ id, name: name !== id && isShared(name) ? `${name} (${id})` : name }))
    .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }))
}

export function matchesQuery(query: string, ...texts: (string | null | undefined)[]): boolean {
  const haystack = texts.join(' ').toLowerCase()
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word))
}

function isShown(show: Show, group: Group, activity: Activity): boolean {
  if (show === 'all') return true
  if (show === 'unclaimed') return group.owner === null
  if (show === 'idle') return isIdle(activity)
  return show === 'needs-you' ? needsPerson(activity) : activity === show
}

export function filterGroups(groups: Group[], { query, show, owner }: Filter): Group[] {
  return groups.flatMap((group) => {
    if (owner !== null && !isWithin(group.owner?.id ?? null, owner)) return []
    const { name, project, repository, branch } =
      group.session ?? groups.find((other) => other.owner?.id === group.owner?.parent)?.session ?? {}
    const names = [group.owner?.name ?? 'unclaimed', group.owner?.id, name, project, repository, branch]
    const tabs = group.tabs.filter(
      (tab) =>
        isShown(show, group, tabActivity(tab, group.paused)) && matchesQuery(query, tab.title, tab.url, ...names),
    )
    const parked = group.session?.parkedTabs.flatMap(({ title, url }) => [title, url]) ?? []
    const isKindShown = show === 'all' || (show === 'idle' && parked.length > 0)
    const emptyButWanted = group.tabs.length === 0 && isKindShown && matchesQuery(query, ...names, ...parked)
    return tabs.length > 0 || emptyButWanted ? [{ ...group, tabs }] : []
  })
}

type Places = Pick<Snapshot, 'browsers' | 'contexts' | 'owners'>

/** Where a tab's cookies live, such as `Shared Chrome` or `Context 2 of ann`. */
export function jarLabel({ browsers, contexts, owners }: Places, tab: Pick<TabView, 'browser' | 'context'>): string {
  const { name = tab.browser, kind } = browsers.find(({ id }) => id === tab.browser) ?? {}
  const browser = kind === 'session' ? `Chrome of ${name}` : name
  if (tab.context === DEFAULT_CONTEXT) return browser
  const context = contexts.find(({ id }) => id === tab.context)
  if (!context) return `${browser} · separate context`
  const maker = owners.find(({ id }) => id === context.owner)?.name ?? context.owner
  if (context.kind === 'jar') return `Private jar of ${maker}`
  const made = contexts.filter((other) => other.kind === 'made' && other.owner === context.owner)
  return `Context ${made.indexOf(context) + 1} of ${maker}`
}

export function groupByJar(places: Places, tabs: TabView[]): Jar[] {
  const jars = new Map<string, Jar>()
  for (const tab of tabs) {
    const id = `${tab.browser} ${tab.context}`
    const jar = jars.get(id) ?? { id, label: jarLabel(places, tab), tabs: [] }
    jar.tabs.push(tab)
    jars.set(id, jar)
  }
  return [...jars.values()]
}

/** Whether handing this tab over lets its new owner act with logins that it does not have already. */
export function bringsLogins(tab: TabView, to: OwnerView): boolean {
  return tab.browser !== to.browser || tab.context !== to.context
}

export function canTake(to: OwnerView, tab: TabView): boolean {
  return to.takesTabs && !tab.viewOnly && to.id !== tab.owner
}
