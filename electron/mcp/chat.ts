// One chat: its lease, over which its tool calls go up to the host, and a server for each of its agents.
import { randomUUID } from 'node:crypto'
import type { Answer, Assignment, HostSide, LeaseClaim, McpSide, ToolCall, ToolReport } from '../../shared/lease'
import { messageOf } from '../../shared/refusal'
import type { SessionAddress } from '../../shared/sessions'
import { claudeSession, asKey } from '../client/agent'
import { hostElsewhere } from '../client/control-client'
import { HostLink } from '../client/host-link'
import { ignore } from '../system/deadline'
import { foregroundFromEnvironment } from '../system/environment'
import { worktreeAt } from '../system/git'
import { Unreachable } from '../system/rpc'
import { ASK_PERSON, helpIn } from './ask-person'
import { reportOf, targetOf } from './call-words'
import type { Subagent } from './caller'
import { onSubagentEnd } from './hook-records'
import { resultOf, type ToolResult } from './protocol'
import type { ServerFacts } from './server-facts'
import type { ServerHandle, ServerProcess } from './server-process'

const TRIES = 3

export interface ChatDeps {
  servers: Pick<ServerProcess, 'newServer' | 'warmUp' | 'pageTools' | 'storageState'>
  facts: ServerFacts
}

/** A tool call as the agent program made it. */
export interface AgentCall extends Pick<ToolCall, 'program' | 'patienceMs' | 'notes'> {
  name: string
  input: Record<string, unknown>
  subagent: Subagent | undefined
  /** Aborts when the agent cancels the call. */
  signal: AbortSignal
  /** The agent's workspace. */
  cwd: string
  reportProgress(message: string): void
}

interface OpenCall extends AgentCall {
  server: ServerHandle
  isReadOnly: boolean
  /** Aborts when the call has been answered, which stops a tool that still runs. */
  ending: AbortController
  hasRun?: boolean
  result?: ToolResult
}

const failure = (text: string): Answer => ({ notes: [], text, pictures: [], isError: true })

export class Chat {
  /** False until its first tool call. */
  wasUsed = false
  readonly #link: HostLink<HostSide, SessionAddress>
  /** By the subagent's id; the empty id is the chat's own agent. */
  readonly #serversById = new Map<string, ServerHandle>()
  readonly #callsById = new Map<string, OpenCall>()
  #hasBrowsed = false
  #leaving: { ms: number; onLeft(): void; timer?: NodeJS.Timeout } | undefined

  constructor(
    private readonly claim: LeaseClaim,
    private readonly deps: ChatDeps,
  ) {
    const elsewhere = hostElsewhere()
    const functions: McpSide = {
      run: (id, assignment, connectsOnly) => this.#run(id, assignment, connectsOnly),
      progress: (id, message) => this.#callsById.get(id)?.reportProgress(message),
      storageState: () => deps.servers.storageState(),
      parked: () => void this.#closeServers(),
    }
    const path = elsewhere ? '/lease' : '/api/lease'
    this.#link = new HostLink({ path, functions, elsewhere, take: (host) => host.take(claim) })
  }

  /** Takes the lease. It starts a host if none runs. */
  async open(): Promise<void> {
    await this.#link.connect()
  }

  close(): Promise<void> {
    return this.#link.close()
  }

  async call(given: AgentCall): Promise<ToolResult> {
    const { facts, servers } = this.deps
    const id = randomUUID()
    const isReadOnly = [ASK_PERSON, ...facts.tools].some(
      ({ name, annotations }) => name === given.name && annotations?.readOnlyHint,
    )
    const call: OpenCall = { ...given, server: this.#server(given.subagent), isReadOnly, ending: new AbortController() }
    this.wasUsed = true
    this.#callsById.set(id, call)
    this.#scheduleLeaving()
    // Playwright loads while Chrome starts.
    if (call.name !== ASK_PERSON.name) servers.warmUp()
    given.signal.addEventListener('abort', () => {
      call.ending.abort()
      void this.#link.current?.host.cancel.asEvent(id)
    })
    const answer = await this.#passUp(id, call).catch((error: unknown) => failure(messageOf(error)))
    call.ending.abort()
    this.#callsById.delete(id)
    this.#scheduleLeaving()
    return resultOf(answer, call.result)
  }

  /** Gives up the lease once no call has run for this long. The session then stays as any unleased one does. */
  leaveWhenIdle(ms: number, onLeft: () => void): void {
    if (this.#leaving && this.#leaving.ms <= ms) return
    this.stay()
    this.#leaving = { ms, onLeft }
    this.#scheduleLeaving()
  }

  stay(): void {
    clearTimeout(this.#leaving?.timer)
    this.#leaving = undefined
  }

  /** A call whose host goes away before its tool has run goes to the next host. */
  async #passUp(id: string, call: OpenCall): Promise<Answer> {
    const { name, input, subagent, isReadOnly, program, patienceMs, notes, signal } = call
    const receivedAt = performance.now()
    const request = {
      ...{ id, tool: name, isReadOnly, program, patienceMs, notes },
      target: targetOf(input),
      help: name === ASK_PERSON.name ? helpIn(input) : undefined,
      subagent: subagent && { ...subagent, id: asKey(subagent.id), name: subagent.name?.slice(0, 200) },
      branch: worktreeAt(this.claim.session.project ?? process.cwd())?.branch,
      chatName: this.#name(),
      setsUpPages: this.deps.facts.setsUpPages,
      hasStorageState: this.deps.facts.hasStorageState,
      foreground: foregroundFromEnvironment(),
    }
    for (let tries = 1; ; tries++) {
      const { host } = await this.#link.connect()
      signal.throwIfAborted()
      try {
        return await host.call({ ...request, hasBrowsed: this.#hasBrowsed, waitedMs: performance.now() - receivedAt })
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error
        if (call.hasRun)
          return failure(
            "Tabyard's host ended while this call ran, so it may or may not have taken effect. Your next call starts it again, with your saved tabs.",
          )
        if (tries === TRIES) return failure("Tabyard's host keeps going away. Run `tabyard doctor`.")
      }
    }
  }

  async #run(id: string, { path, ...assignment }: Assignment, connectsOnly: boolean): Promise<ToolReport> {
    const call = this.#callsById.get(id)
    const url = this.#link.current?.client.socketUrl(path)
    if (!call || !url) throw new Error('The call has ended.')
    const { name, input, isReadOnly, cwd, server, ending } = call
    const preparation = { ...assignment, url, cwd }
    if (connectsOnly) return server.prepare(preparation).then(() => ({}))
    call.hasRun = this.#hasBrowsed = true
    const { result, ...facts } = await server.call({ name, input, isReadOnly, preparation }, ending.signal)
    call.result = result
    return { ...facts, ...reportOf(result, input) }
  }

  /** Claude Code names a chat some time after it has begun, and the person can change that name. */
  #name(): string | undefined {
    const { holder, chosen } = this.claim
    const { id, name } = chosen ? claudeSession(holder.parent) : {}
    return id && asKey(id) === chosen?.bareKey ? name : undefined
  }

  #server(subagent: Subagent | undefined): ServerHandle {
    const id = subagent?.id ?? ''
    const known = this.#serversById.get(id)
    if (known) return known
    const server = this.deps.servers.newServer()
    this.#serversById.set(id, server)
    if (!subagent) return server
    const stop = onSubagentEnd(id, () => {
      stop()
      this.#serversById.delete(id)
      void this.#link.current?.host.endSubagent.asEvent(asKey(id))
      void server.close()
    })
    return server
  }

  async #closeServers(): Promise<void> {
    await Promise.all([...this.#serversById.values()].map((server) => server.close()))
  }

  #scheduleLeaving(): void {
    const leaving = this.#leaving
    clearTimeout(leaving?.timer)
    if (!leaving || this.#callsById.size > 0) return
    const leave = (): void => {
      leaving.onLeft()
      this.#closeServers()
        .then(() => this.#link.close((host) => host.release()))
        .catch(ignore)
    }
    // At once, so that in a `--per-project` session the next chat does not find this one still there.
    if (leaving.ms === 0) leave()
    else leaving.timer = setTimeout(leave, leaving.ms).unref()
  }
}
