import { unescape } from 'node:querystring'
import type { Protocol } from 'devtools-protocol'
import { Refusal } from '../../../shared/refusal'
import type { AuthChallenge, CheckedInput, InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import { runInPage } from '../../browsers/page-script'
import type { Secrets } from '../../browsers/seal/secrets'
import { intercept, type Interception } from '../../rules/interceptor'
import { ignore } from '../../system/deadline'

/** Chrome shows an empty error page behind its own password prompt. */
const isWaitingForPassword = (): boolean => location.protocol === 'chrome-error:' && document.body?.innerText === ''

interface Credentials {
  username: string
  password: string
}

interface Waiting {
  requestId: string
  respond(response: Protocol.Fetch.AuthChallengeResponse): void
  challenge: AuthChallenge
}

const isSameRealm = (a: AuthChallenge, b: AuthChallenge): boolean =>
  a.origin === b.origin && a.realm === b.realm && a.proxy === b.proxy

/** Asks the person for the name and password that a site or a proxy demands. Chrome then remembers them itself. */
export class HttpAuth {
  /** Settles once a challenge would be noticed. */
  readonly ready: Promise<void>
  #markAsked = ignore
  /** Settles at the first challenge. The page answers nothing else until the person has answered that. */
  readonly asked = new Promise<void>((resolve) => (this.#markAsked = resolve))
  #waiting: Waiting[] = []
  /** Requests that were given a password. One that asks again was refused. */
  readonly #answered = new Set<string>()
  #typed: (Credentials & { origin: string }) | undefined
  #interception: Interception | undefined
  #isClosed = false
  readonly #stops: (() => void)[]

  constructor(
    private readonly tab: BrowserTab,
    private readonly secrets: Secrets,
    private readonly tell: (event: InputEvent) => void,
  ) {
    this.ready = this.#intercept()
    this.#stops = [
      tab.on('swapped', () => void this.#intercept()),
      tab.on('navigated', ({ parentId }) => parentId === undefined && this.cancelAll()),
    ]
    this.ready.then(() => this.#askAgainIfWaiting()).catch(ignore)
  }

  /** The question that the person has to answer now. */
  get prompt(): InputEvent | undefined {
    return this.#waiting[0] && { type: 'auth-required', ...this.#waiting[0].challenge }
  }

  /** Takes a name and password out of a typed address, to answer that origin's first challenge with. */
  takeCredentials(address: string): string {
    const url = new URL(address)
    const { origin, username, password } = url
    this.#typed =
      username || password ? { origin, username: unescape(username), password: unescape(password) } : undefined
    url.username = url.password = ''
    return url.href
  }

  answer({ username, password }: CheckedInput<'auth'>): void {
    const asked = this.#waiting[0]?.challenge
    if (!asked) throw new Refusal('conflict', 'The page is not asking for a password. Reload it first.')
    const isCancel = username === undefined && password === undefined
    const answered = this.#waiting.filter(({ challenge }) => isSameRealm(challenge, asked))
    for (const waiting of answered)
      this.#reply(waiting, isCancel ? undefined : { username: username ?? '', password: password ?? '' })
    this.#forget(answered)
  }

  /** For when the person leaves the page or stops it, which ends its requests. */
  cancelAll(): void {
    for (const waiting of this.#waiting) this.#reply(waiting, undefined)
    if (this.#waiting.length > 0) this.#forget(this.#waiting)
  }

  close(): void {
    this.#isClosed = true
    for (const stop of this.#stops) stop()
    // Chrome's own prompt takes them, where there is a window.
    for (const { respond } of this.#waiting.splice(0)) respond({ response: 'Default' })
    void this.#interception?.stop()
  }

  /** Chrome reports a challenge only for a request that it paused, so this takes every request. */
  #intercept(): Promise<void> {
    void this.#interception?.stop()
    this.#interception = intercept(this.tab.session, {
      stage: 'passwords',
      answerChallenge: (event) => new Promise((respond) => this.#challenged(event, respond)),
    })
    return this.#interception.ready
  }

  /** A challenge from before the take-over went to Chrome's own prompt. Only a new request brings it here. */
  async #askAgainIfWaiting(): Promise<void> {
    const { session } = this.tab
    if ((await runInPage(session, isWaitingForPassword, [])) && !this.#isClosed) await session.send('Page.reload')
  }

  #challenged({ requestId, authChallenge }: Protocol.Fetch.AuthRequiredEvent, respond: Waiting['respond']): void {
    const { origin, realm, source } = authChallenge
    const proxy = source === 'Proxy'
    const refused = this.#answered.has(`${requestId} ${proxy}`)
    const waiting = { respond, requestId, challenge: { origin, realm, proxy, refused } }
    if (!proxy && this.#typed?.origin === origin) {
      const { username, password } = this.#typed
      this.#typed = undefined
      return this.#reply(waiting, { username, password })
    }
    this.#markAsked()
    if (this.#waiting.push(waiting) === 1) this.tell({ type: 'auth-required', ...waiting.challenge })
  }

  #reply({ respond, requestId, challenge }: Waiting, credentials: Credentials | undefined): void {
    if (credentials) this.#answered.add(`${requestId} ${challenge.proxy}`)
    if (credentials) this.secrets.enterBasic(this.tab.id, credentials.username, credentials.password)
    respond({ response: credentials ? 'ProvideCredentials' : 'CancelAuth', ...credentials })
  }

  #forget(done: Waiting[]): void {
    this.#waiting = this.#waiting.filter((waiting) => !done.includes(waiting))
    this.tell(this.prompt ?? { type: 'auth-ended' })
  }
}
