import { createHash } from 'node:crypto'
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { sessionOf } from '../../shared/names'
import type { PictureView } from '../../shared/watch'
import { ignore } from '../system/deadline'
import { ARCHIVE_BOUNDS } from './archive'

/** `count` bounds the index in memory, which the size alone does not where pages are plain. */
const PICTURE_BOUNDS = { ageMs: ARCHIVE_BOUNDS.ageMs, bytes: 128 << 20, count: 10_000 }

/** A JPEG has no place for a version, so its folder's name carries it. */
const FORMAT = 'v1'
const FILE_NAME = /([0-9a-z]+)-(\d+)x(\d+)\.jpg$/

interface Stored {
  view: PictureView
  path: string
  bytes: number
  at: number
}

/** The steps' pictures on disk, as `v1/<hash of the session's key>/<id>-<viewport width>x<height>.jpg`. */
export class PictureStore {
  /** Oldest first. */
  readonly #picturesById = new Map<string, Stored>()
  #bytes = 0
  /** Changes run in order, after the folder has been listed. A save cannot then outlive a later delete. */
  #queue: Promise<unknown>

  constructor(
    private readonly folder: string,
    private readonly bounds = PICTURE_BOUNDS,
  ) {
    this.#queue = this.#list()
  }

  /** Settles once every change that was asked for is done. */
  async settled(): Promise<void> {
    await this.#queue
  }

  find(id: string | undefined, now = Date.now()): PictureView | undefined {
    const stored = this.#picturesById.get(id ?? '')
    return stored && now - stored.at < this.bounds.ageMs ? stored.view : undefined
  }

  async read(id: string): Promise<Buffer | undefined> {
    await this.#queue
    const stored = this.#picturesById.get(id)
    return stored && this.find(id) && readFile(stored.path).catch(() => undefined)
  }

  /** Rejects if the disk refuses. */
  save(owner: string, view: PictureView, jpeg: Buffer): Promise<void> {
    return this.#inTurn(async () => {
      const path = join(this.#folderOf(owner), `${view.id}-${view.width}x${view.height}.jpg`)
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      await writeFile(path, jpeg, { mode: 0o600 })
      this.#add({ view, path, bytes: jpeg.length, at: Date.now() })
      await this.#prune(Date.now())
    })
  }

  /** Deletes the pictures of a session and of its subagents. */
  removeSession(key: string): Promise<void> {
    return this.#inTurn(async () => {
      const folder = this.#folderOf(key)
      for (const stored of this.#picturesById.values()) if (dirname(stored.path) === folder) this.#forget(stored)
      await rm(folder, { recursive: true, force: true })
    })
  }

  /** Deletes the pictures that are too old, and the oldest of those over a limit. */
  prune(now = Date.now()): Promise<void> {
    return this.#inTurn(() => this.#prune(now))
  }

  async #prune(now: number): Promise<void> {
    for (const stored of this.#picturesById.values()) {
      const fits = this.#bytes <= this.bounds.bytes && this.#picturesById.size <= this.bounds.count
      if (fits && now - stored.at < this.bounds.ageMs) return
      this.#forget(stored)
      await rm(stored.path, { force: true })
    }
  }

  async #list(): Promise<void> {
    const root = join(this.folder, FORMAT)
    const found: Stored[] = []
    for (const name of await readdir(root, { recursive: true }).catch(() => [])) {
      const [, id, width, height] = FILE_NAME.exec(name) ?? []
      const path = join(root, name)
      const file = id && (await stat(path).catch(ignore))
      if (id && file)
        found.push({
          view: { id, width: Number(width), height: Number(height) },
          path,
          bytes: file.size,
          at: file.mtimeMs,
        })
    }
    for (const stored of found.sort((a, b) => a.at - b.at)) this.#add(stored)
  }

  #add(stored: Stored): void {
    this.#picturesById.set(stored.view.id, stored)
    this.#bytes += stored.bytes
  }

  #forget({ view, bytes }: Stored): void {
    this.#picturesById.delete(view.id)
    this.#bytes -= bytes
  }

  #folderOf(owner: string): string {
    return join(this.folder, FORMAT, createHash('sha256').update(sessionOf(owner)).digest('hex').slice(0, 24))
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(change)
    this.#queue = done.catch(ignore)
    return done
  }
}
