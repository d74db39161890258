import type { Protocol } from 'devtools-protocol'
import { ignore, settlesWithin } from '../system/deadline'
import type { CdpSession } from './connection'

/** A tab that cannot draw never answers a screenshot. */
const WAIT_MS = 3000

/**
 * Has one tab's screenshots take turns. Chrome answers all that are pending with one frame, and repeats that to fill
 * the size that each asked for. So one of the host's would turn an agent's full page into copies of its first screen.
 */
export class Screenshots {
  #last: Promise<void> | undefined

  constructor(private readonly tab: { readonly session: CdpSession }) {}

  /** One of the host's own, in base64. */
  async take(params: Protocol.Page.CaptureScreenshotRequest, timeoutMs?: number): Promise<string> {
    return (await this.inTurn(() => this.tab.session.send('Page.captureScreenshot', params, timeoutMs))).data
  }

  /** `take` runs at once if no other is pending. Its turn lasts until it settles. */
  inTurn<Result>(take: () => Promise<Result>): Promise<Result> {
    const result = this.#last ? settlesWithin(this.#last, WAIT_MS).then(take) : take()
    const last: Promise<void> = result.then(ignore, ignore).then(() => {
      if (this.#last === last) this.#last = undefined
    })
    this.#last = last
    return result
  }
}
