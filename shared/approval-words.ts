import type { ApprovalOutcome } from './steering'

/** How an approval ended, as its agent is told. */
export const OUTCOME_WORDS: Record<ApprovalOutcome, string> = {
  allowed: 'The person allowed this, and it was done',
  denied: 'The person denied this, and it was not done',
  unanswered: 'The person did not answer in time, so this was not done',
  changed: 'The person allowed this, but the control was no longer there, so it was not done',
  withdrawn: 'This was not done, as its call or its page ended, or you went on, before the person answered',
}
