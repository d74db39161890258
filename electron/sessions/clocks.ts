// The two clocks that reaping goes by. Neither can be made to run fast by sleep or by setting the time.
import { uptime } from 'node:os'

/** The longest that the awake clock goes without looking, and so the most that one sleep can add to it. */
export const STEP_MS = 30_000
const LATE_MS = 1000

/**
 * Time that the host was awake and waiting. On macOS and Windows even the monotonic clock runs on through sleep,
 * so time is counted in steps, and a step whose alarm comes late counts for nothing.
 */
export class AwakeClock {
  #total = 0
  #readAt: number
  #dueAt = -Infinity
  #alarm: NodeJS.Timeout | undefined

  constructor(private readonly monotonic = (): number => performance.now()) {
    this.#readAt = monotonic()
  }

  now(): number {
    const time = this.monotonic()
    if (time <= this.#dueAt + LATE_MS) this.#total += time - this.#readAt
    this.#readAt = time
    return this.#total
  }

  /** Replaces the alarm. It may ring early, at the end of a step; with Infinity it is off, and the clock stands. */
  setAlarm(ms: number, ring: () => void): void {
    this.now()
    clearTimeout(this.#alarm)
    const step = Math.min(Math.max(ms, 1), STEP_MS)
    this.#dueAt = ms === Infinity ? -Infinity : this.#readAt + step
    if (ms !== Infinity) this.#alarm = setTimeout(ring, Math.ceil(step))
  }
}

/** The date as it would be had nobody set the clock since this was called. Sleep counts. */
export function steadyDate(): () => number {
  const offset = Date.now() - uptime() * 1000
  return () => Math.round(offset + uptime() * 1000)
}
