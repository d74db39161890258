import type { Protocol } from 'devtools-protocol'
import { ignore } from '../system/deadline'
import { Emitter } from '../system/emitter'
import type { CdpSession, TargetInfo } from './connection'

/** The host's own CDP sessions on a tab's cross-site frames, and during `pauseNew` on its dedicated workers. */
export class TabParts extends Emitter<{
  frame: [session: CdpSession, info: TargetInfo]
  worker: [session: CdpSession]
}> {
  readonly frames = new Set<CdpSession>()
  readonly workers = new Set<CdpSession>()
  readonly #parents = new Set<CdpSession>()
  readonly #pauses = new Set<object>()

  /** Attaches to the parts beneath a page or another part. */
  follow(parent: CdpSession): void {
    this.#parents.add(parent)
    parent.on('closed', () => [this.#parents, this.frames, this.workers].forEach((each) => each.delete(parent)))
    parent.on('Target.attachedToTarget', (event) => this.#add(parent.connection.attached(event.sessionId), event))
    this.#autoAttach(parent)
  }

  /** Until the returned function is called, a new part runs no script before its event's listeners have run. */
  pauseNew(): () => void {
    const release = (): void => {
      if (!this.#pauses.delete(release) || this.#pauses.size > 0) return
      for (const worker of this.workers) void worker.detach()
      for (const parent of this.#parents) this.#autoAttach(parent)
    }
    if (this.#pauses.add(release).size === 1) for (const parent of this.#parents) this.#autoAttach(parent)
    return release
  }

  #autoAttach(parent: CdpSession): void {
    const waitForDebuggerOnStart = this.#pauses.size > 0
    const filter = [{ type: 'iframe' }, ...(waitForDebuggerOnStart ? [{ type: 'worker' }] : [])]
    parent
      .send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart, flatten: true, filter })
      .catch(ignore)
  }

  #add(part: CdpSession, { targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    this.follow(part)
    if (targetInfo.type === 'worker') {
      this.workers.add(part)
      this.emit('worker', part)
    } else {
      this.frames.add(part)
      this.emit('frame', part, targetInfo)
    }
    if (waitingForDebugger) part.resume()
  }
}
