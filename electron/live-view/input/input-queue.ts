import type { CheckedInput } from '../../../shared/watch'
import { settlesWithin } from '../../system/deadline'

/** A page answers no input while it shows a dialog or runs a long script, and "back" must still get through. */
const ANSWER_TIMEOUT_MS = 1000

function isMotion(message: CheckedInput): boolean {
  return message.type === 'wheel' || (message.type === 'mouse' && message.action === 'move')
}

/** One message with the effect of both, if they can be merged. */
function merge(first: CheckedInput, second: CheckedInput): CheckedInput | undefined {
  if (first.type === 'wheel' && second.type === 'wheel' && first.modifiers === second.modifiers)
    return { ...second, deltaX: first.deltaX + second.deltaX, deltaY: first.deltaY + second.deltaY }
  return first.type === 'mouse' && second.type === 'mouse' && isMotion(first) && isMotion(second) ? second : undefined
}

/**
 * Orders the person's input. Chrome keeps the order within one device only, so a key waits for the click before it.
 * Nothing waits for motion, and motion that the page cannot keep up with is merged.
 */
export class InputQueue {
  readonly #waiting: CheckedInput[] = []
  #motions = 0
  #actions = 0
  #device: string | undefined

  /** `perform` must not reject. */
  constructor(private readonly perform: (message: CheckedInput) => Promise<void>) {}

  push(message: CheckedInput): void {
    let merged: CheckedInput | undefined
    for (let index = this.#waiting.length - 1; index >= 0 && !merged; index--) {
      const earlier = this.#waiting[index] as CheckedInput
      if (!isMotion(earlier)) break
      if ((merged = merge(earlier, message))) this.#waiting.splice(index, 1)
    }
    this.#waiting.push(merged ?? message)
    this.#advance()
  }

  clear(): void {
    this.#waiting.length = 0
  }

  #mayStart(message: CheckedInput): boolean {
    // A drag ends where its last move did, so a move goes at once when a release is behind it.
    if (isMotion(message)) return this.#motions === 0 || !this.#waiting.every(isMotion)
    return (
      this.#actions === 0 || (message.type === this.#device && (message.type === 'key' || message.type === 'mouse'))
    )
  }

  #advance(): void {
    for (let next = this.#waiting[0]; next && this.#mayStart(next); next = this.#waiting[0]) {
      this.#waiting.shift()
      const motion = isMotion(next)
      const count = (step: number): void => void (motion ? (this.#motions += step) : (this.#actions += step))
      if (!motion) this.#device = next.type
      count(1)
      void settlesWithin(this.perform(next), ANSWER_TIMEOUT_MS).then(() => {
        count(-1)
        this.#advance()
      })
    }
  }
}
