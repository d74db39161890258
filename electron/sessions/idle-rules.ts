import type { Settings } from '../../shared/settings'
import type { RestCandidate } from '../state/rest'
import { STEP_MS } from './clocks'
import type { PoolDeps } from './deps'
import { nameOf } from './idle-things'
import type { IdleTracker } from './idle-tracker'

const SHORTEST_RETRY_MS = 1000

/** What is done to one kind of quiet thing, and when. */
export interface IdleRule {
  afterMs(settings: Settings, id: string): number
  /** It may find the thing in use and do nothing. A thing that is still quiet afterwards is tried again later. */
  act(id: string, isStillIdle: () => boolean): Promise<void>
}

/** Runs the rules for what is quiet but not to be reaped. The reaper's alarm drives it, and `gc` does not list these. */
export class IdleRules {
  readonly byKind = new Map<RestCandidate['kind'], IdleRule>()
  /** The idle time at which each thing is next tried; Infinity while its rule runs. A new idle stretch is a new object. */
  readonly #retryAt = new WeakMap<RestCandidate, number>()

  constructor(
    private readonly deps: Pick<PoolDeps, 'settings' | 'log'>,
    private readonly idle: IdleTracker,
    private readonly onSettled: () => void,
  ) {}

  /** Runs the rules that are due, and says how long it is until the next one. */
  runDue(): number {
    let soonest = Infinity
    for (const thing of this.idle.quiet) {
      const rule = this.byKind.get(thing.kind)
      if (!rule) continue
      const afterMs = rule.afterMs(this.deps.settings.current, thing.id)
      const left = Math.max(afterMs, this.#retryAt.get(thing) ?? 0) - this.idle.idleMs(thing)
      if (left > 0) soonest = Math.min(soonest, left)
      else void this.#run(thing, rule, afterMs)
    }
    return soonest
  }

  async #run(thing: RestCandidate, rule: IdleRule, afterMs: number): Promise<void> {
    this.#retryAt.set(thing, Infinity)
    try {
      await rule.act(thing.id, () => this.idle.quiet.includes(thing))
    } catch (error) {
      this.deps.log.error({ err: error, thing: nameOf(thing) }, 'an idle rule failed')
    }
    this.#retryAt.set(thing, this.idle.idleMs(thing) + Math.max(SHORTEST_RETRY_MS, Math.min(afterMs, STEP_MS)))
    this.onSettled()
  }
}
