import type { Browser } from './browser'
import type { BrowserTab } from './browser-tab'
import type { CdpSession } from './connection'

/** Returns its clean-up. */
type SetUp = (session: CdpSession) => () => void

/** The host's own CDP sessions on a tab's page and on its cross-site frames, outermost first. */
export function frameSessions(tab: BrowserTab): CdpSession[] {
  const withChildren = (session: CdpSession): CdpSession[] =>
    session.target?.type === 'worker' ? [] : [session, ...[...session.children].flatMap(withChildren)]
  return withChildren(tab.session)
}

function onEach(
  present: Iterable<CdpSession>,
  follow: (add: (session: CdpSession) => void) => () => void,
  setUp: SetUp,
): () => void {
  const cleanUps = new Set<() => void>()
  const add = (session: CdpSession): void => {
    const undo = setUp(session)
    const stop = session.on('closed', () => cleanUps.delete(cleanUp))
    const cleanUp = (): void => (stop(), undo())
    cleanUps.add(cleanUp)
  }
  for (const session of present) add(session)
  const stopFollowing = follow(add)
  return () => {
    stopFollowing()
    for (const cleanUp of cleanUps) cleanUp()
    cleanUps.clear()
  }
}

/** Runs `setUp` on each frame session, present or future. The returned function cleans up those that are still open. */
export function onEachFrameSession(tab: BrowserTab, setUp: SetUp): () => void {
  return onEach(frameSessions(tab), (add) => tab.on('session', add), setUp)
}

/** The same for frames and dedicated workers, of which a new one runs no script until it has been set up. */
export function beforeEachPart(tab: BrowserTab, setUp: SetUp): () => void {
  const { parts } = tab
  const stops = [
    onEachFrameSession(tab, setUp),
    onEach(parts.workers, (add) => parts.on('worker', add), setUp),
    parts.pauseNew(),
  ]
  return () => stops.forEach((stop) => stop())
}

/** The same for a browser's shared and service workers. */
export function beforeEachSharedWorker({ workerSessions }: Browser, setUp: SetUp): () => void {
  const stops = [
    onEach(workerSessions.workersBySession.keys(), (add) => workerSessions.on('worker', add), setUp),
    workerSessions.pauseNew(),
  ]
  return () => stops.forEach((stop) => stop())
}
