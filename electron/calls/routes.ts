// The socket by which `tabyard mcp` keeps its lease and passes up its tool calls.
import type { IncomingMessage } from 'node:http'
import type { WebSocket } from 'ws'
import {
  leaseClaim,
  storageState,
  subagentId,
  toolCall,
  toolReport,
  type HostSide,
  type McpSide,
} from '../../shared/lease'
import { subagentOwner } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import { addressOf } from '../endpoints/session-routes'
import { asRefusal, checked } from '../http/app'
import type { Metrics } from '../http/metrics'
import { checkRelease } from '../http/rpc-route'
import type { Sockets } from '../http/sockets'
import { isSameSecret } from '../http/tokens'
import type { Leases } from '../sessions/leases'
import type { Pool } from '../sessions/pool'
import type { Session } from '../state/model'
import { isLeased } from '../state/session-usage'
import type { OnClose } from '../system/clean-up'
import { rpcOver, SESSION_DELETED, type Rpc } from '../system/rpc'
import { CallSteps, type Caller } from './call-steps'
import { Calls } from './calls'

interface Deps {
  pool: Pool
  leases: Leases
  metrics: Metrics
  sockets: Sockets
  agentToken: string
  onClose: OnClose
}

/** Room for a `--storage-state` file, with its quotes escaped. */
const MESSAGE_BYTES = 20 << 20

/** The close code of a socket that ended with no close frame. */
const DROPPED = 1006

const isParked = (session: Session | undefined): boolean =>
  session?.isParked === true && session.phase === 'stopped' && session.goal === 'stopped'

export function serveLeases({ pool, leases, metrics, sockets, agentToken, onClose }: Deps): void {
  const { store, settings, relay, log } = pool.deps
  const steps = new CallSteps(pool, metrics)
  const calls = new Calls({ store, settings, relay, steps })
  const holdersByLease = new Map<string, { ws: WebSocket; mcp: Rpc<McpSide> }>()
  // Leases outlast the host, so that the next one reaps nothing that is in use.
  onClose(() => holdersByLease.clear())

  store.react(({ before, after }) => {
    if (before.sessions === after.sessions) return
    for (const { id, session: key } of before.leases.values()) {
      const { ws, mcp } = holdersByLease.get(id) ?? {}
      if (isParked(after.sessions.get(key)) && !isParked(before.sessions.get(key))) void mcp?.parked.asEvent()
      if (after.sessions.has(key)) continue
      leases.end(id)
      // After the answers of the calls that the deletion has ended.
      setImmediate(() => ws?.close(SESSION_DELETED, 'The session was deleted.'))
    }
  })

  function serve(ws: WebSocket, isElsewhere: boolean): void {
    let lease: string | undefined
    let caller: Caller | undefined
    let wasMadeForIt = false
    const leased = (): Caller => {
      if (!caller) throw new Refusal('conflict', 'This socket has no lease.')
      return caller
    }

    const functions: HostSide = {
      async take(given) {
        const claim = checked(leaseClaim, given)
        if (lease !== undefined) throw new Refusal('conflict', 'This socket has a lease already.')
        lease = claim.holder.id
        // After a break in the network, the old socket may not know yet.
        const old = holdersByLease.get(lease)
        holdersByLease.set(lease, { ws, mcp })
        old?.ws.terminate()
        const { sessions: earlier } = store.state
        const address = addressOf(await leases.take(claim, isElsewhere))
        wasMadeForIt = !earlier.has(address.key)
        caller = {
          lease,
          session: address.key,
          path: address.path,
          isElsewhere,
          isOfChat: claim.chosen !== undefined,
          keepsApart: claim.keepsApart === true,
          isIsolated: claim.isIsolated === true,
          run: async (...args) => checked(toolReport, await mcp.run(...args)),
          storageState: async () => checked(storageState, await mcp.storageState()),
          progress: (...args) => void mcp.progress.asEvent(...args),
        }
        if (ws.readyState !== ws.OPEN && (holdersByLease.get(lease)?.ws ?? ws) === ws) leases.awaitReturn(lease)
        return address
      },
      call: async (call) => calls.receive(leased(), checked(toolCall, call)),
      cancel: (id) => calls.cancel(leased(), id),
      endSubagent: (id) =>
        store.dispatch({ type: 'subagent-ended', owner: subagentOwner(leased().session, checked(subagentId, id)) }),
      /** A session that was leased only in case its chat would browse is not worth keeping. */
      async release() {
        const { lease: id, session: key } = leased()
        leases.end(id)
        const { phase, savedTabs } = pool.session(key)
        const hasRun = phase !== 'stopped' || savedTabs.length > 0 || pool.logins.isSeeded(key)
        if (wasMadeForIt && !hasRun && !isLeased(store.state, key)) await pool.remove(key)
      },
    }
    const mcp = rpcOver<McpSide>(ws, functions, (error) => asRefusal(error, log))

    ws.on('close', (code) => {
      if (caller) calls.cancel(caller)
      if (caller) steps.forget(caller)
      if (lease === undefined || holdersByLease.get(lease)?.ws !== ws) return
      holdersByLease.delete(lease)
      // A socket can drop while its MCP lives, and a temporary session must not be deleted then.
      const { process, session = '' } = store.state.leases.get(lease) ?? {}
      if (code === DROPPED && (process?.stamp || store.state.sessions.get(session)?.madeFor)) leases.awaitReturn(lease)
      else leases.end(lease)
    })
  }

  /** Even where agents otherwise need none: a lease can start from a template's logins. */
  function checkAgentToken({ headers }: IncomingMessage): void {
    if (isSameSecret(headers.authorization?.replace(/^Bearer +/i, ''), agentToken)) return
    const remedy = 'Add ?token=<token> to TABYARD_URL; it is "agent" in tokens.json in the home of the host.'
    throw new Refusal('unauthorized', `This needs the agent token. ${remedy}`)
  }

  for (const isElsewhere of [false, true]) {
    /** @internal For `tabyard mcp`. */
    sockets.add({
      path: isElsewhere ? /^\/lease(?:\/([^/]*))?$/ : /^\/api\/lease(?:\/([^/]*))?$/,
      access: isElsewhere ? 'secret' : 'control',
      maxPayload: MESSAGE_BYTES,
      open({ request, groups: [release], upgrade }) {
        if (isElsewhere) checkAgentToken(request)
        checkRelease(release)
        const ws = upgrade()?.ws
        if (ws) serve(ws, isElsewhere)
      },
    })
  }
}
