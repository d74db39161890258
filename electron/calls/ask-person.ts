// The tool `ask_person`. Its request for help stays up from one call to the next.
import { once } from 'node:events'
import type { HelpAnswer } from '../../shared/api'
import { DEFAULT_CONTEXT } from '../../shared/literals'
import { messageOf } from '../../shared/refusal'
import type { Pool } from '../sessions/pool'
import { topicOf } from '../state/inbox'
import { tabsOf } from '../state/owners'
import { settlesWithin } from '../system/deadline'

const TOPIC = 'help'
const STILL_WAITING = { text: 'The person has not answered: still waiting. Call ask_person again to wait longer.' }

export interface Reply {
  text: string
  isDone?: boolean
  error?: string
}

interface Request {
  owner: string
  caller: object
  reason: string
  replied: Promise<Reply>
  /** The calls that wait for it now. */
  calls: Set<AbortSignal>
  withdrawal: AbortController
}

function inWords(answer: HelpAnswer): Reply {
  const isDone = answer.outcome === 'done'
  return { text: `The person ${isDone ? 'is done' : 'declined'}.\n${JSON.stringify(answer)}`, isDone }
}

function unanswered(cause: unknown): Reply {
  const text = `The request for help ended with no answer: ${messageOf(cause)}. Look at the page, and ask again if need be.`
  return { text, error: text }
}

export class PersonAsker {
  readonly #requests = new Set<Request>()

  constructor(private readonly pool: Pool) {}

  async ask(
    { owner, caller }: { owner: string; caller: { session: string } },
    reason: string,
    signal: AbortSignal,
    waitMs: number,
  ): Promise<Reply> {
    const [late] = this.pool.deps.relay.inbox.take(owner, (entry) => topicOf(entry) === TOPIC)
    if (late && 'note' in late.content) return { text: late.content.note }

    const own = [...this.#requests].filter((request) => request.owner === owner)
    // An agent may word its repeat otherwise, which replaces the request.
    for (const request of own) if (request.reason !== reason && request.calls.size === 0) this.#withdraw(request)
    const request = own.find((each) => each.reason === reason) ?? this.#open(owner, caller, reason)
    request.calls.add(signal)
    signal.addEventListener('abort', () => request.calls.delete(signal))
    await settlesWithin(Promise.race([request.replied, once(signal, 'abort')]), waitMs)
    request.calls.delete(signal)
    return this.#requests.has(request) ? STILL_WAITING : request.replied
  }

  withdrawAll(caller: object): void {
    for (const request of this.#requests) if (request.caller === caller) this.#withdraw(request)
  }

  #withdraw(request: Request): void {
    this.#requests.delete(request)
    request.withdrawal.abort()
  }

  #open(owner: string, caller: { session: string }, reason: string): Request {
    const { help, inbox } = this.pool.deps.relay
    const withdrawal = new AbortController()
    const replied = this.#tabOf(owner, caller.session)
      .then((tab) => help.ask(tab, reason, withdrawal.signal))
      .then(inWords, unanswered)
      .then((reply) => {
        if (this.#requests.delete(request) && request.calls.size === 0)
          inbox.note(owner, `About your ask_person call: ${reply.text}`, TOPIC)
        return reply
      })
    const request: Request = { owner, caller, reason, replied, calls: new Set(), withdrawal }
    this.#requests.add(request)
    return request
  }

  /** The owner's current tab. One with no tab at all gets a blank one. */
  async #tabOf(owner: string, key: string): Promise<string> {
    const { store, relay } = this.pool.deps
    const tab = tabsOf(store.state, owner).find(({ selection }) => selection === 'current') ?? relay.currentTab(owner)
    if (tab) return tab.id
    const { browser, placement } = await this.pool.start(key)
    const browserContextId = placement.context === DEFAULT_CONTEXT ? undefined : placement.context
    return (await browser.openTab({ url: 'about:blank', browserContextId, background: true }, owner)).id
  }
}
