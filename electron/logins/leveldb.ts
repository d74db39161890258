// Reads a LevelDB's files, because CDP cannot list the origins that have local storage. The libraries for LevelDB are
// native modules that open the database, which writes to it and fails while a Chrome has it open.
// The formats are in doc/log_format.md and doc/table_format.md of LevelDB.
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { uncompress } from 'snappyjs'

const LOG_BLOCK = 32_768
const LOG_HEADER = 7
const TABLE_FOOTER = 48

interface Entry {
  key: Buffer
  sequence: bigint
  /** Null where the key was deleted. */
  value: Buffer | null
}

export class Cursor {
  constructor(
    readonly data: Buffer,
    public at = 0,
  ) {}

  get isDone(): boolean {
    return this.at >= this.data.length
  }

  take(length: number): Buffer {
    if (this.at + length > this.data.length) throw new RangeError('The record is cut short.')
    return this.data.subarray(this.at, (this.at += length))
  }

  fixed(length: number): number {
    return this.take(length).readUIntLE(0, length)
  }

  varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.fixed(1)
      value += (byte & 127) * scale
      if (byte < 128) return value
    }
  }
}

function* blockAt(table: Buffer, handle: Cursor): Generator<[key: Buffer, value: Buffer]> {
  const stored = new Cursor(table, handle.varint())
  const raw = stored.take(handle.varint())
  const block = stored.fixed(1) === 1 ? uncompress(raw) : raw
  const cursor = new Cursor(block.subarray(0, -4 * (block.readUInt32LE(block.length - 4) + 1)))
  for (let key = Buffer.alloc(0); !cursor.isDone;) {
    const [shared, own, valueLength] = [cursor.varint(), cursor.varint(), cursor.varint()]
    key = Buffer.concat([key.subarray(0, shared), cursor.take(own)])
    yield [key, cursor.take(valueLength)]
  }
}

function* tableEntries(table: Buffer): Generator<Entry> {
  const footer = new Cursor(table.subarray(-TABLE_FOOTER))
  // Skips the meta index's handle. The index's handle comes next.
  footer.varint()
  footer.varint()
  for (const [, handle] of blockAt(table, footer)) {
    for (const [key, value] of blockAt(table, new Cursor(handle))) {
      const tag = key.readBigUInt64LE(key.length - 8)
      yield { key: key.subarray(0, -8), sequence: tag >> 8n, value: (tag & 255n) === 1n ? value : null }
    }
  }
}

function* logEntries(log: Buffer): Generator<Entry> {
  let fragments: Buffer[] = []
  for (const file = new Cursor(log); !file.isDone;) {
    const room = LOG_BLOCK - (file.at % LOG_BLOCK)
    if (room < LOG_HEADER) file.at += room
    const header = file.take(LOG_HEADER)
    fragments.push(file.take(header.readUInt16LE(4)))
    // 1 is a whole record, and 4 the last part of one.
    if (header[6] !== 1 && header[6] !== 4) continue
    const batch = new Cursor(Buffer.concat(fragments))
    fragments = []
    for (let sequence = batch.take(12).readBigUInt64LE(); !batch.isDone; sequence++) {
      const isPut = batch.fixed(1) === 1
      yield { key: batch.take(batch.varint()), sequence, value: isPut ? batch.take(batch.varint()) : null }
    }
  }
}

/** The newest value of each key. A file that is being written is read as far as it goes. */
export async function readLevelDb(folder: string): Promise<[key: Buffer, value: Buffer][]> {
  const newestByKey = new Map<string, Entry>()
  for (const name of await readdir(folder).catch(() => [])) {
    const entriesOf = /\.(ldb|sst)$/.test(name) ? tableEntries : name.endsWith('.log') ? logEntries : null
    try {
      for (const entry of entriesOf?.(await readFile(join(folder, name))) ?? []) {
        const id = entry.key.toString('latin1')
        if (entry.sequence > (newestByKey.get(id)?.sequence ?? -1n)) newestByKey.set(id, entry)
      }
    } catch (error) {
      if (!(error instanceof RangeError)) throw error
    }
  }
  return [...newestByKey.values()].flatMap(({ key, value }) => (value ? [[key, value] as [Buffer, Buffer]] : []))
}
