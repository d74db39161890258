import { randomUUID } from 'node:crypto'
import type { Wait } from '../../shared/waits'
import { clip } from '../../shared/words'
import type { WaitRecord } from '../state/model'
import type { Change, Store } from '../state/store'
import { diff } from '../state/tables'

const TEXT_LENGTH = 2000

/** `moved` is for a tab that closed or changed its owner. */
export type Ending<Answer> = { how: 'answered'; answer: Answer } | { how: 'withdrawn' | 'expired' | 'moved' }

type Asked = Pick<Wait, 'kind' | 'owner' | 'tab' | 'text'>

interface Options {
  /** Aborting it withdraws the row. */
  signal: AbortSignal
  timeoutMs?: number
  /** What the row has beyond those of other kinds. */
  details?(wait: Wait): Pick<WaitRecord, 'help' | 'approval'>
}

/** The one way to wait for the person: a row in the store's `waits`, until it is answered or ends in another way. */
export class Waits {
  readonly #endsById = new Map<string, (ending: Ending<never>) => void>()

  constructor(private readonly store: Store) {}

  ask<Answer>(asked: Asked, { signal, timeoutMs, details }: Options): Promise<Ending<Answer>> {
    if (signal.aborted) return Promise.resolve({ how: 'withdrawn' })
    const wait = rowOf(randomUUID().slice(0, 8), asked, timeoutMs)
    return new Promise((resolve) => {
      const withdraw = (): void => this.end(wait.id, { how: 'withdrawn' })
      const timer =
        timeoutMs === undefined ? undefined : setTimeout(() => this.end(wait.id, { how: 'expired' }), timeoutMs)
      signal.addEventListener('abort', withdraw)
      this.#endsById.set(wait.id, (ending) => {
        clearTimeout(timer)
        signal.removeEventListener('abort', withdraw)
        resolve(ending)
      })
      this.store.dispatch({ type: 'wait-began', wait: { ...wait, ...details?.(wait) } })
    })
  }

  /** A row that has ended already stays so. */
  end(id: string, ending: Ending<unknown>): void {
    this.#endsById.get(id)?.(ending as Ending<never>)
    this.#endsById.delete(id)
    this.store.dispatch({ type: 'wait-ended', id })
  }

  /** Shows a row for as long as something that is answered elsewhere waits. With no `asked`, it no longer does. */
  show(id: string, asked: Asked | undefined): void {
    this.store.dispatch(asked ? { type: 'wait-began', wait: rowOf(id, asked) } : { type: 'wait-ended', id })
  }

  react({ tabs, before: earlier, after: state }: Change): void {
    for (const { key, before, after } of tabs) {
      const hasMoved = before !== undefined && after?.owner !== before.owner
      for (const { id, tab } of hasMoved ? state.waits.values() : [])
        if (tab === key && (!after || this.#endsById.has(id))) this.end(id, { how: 'moved' })
      if ((before?.dialog ?? null) === (after?.dialog ?? null) && !(hasMoved && after?.dialog)) continue
      const dialog = after?.dialog
        ? { kind: 'dialog' as const, owner: after.owner, tab: key, text: after.dialog.message }
        : undefined
      this.show(`dialog-${key}`, dialog)
    }
    for (const { key, before, after } of diff(earlier.pairings, state.pairings)) {
      const pairing =
        after?.approved === false ? { kind: 'pairing' as const, owner: null, tab: null, text: after.name } : undefined
      if (before?.approved !== after?.approved) this.show(`pairing-${key}`, pairing)
    }
  }
}

function rowOf(id: string, asked: Asked, timeoutMs?: number): Wait {
  const at = Date.now()
  return {
    id,
    ...asked,
    text: clip(asked.text, TEXT_LENGTH),
    at,
    deadline: timeoutMs === undefined ? null : at + timeoutMs,
  }
}
