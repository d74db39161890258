// Puts a call's outcome and its owner's inbox into words.
import { OUTCOME_WORDS } from '../../shared/approval-words'
import type { Answer } from '../../shared/lease'
import { describeElement } from '../../shared/message-words'
import type { ApprovalOutcome } from '../../shared/steering'
import type { InboxEntry } from '../state/model'
import type { Outcome } from './call-life'

const ADVICE: Record<ApprovalOutcome, string> = {
  allowed: '',
  denied: ' Do not try it another way.',
  unanswered: ' Do not work around this. To ask again, repeat the action.',
  changed: ' Take a new snapshot.',
  withdrawn: '',
}

function describe({ content, wasForSubagent }: InboxEntry): string[] {
  if ('note' in content) return [content.note]
  const { text, element, approval } = content
  const says = wasForSubagent ? 'said to a subagent of yours, which ended before it heard' : 'says'
  const words = text ? [`The person ${says}: ${JSON.stringify(text)}`] : []
  if (!approval) return element ? [...words, describeElement(element)] : words
  const { what, outcome } = approval
  return [`${OUTCOME_WORDS[outcome]}.${ADVICE[outcome]} The action, in the page's words: ${what}`, ...words]
}

export function answerOf({ text, isError }: Outcome, entries: InboxEntry[]): Answer {
  const pictures = entries.flatMap(({ content }) => ('element' in content && content.element?.picture) || [])
  return { notes: entries.flatMap(describe), text, pictures, isError }
}
