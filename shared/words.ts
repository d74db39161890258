// Wording that the dashboard and the tray have in common.
import type { OwnerView, TabView } from './api'
import type { SessionView } from './sessions'

/** `1 tab`, `2 tabs` */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

/** A tab's title, or its address while it has none. */
export function titleOf(tab: Pick<TabView, 'title' | 'url'>): string {
  return tab.title.trim() || tab.url || 'New tab'
}

/** One line of at most `length` characters, for text that a page or an agent wrote. */
export function clip(text: string, length: number): string {
  const characters = [...text.replace(/[\s\p{Cc}]+/gu, ' ').trim()]
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('')
}

/** The last part of a path of any system. */
export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}

/** For where a name stands alone: a subagent's has its session's too. */
export function fullNameIn(owners: OwnerView[], id: string): string {
  const { name = id, parent } = owners.find((owner) => owner.id === id) ?? {}
  return parent ? `${name} (${fullNameIn(owners, parent)})` : name
}

/** A sentence that names who has a lease on the session, to end a warning with. Empty if nobody has. */
export function inUseBy({ leases }: SessionView): string {
  return leases.length > 0 ? ` It is in use by ${[...new Set(leases.map(({ holder }) => holder))].join(', ')}.` : ''
}

/** What happens to each tab is listed apart: see `TabFate`. */
export function costOfStopping(session: SessionView): string {
  if (session.isDeletedOnStop)
    return `It is not kept: it is deleted as it stops, with its tabs and logins.${inUseBy(session)}`
  return `A saved tab comes back with its form text, but without passwords or what its scripts kept in memory. Its logins are kept.${inUseBy(session)}`
}
