// The parts of a session's start that concern a remote.
import type { Browser } from '../browsers/browser'
import type { SessionLogins } from '../logins/session-logins'
import type { Session } from '../state/model'
import { noSuchRemote } from '../state/remote-sessions'
import { hasOverflowed, mayGetLogins, remoteOf } from '../state/session-kind'
import { isLeased } from '../state/session-usage'
import { ignore } from '../system/deadline'
import type { PoolDeps } from './deps'

/** Waits in the remote's line until the session is stopped or loses its last lease: a browser there may cost money. */
export async function openRemote(
  { store, directory }: Pick<PoolDeps, 'store' | 'directory'>,
  key: string,
  name: string,
): Promise<Browser> {
  if (!store.state.remotes.has(name)) throw noSuchRemote(name)
  const cancel = new AbortController()
  const check = (): void => {
    if (store.state.sessions.get(key)?.stopRequest || !isLeased(store.state, key)) cancel.abort()
  }
  const stop = store.react(check)
  const browser = await directory.open(name, key, cancel.signal).finally(stop)
  if (store.state.browsers.get(browser.id)?.owner === key) await keepWindowOpen(browser).catch(ignore)
  return browser
}

/** Chrome deletes its session cookies when its last window closes. This tab is not reported, so nobody closes it. */
async function keepWindowOpen({ root }: Browser): Promise<void> {
  const { targetInfos } = await root.send('Target.getTargets')
  if (!targetInfos.some(({ type }) => type === 'page')) await root.send('Target.createTarget', { url: 'about:blank' })
}

/** Moves a session that found no room to the `overflowRemote`, and says whether it did. One with logins here never goes. */
export function overflow(
  { store, settings, log }: Pick<PoolDeps, 'store' | 'settings' | 'log'>,
  logins: SessionLogins,
  { key }: Session,
): boolean {
  const remote = store.state.remotes.get(settings.current.overflowRemote ?? '')
  const hasLogins = logins.hasLoginsHere(key)
  if (!remote || remote.isEveryday || hasLogins) return false
  const kind = { mode: 'remote', remote: remote.name, use: 'overflow' } as const
  store.dispatch({ type: 'session-changed', key, values: { kind } })
  log.info({ session: key, remote: remote.name }, 'session overflowed')
  return true
}

/** What the agent should be told as its session starts on a remote. An ending is told once. */
export function takeRemoteNotes({ store }: Pick<PoolDeps, 'store'>, session: Session): string[] {
  const { key, remoteEnding, savedTabs } = session
  if (remoteEnding) store.dispatch({ type: 'session-changed', key, values: { remoteEnding: undefined } })
  const state = mayGetLogins(store.state, session) ? '' : ', signed out'
  const moved = `This machine had no room for another Chrome, so the session runs on the remote "${remoteOf(session)}"${state}. There, localhost is the remote's machine.`
  return [...(hasOverflowed(session) && savedTabs.length === 0 ? [moved] : []), ...(remoteEnding ? [remoteEnding] : [])]
}
