import type { BrowserKind } from '../../shared/api'
import type { GcOptions, Reaped } from '../../shared/sessions'
import type { Settings } from '../../shared/settings'
import { clip, count, titleOf } from '../../shared/words'
import { SHARED } from '../browsers/chrome/shared'
import type { State } from '../state/model'
import { isDeletedOnStop } from '../state/session-usage'
import { fatesOnStop } from '../state/tab-fates'
import { transition } from '../state/transition'
import { Emitter } from '../system/emitter'
import { AwakeClock, steadyDate, STEP_MS } from './clocks'
import { IdleRules } from './idle-rules'
import { idleThings, nameOf, type IdleThing } from './idle-things'
import { IdleTracker } from './idle-tracker'
import type { Leases } from './leases'
import type { Pool } from './pool'

const HOUR_MS = 3_600_000
const DAY_MS = 24 * HOUR_MS
/** How long the shared Chrome and Playwright's browsers outlast their use. They lose nothing, and start again quickly. */
const SPARE_BROWSER_MS = 30_000
/** Debounced: many state changes cause one plan. */
const PLAN_MS = 20
/** `reapAt` is updated when it is off by more than this. */
const SHOWN_TO_MS = 2000

/** How to end an idle browser of one kind. */
export interface BrowserReaper {
  /** What is done to it and why, in words. */
  reason: string
  /** True while a client is being given it. */
  isClaimed(id: string): boolean
  end(id: string): Promise<unknown>
}

/** Ends what has been idle for its time. It sleeps until the next thing is due, and with nothing idle has no timer. */
export class Reaper extends Emitter<{ ran: [] }> {
  readonly idle: IdleTracker
  readonly idleRules: IdleRules
  readonly browserReapers = new Map<BrowserKind, BrowserReaper>()
  readonly #awake = new AwakeClock()
  readonly #date = steadyDate()
  readonly #endingsByName = new Map<string, Promise<boolean>>()
  /** By the awake clock, so that a thing that cannot be reaped is not tried without pause. */
  readonly #retryAtByName = new Map<string, number>()
  #planning: NodeJS.Timeout | undefined
  #profileAlarm: NodeJS.Timeout | undefined
  #isClosed = false

  constructor(
    private readonly pool: Pool,
    private readonly leases: Leases,
  ) {
    super()
    this.idle = new IdleTracker(pool.deps.store, { awake: () => this.#awake.now(), date: this.#date })
    this.idleRules = new IdleRules(pool.deps, this.idle, () => this.#planSoon())
    this.idle.on('changed', () => this.#planSoon())
    const { store, settings } = pool.deps
    const noteKeeping = (): void => {
      const keepsProfiles = settings.current.profileTtlDays > 0 || settings.view.unread.includes('profileTtlDays')
      store.dispatch({ type: 'keeping-set', keepsProfiles })
    }
    noteKeeping()
    settings.on('changed', () => (noteKeeping(), this.#planSoon()))
  }

  /** Ends what is due, and lists it. A dry run only lists. */
  async reap({ dryRun = false, force = false, only }: Partial<GcOptions> = {}): Promise<Reaped[]> {
    const { store, log } = this.pool.deps
    const exited = await this.leases.exited()
    if (!dryRun) for (const id of exited) this.leases.end(id)
    const state = exited.reduce((state, id) => transition(state, { type: 'lease-ended', id }), store.state)
    const isDue = (thing: IdleThing): boolean =>
      (force && (thing.kind === 'idle' || (thing.kind === 'browser' && thing.id !== SHARED))) ||
      this.#timeLeft(thing) <= 0
    const due = idleThings(state)
      .filter((thing) => (only?.includes(thing.id) ?? true) && this.#canEnd(thing) && isDue(thing))
      .map((thing) => ({ thing, reaped: this.#describe(state, thing) }))
    if (dryRun) return due.map(({ reaped }) => reaped)

    const endings = due.map(async ({ thing, reaped }) => ((await this.#end(thing)) ? [reaped] : []))
    // What is not due yet must not wait for a Chrome that is slow to stop.
    this.#plan()
    this.emit('ran')
    const reaped = (await Promise.all(endings)).flat()
    for (const { kind, id } of reaped) log.info({ kind, id }, 'reaped')
    return reaped
  }

  /** What is not due now, but would be at once if the named settings were saved with these values. */
  dueUnder(settings: Settings, names: string[]): Reaped[] {
    const { store, settings: current } = this.pool.deps
    const proposed = { ...current.view, settings, unread: current.view.unread.filter((name) => !names.includes(name)) }
    return idleThings(store.state)
      .filter((thing) => this.#canEnd(thing) && this.#timeLeft(thing) > 0 && this.#timeLeft(thing, proposed) <= 0)
      .map((thing) => this.#describe(store.state, thing, settings))
  }

  close(): void {
    this.#isClosed = true
    this.idle.close()
    clearTimeout(this.#planning)
    clearTimeout(this.#profileAlarm)
    this.#awake.setAlarm(Infinity, () => {})
  }

  #browserReaper(id: string): BrowserReaper | undefined {
    const browser = this.pool.deps.store.state.browsers.get(id)
    return browser && this.browserReapers.get(browser.kind)
  }

  #canEnd({ kind, id }: IdleThing): boolean {
    return kind !== 'browser' || this.#browserReaper(id)?.isClaimed(id) === false
  }

  #timeLeft(thing: IdleThing, { settings, unread } = this.pool.deps.settings.view): number {
    if (thing.kind === 'temporary' || thing.kind === 'empty') return 0
    const kind = thing.kind === 'browser' && this.pool.deps.store.state.browsers.get(thing.id)?.kind
    if (kind === 'shared') return SPARE_BROWSER_MS - this.idle.idleMs(thing)
    if (kind === 'playwright')
      return Math.min(SPARE_BROWSER_MS, settings.idleTtlHours * HOUR_MS) - this.idle.idleMs(thing)
    if (thing.kind !== 'stopped') return settings.idleTtlHours * HOUR_MS - this.idle.idleMs(thing)
    // A typing mistake in a longer time must not delete logins by the default one.
    if (unread.includes('profileTtlDays')) return Infinity
    return this.pool.session(thing.id).lastUsedAt + settings.profileTtlDays * DAY_MS - this.#date()
  }

  #describe(state: State, { kind, id }: IdleThing, { profileTtlDays } = this.pool.deps.settings.current): Reaped {
    if ((kind === 'idle' || kind === 'empty') && isDeletedOnStop(state, id))
      return {
        kind: 'session',
        id,
        reason: 'stop it and delete it with its tabs and logins: no unused session is kept',
      }
    const { tabs, contexts } = state
    const tab = tabs.get(id)
    const fates = kind === 'idle' ? fatesOnStop(state, id).map(({ fate }) => fate) : []
    const saved = count(fates.filter((fate) => fate === 'saved').length, 'tab')
    const closed = fates.filter((fate) => fate === 'closed').length
    const days = count(profileTtlDays, 'day')
    const descriptions: Record<IdleThing['kind'], [Reaped['kind'], string]> = {
      temporary: ['profile', 'delete it: it was temporary, and its lease has ended'],
      empty: ['session', 'stop it: it has no lease and no tabs'],
      idle: [
        'session',
        `stop it and save its ${saved}${closed > 0 ? `, and close ${closed} for good` : ''}: it has no lease`,
      ],
      stopped: ['profile', `delete it with its logins: unused for over ${days}`],
      tab: ['tab', `close "${tab ? clip(titleOf(tab), 60) : ''}": an agent left it, and nobody has claimed it`],
      jar: ['jar', `drop the cookie jar of ${contexts.get(id)?.owner}: its client has not come back`],
      browser: ['browser', this.#browserReaper(id)?.reason ?? ''],
    }
    return { kind: descriptions[kind][0], id, reason: descriptions[kind][1] }
  }

  async #act({ kind, id }: IdleThing): Promise<unknown> {
    const { relay } = this.pool.deps
    if (kind === 'temporary' || kind === 'stopped') return this.pool.remove(id)
    if (kind === 'empty' || kind === 'idle') return this.pool.stop(id)
    if (kind === 'browser') return this.#browserReaper(id)?.end(id)
    return kind === 'tab' ? relay.actions.close(id) : relay.contexts.dispose(id)
  }

  /** Says whether it ended. `gc` joins an ending that the timer has begun, so that what it lists is over. */
  #end(thing: IdleThing): Promise<boolean> {
    const name = nameOf(thing)
    const onFailure = (error: unknown): boolean => {
      if (!this.#isClosed) this.pool.deps.log.error({ err: error, kind: thing.kind, id: thing.id }, 'reaping failed')
      this.#retryAtByName.set(name, this.#awake.now() + STEP_MS)
      return false
    }
    const ending =
      this.#endingsByName.get(name) ??
      this.#act(thing)
        .then(() => true, onFailure)
        .finally(() => {
          this.#endingsByName.delete(name)
          this.#planSoon()
        })
    this.#endingsByName.set(name, ending)
    return ending
  }

  #planSoon(): void {
    if (!this.#isClosed) this.#planning ??= setTimeout(() => this.#plan(), PLAN_MS)
  }

  #plan(): void {
    clearTimeout(this.#planning)
    this.#planning = undefined
    if (this.#isClosed) return
    const { store, settings } = this.pool.deps
    const { view } = settings
    const now = this.#awake.now()
    for (const [name, at] of this.#retryAtByName) if (at <= now) this.#retryAtByName.delete(name)
    let soonest = Infinity
    let soonestProfile = Infinity
    for (const thing of this.idle.things) {
      if (this.#endingsByName.has(nameOf(thing))) continue
      const pause = this.#canEnd(thing) ? (this.#retryAtByName.get(nameOf(thing)) ?? now) - now : STEP_MS
      const left = Math.max(this.#timeLeft(thing, view), pause)
      if (thing.kind === 'stopped' && left > STEP_MS) soonestProfile = Math.min(soonestProfile, left)
      else soonest = Math.min(soonest, left)
      const reapAt = left === Infinity ? null : Math.round(Date.now() + left)
      if (thing.isSession && Math.abs((this.pool.session(thing.id).reapAt ?? 0) - (reapAt ?? 0)) > SHOWN_TO_MS)
        store.dispatch({ type: 'session-changed', key: thing.id, values: { reapAt } })
    }
    const ring = (): void => void this.reap()
    const nextRule = this.idleRules.runDue()
    this.#awake.setAlarm(Math.min(soonest, nextRule), nextRule < soonest ? () => this.#plan() : ring)
    clearTimeout(this.#profileAlarm)
    // Timers stand still in sleep on some systems, and the days of a profile do not.
    if (soonestProfile < Infinity) this.#profileAlarm = setTimeout(ring, Math.min(soonestProfile, HOUR_MS))
  }
}
