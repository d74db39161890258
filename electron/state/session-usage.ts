// What follows for each session from the rest of the state: who leases it, and what it has running.
import { sessionOf } from '../../shared/names'
import type { LeaseView } from '../../shared/sessions'
import type { State, Tab } from './model'

export interface SessionUsage {
  leases: LeaseView[]
  /** The live tabs that it owns or hosts. */
  tabs: number
  /** Where its new tabs open, while it has a place there. */
  browser: string | null
  /** Whether stopping it would end anything. */
  isUp: boolean
}

/** The session whose Chrome or cookie jar the tab lives in, whoever owns it. */
export function hostOf(state: State, tab: Tab): string | null {
  const browser = state.browsers.get(tab.browser)
  if (browser?.kind === 'session') return browser.owner
  if (browser?.kind === 'remote' && state.sessions.has(browser.owner ?? '')) return browser.owner
  const context = state.contexts.get(tab.context)
  return context?.kind === 'jar' && !context.abandoned && state.sessions.has(context.owner) ? context.owner : null
}

/** The id of a connection that a lease's holder makes, which then is no second lease. */
export function clientIdUnder(lease: string, serial: number): string {
  return `${lease}.${serial}`
}

export const leaseOfClient = (client: string): string => client.replace(/\.\d+$/, '')

export function usageOf(all: ReadonlyMap<string, SessionUsage>, key: string): SessionUsage {
  return all.get(key) ?? { leases: [], tabs: 0, browser: null, isUp: false }
}

/** By key, in one pass over each table. A session with nothing going on has no entry. */
export function sessionUsages(state: State, exited: string[] = []): Map<string, SessionUsage> {
  const all = new Map<string, SessionUsage>()
  const of = (key: string | null): SessionUsage | undefined => {
    if (key === null || !state.sessions.has(key)) return undefined
    return all.set(key, usageOf(all, key)).get(key)
  }
  const addLease = (key: string | null, kind: LeaseView['kind'], holder: string): void => {
    const leases = of(key)?.leases
    if (leases?.every((lease) => lease.kind !== kind || lease.holder !== holder))
      leases.push({ kind, holder, pid: null, exited: false })
  }

  for (const { id, session, kind, holder, process } of state.leases.values()) {
    const lease = { kind, holder, pid: process?.pid ?? null, exited: exited.includes(id) }
    of(session)?.leases.push(process ? { ...lease, parent: process.parent } : lease)
  }
  for (const { key, phase, placement } of state.sessions.values())
    if (phase !== 'stopped') Object.assign(of(key) ?? {}, { browser: placement?.browser ?? null, isUp: true })
  for (const { id, owner } of state.clients.values()) {
    if (!state.leases.has(leaseOfClient(id))) addLease(sessionOf(owner), 'connection', id)
  }
  for (const tab of state.tabs.values()) {
    const host = hostOf(state, tab)
    const owner = tab.owner && sessionOf(tab.owner)
    if (owner !== null && owner !== host) addLease(host, 'handoff', owner)
    for (const key of new Set([host, owner])) {
      const usage = of(key)
      if (!usage) continue
      usage.tabs++
      usage.isUp = true
      if (tab.controlMode === 'person') addLease(key, 'person', 'a person')
    }
  }
  return all
}

export function isLeased(state: State, key: string): boolean {
  return usageOf(sessionUsages(state), key).leases.length > 0
}

/** Whether a stop would be its end. Only the lease of a `tabyard mcp` outlasts a stop. */
export function isDeletedOnStop({ sessions, leases, keepsProfiles }: State, key: string): boolean {
  if (keepsProfiles && !sessions.get(key)?.madeFor) return false
  return ![...leases.values()].some(({ session, kind }) => session === key && kind === 'mcp')
}
