// One jar's logins as Tabyard keeps them: in a file, and in step with the jar while it runs.
//
// A private context has them nowhere else. A Chrome writes its own files up to a minute late, and does not say when an
// item changed.
import { rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { profileClosed } from '../browsers/chrome/profile'
import type { FileSaver } from '../sessions/file-saver'
import { ignore } from '../system/deadline'
import { Emitter } from '../system/emitter'
import { KeyedMutex } from '../system/keyed-mutex'
import { JarWatcher } from './jar-watcher'
import { JarWriter, type WriterOptions, type Written } from './jar-writer'
import { earlierPendingPath, LOGINS_VERSION, loginsPath, type JarFolder, type LoginsFile } from './login-files'
import {
  filtered,
  fromData,
  idOf,
  isOpaque,
  isSameValue,
  NO_LOGINS,
  observed,
  originOf,
  withEntries,
  type Entry,
  type LoginData,
  type Logins,
} from './logins'
import { readCookies, type LiveJar } from './origin-pages'
import { cookiesWrittenAt, loginsInFiles, serviceWorkerOrigins } from './profile-files'

/** Debounced: many changes cause one save. A jar that is slow to read, or keeps changing, is saved less often. */
const KEEP_MS = { least: 300, afterChange: 2000, most: 5000 }
/** No event tells of a cookie that a page gets while its agent is idle. */
const POLL_MS = 10_000

interface Running {
  jar: LiveJar
  writer: JarWriter
  watcher: JarWatcher
  stop(): void
}

export class KeptLogins extends Emitter<{
  /** The jar changed its own logins. */
  changed: [before: Logins]
  /** A write that no caller waited for failed. */
  warning: [text: string]
}> {
  logins: Logins
  loaded: string[]
  /** The entries that Chrome is still to be given. */
  readonly #unwritten: Map<string, Entry>
  #touchedAt: Record<string, number>
  #savedAt: number
  #isFinal: boolean
  #running: Running | undefined
  readonly #queue = new KeyedMutex()
  #timer: NodeJS.Timeout | undefined
  /** The last sign of activity since the last read, which dates what the next one finds. */
  #activeAt: number | undefined
  #readMs = 0
  /** By `performance.now`. */
  #lastChangeAt = -Infinity
  #needsSaving = false
  #hasSaveFailed = false

  constructor(
    readonly folder: JarFolder,
    file: LoginsFile,
    private readonly files: FileSaver,
    /** As the subject of a sentence. */
    private readonly subject: string,
  ) {
    super()
    this.logins = withEntries(NO_LOGINS, file.entries)
    const unwritten = new Set(file.unwritten)
    this.#unwritten = new Map(filtered(this.logins, (_, id) => unwritten.has(id)))
    this.loaded = file.loaded
    this.#touchedAt = file.touchedAt
    this.#savedAt = file.savedAt
    this.#isFinal = file.isFinal
  }

  get jar(): LiveJar | undefined {
    return this.#running?.jar
  }

  /** The entries that Chrome's files have, as far as is known. */
  isInFiles(id: string): boolean {
    return this.folder.profile !== undefined && !this.#unwritten.has(id)
  }

  /** The origins that changed and did not answer since. */
  get unread(): string[] {
    return this.#running?.watcher.unread ?? []
  }

  /** Gives a new jar its first logins. Chrome's files already have those for which `isInFiles` holds. */
  seed(logins: Logins, isInFiles: (id: string) => boolean): Promise<string | null> {
    for (const [id, entry] of logins)
      if (!this.logins.has(id) && !isInFiles(id) && !isOpaque(entry)) this.#unwritten.set(id, entry)
    this.logins = withEntries(logins, this.logins.values())
    return this.save()
  }

  /** Before its Chrome starts: queues what that Chrome had in memory alone when it was killed. */
  async recover(): Promise<void> {
    const { profile } = this.folder
    if (!profile || this.#running) return
    // The Chrome of a host that was just killed may yet write its files.
    await profileClosed(dirname(profile))
    const touched = Object.entries(this.#touchedAt)
    const inFiles = touched.length > 0 ? await loginsInFiles(profile) : NO_LOGINS
    for (const [origin, touchedAt] of touched) {
      const id = idOf({ kind: 'storage', origin, localStorage: [] })
      const [ours, chromes] = [this.logins.get(id), inFiles.get(id)]
      if (isSameValue(ours, chromes) || this.#unwritten.has(id)) continue
      if (chromes && chromes.changedAt > touchedAt) this.logins = withEntries(this.logins, [chromes])
      else if (ours) this.#unwritten.set(id, ours)
    }
    this.#touchedAt = {}
    if (this.#savedAt > (await cookiesWrittenAt(profile))) this.#queueAgain(({ item }) => item.kind === 'cookie')
    // Once Chrome has started, its files no longer show what it missed.
    if (this.#unwritten.size > 0 && !this.#isFinal) await this.save()
  }

  /** Gives a jar that has just started what was waiting for it, and follows it from now. Returns what could not be set. */
  async attach(jar: LiveJar, options: Omit<WriterOptions, 'onWritten'> = {}): Promise<string[]> {
    this.detach()
    const onWritten = (written: Written, isLate: boolean): void => this.#noteWritten(written, isLate)
    const writer = new JarWriter(jar, this.#unwritten, { ...options, onWritten })
    const watcher = new JarWatcher(jar, () => this.keepSoon())
    this.#running = { jar, writer, watcher, stop: jar.browser.on('closed', () => this.detach()) }
    if (!this.folder.profile) {
      this.logins = filtered(this.logins, (entry) => !isOpaque(entry))
      this.#unwritten.clear()
      this.#queueAgain(({ isGone }) => !isGone)
    } else if (this.#isFinal) {
      // Chrome drops session cookies when a preference is reset, as it may be on macOS and Windows.
      const present = fromData({ cookies: await readCookies(jar), origins: [] }, () => 0)
      this.#queueAgain(({ item, isGone }) => item.kind === 'cookie' && !isGone && !present.has(idOf(item)))
    }
    this.#needsSaving = true
    this.#isFinal = false
    // What differs now changed after the last save, and before this start.
    this.#activeAt = this.#savedAt || undefined
    const warnings = await this.#write()
    await this.keep()
    return warnings
  }

  detach(): void {
    clearTimeout(this.#timer)
    if (!this.#running) return
    this.#running.writer.close()
    this.#running.watcher.close()
    this.#running.stop()
    this.#running = undefined
  }

  /**
   * Sets the entries now, or at the jar's next start, and settles after the earlier ones too.
   * Returns what could not be set or saved, in words.
   */
  apply(entries: Entry[]): Promise<string[]> {
    if (entries.length === 0) return this.#queue.run('apply', () => Promise.resolve([]))
    this.logins = withEntries(this.logins, entries)
    // Copies, so that an entry whose write failed before is tried again.
    for (const entry of entries) this.#unwritten.set(idOf(entry.item), { ...entry })
    return this.#queue.run('apply', async () => {
      const [problem, warnings] = await Promise.all([this.save(), this.#write()])
      if (warnings.length > 0) await this.keep()
      return problem === null ? warnings : [problem, ...warnings]
    })
  }

  /** Notes activity, and saves shortly. */
  keepSoon(): void {
    const pause = this.#lastChangeAt + KEEP_MS.afterChange - performance.now()
    if (this.#activeAt === undefined)
      this.#keepIn(Math.min(Math.max(this.#readMs * 10, pause, KEEP_MS.least), KEEP_MS.most))
    this.#activeAt = Date.now()
  }

  /**
   * Reads what has changed in the jar, and saves it. Says why if the file cannot be written, and rejects if the browser
   * has gone. `origins` are read whether or not a change was seen.
   */
  keep({ isThorough = false, isFinal = false, origins = [] as string[] } = {}): Promise<string | null> {
    return this.#queue.run('keep', async () => {
      const running = this.#running
      if (running) {
        const began = performance.now()
        for (const origin of origins) running.watcher.mark(origin)
        await this.#observe(running, isThorough || isFinal)
        // Where a save failed, Chrome's own writes may have too, and Chrome does not try those again.
        if (isFinal && this.#hasSaveFailed) this.#queueAgain(({ item }) => item.kind !== 'database')
        this.#readMs = performance.now() - began
      }
      return this.#needsSaving || isFinal ? this.save(isFinal) : this.files.flush(loginsPath(this.folder))
    })
  }

  /** Says why if the file cannot be written. */
  async save(isFinal = this.#isFinal && !this.#running): Promise<string | null> {
    this.#needsSaving = false
    this.#isFinal = isFinal &&= !this.folder.isShared
    if (this.#running) this.#savedAt = Date.now()
    const file: LoginsFile = {
      version: LOGINS_VERSION,
      savedAt: this.#savedAt,
      isFinal,
      entries: [...this.logins.values()],
      unwritten: this.folder.profile ? [...this.#unwritten.keys()] : [],
      touchedAt: this.#touchedAt,
      loaded: this.loaded,
    }
    const problem = await this.files.save(loginsPath(this.folder), JSON.stringify(file), this.subject)
    if (problem !== null) this.#hasSaveFailed = true
    else if (this.folder.profile) await rm(earlierPendingPath(this.folder), { force: true }).catch(ignore)
    return problem
  }

  #keepIn(ms: number): void {
    clearTimeout(this.#timer)
    if (this.#running) this.#timer = setTimeout(() => void this.keep().catch(ignore), ms).unref()
  }

  #queueAgain(isWanted: (entry: Entry) => boolean): void {
    for (const [id, entry] of this.logins) if (isWanted(entry) && !isOpaque(entry)) this.#unwritten.set(id, entry)
  }

  async #write(): Promise<string[]> {
    const { profile, isShared = false } = this.folder
    const running = this.#running
    if (!running || this.#unwritten.size === 0) return []
    // A service worker serves its origin's pages with no request to wait for.
    const served = new Set(profile ? await serviceWorkerOrigins(profile) : [])
    return running.writer.write((origin) => isShared || served.has(origin) || running.watcher.visited.has(origin))
  }

  #noteWritten({ done, refused, failed, warnings }: Written, isLate: boolean): void {
    const originsOf = (ids: string[]): string[] =>
      ids.flatMap((id) => this.logins.get(id) ?? []).flatMap(({ item }) => originOf(item) ?? [])
    const lost = new Set(refused)
    if (lost.size > 0) this.logins = filtered(this.logins, (_, id) => !lost.has(id))
    for (const origin of originsOf(failed)) this.#running?.watcher.mark(origin)
    if (this.folder.profile) for (const origin of originsOf(done)) this.#touchedAt[origin] = Date.now()
    this.#needsSaving ||= this.folder.profile !== undefined || lost.size > 0
    if (this.#activeAt === undefined) this.#keepIn(KEEP_MS.least)
    if (isLate) for (const warning of warnings) this.emit('warning', warning)
  }

  async #observe({ writer, watcher }: Running, isThorough: boolean): Promise<void> {
    const [earlier, waiting] = [this.logins, new Set(this.#unwritten.keys())]
    const [readAt, changedAt] = [Date.now(), this.#activeAt ?? Date.now()]
    this.#activeAt = undefined
    this.#keepIn(Math.max(POLL_MS, this.#readMs * 100))
    const found = await watcher.read(isThorough)
    const before = this.logins
    // What was written during the read may have been read before or after that.
    this.logins = observed(before, found, changedAt, (id) => waiting.has(id) || before.get(id) !== earlier.get(id))
    this.#acceptUnreplaced(found, (id) => waiting.has(id) && writer.hasFailed(id))
    if (this.logins === before) return
    this.#lastChangeAt = performance.now()
    this.#needsSaving = true
    for (const { origin } of this.folder.profile ? found.origins : []) {
      const id = idOf({ kind: 'storage', origin, localStorage: [] })
      if (this.logins.get(id) !== before.get(id)) this.#touchedAt[origin] = readAt
    }
    this.emit('changed', before)
  }

  /** Where a write failed, the jar goes on with what it had. That stays older, so that the move can be tried again. */
  #acceptUnreplaced(found: LoginData, hasFailed: (id: string) => boolean): void {
    for (const [id, { item }] of fromData({ cookies: [], origins: found.origins }, () => 0)) {
      if (!hasFailed(id)) continue
      this.logins = withEntries(this.logins, [{ item, changedAt: (this.logins.get(id)?.changedAt ?? 1) - 1 }])
      this.#unwritten.delete(id)
    }
  }
}
