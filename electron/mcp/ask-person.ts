// Tabyard's own tool. The host runs it: see calls/ask-person.ts.
import type { ToolCall } from '../../shared/lease'

export const ASK_PERSON = {
  name: 'ask_person',
  description:
    'Ask the person at this computer to do something in the current tab that you cannot or should not: sign in, enter a code, solve a captcha, approve a payment. Open the page first. Waits for their answer. If it returns "still waiting", call it again.',
  inputSchema: {
    type: 'object',
    properties: {
      reason: { type: 'string', description: 'What you need them to do, in one sentence.' },
      waitSeconds: { type: 'number', description: 'Return after this long. By default it waits as long as it can.' },
    },
    required: ['reason'],
  },
  annotations: { title: 'Ask the person', readOnlyHint: true, openWorldHint: false },
}

export function helpIn({ reason, waitSeconds }: Record<string, unknown>): ToolCall['help'] {
  if (typeof reason !== 'string' || !reason.trim())
    throw new Error('ask_person needs a "reason": what the person is to do.')
  return { reason: reason.slice(0, 10_000), waitSeconds: typeof waitSeconds === 'number' ? waitSeconds : undefined }
}
