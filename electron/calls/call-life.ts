// A tool call's life, as a pure state machine. `calls.ts` runs it; docs/architecture.md draws it.
import type { ToolReport } from '../../shared/lease'
import type { ApprovalOutcome } from '../../shared/steering'

export type Phase = 'received' | 'waiting' | 'running' | 'answered' | 'cancelled' | 'given-up'

/** Something that ends a call from outside. */
export type Cut = 'deleted' | 'stopped' | 'browser-gone' | 'killed'

export interface Call {
  phase: Phase
  isReadOnly: boolean
  isCancelled?: boolean
  isStarting?: boolean
  /** The id of the session's placement that was started for it. */
  placement?: string
  /** Its browser did not start, or its tool could not be run. */
  failure?: string
  cut?: Cut
  /** Since it came, the person has taken its page elsewhere. */
  isPageChanged?: boolean
  /** Since it came, one of its owner's tabs has gone to another owner, or to none. */
  hasLostTab?: boolean
  /** The approvals that were asked for while it ran, each with its outcome once it has one. */
  approvals: Record<string, { what: string; outcome: ApprovalOutcome | null }>
  /** `text` is the result of a tool that the host runs itself. */
  report?: ToolReport & { text?: string }
}

/** What a call's next step depends on, besides the call itself. */
export interface Surroundings {
  /** The id of the session's placement now. */
  placement: string | undefined
  /** Why its owner may not act now. */
  reasonToWait: string | undefined
  /** An earlier call of its owner has not begun to run. */
  isBehindAnother: boolean
  /** Its agent program is about to give up on it. */
  isOverdue: boolean
}

export interface Outcome {
  phase: 'answered' | 'cancelled' | 'given-up'
  isError: boolean
  /** In place of the tool's own result. */
  text?: string
}

export type Step =
  | { type: 'start-browser' | 'run-tool' | 'refuse-approvals' }
  | { type: 'wait'; reason: string }
  | { type: 'end'; outcome: Outcome }

const KEEP_WAITING = 'Do not work around this. Call the same tool again: the call waits until you may go on.'
const UNSURE = 'so it may or may not have taken effect'

const CUTS: Record<Cut, string> = {
  deleted: 'A person deleted your session, which ended this call. Your next call starts a new session.',
  stopped: `The session was stopped while this call ran, ${UNSURE}. Its saved tabs reopen with your next call.`,
  'browser-gone': `The browser went away while this call ran, ${UNSURE}. Your next call starts it again.`,
  killed: `A person disconnected you while this call ran, ${UNSURE}.`,
}

export const hasEnded = ({ phase }: Call): boolean => phase !== 'received' && phase !== 'waiting' && phase !== 'running'

const end = (outcome: Outcome): Step => ({ type: 'end', outcome })
const fail = (text: string): Step => end({ phase: 'answered', isError: true, text })

/** The one outcome of a call whose tool has ended. The person's decision comes first, then what cut the tool short. */
function afterTool(call: Call, report: NonNullable<Call['report']>, reasonToWait: string | undefined): Step {
  const outcomes = Object.values(call.approvals).map(({ outcome }) => outcome)
  const isRefused = outcomes.some((outcome) => outcome !== 'allowed' && outcome !== 'withdrawn')
  if (report.error === undefined) return end({ phase: 'answered', isError: isRefused, text: report.text })
  if (isRefused) return fail('The action was not done.')
  if (report.hasTimedOut && outcomes.includes('allowed')) {
    const text =
      'The allowed action was done, so do not repeat it. The tool timed out while the person decided: any later step of this call did not run. Take a new snapshot.'
    return end({ phase: 'answered', isError: false, text })
  }
  if (call.hasLostTab) return fail(`A tab of yours changed hands while this call ran, ${UNSURE}. List your tabs.`)
  if (reasonToWait) return fail(`${reasonToWait} This call may have been cut short. ${KEEP_WAITING}`)
  return end({ phase: 'answered', isError: true, text: report.text })
}

function whileRunning(call: Call, { reasonToWait, isOverdue }: Surroundings): Step | null {
  // Playwright's own time limit is far shorter than the person's, so the call stays open after its tool has ended.
  const open = Object.values(call.approvals).flatMap(({ what, outcome }) => (outcome ? [] : what))
  if (open.length === 0) return call.report ? afterTool(call, call.report, reasonToWait) : null
  if (isOverdue) return { type: 'refuse-approvals' }
  return { type: 'wait', reason: `Waiting for the person's approval: ${open.join('; ')}` }
}

function beforeRunning(call: Call, { placement, reasonToWait, isBehindAnother, isOverdue }: Surroundings): Step | null {
  const canStart = !isBehindAnother && !call.isStarting
  // Only a started session shows which of its tabs the person has.
  if (canStart && call.placement === undefined) return { type: 'start-browser' }
  // The call was chosen for the page as it was.
  if (!call.isReadOnly && !reasonToWait && call.isPageChanged)
    return fail(
      'Nothing was done: while this call waited, a person had your tab and went to another page. Take a new snapshot, and decide again.',
    )
  if (!call.isReadOnly && call.hasLostTab)
    return fail(
      'Nothing was done: while this call waited, a tab of yours changed hands. List your tabs, and decide again.',
    )
  if (reasonToWait && isOverdue)
    return end({ phase: 'given-up', isError: true, text: `${reasonToWait} This call did nothing. ${KEEP_WAITING}` })
  if (reasonToWait) return { type: 'wait', reason: reasonToWait }
  if (!canStart) return null
  return { type: call.placement === placement ? 'run-tool' : 'start-browser' }
}

/** Null while the call waits for a step that is under way, and once it has ended. */
export function nextStep(call: Call, surroundings: Surroundings): Step | null {
  if (hasEnded(call)) return null
  if (call.isCancelled) return end({ phase: 'cancelled', isError: true, text: 'The call was cancelled.' })
  if (call.cut) return fail(CUTS[call.cut])
  if (call.failure !== undefined) return fail(call.failure)
  return call.phase === 'running' ? whileRunning(call, surroundings) : beforeRunning(call, surroundings)
}

/** The call's phase once this step has begun. */
export function phaseAfter({ phase }: Call, step: Step | null): Phase {
  if (step?.type === 'end') return step.outcome.phase
  if (step?.type === 'run-tool') return 'running'
  if (phase !== 'received' && phase !== 'waiting') return phase
  return step?.type === 'wait' ? 'waiting' : 'received'
}
