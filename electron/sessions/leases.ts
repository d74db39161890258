import { randomBytes } from 'node:crypto'
import type { LeaseClaim } from '../../shared/lease'
import type { Lease, Session } from '../state/model'
import { stampOf } from '../system/processes'
import { keyForChat } from './chat-keys'
import type { Pool } from './pool'

/** How long an MCP whose process cannot be looked at has to connect again. */
const RETURN_MS = 60_000
/** No event tells of the exit of a process that is not a child, so an absent MCP is checked, ever less often. */
const FIRST_CHECK_MS = 10
const LAST_CHECK_MS = 2000

/** The leases of MCPs, which last as long as their processes, and those that cover a wait for a browser. */
export class Leases {
  /** The leases whose MCP has no socket now: the socket dropped, or it belonged to the last host. */
  readonly #absencesById = new Map<string, { since: number; check?: NodeJS.Timeout }>()

  constructor(private readonly pool: Pool) {
    for (const id of pool.deps.store.state.leases.keys()) this.awaitReturn(id)
  }

  take(
    { session: request, temporary, chosen, holder: { id, ...process } }: LeaseClaim,
    remote: boolean,
  ): Promise<Session> {
    const { store } = this.pool.deps
    const lasting = chosen ? keyForChat(store.state.sessions, request, chosen) : request.key
    const key = temporary ? this.#keyFor(id, request.key) : lasting
    const holder = remote ? 'tabyard mcp on another machine' : 'tabyard mcp'
    const lease: Lease = { id, session: key, kind: 'mcp', holder, process: remote ? null : process }
    const origin = { madeWithAgentToken: remote, madeFor: temporary ? id : null }
    return this.pool.ensure({ ...request, key, display: remote ? undefined : request.display }, origin, () => {
      this.#forgetAbsence(id)
      if (chosen) store.dispatch({ type: 'session-changed', key, values: { suffix: chosen.suffix } })
      store.dispatch({ type: 'lease-taken', lease })
    })
  }

  end(id: string): void {
    this.#forgetAbsence(id)
    this.pool.deps.store.dispatch({ type: 'lease-ended', id })
  }

  /** Keeps a lease that has no socket until its MCP takes it again or is found to have exited. */
  awaitReturn(id: string): void {
    this.#forgetAbsence(id)
    const absence: { since: number; check?: NodeJS.Timeout } = { since: performance.now() }
    this.#absencesById.set(id, absence)
    const check = async (ms: number): Promise<void> => {
      const hasExited = await this.#hasExited(id)
      if (this.#absencesById.get(id) !== absence) return
      if (hasExited) this.end(id)
      else absence.check = setTimeout(() => void check(Math.min(ms * 2, LAST_CHECK_MS)), ms)
    }
    void check(FIRST_CHECK_MS)
  }

  /** The leases whose MCPs will not come back, and that are about to end. It changes nothing. */
  async exited(): Promise<string[]> {
    const absent = [...this.#absencesById.keys()]
    const answers = await Promise.all(absent.map((id) => this.#hasExited(id)))
    return absent.filter((id, index) => answers[index] && this.#absencesById.has(id))
  }

  /** Leases the session while the job runs, and for `lingerMs` after it has succeeded. */
  async during<Result>(
    key: string,
    holder: string,
    job: (lease: string) => Promise<Result>,
    lingerMs = 0,
  ): Promise<Result> {
    const id = `wait-${randomBytes(8).toString('hex')}`
    const lease: Lease = { id, session: this.pool.session(key).key, kind: 'connection', holder, process: null }
    this.pool.deps.store.dispatch({ type: 'lease-taken', lease })
    try {
      const result = await job(id)
      if (lingerMs === 0) this.end(id)
      else setTimeout(() => this.end(id), lingerMs).unref()
      return result
    } catch (error) {
      this.end(id)
      throw error
    }
  }

  close(): void {
    for (const id of this.#absencesById.keys()) this.#forgetAbsence(id)
  }

  async #hasExited(id: string): Promise<boolean> {
    const process = this.pool.deps.store.state.leases.get(id)?.process
    if (process?.stamp) return (await stampOf(process.pid)) !== process.stamp
    return performance.now() - (this.#absencesById.get(id)?.since ?? 0) > RETURN_MS
  }

  #forgetAbsence(id: string): void {
    clearTimeout(this.#absencesById.get(id)?.check)
    this.#absencesById.delete(id)
  }

  /** The key of a temporary session: the one made for this lease before, or the first free one. */
  #keyFor(lease: string, suggestion: string): string {
    const { sessions, clients } = this.pool.deps.store.state
    for (const { key, madeFor } of sessions.values()) if (madeFor === lease) return key
    let key = suggestion
    for (let serial = 2; sessions.has(key) || clients.has(key); serial++) key = `${suggestion}-${serial}`
    return key
  }
}
