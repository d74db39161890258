import type { State } from '../state/model'
import { restCandidates, type RestCandidate } from '../state/rest'
import { hostOf } from '../state/session-usage'
import type { Change, Store } from '../state/store'
import { Emitter } from '../system/emitter'
import { idleThings, nameOf, type IdleThing } from './idle-things'

/** Whether the step can have made anything idle, or put it to use. */
function mayChangeUse({ before, after, tabs }: Change): boolean {
  const parts = ['sessions', 'leases', 'calls', 'activity', 'browsers', 'contexts', 'clients'] as const
  const facts = ['owner', 'controlMode', 'dialog', 'help', 'url'] as const
  return (
    parts.some((part) => before[part] !== after[part]) ||
    tabs.some((tab) => facts.some((fact) => tab.before?.[fact] !== tab.after?.[fact]))
  )
}

const unleasedKeys = (things: Iterable<IdleThing>): Set<string> =>
  new Set([...things].flatMap(({ isSession, id }) => (isSession ? id : [])))

/** The one record of use: how long each thing has been idle, and each session's `lastUsedAt`. */
export class IdleTracker extends Emitter<{ changed: [] }> {
  /** Longest idle first. */
  readonly #idleByName = new Map<string, (IdleThing | RestCandidate) & { since: number }>()
  #lastStamp = 0
  readonly close: () => void

  constructor(
    private readonly store: Store,
    private readonly clocks: { awake(): number; date(): number },
  ) {
    super()
    this.#update(store.state)
    const stop = store.react((change) => void (mayChangeUse(change) && this.#follow(change)))
    this.close = () => {
      stop()
      const unleased = unleasedKeys(this.things)
      for (const key of store.state.sessions.keys()) if (!unleased.has(key)) this.#stamp(key)
    }
  }

  /** Longest idle first. */
  get things(): IdleThing[] {
    return [...this.#idleByName.values()].filter((thing) => !('isQuiet' in thing)) as IdleThing[]
  }

  /** Each stays the same object for as long as it is quiet. */
  get quiet(): RestCandidate[] {
    return [...this.#idleByName.values()].filter((thing) => 'isQuiet' in thing)
  }

  /** Counts only time that the host was awake. */
  idleMs(thing: IdleThing | RestCandidate): number {
    const now = this.clocks.awake()
    return now - (this.#idleByName.get(nameOf(thing))?.since ?? now)
  }

  #follow({ before, after, tabs }: Change): void {
    const wasUnleased = unleasedKeys(this.things)
    // Being handed a tab is a use, though it is no lease.
    const used = new Set(
      tabs.flatMap(({ before: was, after: tab }) =>
        was && tab && was.owner !== tab.owner ? [tab.owner, hostOf(after, tab)] : [],
      ),
    )
    for (const key of used) this.#idleByName.delete(nameOf({ kind: 'idle', id: key ?? '' }))
    this.#update(after)
    const isUnleased = unleasedKeys(this.things)
    for (const key of after.sessions.keys())
      if (used.has(key) || (before.sessions.has(key) && wasUnleased.has(key) !== isUnleased.has(key))) this.#stamp(key)
    this.emit('changed')
  }

  #update(state: State): void {
    const thingsByName = new Map(
      [...idleThings(state), ...restCandidates(state)].map((thing) => [nameOf(thing), thing]),
    )
    for (const name of this.#idleByName.keys()) if (!thingsByName.has(name)) this.#idleByName.delete(name)
    for (const [name, thing] of thingsByName) {
      // A session keeps its entry when it turns from `idle` to `empty`, and the entry must say so.
      const known = this.#idleByName.get(name) ?? { since: this.clocks.awake() }
      this.#idleByName.set(name, Object.assign(known, thing))
    }
  }

  #stamp(key: string): void {
    // A clock that was set back must not make the profile look old once it has been put right. No two uses may tie.
    this.#lastStamp = Math.max(Date.now(), this.clocks.date(), this.#lastStamp + 1)
    this.store.dispatch({ type: 'session-changed', key, values: { lastUsedAt: this.#lastStamp } })
  }
}
