import { setTimeout as delay } from 'node:timers/promises'
import type { InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import { PageObject, runInPage } from '../../browsers/page-script'
import { ignore } from '../../system/deadline'
import { findInFrames } from './frame-worlds'
import type { PageHooks } from './page-hooks'

/** Chrome has no event for the end of a request that the hooks did not see begin. */
const POLL_MS = 500

/** Chrome refuses a second request while one is pending. With none pending, the empty site name fails it unseen. */
function isPending(): Promise<boolean> {
  return navigator.credentials.get({ publicKey: { rpId: '', challenge: new Uint8Array(16) } }).then(
    () => false,
    ({ name }: DOMException) => name === 'OperationError',
  )
}

/** Aborting any request aborts the frame's pending one. */
function abortPending(): void {
  const request = new AbortController()
  navigator.credentials
    .get({ signal: request.signal, publicKey: { rpId: '', challenge: new Uint8Array(16) } })
    .catch(() => {})
  request.abort()
}

function watchMouse(): { moved: boolean } | undefined {
  if (self !== top) return undefined
  const seen = { moved: false }
  addEventListener('mousemove', () => (seen.moved = true), { capture: true, once: true })
  return seen
}

function hasMoved(this: { moved: boolean }): boolean {
  return this.moved
}

/** Tells the person of a request for a passkey. Chrome's own prompt blocks the page, and is not in the picture. */
export class Passkeys {
  state: Extract<InputEvent, { type: 'passkey' }> = { type: 'passkey', waiting: false }
  /** The document with a request from before the take-over. */
  #earlier: PageObject | undefined
  #isClosed = false

  constructor(
    private readonly tab: BrowserTab,
    private readonly hooks: PageHooks,
    private readonly tell: (event: InputEvent) => void,
  ) {
    hooks.on('passkeys-changed', () => this.#publish())
    this.#followEarlierRequest().catch(ignore)
  }

  async cancel(): Promise<void> {
    await Promise.all([this.hooks.cancelPasskeys(), this.#earlier && runInPage(this.#earlier, abortPending, [])])
  }

  close(): void {
    this.#isClosed = true
  }

  async #followEarlierRequest(): Promise<void> {
    const asker = await findInFrames(this.tab, async (check: typeof isPending) => (await check()) && document, [
      isPending,
    ])
    if (!asker) return
    try {
      // Many sign-in pages keep a request pending for autofill. That one lets input through.
      if (!(await this.#isInputBlocked())) return
      this.#earlier = asker
      this.#publish()
      while (!this.#isClosed && (await runInPage(asker, isPending, []))) await delay(POLL_MS)
    } finally {
      asker.release()
      this.#earlier = undefined
      this.#publish()
    }
  }

  async #isInputBlocked(): Promise<boolean> {
    const seen = await findInFrames(this.tab, watchMouse, [])
    await this.tab.session.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x: 1, y: 1 })
    return !seen || !(await runInPage(seen, hasMoved, []).finally(() => seen.release()))
  }

  #publish(): void {
    const waiting = this.hooks.isWaitingForPasskey || this.#earlier !== undefined
    if (waiting !== this.state.waiting) this.tell((this.state = { type: 'passkey', waiting }))
  }
}
