import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { isWithin } from '../../shared/names'
import type { TimelineEntry } from '../../shared/watch'
import type { Search } from './search'

const DAY_MS = 24 * 3600_000
const HEADER = '{"version":1}'
const FILE_NAME = /^\d{15}\.jsonl$/

export const ARCHIVE_BOUNDS = { ageMs: 7 * DAY_MS, bytes: 32 << 20, fileBytes: 1 << 20 }

/** What is remembered of a finished file once it has been read, so that later searches can skip it. */
interface FileSummary {
  tabs: Set<string | null>
  owners: Set<string | null | undefined>
  namesByOwner: Map<string, string>
  /** The last search that had no match in it. The dashboard repeats its search every few seconds. */
  missed?: string
}

function summaryOf(entries: TimelineEntry[]): FileSummary {
  return {
    tabs: new Set(entries.map(({ tab }) => tab)),
    owners: new Set(entries.flatMap(({ owner, from }) => [owner, from])),
    namesByOwner: new Map(entries.flatMap(({ owner, ownerName }) => (owner ? [[owner, ownerName ?? owner]] : []))),
  }
}

function canSkip({ tabs, owners, missed }: FileSummary, search: Search): boolean {
  const { tab, owner } = search.query
  return (
    missed === search.key ||
    Boolean(tab && !tabs.has(tab)) ||
    Boolean(owner && ![...owners].some((each) => isWithin(each ?? null, owner)))
  )
}

/** A line that a crash or a full disk cut short is left out, and so is a file in a later format. */
function entriesOf(text: string): TimelineEntry[] {
  const [header, ...lines] = text.split('\n')
  if (header?.trim() !== HEADER) return []
  return lines.flatMap((line) => {
    try {
      const entry = JSON.parse(line) as TimelineEntry
      return typeof entry.at === 'number' && typeof entry.text === 'string' ? [entry] : []
    } catch {
      return []
    }
  })
}

/** The timeline on disk: files of JSON lines, named by when they began, which are only appended to and deleted whole. */
export class Archive {
  #current: { name: string; startedAt: number; bytes: number } | undefined
  readonly #summariesByName = new Map<string, FileSummary>()

  constructor(
    private readonly folder: string,
    private readonly bounds = ARCHIVE_BOUNDS,
  ) {}

  /** Throws if the disk refuses; the next call begins a new file. */
  append(entries: TimelineEntry[], now = Date.now()): void {
    let file = this.#current
    let text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')
    this.#current = undefined
    if (!file || file.bytes >= this.bounds.fileBytes || now - file.startedAt > DAY_MS) {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
      this.prune(now)
      // The new file's name must sort after the newest one's, even if the clock has been set back.
      const number = Math.max(now, parseInt(this.#names()[0] ?? '0') + 1)
      file = { name: `${String(number).padStart(15, '0')}.jsonl`, startedAt: now, bytes: 0 }
      text = `${HEADER}\n${text}`
    }
    appendFileSync(join(this.folder, file.name), text, { mode: 0o600 })
    this.#current = { ...file, bytes: file.bytes + Buffer.byteLength(text) }
  }

  /** Feeds the search from the newest file back, until it is full. */
  async read(search: Search, now = Date.now()): Promise<void> {
    // Entries appended during this read are skipped: the caller already has them as unwritten drafts.
    const current = this.#current
    for (const name of this.#names()) {
      if (search.isDone) break
      const known = this.#summariesByName.get(name)
      if (known && canSkip(known, search)) continue
      const entries = await this.#entriesIn(name, now, current)
      const summary = this.#summariesByName.get(name)
      if (!search.feed(entries) && summary && name !== current?.name) summary.missed = search.key
    }
  }

  /** Every owner that has an entry, with the name in its latest. */
  async owners(now = Date.now()): Promise<Map<string, string>> {
    const current = this.#current
    const all = new Map<string, string>()
    for (const name of this.#names().reverse()) {
      const summary = this.#summariesByName.get(name) ?? summaryOf(await this.#entriesIn(name, now, current))
      for (const [owner, called] of summary.namesByOwner) all.set(owner, called)
    }
    return all
  }

  /** Deletes the files that are too old, and the oldest of those that leave no room for another. */
  prune(now = Date.now()): void {
    let bytes = this.bounds.fileBytes
    for (const name of this.#names()) {
      const path = join(this.folder, name)
      const { size = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {}
      if ((bytes += size) <= this.bounds.bytes && now - mtimeMs < this.bounds.ageMs) continue
      rmSync(path, { force: true })
      this.#summariesByName.delete(name)
      if (name === this.#current?.name) this.#current = undefined
    }
  }

  async #entriesIn(name: string, now: number, current?: { name: string; bytes: number }): Promise<TimelineEntry[]> {
    const bytes = await readFile(join(this.folder, name)).catch(() => Buffer.of())
    const text = bytes.toString('utf8', 0, name === current?.name ? current.bytes : undefined)
    const entries = entriesOf(text).filter(({ at }) => now - at < this.bounds.ageMs)
    if (name !== current?.name && name !== this.#current?.name && bytes.length > 0)
      this.#summariesByName.set(name, summaryOf(entries))
    return entries
  }

  /** Newest first. */
  #names(): string[] {
    try {
      return readdirSync(this.folder)
        .filter((name) => FILE_NAME.test(name))
        .sort()
        .reverse()
    } catch {
      return []
    }
  }
}
