// Lists the cookies in Chrome's cookie file. Chrome silently drops those that it cannot decrypt, and comparing its
// answer with this list finds them.

/** Chrome counts microseconds from 1601. */
const EPOCH_GAP_MS = 11_644_473_600_000
export const fromChromeTime = (microseconds: number): number => Math.max(microseconds / 1000 - EPOCH_GAP_MS, 0)

/** The rows that a query finds in the bytes of a SQLite file. */
export async function queryFile(file: Buffer, query: string, values: number[] = []): Promise<unknown[][]> {
  if (file.length === 0) return []
  // Loaded on demand: it is a megabyte of WebAssembly.
  const { default: loadSqlite } = await import('sql.js/dist/sql-wasm-inline.js')
  const database = new (await loadSqlite()).Database(file)
  try {
    return database.exec(query, values)[0]?.values ?? []
  } finally {
    database.close()
  }
}

/** The cookies that have not expired. Rejects if the file is not a cookie store. */
export async function listStoredCookies(
  file: Buffer,
  now = Date.now(),
): Promise<{ domain: string; name: string; changedAt: number }[]> {
  const query =
    'SELECT host_key, name, max(creation_utc, last_update_utc) FROM cookies WHERE expires_utc = 0 OR expires_utc / 1000 > ?'
  const rows = await queryFile(file, query, [now + EPOCH_GAP_MS])
  return rows.map(([domain, name, time]) => ({
    domain: String(domain),
    name: String(name),
    changedAt: fromChromeTime(Number(time)),
  }))
}
