// IndexedDB as Playwright's `storageState` writes it, to and from the form that storage-scripts.ts reads.
import { z } from 'zod'
import type { Database } from './logins'
import type { Encoded, EncodedStore } from './storage-scripts'

const ARRAY_KINDS = {
  i8: 'Int8Array',
  ui8: 'Uint8Array',
  ui8c: 'Uint8ClampedArray',
  i16: 'Int16Array',
  ui16: 'Uint16Array',
  i32: 'Int32Array',
  ui32: 'Uint32Array',
  f32: 'Float32Array',
  f64: 'Float64Array',
  bi64: 'BigInt64Array',
  bui64: 'BigUint64Array',
}

/** Playwright's tagged values. `a` and `o` are how its earlier releases wrote arrays and objects. */
interface Tagged {
  v?: string
  d?: string
  bi?: string
  r?: { p: string; f: string }
  ta?: { b: string; k: keyof typeof ARRAY_KINDS }
  ab?: { b: string }
  a?: unknown[]
  o?: { k: string; v: unknown }[]
}

const pair = (key: Encoded, value: Encoded): Encoded => ['Array', [key, value]]

function fromPlain(value: unknown): Encoded {
  if (typeof value === 'number') return ['number', String(value)]
  if (typeof value !== 'object' || value === null) return value as Encoded
  if (Array.isArray(value)) return ['Array', value.map(fromPlain)]
  return ['Object', Object.entries(value).map(([key, each]) => pair(key, fromPlain(each)))]
}

function fromTagged(value: unknown): Encoded {
  if (typeof value !== 'object' || value === null) return fromPlain(value)
  if (Array.isArray(value)) {
    const parts = value.slice(1).map(fromTagged)
    if (value[0] === 'a' || value[0] === 's') return [value[0] === 'a' ? 'Array' : 'Set', parts]
    const pairs = parts.flatMap((part, index) => (index % 2 === 0 ? [pair(part, parts[index + 1] ?? null)] : []))
    return [value[0] === 'm' ? 'Map' : 'Object', pairs]
  }
  const { v, d, bi, r, ta, ab, a, o } = value as Tagged
  if (v) return v === 'null' ? null : [v === 'undefined' ? v : 'number', v]
  if (d) return ['Date', String(Date.parse(d))]
  if (bi) return ['bigint', bi]
  if (r) return ['RegExp', [r.p, r.f]]
  if (ta) return ['view', [ARRAY_KINDS[ta.k], ta.b]]
  if (ab) return ['ArrayBuffer', ab.b]
  if (a) return ['Array', a.map(fromTagged)]
  if (o) return ['Object', o.map((entry) => pair(entry.k, fromTagged(entry.v)))]
  throw new RangeError('cannot be copied')
}

function toTagged(value: Encoded): unknown {
  if (!Array.isArray(value)) return value ?? { v: 'null' }
  const [kind, text, parts] = [value[0], value[1] as string, value[1] as Encoded[]]
  const flat = (): unknown[] => (parts as [string, Encoded[]][]).flatMap(([, both]) => both.map(toTagged))
  const arrayKind = Object.entries(ARRAY_KINDS).find(([, name]) => name === parts[0])?.[0]
  if (kind === 'undefined' || kind === 'number') return Number.isFinite(Number(text)) ? Number(text) : { v: text }
  if (kind === 'Array' || kind === 'Set') return [kind === 'Set' ? 's' : 'a', ...parts.map(toTagged)]
  if (kind === 'Object' || kind === 'Map') return [kind === 'Map' ? 'm' : 'o', ...flat()]
  if (kind === 'Date') return { d: new Date(Number(text)).toJSON() }
  if (kind === 'bigint') return { bi: text }
  if (kind === 'RegExp') return { r: { p: parts[0], f: parts[1] } }
  if (kind === 'ArrayBuffer') return { ab: { b: text } }
  if (kind === 'view' && arrayKind) return { ta: { b: parts[1], k: arrayKind } }
  throw new RangeError('cannot be copied')
}

/** Null where a value has no form in the other format. */
function unlessUncopyable<Result>(convert: () => Result): Result | null {
  try {
    return convert()
  } catch (error) {
    if (error instanceof RangeError) return null
    throw error
  }
}

const keyed = z.object({
  name: z.string(),
  keyPath: z.string().optional(),
  keyPathArray: z.array(z.string()).optional(),
})
const optional = z.unknown().optional()
const stateStore = keyed.extend({
  autoIncrement: z.boolean().default(false),
  indexes: z.array(keyed.extend({ unique: z.boolean(), multiEntry: z.boolean() })).default([]),
  records: z.array(z.object({ key: optional, keyEncoded: optional, value: optional, valueEncoded: optional })),
})

function fromStateStore(store: z.infer<typeof stateStore>): EncodedStore {
  const either = (plain: unknown, tagged: unknown): Encoded =>
    tagged === undefined ? fromPlain(plain ?? null) : fromTagged(tagged)
  return {
    name: store.name,
    keyPath: store.keyPathArray ?? store.keyPath ?? null,
    autoIncrement: store.autoIncrement,
    indexes: store.indexes.map(({ name, keyPath = '', keyPathArray, unique, multiEntry }) => {
      return { name, keyPath: keyPathArray ?? keyPath, unique, multiEntry }
    }),
    keys: store.records.map(({ key, keyEncoded }) => either(key, keyEncoded)),
    values: store.records.map(({ value, valueEncoded }) => either(value, valueEncoded)),
  }
}

export const stateDatabase = z
  .object({ name: z.string(), version: z.number().int().positive(), stores: z.array(stateStore) })
  .transform(({ stores, ...rest }): Database => {
    return { ...rest, stores: unlessUncopyable(() => JSON.stringify(stores.map(fromStateStore))) }
  })

export function asStateDatabase({ name, version, stores }: Database): object | null {
  if (stores === null) return null
  const withPath = <Shape extends Pick<EncodedStore, 'keyPath'>>({ keyPath, ...rest }: Shape): object => ({
    ...rest,
    [Array.isArray(keyPath) ? 'keyPathArray' : 'keyPath']: keyPath ?? undefined,
  })
  const asStateStore = ({ keys, values, indexes, ...store }: EncodedStore): object => ({
    ...withPath(store),
    indexes: indexes.map(withPath),
    records: values.map((value, row) => ({
      keyEncoded: store.keyPath === null ? toTagged(keys[row] ?? null) : undefined,
      valueEncoded: toTagged(value),
    })),
  })
  return unlessUncopyable(() => ({ name, version, stores: (JSON.parse(stores) as EncodedStore[]).map(asStateStore) }))
}
