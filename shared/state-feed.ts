// `WS /api/events`: the state once, and then what changed in it. Private to the dashboard and the tray.
import type { Snapshot } from './api'

type Row = { id?: string; key?: string; name?: string }

/** A changed row keeps its place, and a new one goes last. */
export interface ListChange {
  changed: Row[]
  removed: string[]
}

export interface StateChange {
  /** The parts that are replaced whole. */
  state: Partial<Snapshot>
  lists: Record<string, ListChange>
}

export type StateMessage = { type: 'state'; state: Snapshot } | ({ type: 'change' } & StateChange)

/** A `data:` URL can be megabytes long. `GET /api/state` has these fields whole. */
const SHORTENED_FIELDS = new Set(['url', 'title', 'message'])
const SHOWN_LENGTH = 2048

const idOf = ({ id, key, name }: Row): string => id ?? key ?? name ?? ''
const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b)

/** Whether the feed cut this text short. */
export const isShortened = (text: string): boolean => text.length > SHOWN_LENGTH

/** A copy in which long text that is only shown is cut short. */
export function shortened<Value>(value: Value, field = ''): Value {
  if (typeof value === 'string')
    return (SHORTENED_FIELDS.has(field) && isShortened(value) ? `${value.slice(0, SHOWN_LENGTH)}…` : value) as Value
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((item: unknown) => shortened(item)) as Value
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, shortened(item, name)])) as Value
}

function changedList(rows: Row[], { changed, removed }: ListChange): Row[] {
  const rowsById = new Map([...rows, ...changed].map((row) => [idOf(row), row]))
  for (const id of removed) rowsById.delete(id)
  return [...rowsById.values()]
}

/** Null if the rows were reordered, which a `ListChange` cannot express. */
function listChange(before: Row[], after: Row[]): ListChange | null {
  const oldById = new Map(before.map((row) => [idOf(row), row]))
  const ids = new Set(after.map(idOf))
  const change = {
    changed: after.filter((row) => !isSame(row, oldById.get(idOf(row)))),
    removed: [...oldById.keys()].filter((id) => !ids.has(id)),
  }
  return isSame(changedList(before, change).map(idOf), after.map(idOf)) ? change : null
}

/** Null if nothing changed. */
export function changeBetween(before: Snapshot, after: Snapshot): StateChange | null {
  const state: Record<string, unknown> = {}
  const lists: StateChange['lists'] = {}
  for (const [name, part] of Object.entries(after)) {
    const old: unknown = before[name as keyof Snapshot]
    const list = Array.isArray(part) && listChange(old as Row[], part as Row[])
    if (list && list.changed.length + list.removed.length > 0) lists[name] = list
    else if (!list && !isSame(old, part)) state[name] = part
  }
  return Object.keys({ ...state, ...lists }).length > 0 ? { state, lists } : null
}

/** The parts of the state that a message replaces. A row that did not change stays the same object. */
export function partsAfter(before: Snapshot, message: StateMessage): Partial<Snapshot> {
  const lists = Object.entries('lists' in message ? message.lists : {})
  const changed = lists.map(([name, change]) => [name, changedList(before[name as keyof Snapshot] as Row[], change)])
  return { ...message.state, ...(Object.fromEntries(changed) as Partial<Snapshot>) }
}
