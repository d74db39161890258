// Small facts that `tabyard mcp` keeps between runs. Any of them may be lost, so no failure here is an error.
import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { inHome, resolveHome } from './home'
import { writePrivate } from './private-file'

const VERSION = 1
const DAY_MS = 86_400_000

/** One file for each key, in a folder under `cache/` in the home. */
export class FileCache<Value> {
  readonly folder: string

  constructor(
    name: string,
    private readonly keptDays: number,
  ) {
    this.folder = inHome(resolveHome(), 'cache', name)
  }

  /** A key may be secret, or not fit for a path, so only its hash is stored. */
  fileOf(key: string): string {
    return `${createHash('sha256').update(key).digest('hex').slice(0, 32)}.json`
  }

  get(key: string): Value | undefined {
    try {
      const { version, value } = JSON.parse(readFileSync(this.#pathOf(key), 'utf8')) as {
        version: number
        value: Value
      }
      return version === VERSION ? value : undefined
    } catch {
      return undefined
    }
  }

  set(key: string, value: Value): void {
    this.#write(this.#pathOf(key), JSON.stringify({ version: VERSION, value }))
  }

  /** For bytes that carry their own version. */
  getBytes(key: string): Buffer | undefined {
    return this.#attempt(() => readFileSync(this.#bytesPathOf(key)))
  }

  /** They are flushed to the disk first, since their reader may not notice what a power cut did to them. */
  setBytes(key: string, bytes: Buffer): void {
    this.#write(this.#bytesPathOf(key), bytes, true)
  }

  delete(key: string): void {
    this.#attempt(() => rmSync(this.#pathOf(key), { force: true }))
  }

  /** Deletes the entries that are older than this cache keeps. */
  prune(): void {
    this.#attempt(() => {
      for (const path of readdirSync(this.folder).map((name) => join(this.folder, name)))
        if (Date.now() - statSync(path).mtimeMs > this.keptDays * DAY_MS) rmSync(path, { force: true })
    })
  }

  makeFolder(): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
  }

  #pathOf(key: string): string {
    return join(this.folder, this.fileOf(key))
  }

  #bytesPathOf(key: string): string {
    return this.#pathOf(key).replace(/json$/, 'bin')
  }

  #write(path: string, data: string | Buffer, fsync = false): void {
    this.#attempt(() => {
      this.makeFolder()
      writePrivate(path, data, { fsync })
    })
  }

  #attempt<Result>(job: () => Result): Result | undefined {
    try {
      return job()
    } catch {
      // A full disk or a read-only home costs only the fact.
      return undefined
    }
  }
}
