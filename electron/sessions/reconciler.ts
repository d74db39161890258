import { Refusal } from '../../shared/refusal'
import type { Session } from '../state/model'
import { nextStep, type GoalSet, type Step } from '../state/session-life'
import { KeyedMutex } from '../system/keyed-mutex'
import type { PoolDeps } from './deps'
import type { SessionSteps } from './session-steps'

/** How a step ended. A stop's `warnings` say what it could not save. */
export interface Outcome {
  step: Step['type']
  warnings: string[]
  error?: unknown
}

function noRoom(others: Session[]): Refusal {
  const names = others.map(({ key, name }) => (name === key ? key : `${key} (${name})`))
  return new Refusal(
    'unavailable',
    `All ${others.length} Chromes that "maxBrowsers" allows are leased: ${names.join(', ')}. Stop one with \`tabyard stop <key>\`, raise the setting, or use --light or --remote.`,
  )
}

/** Brings each session to its goal: runs `nextStep`, one step at a time for each key, until there is none. */
export class Reconciler {
  /** Taken for each step, and by whoever reads or writes a session's profile. */
  readonly mutex = new KeyedMutex()
  readonly #passesByKey = new Map<string, Promise<Outcome[]>>()
  #isClosed = false

  constructor(
    private readonly deps: Pick<PoolDeps, 'store' | 'settings' | 'log'>,
    private readonly steps: Pick<SessionSteps, 'start' | 'stop' | 'delete' | 'overflow'>,
  ) {}

  /** Sets the goal, and settles with the steps that ran until the session had reached it, or a goal set since. */
  request(goal: GoalSet): Promise<Outcome[]> {
    this.deps.store.dispatch({ type: 'session-goal-set', ...goal })
    return this.settled(goal.key)
  }

  /** Settles when the session has no step left. */
  settled(key: string): Promise<Outcome[]> {
    let pass = this.#passesByKey.get(key)
    if (!pass && this.#next(key)) this.#passesByKey.set(key, (pass = this.#reconcile(key)))
    return pass ?? Promise.resolve([])
  }

  /** Refuses further starts, and waits for the stops and deletions that have begun. A start ends with its browser. */
  async close(): Promise<void> {
    this.#isClosed = true
    const { sessions } = this.deps.store.state
    const ending = [...this.#passesByKey].filter(([key]) => sessions.get(key)?.phase !== 'starting')
    await Promise.all(ending.map(([, pass]) => pass))
  }

  #next(key: string): Step | null {
    return nextStep(this.deps.store.state, key, this.deps.settings.current.maxBrowsers)
  }

  async #reconcile(key: string): Promise<Outcome[]> {
    const outcomes: Outcome[] = []
    do {
      await this.mutex.run(key, async () => {
        const step = this.#next(key)
        if (step) outcomes.push(await this.#attempt(key, step))
      })
    } while (this.#next(key))
    this.#passesByKey.delete(key)
    return outcomes
  }

  async #attempt(key: string, step: Step): Promise<Outcome> {
    try {
      return { step: step.type, warnings: await this.#run(key, step) }
    } catch (error) {
      const failed = step.type === 'stop' || step.type === 'delete' ? step.type : 'start'
      this.deps.store.dispatch({ type: `session-${failed}-failed`, key })
      return { step: failed, warnings: [], error }
    }
  }

  async #run(key: string, step: Step): Promise<string[]> {
    const { store, log } = this.deps
    const session = (): Session => store.state.sessions.get(key) as Session
    if (step.type === 'delete') {
      await this.steps.delete(key)
      log.info({ session: key }, 'session deleted')
      return []
    }
    if (step.type === 'stop') {
      const { stopRequest, placement } = session()
      store.dispatch({ type: 'session-stopping', key })
      const warnings = await this.steps.stop(session(), stopRequest?.force ?? false)
      store.dispatch({ type: 'session-stopped', key })
      if (placement) log.info({ session: key }, 'session stopped')
      return this.#announce(session(), 'stopped', warnings)
    }
    if (this.#isClosed) throw new Refusal('unavailable', 'The host is shutting down.')
    if (step.type === 'refuse') {
      if (this.steps.overflow(session())) return []
      throw noRoom(step.others)
    }
    if (step.type === 'make-room') {
      const isLeaving = store.state.sessions.get(step.other)?.goal !== 'running'
      const outcomes = await (isLeaving ? this.settled(step.other) : this.request({ key: step.other, goal: 'stopped' }))
      const failure = outcomes.find((outcome) => outcome.step === 'stop' && outcome.error)
      if (failure) throw failure.error
      return []
    }
    store.dispatch({ type: 'session-starting', key, slot: step.slot })
    const placement = await this.steps.start(session())
    store.dispatch({ type: 'session-started', key, placement })
    log.info({ session: key, browser: placement.browser, tabs: placement.reopened }, 'session started')
    return this.#announce(session(), 'logins', [...placement.warnings, ...placement.problems.map(({ words }) => words)])
  }

  #announce({ key, name }: Session, topic: string, warnings: string[]): string[] {
    const notice = { id: `${topic}:${key}`, message: `${name}: ${warnings.join(' ')}`, at: Date.now() }
    if (warnings.length > 0) this.deps.store.dispatch({ type: 'notice-posted', notice })
    return warnings
  }
}
