// The host's only user of CDP's `Fetch` domain. Chrome keeps one set of patterns for each CDP session, so two users that
// each enabled it would switch each other off.
import { setMaxListeners } from 'node:events'
import type { Protocol } from 'devtools-protocol'
import type { CdpSession } from '../browsers/connection'
import { ignore } from '../system/deadline'

/** The order in which checks are asked about a request. The first verdict stands. */
const STAGES = ['home', 'site-rules', 'ask-first', 'restore', 'passwords'] as const

export type PausedRequest = Protocol.Fetch.RequestPausedEvent

export type Verdict =
  { fail: Protocol.Network.ErrorReason } | { fulfill: Omit<Protocol.Fetch.FulfillRequestRequest, 'requestId'> }

export interface RequestCheck {
  stage: (typeof STAGES)[number]
  /** It is asked only about requests of these types, whose addresses start with one of these. By default, about all. */
  resourceTypes?: readonly Protocol.Network.ResourceType[]
  urlPrefixes?: readonly string[]
  /**
   * The request waits for this. No verdict passes it on to the next check, and an error fails it.
   * `stopped` aborts when the check is stopped or its CDP session closes.
   */
  decide?(request: PausedRequest, stopped: AbortSignal): Verdict | void | Promise<Verdict | void>
  /** Answers a site's or a proxy's demand for a password. */
  answerChallenge?(event: Protocol.Fetch.AuthRequiredEvent): Promise<Protocol.Fetch.AuthChallengeResponse>
}

/** Neither promise rejects. */
export interface Interception {
  /** Settles once Chrome pauses the check's requests. */
  ready: Promise<void>
  /** The requests that the check is deciding still get its verdict. */
  stop(): Promise<void>
}

function wants({ resourceTypes, urlPrefixes = [''] }: RequestCheck, { resourceType, request }: PausedRequest): boolean {
  return (resourceTypes?.includes(resourceType) ?? true) && urlPrefixes.some((start) => request.url.startsWith(start))
}

function patternsOf({ resourceTypes, urlPrefixes = [''] }: RequestCheck): Protocol.Fetch.RequestPattern[] {
  return urlPrefixes.flatMap((start) =>
    (resourceTypes ?? [undefined]).map((resourceType) => ({
      urlPattern: `${start.replace(/[*?\\]/g, '\\$&')}*`,
      resourceType,
    })),
  )
}

class Interceptor {
  readonly #stoppersByCheck = new Map<RequestCheck, AbortController>()
  #undecided = 0

  constructor(private readonly session: CdpSession) {
    session.on('Fetch.requestPaused', (event) => this.#whilePaused(this.#decide(event)))
    session.on('Fetch.authRequired', (event) => this.#whilePaused(this.#answer(event)))
    session.on('closed', () => this.#stoppersByCheck.forEach((stopper) => stopper.abort()))
  }

  add(check: RequestCheck): Interception {
    const stopper = new AbortController()
    // Each request that waits listens to it.
    setMaxListeners(0, stopper.signal)
    this.#stoppersByCheck.set(check, stopper)
    const stop = async (): Promise<void> => {
      stopper.abort()
      if (this.#stoppersByCheck.delete(check)) await this.#tellChrome()
    }
    return { ready: this.#tellChrome(), stop }
  }

  /** Disabling `Fetch` would send the paused requests on, so that waits until each has its verdict. */
  #tellChrome(): Promise<void> {
    const checks = [...this.#stoppersByCheck.keys()]
    if (checks.length + this.#undecided === 0) return this.session.send('Fetch.disable').catch(ignore)
    const handleAuthRequests = checks.some((check) => check.answerChallenge !== undefined)
    return this.session.send('Fetch.enable', { patterns: checks.flatMap(patternsOf), handleAuthRequests }).catch(ignore)
  }

  #whilePaused(deciding: Promise<void>): void {
    this.#undecided++
    void deciding.then(() => {
      if (--this.#undecided + this.#stoppersByCheck.size === 0) void this.#tellChrome()
    })
  }

  async #verdictOn(request: PausedRequest): Promise<Verdict | void> {
    for (const stage of STAGES) {
      for (const [check, { signal }] of this.#stoppersByCheck) {
        const verdict = check.stage === stage && wants(check, request) && (await check.decide?.(request, signal))
        if (verdict) return verdict
      }
    }
  }

  async #decide(request: PausedRequest): Promise<void> {
    const { session } = this
    const { requestId } = request
    const verdict = await this.#verdictOn(request).catch((): Verdict => ({ fail: 'Failed' }))
    if (!verdict) session.send('Fetch.continueRequest', { requestId }).catch(ignore)
    else if ('fail' in verdict)
      session.send('Fetch.failRequest', { requestId, errorReason: verdict.fail }).catch(ignore)
    else session.send('Fetch.fulfillRequest', { requestId, ...verdict.fulfill }).catch(ignore)
  }

  async #answer(event: Protocol.Fetch.AuthRequiredEvent): Promise<void> {
    const check = [...this.#stoppersByCheck.keys()].find((each) => each.answerChallenge !== undefined)
    const authChallengeResponse = (await check?.answerChallenge?.(event).catch(ignore)) ?? { response: 'Default' }
    this.session.send('Fetch.continueWithAuth', { requestId: event.requestId, authChallengeResponse }).catch(ignore)
  }
}

const interceptorsBySession = new WeakMap<CdpSession, Interceptor>()

/**
 * Puts a check before the requests of one of the host's CDP sessions: a page's, a frame's, or a whole browser's.
 * Chrome chains the interceptors of different CDP sessions, so an agent's own `route()` is not disturbed. The browser's
 * own session is nearest the network.
 */
export function intercept(session: CdpSession, check: RequestCheck): Interception {
  const interceptor = interceptorsBySession.get(session) ?? new Interceptor(session)
  interceptorsBySession.set(session, interceptor)
  return interceptor.add(check)
}
