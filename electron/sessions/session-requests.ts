import { randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { isName, NAME_RULE } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { SessionRequest } from '../../shared/sessions'
import { newSessionColor } from '../state/colors'
import type { Session, SessionKind } from '../state/model'
import { flagOf, hasOwnChrome, hasOwnLogins, isSameKind, kindFor } from '../state/session-kind'
import { STOPPED } from '../state/session-life'
import { isLeased } from '../state/session-usage'
import { suffixFor } from '../system/key-suffix'
import type { PoolDeps } from './deps'
import { writeMarker } from './registry'

export type Origin = Pick<Session, 'madeFor' | 'madeWithAgentToken'>

interface PoolActions {
  isSeeded(key: string): boolean
  /** Settles when the session has no step under way. */
  settled(key: string): Promise<unknown>
  stop(key: string): Promise<unknown>
}

export function checkKey(key: string): void {
  // A URL cannot name the last two.
  if (isName(key) && key !== '.' && key !== '..') return
  throw new Refusal('bad-request', `${JSON.stringify(key.slice(0, 200))} is not a session key. A key is ${NAME_RULE}`)
}

const launchSettingsIn = ({ settings = {} }: Pick<SessionRequest, 'settings'>): [string, unknown][] =>
  Object.entries(settings).filter(([name]) => name !== 'parkAfterMinutes')

/** Turns what an agent asks for, such as a mode or a template, into a new or a changed session. */
export class SessionRequests {
  constructor(
    private readonly deps: PoolDeps,
    private readonly pool: PoolActions,
  ) {}

  /** Begins whatever must end before the request can apply, and returns the wait for that; null if nothing must. */
  clearWayFor(request: SessionRequest, { madeWithAgentToken }: Origin): Promise<unknown> | null {
    const { store, relay } = this.deps
    const { key, proxy } = request
    const known = store.state.sessions.get(key)
    const wanted = { kind: this.#kindFor(request) }
    if (proxy && !hasOwnLogins(wanted)) {
      throw new Refusal(
        'conflict',
        `The proxy cannot be used with ${flagOf(wanted)}, since that Chrome is not this session's alone. Nothing is sent around it. Drop ${flagOf(wanted)} or the proxy.`,
      )
    }
    if (madeWithAgentToken && launchSettingsIn(request).length > 0)
      throw new Refusal('forbidden', "Only the host's own machine can choose how Chrome is launched.")
    if (!known) return store.state.clients.has(key) ? relay.vacate(key) : null
    if (known.goal === 'deleted') return this.pool.settled(key)
    if (madeWithAgentToken && !known.madeWithAgentToken) {
      throw new Refusal(
        'forbidden',
        `The session ${key} belongs to the host's own machine. Choose another key with --key.`,
      )
    }
    const isSameMode = isSameKind(wanted, known)
    if (isSameMode && isDeepStrictEqual(this.#proxyAfter(known, proxy), known.proxy ?? null)) return null
    if (isLeased(store.state, key)) {
      const ofMode = hasOwnChrome(known) ? 'with a Chrome of its own' : `with ${flagOf(known)}`
      const how = isSameMode ? `with ${known.proxy ? 'another' : 'no'} proxy` : ofMode
      throw new Refusal(
        'conflict',
        `The session ${key} is in use ${how}. Start this one alike, or give it another --key.`,
      )
    }
    return known.phase === 'stopped' && known.goal !== 'running' ? null : this.pool.stop(key)
  }

  /** Call it in the tick in which `clearWayFor` returned null. */
  apply(request: SessionRequest, origin: Origin): void {
    const known = this.deps.store.state.sessions.get(request.key)
    if (known) this.#update(known, request)
    else this.#create(request, origin)
  }

  #kindFor(request: SessionRequest): SessionKind {
    return kindFor(this.deps.store.state, request, this.deps.settings.current.overflowRemote)
  }

  /** An agent that names no proxy joins one that is in use, and takes none from an agent that has gone. */
  #proxyAfter(known: Session, asked: SessionRequest['proxy']): SessionRequest['proxy'] {
    const keeps = asked === undefined || (asked === null && isLeased(this.deps.store.state, known.key))
    return keeps ? (known.proxy ?? null) : asked
  }

  #create(request: SessionRequest, origin: Origin): void {
    const { key, name, template, fresh = false } = request
    const { home, store, log } = this.deps
    const session: Session = {
      ...origin,
      suffixes: [suffixFor(request)],
      ...STOPPED,
      key,
      name: key,
      givenName: name || undefined,
      chatName: request.chatName,
      isNamedForWork: request.isNamedForWork ?? false,
      repository: request.repository,
      kind: this.#kindFor(request),
      color: request.color ?? newSessionColor(store.state, key),
      settings: request.settings,
      secret: randomBytes(24).toString('hex'),
      project: request.project ?? null,
      branch: request.branch ?? null,
      template: template ?? null,
      fresh,
      headless: request.headless,
      display: request.display,
      proxy: request.proxy,
      lastUsedAt: Date.now(),
      savedTabs: [],
      reapAt: null,
    }
    writeMarker(home, session)
    store.dispatch({ type: 'session-created', session })
    log.info({ session: key, mode: session.kind.mode }, 'session created')
  }

  #update(known: Session, request: SessionRequest): void {
    const { store } = this.deps
    const { key, name, project, branch, template, fresh, headless, display } = request
    const isSeedChosen = (template !== undefined || fresh) && !this.pool.isSeeded(key)
    const values = {
      kind: this.#kindFor(request),
      givenName: name || known.givenName,
      ...(request.isNamedForWork && { isNamedForWork: true, chatName: request.chatName ?? known.chatName }),
      headless: headless ?? (isLeased(store.state, key) ? known.headless : undefined),
      display: display ?? known.display,
      color: request.color ?? known.color,
      settings: request.settings ?? known.settings,
      proxy: this.#proxyAfter(known, request.proxy),
      ...(project !== undefined && { project, branch: branch ?? null, repository: request.repository }),
      ...(isSeedChosen && { template: template ?? null, fresh: fresh ?? false }),
    }
    const launch = launchSettingsIn(request)
    if (known.phase !== 'stopped' && launch.length > 0 && !isDeepStrictEqual(launch, launchSettingsIn(known))) {
      const note = `This session's Chrome was running already, so the options for its launch apply after \`tabyard stop ${key}\`.`
      this.deps.relay.inbox.note(key, note, 'launch')
    }
    store.dispatch({ type: 'session-changed', key, values })
  }
}
