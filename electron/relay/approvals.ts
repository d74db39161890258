import { Refusal } from '../../shared/refusal'
import type { Approval, ApprovalAnswer, ApprovalOutcome } from '../../shared/steering'
import type { Store } from '../state/store'
import { approvalsIn } from '../state/waits'
import type { Emit } from './events'
import type { Inbox } from './inbox'
import type { Waits } from './waits'

/** A denied action that is repeated within this time is a library's retry. Each repeat starts the time again. */
const RETRY_MS = 3000

export type Question = Omit<Approval, 'id' | 'at'>

export interface Decision {
  outcome: ApprovalOutcome
  note?: string
}

const keyOf = ({ owner, tab, what }: Question): string => JSON.stringify([owner, tab, what])

/** The actions that wait for the person's approval. Whatever is not allowed in time is refused. */
export class ApprovalDesk {
  readonly #refusalsByKey = new Map<string, { owner: string | null; decision: Decision; until: number }>()

  constructor(
    private readonly store: Store,
    private readonly waits: Waits,
    private readonly inbox: Inbox,
    private readonly emit: Emit,
    private readonly timeoutMs: () => number,
  ) {}

  /** `isStillThere` is asked after an Allow. Aborting `signal` withdraws the question. */
  async ask(question: Question, signal: AbortSignal, isStillThere = async () => true): Promise<Decision> {
    const refusal = this.#refusalsByKey.get(keyOf(question))
    if (refusal && performance.now() < refusal.until) return this.#remember(question, refusal.decision)
    if (signal.aborted) return { outcome: 'withdrawn' }
    const { owner, tab, what: text } = question
    let approval!: Approval
    const waiting = this.waits.ask<Decision>(
      { kind: 'approval', owner, tab, text },
      {
        signal,
        timeoutMs: this.timeoutMs(),
        details: ({ id, at }) => ({ approval: (approval = { ...question, id, at }) }),
      },
    )
    this.emit('approval', approval, null)
    const ending = await waiting
    if (ending.how !== 'answered')
      return this.#end(approval, { outcome: ending.how === 'expired' ? 'unanswered' : 'withdrawn' })
    const { answer } = ending
    if (answer.outcome !== 'allowed') return this.#end(approval, answer)
    const isThere = await isStillThere().catch(() => false)
    return this.#end(approval, { ...answer, outcome: signal.aborted ? 'withdrawn' : isThere ? 'allowed' : 'changed' })
  }

  waiting(id: string): Approval {
    const approval = this.store.state.waits.get(id)?.approval
    if (approval) return approval
    throw new Refusal(
      'not-found',
      `No approval ${id} waits. It was answered or has ended; \`tabyard approvals\` lists the others.`,
    )
  }

  answer(id: string, { allow, note }: ApprovalAnswer): void {
    this.waits.end(this.waiting(id).id, { how: 'answered', answer: { outcome: allow ? 'allowed' : 'denied', note } })
  }

  /** Refuses what the owner waits for, as if its time had run out. */
  expire(owner: string): void {
    for (const each of approvalsIn(this.store.state))
      if (each.owner === owner) this.waits.end(each.id, { how: 'expired' })
  }

  /** An agent's next tool call is its own decision and no retry, so it asks again. */
  forgetRefusals(owner: string): void {
    for (const [key, refusal] of this.#refusalsByKey) if (refusal.owner === owner) this.#refusalsByKey.delete(key)
  }

  /** Withdraws what was asked for a page that has gone. */
  withdrawOn(tab: string): void {
    for (const each of approvalsIn(this.store.state))
      if (each.tab === tab) this.waits.end(each.id, { how: 'withdrawn' })
  }

  #end(approval: Approval, decision: Decision): Decision {
    const { owner, tab, what } = approval
    const { outcome, note = '' } = decision
    if (owner !== null) this.inbox.post(owner, { text: note, tab, element: null, approval: { what, outcome } })
    if (outcome === 'changed') {
      const message = `${what}: you allowed this, but that control was no longer there, so nothing was clicked.`
      this.store.dispatch({ type: 'notice-posted', notice: { id: 'approval-changed', message, at: Date.now() } })
    }
    this.emit('approval', approval, outcome)
    return outcome === 'denied' || outcome === 'unanswered' ? this.#remember(approval, decision) : decision
  }

  #remember(question: Question, decision: Decision): Decision {
    const now = performance.now()
    for (const [key, { until }] of this.#refusalsByKey) if (until < now) this.#refusalsByKey.delete(key)
    this.#refusalsByKey.set(keyOf(question), { owner: question.owner, decision, until: now + RETRY_MS })
    return decision
  }
}
