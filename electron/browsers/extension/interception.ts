import type { Protocol } from 'devtools-protocol'
import { matchesGlob } from '../../../shared/glob'
import type { Params } from '../message'
import type { Command, Respond, SendReal, VirtualSession } from './virtual-session'

type Paused = Protocol.Fetch.RequestPausedEvent
type Filter = Required<Protocol.Fetch.EnableRequest>

/** A paused request on its way through the sessions that want it. The first of them has it now. */
interface Passage {
  event: Paused
  queue: VirtualSession[]
  /** What earlier sessions have changed, and the command that carries it. */
  changes: Params
  method: string
}

function stageOf(event: Paused): Protocol.Fetch.RequestStage {
  return event.responseStatusCode === undefined && event.responseErrorReason === undefined ? 'Request' : 'Response'
}

function wants({ patterns }: Filter, event: Paused): boolean {
  return patterns.some(
    ({ urlPattern = '*', resourceType = event.resourceType, requestStage = 'Request' }) =>
      requestStage === stageOf(event) &&
      resourceType === event.resourceType &&
      matchesGlob(urlPattern, event.request.url),
  )
}

/**
 * The `Fetch` domain for several virtual sessions on one real one. As with Chrome's own sessions, a request
 * passes each that wants it in turn. The host's comes last, so that its site rules see the final address.
 */
export class Interception {
  readonly #filtersBySession = new Map<VirtualSession, Filter>()
  readonly #passagesById = new Map<unknown, Passage>()
  readonly #challengedById = new Map<unknown, VirtualSession>()
  /** Who asked, with `interceptResponse`, to see a request's response. */
  readonly #followersById = new Map<unknown, VirtualSession>()

  constructor(private readonly send: SendReal) {}

  handle({ session, method, params, respond }: Command): void {
    if (method === 'Fetch.enable') return this.#enable(session, params, respond)
    if (method === 'Fetch.disable') return this.leave(session, respond)
    const passage = this.#passagesById.get(params.requestId)
    const current = passage?.queue[0] ?? this.#challengedById.get(params.requestId)
    if (current !== session) return respond({ error: { code: -32602, message: 'Invalid InterceptionId.' } })
    if (method === 'Fetch.getResponseBody' || method === 'Fetch.takeResponseBodyAsStream')
      return this.send(method, params, respond)
    if (!passage || (method !== 'Fetch.continueRequest' && method !== 'Fetch.continueResponse'))
      return this.#settle(method, params, respond)
    if (params.interceptResponse === true) this.#followersById.set(params.requestId, session)
    this.#advance({ ...passage, changes: { ...passage.changes, ...params }, method }, respond)
  }

  receive(method: string, params: Params): void {
    const sessions = [...this.#filtersBySession].sort(([a], [b]) => Number(a.isHost) - Number(b.isHost))
    const { requestId } = params
    if (method === 'Fetch.authRequired') {
      const [session] = sessions.find(([, filter]) => filter.handleAuthRequests) ?? []
      if (!session) return this.#declineChallenge(requestId)
      this.#challengedById.set(requestId, session)
      return session.emit(method, params)
    }
    const event = params as unknown as Paused
    const follower = this.#followersById.get(requestId)
    this.#followersById.delete(requestId)
    const queue = sessions
      .filter(([session, filter]) => session === follower || wants(filter, event))
      .map(([each]) => each)
    this.#offer({ event, queue, changes: { requestId }, method: 'Fetch.continueRequest' })
  }

  leave(session: VirtualSession, respond?: Respond): void {
    if (!this.#filtersBySession.delete(session)) return respond?.({})
    for (const passage of [...this.#passagesById.values()]) if (passage.queue[0] === session) this.#advance(passage)
    for (const [id, current] of this.#challengedById) if (current === session) this.#declineChallenge(id)
    for (const [id, follower] of this.#followersById) if (follower === session) this.#followersById.delete(id)
    this.#apply(respond)
  }

  #enable(session: VirtualSession, params: Protocol.Fetch.EnableRequest, respond: Respond): void {
    const { patterns = [{}], handleAuthRequests = false } = params
    if (!Array.isArray(patterns)) return respond({ error: { code: -32602, message: 'Invalid parameters' } })
    this.#filtersBySession.set(session, { patterns, handleAuthRequests })
    this.#apply((answer) => {
      if (answer.error) this.leave(session)
      respond(answer)
    })
  }

  #apply(respond?: Respond): void {
    const filters = [...this.#filtersBySession.values()]
    if (filters.length === 0) return this.send('Fetch.disable', {}, respond)
    const patterns = filters.flatMap((filter) => filter.patterns)
    this.send(
      'Fetch.enable',
      { patterns, handleAuthRequests: filters.some((filter) => filter.handleAuthRequests) },
      respond,
    )
  }

  #advance(passage: Passage, respond?: Respond): void {
    const queue = passage.queue.slice(1).filter((session) => this.#filtersBySession.has(session))
    this.#offer({ ...passage, queue }, respond)
  }

  #offer(passage: Passage, respond?: Respond): void {
    const { event, queue, changes, method } = passage
    if (!queue[0]) return this.#settle(method, changes, respond)
    this.#passagesById.set(event.requestId, passage)
    const request = { ...event.request, url: changes.url ?? event.request.url }
    queue[0].emit('Fetch.requestPaused', { ...event, request })
    respond?.({})
  }

  /** Lets go of a request. If Chrome refuses the command's parameters, the request is still its session's to settle. */
  #settle(method: string, params: Params, respond?: Respond): void {
    const id = params.requestId
    const passage = this.#passagesById.get(id)
    this.#passagesById.delete(id)
    this.#challengedById.delete(id)
    this.send(method, params, (answer) => {
      const isStillPaused = answer.error && !answer.error.message.includes('InterceptionId')
      if (isStillPaused && passage?.queue[0]?.closed === false) this.#passagesById.set(id, passage)
      respond?.(answer)
    })
  }

  #declineChallenge(requestId: unknown): void {
    this.#settle('Fetch.continueWithAuth', { requestId, authChallengeResponse: { response: 'Default' } })
  }
}
