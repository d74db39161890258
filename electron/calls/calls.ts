// Runs the machine of `call-life.ts` for each tool call of every `tabyard mcp`.
import type { Answer, ToolCall } from '../../shared/lease'
import { messageOf } from '../../shared/refusal'
import { clip } from '../../shared/words'
import type { Relay } from '../relay/relay'
import type { State } from '../state/model'
import { tabsOf } from '../state/owners'
import { reasonToQueue } from '../state/remote-sessions'
import { leaseOfClient } from '../state/session-usage'
import type { Change, Store } from '../state/store'
import type { LiveSettings } from '../system/live-settings'
import { answerOf } from './answer'
import { hasEnded, nextStep, phaseAfter, type Call, type Cut, type Outcome, type Step } from './call-life'
import type { CallSteps, Caller, Job } from './call-steps'
import { followOwners } from './notes'

/** A waiting call reports progress this often, which keeps some programs waiting too. */
const PROGRESS_MS = 10_000
/** Many MCP clients give up on a call after a minute. */
const ASK_MS = 45_000

interface OpenCall extends Job {
  call: Call
  /** By `performance.now`. */
  receivedAt: number
  /** Whether it keeps its session from resting. One that waits for the person does not. */
  isCounted: boolean
  progress?: { reason: string; deadline: number; timer: NodeJS.Timeout }
  ending: AbortController
  answer(answer: Answer): void
}

interface Deps {
  store: Store
  settings: LiveSettings
  relay: Relay
  steps: Pick<CallSteps, 'ownerOf' | 'startBrowser' | 'runTool' | 'finish'>
}

export class Calls {
  /** In the order that they came. */
  readonly #open = new Set<OpenCall>()
  #isAdvancing = false
  #isStale = false

  constructor(private readonly deps: Deps) {
    const { store, relay } = deps
    // First, so that a call that a change ends has that change's note in its answer.
    followOwners(store, relay, {
      onPageChanged: (owner) => this.#update(this.#of(owner), { isPageChanged: true }),
      runningTools: (owner) => this.#running(owner).map(({ request }) => request.tool),
    })
    store.react((change) => this.#follow(change))
    relay.on('killed', (owner, _, client) => {
      const own = this.#running(owner).filter(({ caller }) => leaseOfClient(client) === caller.lease)
      this.#update(own, { cut: 'killed' })
    })
    relay.on('approval', ({ id, owner, what }, outcome) => {
      for (const { call } of this.#running(owner))
        if (!outcome || id in call.approvals) call.approvals = { ...call.approvals, [id]: { what, outcome } }
      this.#advance()
    })
  }

  /** Settles once, with the call's one outcome and all that its owner has missed. */
  receive(caller: Caller, request: ToolCall): Promise<Answer> {
    const owner = this.deps.steps.ownerOf(caller, request)
    for (const note of request.notes) this.deps.relay.inbox.note(owner, note)
    return new Promise((answer) => {
      const call: Call = { phase: 'received', isReadOnly: request.isReadOnly, approvals: {} }
      const receivedAt = performance.now() - request.waitedMs
      const ending = new AbortController()
      this.#open.add({ caller, request, owner, call, receivedAt, isCounted: false, ending, answer })
      this.#advance()
    })
  }

  /** Cancels one of the caller's calls, or with no id all of them. */
  cancel(caller: Caller, id?: string): void {
    const own = [...this.#open].filter((open) => open.caller === caller && open.request.id === (id ?? open.request.id))
    this.#update(own, { isCancelled: true })
  }

  #of(owner: string | null | undefined): OpenCall[] {
    return [...this.#open].filter((open) => open.owner === owner)
  }

  #running(owner: string | null): OpenCall[] {
    return this.#of(owner).filter(({ call }) => call.phase === 'running')
  }

  #update(calls: OpenCall[], values: Partial<Call>): void {
    for (const { call } of calls) Object.assign(call, values)
    this.#advance()
  }

  #follow({ tabs, after: state }: Change): void {
    if (this.#open.size === 0) return
    for (const { before, after } of tabs)
      if (after && before?.owner !== after.owner) for (const { call } of this.#of(before?.owner)) call.hasLostTab = true
    for (const open of this.#open) open.call.cut ??= cutOf(state, open)
    this.#advance()
  }

  /** Takes each call's next step. A step changes the state, which asks for another pass. */
  #advance(): void {
    this.#isStale = true
    if (this.#isAdvancing) return
    this.#isAdvancing = true
    try {
      while (this.#isStale) {
        this.#isStale = false
        for (const open of this.#open) this.#take(open, this.#nextStep(open))
      }
    } finally {
      this.#isAdvancing = false
    }
  }

  #nextStep(open: OpenCall): Step | null {
    const { call, owner, caller, request } = open
    const { state } = this.deps.store
    const inLine = this.#of(owner).filter((other) => other.call.phase !== 'running' && !other.request.help)
    return nextStep(call, {
      placement: state.sessions.get(caller.session)?.placement?.id,
      // A request for help is for the person, so it need not wait for them.
      reasonToWait: (request.help ? undefined : this.#reasonToWait(owner)) ?? reasonToQueue(state, caller.session),
      isBehindAnother: inLine.indexOf(open) > 0,
      isOverdue: performance.now() >= (open.progress?.deadline ?? Infinity),
    })
  }

  /** Any of its tabs counts, since the server reads the title of each one in every call. */
  #reasonToWait(owner: string): string | undefined {
    const { store, relay } = this.deps
    const tabs = [undefined, ...tabsOf(store.state, owner).map(({ id }) => id)]
    return tabs.map((tab) => relay.gate.reasonToWait(owner, tab)).find((reason) => reason !== undefined)
  }

  /** Just before its agent program gives up, unless the person has chosen `holdTimeoutMs`. */
  #deadlineOf({ call, request: { patienceMs, help }, receivedAt }: OpenCall): number {
    const { settings } = this.deps
    const chosen = settings.isChosen('holdTimeoutMs') ? settings.current.holdTimeoutMs : undefined
    if (help)
      return (
        receivedAt +
        Math.min(patienceMs ?? Math.max(chosen ?? 0, ASK_MS), Math.max(help.waitSeconds ?? Infinity, 1) * 1000)
      )
    // An approval has a time limit of its own, which is the chosen one.
    if (call.phase === 'running') return chosen ? Infinity : receivedAt + (patienceMs ?? Infinity)
    return receivedAt + (chosen ?? patienceMs ?? settings.current.holdTimeoutMs)
  }

  #take(open: OpenCall, step: Step | null): void {
    const { store, relay, steps } = this.deps
    const { call, caller, request } = open
    call.phase = phaseAfter(call, step)
    const isCounted = call.phase === 'received' || call.phase === 'running'
    if (isCounted !== open.isCounted) {
      open.isCounted = isCounted
      store.dispatch({ type: 'calls-counted', lease: caller.lease, by: isCounted ? 1 : -1 })
    }
    const isAsking = request.help && call.phase === 'running'
    this.#showWait(
      open,
      step?.type === 'wait' ? step.reason : isAsking ? "Waiting for the person's answer." : undefined,
    )

    const report = (values: Partial<Call>): void => void (hasEnded(call) || this.#update([open], values))
    const fail = (error: unknown): void => report({ failure: messageOf(error) })
    if (step?.type === 'end') return this.#end(open, step.outcome)
    if (step?.type === 'refuse-approvals') return relay.approvals.expire(open.owner)
    if (step?.type === 'start-browser') {
      call.isStarting = true
      steps.startBrowser(open).then((placement) => report({ isStarting: false, placement }), fail)
    }
    if (step?.type === 'run-tool') {
      // The next in line may go now.
      this.#isStale = true
      relay.approvals.forgetRefusals(open.owner)
      relay.emit('tool', open.owner, clip(request.tool, 80), { call: request.id, target: request.target })
      const waitMs = request.help ? this.#deadlineOf(open) - performance.now() : 0
      steps.runTool(open, open.ending.signal, waitMs).then((result) => report({ report: result }), fail)
    }
  }

  /** Tells the agent program what the call waits for, and looks at the call again at its deadline. */
  #showWait(open: OpenCall, reason: string | undefined): void {
    if (open.progress?.reason === reason) return
    clearTimeout(open.progress?.timer)
    open.progress = undefined
    if (reason === undefined) return
    open.caller.progress(open.request.id, reason)
    const ring = (): void => {
      this.#advance()
      if (open.progress?.timer !== timer) return
      open.progress = undefined
      this.#showWait(open, reason)
    }
    const deadline = this.#deadlineOf(open)
    const timer = setTimeout(ring, Math.ceil(Math.max(1, Math.min(deadline - performance.now(), PROGRESS_MS))))
    open.progress = { reason, deadline, timer }
  }

  #end(open: OpenCall, outcome: Outcome): void {
    const { relay, steps } = this.deps
    const { call, owner, request } = open
    this.#open.delete(open)
    this.#isStale = true
    open.ending.abort()
    steps.finish(open, call.report, outcome)
    if (Object.values(call.approvals).some((approval) => !approval.outcome)) relay.approvals.expire(owner)

    const error = outcome.isError ? (outcome.text ?? call.report?.error) : undefined
    if (outcome.phase === 'given-up') relay.emit('waited-too-long', owner, undefined, request.tool)
    else if (outcome.phase === 'cancelled') relay.emit('tool-ended', owner, { call: request.id, outcome: 'cancelled' })
    else relay.emit('tool-ended', owner, { call: request.id, outcome: outcome.isError ? 'failed' : 'ok', error })
    // Nobody reads a cancelled call's answer. One that only waited is about to be repeated, and the notes are for then.
    const entries = relay.inbox.take(
      owner,
      ({ content }) => outcome.phase === 'answered' || (outcome.phase === 'given-up' && 'text' in content),
    )
    open.answer(answerOf(outcome, entries))
  }
}

function cutOf({ sessions, clients }: State, { call, caller, owner }: OpenCall): Cut | undefined {
  const session = sessions.get(caller.session)
  if (!session || session.goal === 'deleted') return 'deleted'
  if (call.phase !== 'running') return undefined
  // A stop saves first, and may fail. It is certain once it has disconnected the owner.
  if (session.phase === 'stopping' && [...clients.values()].every((client) => client.owner !== owner)) return 'stopped'
  return session.placement?.id === call.placement ? undefined : 'browser-gone'
}
