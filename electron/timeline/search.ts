import { isWithin } from '../../shared/names'
import { isError } from '../../shared/review'
import type { TimelineEntry, TimelineQuery, TimelineRow } from '../../shared/watch'

/** One page of a query's results. It is fed the timeline's entries from the newest back, until it is full. */
export class Search {
  /** The same for all pages of one query. */
  readonly key: string
  readonly #words: string[]
  #hasReachedStart = false
  readonly #rows: TimelineRow[] = []
  /** The cursor that the page starts after, until it has been reached. */
  #before: string | undefined
  /** How many matches had each time. A cursor is a time and that count, since entries can share a millisecond. */
  readonly #countsByTime = new Map<number, number>()

  constructor(
    readonly query: TimelineQuery,
    /** Undefined for an owner that has gone. */
    private readonly nameOf: (owner: string) => string | undefined = () => undefined,
  ) {
    this.key = JSON.stringify([query.tab, query.owner, query.search, query.errors, query.since])
    this.#words = query.search?.toLowerCase().match(/\S+/g) ?? []
    this.#before = query.before
  }

  get isFull(): boolean {
    return this.#rows.length >= this.query.limit
  }

  /** Whether older entries could add nothing. */
  get isDone(): boolean {
    return this.isFull || this.#hasReachedStart
  }

  /** Oldest first. */
  get rows(): TimelineRow[] {
    return this.#rows.toReversed()
  }

  /** `entries` are oldest first, and older than all that came before. Returns whether any matched. */
  feed(entries: TimelineEntry[]): boolean {
    this.#hasReachedStart ||= (entries[0]?.at ?? Infinity) <= (this.query.since ?? 0)
    const matches = entries.filter((entry) => this.#matches(entry))
    for (const entry of matches.reverse()) {
      if (this.isFull) break
      const count = (this.#countsByTime.get(entry.at) ?? 0) + 1
      this.#countsByTime.set(entry.at, count)
      const cursor = `${entry.at}.${count}`
      if (this.#before === undefined) this.#rows.push({ ...entry, ownerName: this.#nameIn(entry), cursor })
      else if (this.#before === cursor) this.#before = undefined
    }
    return matches.length > 0
  }

  #nameIn({ owner, ownerName }: TimelineEntry): string | undefined {
    const name = (owner === null ? undefined : this.nameOf(owner)) ?? ownerName
    return name === owner ? undefined : name
  }

  #matches(entry: TimelineEntry): boolean {
    const { tab, owner, from = null, title, text } = entry
    const { query } = this
    if (entry.at <= (query.since ?? -1)) return false
    if ((query.tab && tab !== query.tab) || (query.errors && !isError(entry))) return false
    if (query.owner && !isWithin(owner, query.owner) && !isWithin(from, query.owner)) return false
    if (this.#words.length === 0) return true
    const haystack = [text, title, owner, this.#nameIn(entry)].join(' ').toLowerCase()
    return this.#words.every((word) => haystack.includes(word))
  }
}
