import { ignore } from '../system/deadline'
import type { CdpSession } from './connection'

const usersBySession = new WeakMap<CdpSession, Set<object>>()

/**
 * Enables `Network` on one of the host's CDP sessions, with no bodies kept, until the returned function is called.
 * It stays enabled while anybody needs it, since disabling it also ends what others have set up in it.
 */
export function useNetworkDomain(session: CdpSession): () => void {
  const users = usersBySession.get(session) ?? new Set()
  const release = (): void =>
    void (users.delete(release) && users.size === 0 && session.send('Network.disable').catch(ignore))
  usersBySession.set(session, users.add(release))
  session.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 }).catch(ignore)
  return release
}
