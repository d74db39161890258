import type { CdpSession, Connection } from './connection'

/** How long a new tab may stay paused while its owner's connections set it up. */
export const PAUSE_MS = 10_000

/**
 * A CDP session on each new page that has been there since its birth, for the page's owner to take.
 *
 * Pausing a tab delays only its request. Chrome keeps a renderer waiting just for a session that was auto-attached to
 * the page itself, and on any other a popup's init scripts would race its first document.
 */
export class FirstSessions {
  readonly #sessionsByPage = new Map<string, CdpSession>()
  readonly #untaken = new WeakSet<CdpSession>()

  /** On a browser session of their own: one cannot auto-attach to both tabs and pages. */
  async start(connection: Connection): Promise<void> {
    const parent = await connection.openBrowserSession()
    parent.on('Target.attachedToTarget', ({ sessionId, targetInfo: { targetId }, waitingForDebugger }) => {
      const session = connection.attached(sessionId)
      if (!waitingForDebugger) return void session.detach()
      this.#sessionsByPage.set(targetId, session)
      this.#untaken.add(session)
      // For a page that never becomes one of our tabs.
      const timer = setTimeout(() => this.resume(targetId), PAUSE_MS)
      session.on('closed', () => {
        clearTimeout(timer)
        this.#sessionsByPage.delete(targetId)
      })
    })
    const filter = [{ type: 'page' }]
    await parent.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter })
  }

  take(page: string): CdpSession | undefined {
    const session = this.#sessionsByPage.get(page)
    return session && this.#untaken.delete(session) ? session : undefined
  }

  /** Detaches an untaken session without awaiting the answer: while attached, it keeps the page from prerendering. */
  resume(page: string): void {
    const session = this.#sessionsByPage.get(page)
    if (!session) return
    this.#sessionsByPage.delete(page)
    session.resume()
    if (this.#untaken.delete(session)) void session.detach()
  }
}
