// Reads a profile's local storage from its files, which Chrome keeps in LevelDB or in SQLite.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { decompress } from 'fzstd'
import { uncompress } from 'snappyjs'
import { fromChromeTime, queryFile } from './cookie-store'
import { Cursor, readLevelDb } from './leveldb'
import type { OriginData } from './logins'
import { isWebOrigin } from './sites'

/** `changedAt` is when Chrome last wrote it. */
type StoredOrigin = OriginData & { changedAt: number }

type Row = [origin: string, changedAt: number, name: Buffer, value: Buffer]

/** Chrome marks each string with a first byte: 0 for UTF-16, 1 for Latin-1. */
const textOf = (bytes: Buffer): string => bytes.toString(bytes[0] === 0 ? 'utf16le' : 'latin1', 1)

async function rowsInLevelDb(profile: string): Promise<Row[]> {
  const all = await readLevelDb(join(profile, 'Local Storage', 'leveldb'))
  const keyed = all.map(([key, value]) => ({ text: key.toString('latin1'), key, value }))
  // The value of `META:<origin>` is a protocol buffer whose first field is the time.
  const times = new Map(
    keyed.flatMap(({ text, value }) =>
      text.startsWith('META:') && value[0] === 8
        ? [[text.slice(5), fromChromeTime(new Cursor(value, 1).varint())]]
        : [],
    ),
  )
  return keyed.flatMap(({ text, key, value }): Row[] => {
    // An item's key is `_<origin>\0<name>`.
    const split = key.indexOf(0)
    const origin = text.slice(1, split)
    return text.startsWith('_') && split > 0 ? [[origin, times.get(origin) ?? 0, key.subarray(split + 1), value]] : []
  })
}

async function rowsInSqlite(profile: string): Promise<Row[]> {
  const query = `SELECT CAST(storage_key AS TEXT), last_modified, key, value_compression_type, value
    FROM maps JOIN map_entries ON map_id = row_id`
  const file = await readFile(join(profile, 'LocalStorage')).catch(() => Buffer.alloc(0))
  const rows = (await queryFile(file, query)) as [string, number, Uint8Array, number, Uint8Array][]
  return rows.map(([storageKey, time, name, compression, value]) => {
    const bytes = compression === 0 ? value : compression === 1 ? decompress(value) : uncompress(Buffer.from(value))
    return [storageKey.replace(/\/$/, ''), fromChromeTime(time), Buffer.from(name), Buffer.from(bytes)]
  })
}

/** That of a frame in another site's page is left out. */
export async function storedLocalStorage(profile: string): Promise<StoredOrigin[]> {
  const inSqlite = await rowsInSqlite(profile)
  const byOrigin = new Map<string, StoredOrigin>()
  for (const [origin, changedAt, name, value] of inSqlite.length > 0 ? inSqlite : await rowsInLevelDb(profile)) {
    const stored = byOrigin.get(origin) ?? { origin, changedAt, localStorage: [] }
    stored.localStorage.push({ name: textOf(name), value: textOf(value) })
    byOrigin.set(origin, stored)
  }
  return [...byOrigin.values()].filter(({ origin }) => isWebOrigin(origin))
}
