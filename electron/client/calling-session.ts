// Which session a script belongs to, so that it can share the tabs of its agent's MCP.
import type { SessionView } from '../../shared/sessions'
import { ancestors } from '../system/processes'
import { asKey, claudeSession, projectKey, projectOf, variable } from './agent'

const hasMcp = ({ leases }: SessionView): boolean => leases.some(({ kind }) => kind === 'mcp')

function onlyKey(sessions: SessionView[]): string | undefined {
  const keys = sessions.map(({ key }) => key)
  if (keys.length > 1) throw new Error(`This agent has several sessions. Name one of these:\n  ${keys.join('\n  ')}`)
  return keys[0]
}

/** The chat's or project's own session, or else the one whose key has a suffix. Those that an MCP leases come first. */
function keyAmong(sessions: SessionView[], bareKey: string | undefined): string | undefined {
  if (!bareKey) return undefined
  const all = sessions.filter(({ key }) => key.startsWith(bareKey) && /^($|[@:])/.test(key.slice(bareKey.length)))
  const likely = all.some(hasMcp) ? all.filter(hasMcp) : all
  return likely.some(({ key }) => key === bareKey) ? bareKey : onlyKey(likely)
}

const keyIn = (name: string): string | undefined => (process.env[name] ? asKey(process.env[name]) : undefined)

export interface CallingSession {
  /** It need not exist. */
  key: string
  /**
   * Codex names its chat to the MCP only with the first tool call, and until then the MCP leases a stand-in.
   * The chat's session is to be made like that one.
   */
  standIn?: SessionView
}

export async function callingSession(sessions: SessionView[]): Promise<CallingSession> {
  const chosen = variable('KEY')
  if (chosen) return { key: chosen }
  const claudes = keyIn('CLAUDE_CODE_SESSION_ID')
  const codexes = keyIn('CODEX_SESSION_ID') ?? keyIn('CODEX_THREAD_ID')
  // A variable may be stale, but not one whose session an MCP leases now.
  const leased = sessions.filter(hasMcp)
  const named = keyAmong(leased, codexes) ?? keyAmong(leased, claudes)
  if (named) return { key: named }
  // The agent started both its MCP and, by way of a shell, this script.
  for (const pid of await ancestors()) {
    const { id } = claudeSession(pid)
    const ofChat = id && keyAmong(sessions, asKey(id))
    if (ofChat) return { key: ofChat }
    const own = sessions.filter(({ leases }) => leases.some(({ parent }) => parent === pid))
    const standIn = codexes && own.find(({ key }) => key.startsWith(`pid-${pid}`))
    if (standIn) return { key: keyAmong(sessions, codexes) ?? codexes, standIn }
    const key = onlyKey(own) ?? (id && asKey(id))
    if (key) return { key }
  }
  const bareKey = claudes ?? codexes ?? projectKey(projectOf(process.cwd()))
  return { key: keyAmong(sessions, bareKey) ?? bareKey }
}
