const STATUS = {
  'bad-request': 400,
  unauthorized: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  'too-many': 429,
  internal: 500,
  unavailable: 503,
} as const

export type RefusalCode = keyof typeof STATUS

/** A message may quote what the caller sent, which can be of any length. */
const MESSAGE_LENGTH = 4000
const NAMED_FAULTS = 10

/** An error meant for the caller: its message names the cause and the remedy. */
export class Refusal extends Error {
  readonly status: (typeof STATUS)[RefusalCode]

  constructor(
    readonly code: RefusalCode,
    message: string,
  ) {
    super(message.length > MESSAGE_LENGTH ? `${message.slice(0, MESSAGE_LENGTH)}…` : message)
    this.status = STATUS[code]
  }
}

/** The body of every failed HTTP request. */
export interface ErrorBody {
  error: { code: RefusalCode; message: string }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The first faults of a long list, and a sentence that counts the rest. */
export function firstFew(faults: string[]): string[] {
  const more = faults.length - NAMED_FAULTS
  return more > 1 ? [...faults.slice(0, NAMED_FAULTS), `And ${more.toLocaleString('en')} more.`] : faults
}
