import { messageOf } from '../../shared/refusal'
import type { TimelineEntry, TimelineKind, TimelineQuery, TimelineRow } from '../../shared/watch'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Activity } from '../state/model'
import { nameOf, pastNameOf } from '../state/owner-names'
import { isOwner } from '../state/owners'
import type { Store } from '../state/store'
import type { Log } from '../system/log'
import type { Archive } from './archive'
import { Search } from './search'

const FLUSH_MS = 250
/** A tab is working for this many flushes after a command. Agents think between commands. */
const WORKING_FLUSHES = 12
/** A working tab's title is read again after this many flushes. */
const REFRESH_FLUSHES = 4

/** The page causes these by itself, so they are never shown as the tab's last action. */
const PAGE_ERRORS = new Set<TimelineKind>(['console-error', 'request-failed'])

/** An entry whose text may still change, such as the count of characters while the agent types. */
export interface Draft {
  readonly entry: TimelineEntry
  /** The entry is written after this many more flushes, even if its text is not final. */
  flushesLeft: number
}

export type Note = Omit<TimelineEntry, 'at' | 'owner'> & Partial<Pick<TimelineEntry, 'owner'>>

/** Collects entries, and writes them to the disk and the store a few times a second. It has no timer while idle. */
export class Timeline {
  /** Gives a tab's title as it may be kept. */
  titleOf: (tab: string) => string | undefined = () => undefined
  readonly #drafts: Draft[] = []
  readonly #lastEntriesByTab = new Map<string, TimelineEntry>()
  /** Flushes since each working tab's last command. */
  readonly #quietByTab = new Map<string, number>()
  #timer: NodeJS.Timeout | undefined
  #flushes = 0
  #isFailing = false
  #closed = false

  constructor(
    private readonly store: Store,
    private readonly openBrowsers: OpenBrowsers,
    private readonly log: Log,
    private readonly archive: Archive,
  ) {}

  /** Marks the tab as working. It runs for every command, so it must stay cheap. */
  touch(tab: string): void {
    this.#quietByTab.set(tab, 0)
    this.#schedule()
  }

  /** The owner is the tab's, unless one is given. For `openMs`, the entry's text may be revised. */
  note({ kind, tab, owner, title, ...rest }: Note, openMs = 0): Draft {
    if (owner === undefined) owner = this.store.state.tabs.get(tab ?? '')?.owner ?? null
    if (tab !== null) title ??= this.titleOf(tab)
    const ownerName = owner === null ? undefined : this.#nameOf(owner)
    const draft = {
      entry: {
        at: Date.now(),
        kind,
        tab,
        owner,
        ownerName: ownerName === owner ? undefined : ownerName,
        title,
        ...rest,
      },
      flushesLeft: Math.ceil(openMs / FLUSH_MS),
    }
    if (this.#closed) return draft
    this.#drafts.push(draft)
    if (tab !== null && !PAGE_ERRORS.has(kind)) this.#lastEntriesByTab.set(tab, draft.entry)
    this.#schedule()
    return draft
  }

  /** Moves an open draft to another tab. It becomes that tab's last action unless the tab has a later one. */
  moveToTab({ entry }: Draft, tab: string): void {
    if (entry.tab !== null && this.#lastEntriesByTab.get(entry.tab) === entry) this.#lastEntriesByTab.delete(entry.tab)
    Object.assign(entry, { tab, title: this.titleOf(tab) })
    const last = this.#lastEntriesByTab.get(tab) ?? this.store.state.activity.get(tab)?.lastAction
    if (!last || last.at < entry.at) this.#lastEntriesByTab.set(tab, entry)
  }

  /** Whether the draft is still open, with no action on its tab since. */
  isLatest({ entry, flushesLeft }: Draft): boolean {
    return flushesLeft > 0 && this.#lastEntriesByTab.get(entry.tab ?? '') === entry
  }

  async read(query: TimelineQuery): Promise<TimelineRow[]> {
    const search = new Search(query, (owner) => this.#nameOf(owner))
    search.feed(this.#drafts.map(({ entry }) => entry))
    await this.archive.read(search)
    return search.rows
  }

  /** Each owner that has an entry, with its name. */
  async owners(): Promise<[id: string, name: string][]> {
    const all = await this.archive.owners()
    for (const { owner, ownerName } of this.#drafts.map(({ entry }) => entry))
      if (owner !== null) all.set(owner, ownerName ?? all.get(owner) ?? owner)
    return [...all].sort().map(([id, name]) => [id, this.#nameOf(id) ?? name])
  }

  close(): void {
    this.#closed = true
    clearTimeout(this.#timer)
    this.#write(this.#drafts.length)
  }

  /** Undefined for an owner that has gone, but for a subagent whose session remembers it. */
  #nameOf(owner: string): string | undefined {
    const { state } = this.store
    return isOwner(state, owner) || pastNameOf(state, owner) ? nameOf(state, owner) : undefined
  }

  #schedule(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => this.#flush(), FLUSH_MS)
  }

  #flush(): void {
    this.#timer = undefined
    const firstOpen = this.#drafts.findIndex(({ flushesLeft }) => flushesLeft > 0)
    this.#write(firstOpen === -1 ? this.#drafts.length : firstOpen)
    const open = new Set(this.#drafts.filter((draft) => draft.flushesLeft-- > 0).map(({ entry }) => entry))

    const changes = new Map<string, Partial<Activity>>()
    for (const [tab, entry] of this.#lastEntriesByTab) {
      const { at, kind, text } = entry
      const shown = this.store.state.activity.get(tab)?.lastAction
      if (shown?.at !== at || shown.text !== text) changes.set(tab, { lastAction: { at, kind, text } })
      if (!open.has(entry)) this.#lastEntriesByTab.delete(tab)
    }
    const isRefreshDue = ++this.#flushes % REFRESH_FLUSHES === 0
    for (const [tab, quiet] of this.#quietByTab) {
      const working = quiet < WORKING_FLUSHES
      if (working) this.#quietByTab.set(tab, quiet + 1)
      else this.#quietByTab.delete(tab)
      if (isRefreshDue || !working) void this.openBrowsers.tab(tab)?.refresh()
      changes.set(tab, { ...changes.get(tab), working })
    }
    this.store.dispatch({ type: 'activity-noted', changes })
    if (this.#drafts.length + this.#quietByTab.size + this.#lastEntriesByTab.size > 0) this.#schedule()
  }

  /** Once more at the end, for a secret that became known while the entry was a draft. */
  #withoutSecrets(entry: TimelineEntry): TimelineEntry {
    const hide = (text: string): string => this.openBrowsers.secrets.hide(text, entry)
    return { ...entry, text: hide(entry.text), title: entry.title && hide(entry.title) }
  }

  #write(count: number): void {
    if (count === 0) return
    try {
      this.archive.append(this.#drafts.splice(0, count).map(({ entry }) => this.#withoutSecrets(entry)))
      this.#isFailing = false
    } catch (error) {
      // On a full disk the entries are lost, and the host carries on.
      if (!this.#isFailing) this.log.warn({ reason: messageOf(error) }, 'timeline not written')
      this.#isFailing = true
    }
  }
}
