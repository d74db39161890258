// What an agent is told of the server behind a loopback address.
import { clip } from '../../shared/words'
import { topicOf } from '../state/inbox'
import type { InboxEntry, Session } from '../state/model'
import { flagOf, hasOwnChrome } from '../state/session-kind'
import type { Worktree } from '../system/git'
import type { Server } from './servers'

const quoted = (text: string): string => JSON.stringify(clip(text, 200))
const portsOf = (servers: Server[]): string =>
  servers.map(({ port, program }) => (servers.length > 1 ? `${port} (${quoted(program)})` : port)).join(', ')

function ownServers(own: Server[]): string {
  if (own.length === 0) return 'Your worktree has no server running.'
  return own.length === 1
    ? `Your worktree's server is on port ${portsOf(own)}.`
    : `Your worktree has servers on the ports ${portsOf(own)}.`
}

export const servedFromElsewhere = (port: number, { root, branch }: Worktree, own: Server[]): string =>
  `Port ${port} is served from another worktree, on the branch ${quoted(branch ?? '')} in ${quoted(root)}, so its pages do not show your changes. ${ownServers(own)}`

export const nothingListens = (port: number, own: Server[]): string =>
  `Nothing listens on port ${port}. ${ownServers(own)}`

export const reallyReaches = (port: number, server: Server): string =>
  `In your browser, localhost:${port} reaches your worktree's server, which really listens on port ${server.port}. Use ${server.port} from a shell, as with curl.`

export const cannotChoose = (port: number, own: Server[]): string =>
  `localhost:${port} did not open: it stands for your worktree's server, and there are several, on the ports ${portsOf(own)}. Open one of those, or stop the others.`

export const restartsToMap = (port: number): string =>
  `Once your browser is idle, it restarts so that localhost:${port} reaches that server.`

/** Why `ownPorts` cannot work in this session, if it cannot. */
export function obstacleOf(session: Session): string | undefined {
  if (process.platform === 'win32') return 'on Windows'
  if (session.madeWithAgentToken) return 'from a container or another machine'
  if (!hasOwnChrome(session)) return `with ${flagOf(session)}`
  return session.proxy ? 'with a proxy' : undefined
}

export const cannotMap = (ports: number[], obstacle: string): string =>
  `The setting ownPorts does not work ${obstacle}, so ${ports.map((port) => `localhost:${port}`).join(', ')} is the real port here, and may be another worktree's server.`

/** A later note on a port replaces one that still waits. */
export const portTopic = (port: number | 'rules'): string => `port ${port}`
export const isPortNote = (entry: InboxEntry): boolean => topicOf(entry)?.startsWith('port ') === true
