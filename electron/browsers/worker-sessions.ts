import type { Protocol } from 'devtools-protocol'
import { ignore } from '../system/deadline'
import { Emitter } from '../system/emitter'
import type { Target, TargetHost } from './browser-tab'
import type { CdpSession } from './connection'

/** The host's own CDP sessions on a browser's shared and service workers, during `pauseNew`. */
export class WorkerSessions extends Emitter<{ worker: [session: CdpSession] }> {
  readonly workersBySession = new Map<CdpSession, Target>()
  readonly #pauses = new Set<object>()
  /** A browser session of their own, whose end undoes all that was set up on them. */
  #parent: Promise<CdpSession | void> | undefined

  constructor(private readonly browser: TargetHost) {
    super()
  }

  /** Until the returned function is called, a new worker runs no script before its event's listeners have run. */
  pauseNew(): () => void {
    const release = (): void => {
      if (this.#pauses.delete(release) && this.#pauses.size === 0) void this.#parent?.then((parent) => parent?.detach())
    }
    if (this.#pauses.add(release).size === 1) this.#parent = this.#attach().catch(ignore)
    return release
  }

  async #attach(): Promise<CdpSession> {
    const parent = await this.browser.connection.openBrowserSession()
    parent.on('Target.attachedToTarget', (event) => this.#add(parent.connection.attached(event.sessionId), event))
    const filter = [{ type: 'service_worker' }, { type: 'shared_worker' }]
    parent
      .send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter })
      .catch(ignore)
    return parent
  }

  #add(session: CdpSession, { targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    const worker = this.browser.addTarget(targetInfo, null)
    const start = (): void => {
      worker.settingUp = undefined
      if (session.closed) return
      this.workersBySession.set(session, worker)
      session.on('closed', () => this.workersBySession.delete(session))
      this.emit('worker', session)
      // A worker that starts again waits for each session that is attached to it.
      session.on('Inspector.targetReloadedAfterCrash', () => session.resume())
      session.resume()
    }
    // A new shared worker drops what is set before its thread answers. A service worker has no thread until it is resumed.
    if (waitingForDebugger && targetInfo.type === 'shared_worker')
      worker.settingUp = session.send('Runtime.getIsolateId').then(start, start)
    else start()
  }
}
