// The scripts that read and write an origin's local storage and IndexedDB, in a page of that origin.
import type { Database, OriginData } from './logins'

/** A value in a database. One that JSON lacks is `[kind, content]`. */
export type Encoded = string | boolean | null | [kind: string, content: Encoded | Encoded[]]

interface Index {
  name: string
  keyPath: string | string[]
  unique: boolean
  multiEntry: boolean
}

/** A `Database`'s `stores` are a list of these. */
export interface EncodedStore {
  name: string
  keyPath: string | string[] | null
  autoIncrement: boolean
  indexes: Index[]
  keys: Encoded[]
  values: Encoded[]
}

/** In characters of JSON. A larger database is an app's data and no login. */
export const DATABASE_LENGTH = 8 << 20

/**
 * Opening a database waits for as long as another page holds up a change of its version, so this gives up in time.
 * A request that is given up must do nothing when its turn comes.
 */
export function settled<Result>(request: IDBRequest<Result> | IDBTransaction): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve((request as IDBRequest<Result>).result))
    request.addEventListener('complete', () => resolve(undefined as Result))
    for (const failure of ['error', 'abort']) request.addEventListener(failure, () => reject(new Error('failed')))
    if (!(request instanceof IDBOpenDBRequest)) return
    const timer = setTimeout(() => {
      request.onupgradeneeded = () => request.transaction?.abort()
      request.onsuccess = () => (request.result as IDBDatabase | undefined)?.close()
      reject(new Error('blocked'))
    }, 1500)
    request.addEventListener('success', () => clearTimeout(timer))
  })
}

/** `opaque` names the databases that are known not to be copyable. Null if the page is of another origin. */
export async function readOrigin(
  wanted: { origin: string; withDatabases: boolean; opaque: string[] },
  longest: number,
  settle: typeof settled,
): Promise<OriginData | null> {
  if (origin !== wanted.origin) return null
  // `Object.keys` leaves out an item named "length".
  const names = Array.from(localStorage, (_, at) => localStorage.key(at) ?? '')
  const items = names.map((name) => ({ name, value: localStorage.getItem(name) ?? '' }))
  if (!wanted.withDatabases) return { origin, localStorage: items }

  let length = 0
  const counted = (text: string): string => {
    if ((length += text.length + 4) > longest) throw new RangeError('too large')
    return text
  }
  const bytes = (view: Uint8Array): string => {
    if (view.length > longest) throw new RangeError('too large')
    return counted(btoa(Array.from(view, (byte) => String.fromCharCode(byte)).join('')))
  }
  let depth = 0
  const all = async (values: Iterable<unknown>): Promise<Encoded[]> => {
    // A value that contains itself would hold the page up until it had grown too large.
    if (++depth > 200) throw new RangeError('too deep')
    const encoded: Encoded[] = []
    for (const value of values) encoded.push(await encode(value))
    depth--
    return encoded
  }
  const encode = async (value: unknown): Promise<Encoded> => {
    if (typeof value === 'string') return counted(value)
    counted('')
    if (value === null || typeof value === 'boolean') return value
    if (typeof value !== 'object') return [typeof value, `${value as number}`]
    if (Array.isArray(value)) return ['Array', await all(value)]
    if (value instanceof Date) return ['Date', String(+value)]
    if (value instanceof RegExp) return ['RegExp', [value.source, value.flags]]
    if (value instanceof Map || value instanceof Set) return [value.constructor.name, await all(value)]
    if (value instanceof ArrayBuffer) return ['ArrayBuffer', bytes(new Uint8Array(value))]
    if (ArrayBuffer.isView(value))
      return ['view', [value.constructor.name, bytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))]]
    if (value instanceof Blob && value.size <= longest)
      return ['Blob', [bytes(new Uint8Array(await value.arrayBuffer())), value.type, (value as File).name ?? null]]
    if (globalThis.CryptoKey && value instanceof CryptoKey && value.extractable)
      return ['CryptoKey', await all([await crypto.subtle.exportKey('jwk', value), value.algorithm, value.usages])]
    if (Object.getPrototypeOf(value) !== Object.prototype) throw new RangeError('cannot be copied')
    return ['Object', await all(Object.entries(value))]
  }
  const readStore = async (store: IDBObjectStore): Promise<EncodedStore> => {
    const { name, keyPath, autoIncrement } = store
    const indexes = [...store.indexNames]
      .map((index) => store.index(index))
      .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }))
    // Bounded, so that a huge store is not loaded whole.
    const rows = longest >> 7
    const [keys, values] = await Promise.all([settle(store.getAllKeys(null, rows)), settle(store.getAll(null, rows))])
    if (keys.length === rows) throw new RangeError('too large')
    return { name, keyPath, autoIncrement, indexes, keys: await all(keys), values: await all(values) }
  }
  const readStores = async (name: string): Promise<string | null> => {
    const request = indexedDB.open(name)
    // It was deleted just now, and must not be made anew.
    request.onupgradeneeded = () => request.transaction?.abort()
    const database = await settle(request)
    database.onversionchange = () => database.close()
    try {
      length = depth = 0
      const stores: EncodedStore[] = []
      for (const store of database.objectStoreNames)
        stores.push(await readStore(database.transaction(store).objectStore(store)))
      return JSON.stringify(stores)
    } catch (error) {
      if (error instanceof RangeError) return null
      throw error
    } finally {
      database.close()
    }
  }

  try {
    const databases: Database[] = []
    for (const { name = '', version = 1 } of await indexedDB.databases())
      databases.push({ name, version, stores: wanted.opaque.includes(name) ? null : await readStores(name) })
    return { origin, localStorage: items, databases }
  } catch {
    return { origin, localStorage: items }
  }
}

export interface OriginWrite {
  origin: string
  localStorage?: OriginData['localStorage']
  /** One with no `stores` is deleted. */
  databases: Database[]
}

/** Gives the names of the databases that could not be written. Throws if the local storage could not. */
export async function writeOrigin(wanted: OriginWrite, settle: typeof settled): Promise<string[]> {
  if (origin !== wanted.origin) throw new Error('another origin')
  if (wanted.localStorage) {
    // Not `clear()`, which an open page of the site may take for a sign-out.
    const names = new Set(wanted.localStorage.map(({ name }) => name))
    for (const name of Array.from(localStorage, (_, at) => localStorage.key(at) ?? ''))
      if (!names.has(name)) localStorage.removeItem(name)
    for (const { name, value } of wanted.localStorage) localStorage.setItem(name, value)
  }

  const bytes = (text: string): Uint8Array<ArrayBuffer> => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))
  const all = <Values = unknown[]>(values: Encoded[]): Promise<Values> => Promise.all(values.map(decode)) as never
  const decoders: Record<string, (content: never) => unknown> = {
    undefined: () => undefined,
    number: Number,
    bigint: BigInt,
    Array: all,
    Date: (time: string) => new Date(Number(time)),
    RegExp: ([source, flags]: [string, string]) => new RegExp(source, flags),
    Map: async (entries: Encoded[]) => new Map(await all<[unknown, unknown][]>(entries)),
    Set: async (values: Encoded[]) => new Set(await all(values)),
    ArrayBuffer: (text: string) => bytes(text).buffer,
    view: ([kind, text]: ['Uint8Array', string]) => new globalThis[kind](bytes(text).buffer),
    Blob: ([text, type, name]: [string, string, string | null]) =>
      name ? new File([bytes(text)], name, { type }) : new Blob([bytes(text)], { type }),
    async CryptoKey(parts: Encoded[]) {
      const [key, algorithm, usages] = await all<[JsonWebKey, Algorithm, KeyUsage[]]>(parts)
      return crypto.subtle.importKey('jwk', key, algorithm, true, usages)
    },
    Object: async (entries: Encoded[]) => Object.fromEntries(await all<[string, unknown][]>(entries)),
  }
  const decode = (value: Encoded): unknown => (Array.isArray(value) ? decoders[value[0]]?.(value[1] as never) : value)

  /** A deletion cannot be called off, so an upgrade that is never made finds out first whether it would be held up. */
  const remove = async (name: string, version: number): Promise<void> => {
    const probe = indexedDB.open(name, version + 1)
    probe.onupgradeneeded = () => probe.transaction?.abort()
    await settle(probe).catch((error: Error) => (error.message === 'blocked' ? Promise.reject(error) : undefined))
    await settle(indexedDB.deleteDatabase(name))
  }
  /** In place, which an open page cannot hold up. */
  const replaceRows = async (request: IDBOpenDBRequest, stores: EncodedStore[]): Promise<void> => {
    const database = await settle(request)
    try {
      const rows = await Promise.all(stores.map(async ({ keys, values }) => [await all(keys), await all(values)]))
      const names = [...new Set([...database.objectStoreNames, ...stores.map(({ name }) => name)])]
      if (names.length === 0) return
      const transaction = database.transaction(names, 'readwrite')
      for (const name of names) transaction.objectStore(name).clear()
      for (const [index, { name }] of stores.entries()) {
        const [store, [keys = [], values = []] = []] = [transaction.objectStore(name), rows[index]]
        values.forEach((value, row) =>
          store.put(value, store.keyPath === null ? (keys[row] as IDBValidKey) : undefined),
        )
      }
      await settle(transaction)
    } finally {
      database.close()
    }
  }
  const write = async (name: string, version: number, json: string | null): Promise<void> => {
    const old = (await indexedDB.databases()).find((each) => each.name === name)?.version
    if (json === null) {
      if (old === undefined) return
      await replaceRows(indexedDB.open(name), [])
      // An empty database signs nobody in, so one that a page holds open may stay.
      return remove(name, old).catch(() => {})
    }
    if (old !== undefined && old !== version) await remove(name, old)
    const stores = JSON.parse(json) as EncodedStore[]
    const request = indexedDB.open(name, version)
    request.onupgradeneeded = () => {
      for (const shape of stores) {
        const store = request.result.createObjectStore(shape.name, shape)
        for (const index of shape.indexes) store.createIndex(index.name, index.keyPath, index)
      }
    }
    await replaceRows(request, stores)
  }

  const failed: string[] = []
  for (const { name, version, stores } of wanted.databases)
    if (name !== null) await write(name, version, stores).catch(() => failed.push(name))
  return failed
}
