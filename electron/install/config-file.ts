// An agent's config file. It is not ours, so it is read as it was saved and changed in one entry only.
import { mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import writeFileAtomic from 'write-file-atomic'
import { messageOf } from '../../shared/refusal'
import { errorCode } from '../system/stored-file'
import { decodeText } from '../system/text-file'
import type { Agent } from './agents'
import { isEntry, type Entry } from './config-format'

export function readBytes(path: string): Buffer | null {
  try {
    return readFileSync(path)
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return null
    throw error
  }
}

/** Through a link, and keeping the file's mode. A new file is private, as such files come to hold tokens. */
export function writeBytes(path: string, bytes: Buffer): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileAtomic.sync(path, bytes, readBytes(path) ? {} : { mode: 0o600 })
}

export class ConfigFile {
  /** Null if there is no such file yet. */
  readonly bytes: Buffer | null
  readonly path: string
  readonly data: Entry
  readonly servers: Entry
  /** The file's byte order mark, if it has one. */
  readonly #mark: Buffer
  readonly #text: string

  /** With `bytes`, it is the file as it would be with them, and the disk is not read. */
  constructor(
    private readonly agent: Pick<Agent, 'path' | 'format'>,
    bytes?: Buffer,
  ) {
    const { path, format } = agent
    this.path = path
    try {
      this.bytes = bytes ?? readBytes(path)
      const saved = this.bytes ?? Buffer.of()
      this.#text = decodeText(saved)
      this.#mark = saved.subarray(0, saved.length - Buffer.byteLength(this.#text))
      if (!this.#bytesOf(this.#text).equals(saved)) throw new Error('it is not UTF-8 text, which its program needs')
      this.data = format.parse(this.#text)
      const { [format.table]: servers = {} } = this.data
      if (!isEntry(servers)) throw new Error(`its "${format.table}" is not a table of servers by name`)
      this.servers = servers
    } catch (error) {
      throw new Error(`Cannot read ${path}: ${messageOf(error)}. It is left as it is; correct it and run this again.`, {
        cause: error,
      })
    }
  }

  /** The file's bytes with this server set or removed. Throws unless they read back as just that change. */
  with(name: string, entry: Entry | unknown[] | undefined): Buffer {
    const { path, format } = this.agent
    const text = format.edit(this.#text, name, entry)
    const meaning = (data: Entry, servers: unknown): unknown =>
      JSON.parse(
        JSON.stringify({ ...data, [format.table]: servers ?? {} }, (_, value) =>
          typeof value === 'bigint' ? String(value) : value,
        ),
      )
    try {
      const data = format.parse(text)
      if (isDeepStrictEqual(meaning(data, data[format.table]), meaning(this.data, { ...this.servers, [name]: entry })))
        return this.#bytesOf(text)
    } catch {
      // Such as a TOML file whose servers are an inline table, which no header may add to.
    }
    throw new Error(`Cannot change "${name}" in ${path} without disturbing the rest of it. Edit it by hand.`)
  }

  #bytesOf(text: string): Buffer {
    return Buffer.concat([this.#mark, Buffer.from(text)])
  }
}
