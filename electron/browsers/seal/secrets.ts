import { sessionOf } from '../../../shared/names'
import type { State } from '../../state/model'
import { maySee } from '../../state/owners'
import type { Store } from '../../state/store'
import { Hider } from '../../system/hider'

/** For each tab. A page that keeps changing a secret field must not fill the host's memory. */
const ENTRIES_KEPT = 200

/** One or two characters, such as one box of a code, are hidden only while their page is open. */
const SHORTEST_LASTING = 3

/** What the person put in one field. */
export interface Entry {
  /** A later entry with the same slot replaces this one, as the person types on. */
  slot: string
  value: string
  /** False for ordinary text that has a short secret in it by chance. */
  isSecret: boolean
}

interface TabSecrets {
  entriesBySlot: Map<string, Entry>
  /** The sessions and plain clients that could see the tab since. A page may have passed a secret on to their other tabs. */
  audience: Set<string>
}

/**
 * The secrets that the person entered in tabs, and those of `tabyard mcp --secrets`. They are in memory alone. A tab's are
 * forgotten once it has closed and its audience has no tab left; a session's once it has stopped and has no lease.
 */
export class Secrets {
  readonly #secretsByTab = new Map<string, TabSecrets>()
  readonly #givenBySession = new Map<string, Set<string>>()
  /** By the tabs and the session whose secrets each hides. */
  readonly #hiders = new Map<string, Hider>()

  constructor(private readonly store: Store) {
    store.react(({ after, tabs, clients }) => {
      if (this.#secretsByTab.size > 0 && tabs.length + clients.length > 0) this.#followTabs(after)
      if (this.#givenBySession.size > 0) this.#followSessions(store.state)
    })
  }

  get isEmpty(): boolean {
    return this.#secretsByTab.size + this.#givenBySession.size === 0
  }

  enter(tab: string, entry: Entry): void {
    const secrets = this.#secretsByTab.get(tab) ?? {
      entriesBySlot: new Map<string, Entry>(),
      audience: new Set<string>(),
    }
    const { entriesBySlot } = secrets
    if (
      entriesBySlot.get(entry.slot)?.value === entry.value &&
      entriesBySlot.get(entry.slot)?.isSecret === entry.isSecret
    )
      return
    this.#secretsByTab.set(tab, secrets)
    entriesBySlot.set(entry.slot, entry)
    for (const slot of [...entriesBySlot.keys()].slice(0, -ENTRIES_KEPT)) entriesBySlot.delete(slot)
    this.#hiders.clear()
    this.#followTabs(this.store.state)
  }

  /** Takes an HTTP password, which requests carry in base64. */
  enterBasic(tab: string, username: string, password: string): void {
    const encoded = Buffer.from(`${username}:${password}`).toString('base64')
    for (const value of [password, encoded]) this.enter(tab, { slot: `basic ${value}`, value, isSecret: true })
  }

  leftPage(tab: string): void {
    const entries = this.#secretsByTab.get(tab)?.entriesBySlot
    for (const { slot, value } of entries?.values() ?? [])
      if (value.length < SHORTEST_LASTING && entries?.delete(slot)) this.#hiders.clear()
  }

  /** Takes the values of `--secrets`. The session's own MCP may see them, but no file may. */
  give(session: string, values: string[]): void {
    if (values.length === 0) return
    this.#givenBySession.set(session, new Set([...(this.#givenBySession.get(session) ?? []), ...values]))
    this.#hiders.clear()
  }

  /** Hides what the person entered from this owner, and from whoever is shown these tabs. Undefined if there is nothing. */
  hiderFor(owner: string | null, tabs: readonly string[]): Hider | undefined {
    return this.#secretsByTab.size === 0 ? undefined : this.#hider(owner, tabs, false)
  }

  /** The text with every secret of this owner and tab hidden. Whatever Tabyard writes of a page goes through this. */
  hide(text: string, { owner, tab }: { owner?: string | null; tab?: string | null }): string {
    if (this.isEmpty) return text
    const known = owner ?? this.store.state.tabs.get(tab ?? '')?.owner ?? null
    return this.#hider(known, tab ? [tab] : [], true)?.text(text) ?? text
  }

  #hider(owner: string | null, named: readonly string[], withGiven: boolean): Hider | undefined {
    const session = sessionOf(owner ?? '')
    const tabs = [...this.#secretsByTab].filter(([tab, { audience }]) => audience.has(session) || named.includes(tab))
    const given = withGiven ? this.#givenBySession.get(session) : undefined
    if (tabs.length === 0 && !given) return undefined
    const key = [given && session, ...tabs.map(([tab]) => tab)].join(' ')
    if (!this.#hiders.has(key)) {
      const entries = tabs.flatMap(([, { entriesBySlot }]) => [...entriesBySlot.values()])
      const values = (isSecret: boolean): string[] =>
        entries.flatMap((each) => (each.isSecret === isSecret ? each.value : []))
      this.#hiders.set(key, new Hider([...values(true), ...(given ?? [])], values(false)))
    }
    return this.#hiders.get(key)
  }

  #followTabs(state: State): void {
    const withTabs = new Set([...state.tabs.values()].flatMap(({ owner }) => (owner === null ? [] : sessionOf(owner))))
    for (const [id, { audience }] of this.#secretsByTab) {
      const tab = state.tabs.get(id)
      if (tab?.owner) audience.add(sessionOf(tab.owner))
      for (const client of state.clients.values())
        if (tab && maySee(state, tab, client)) audience.add(sessionOf(client.owner))
      if (tab || [...audience].some((session) => withTabs.has(session))) continue
      this.#secretsByTab.delete(id)
      this.#hiders.clear()
    }
  }

  #followSessions({ sessions, leases, tabs, clients }: State): void {
    for (const key of this.#givenBySession.keys()) {
      const isUp = (sessions.get(key)?.phase ?? 'stopped') !== 'stopped'
      const isOwner = [...tabs.values(), ...clients.values()].some(({ owner }) => owner && sessionOf(owner) === key)
      if (isUp || isOwner || [...leases.values()].some(({ session }) => session === key)) continue
      this.#givenBySession.delete(key)
      this.#hiders.clear()
    }
  }
}
