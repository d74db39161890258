import { fileURLToPath } from 'node:url'
import { messageOf } from '../../shared/refusal'
import { localHost } from '../client/host-link'
import { ignore, settlesWithin } from '../system/deadline'
import { ASK_PERSON } from './ask-person'
import { callerOf } from './caller'
import type { ChatDeps } from './chat'
import type { Chats } from './chats'
import { patienceMs } from './patience'
import {
  fieldsOf,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  PROTOCOL_VERSIONS,
  textOf,
  type Message,
  type RequestId,
  type ToolResult,
} from './protocol'

/** A running host grants a lease in a few milliseconds. One that hangs must not delay the tools. */
const LEASE_MS = 250
const ROOTS_MS = 10_000
/** Of a tool's name, and of a request's id or progress token. */
const NAME_LENGTH = 200

/** `cause` is the client's request that the message belongs to; over HTTP it travels on that request's stream. */
export type Send = (message: Message, cause?: RequestId) => void

class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message)
  }
}

const isId = (id: unknown): id is RequestId =>
  typeof id === 'number' || (typeof id === 'string' && id.length <= NAME_LENGTH)

function firstFolder(roots: unknown): string | undefined {
  for (const root of Array.isArray(roots) ? roots : []) {
    try {
      return fileURLToPath(String(fieldsOf(root).uri))
    } catch {
      // A root that is no folder of this machine is no workspace.
    }
  }
  return undefined
}

/**
 * Speaks MCP with one client. It answers `initialize` and `tools/list` itself, and passes each `tools/call` to the
 * chat that made it.
 */
export class McpRouter {
  /** The client's requests that are neither answered nor cancelled. */
  readonly #abortersById = new Map<RequestId, AbortController>()
  readonly #settlersById = new Map<RequestId, (reply: Message) => void>()
  /** The options that have no effect, until a tool result has named them. */
  readonly #ignored: string[]
  #lastId = 0
  #program: string | undefined
  #hasRoots = false
  #workspace: Promise<string> | undefined
  #leased: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly send: Send,
    private readonly chats: Pick<Chats, 'open' | 'call' | 'isPerProject'>,
    private readonly deps: ChatDeps,
    private readonly onClose: () => void = ignore,
  ) {
    this.#ignored = [...deps.facts.ignored]
  }

  /** Settles with the reply, if the message is a request that was not cancelled. */
  async receive(message: unknown): Promise<Message | undefined> {
    const { id, method, params: given } = fieldsOf(message)
    const params = fieldsOf(given)
    if (typeof method === 'string' && isId(id)) return this.#answer(id, method, params)
    if (method === undefined && (isId(id) || id === null)) this.#settlersById.get(id ?? '')?.(message as Message)
    else if (typeof method !== 'string' || id !== undefined) {
      const fault = `A request needs a "method", and an "id" that is a number or up to ${NAME_LENGTH} characters.`
      return { jsonrpc: '2.0', id: isId(id) ? id : null, error: { code: INVALID_REQUEST, message: fault } }
    } else if (method === 'notifications/cancelled') this.#abortersById.get(params.requestId as RequestId)?.abort()
    else if (method === 'notifications/initialized' && this.#followsRoot) void this.#openInWorkspace()
    else if (method === 'notifications/roots/list_changed') this.#workspace = undefined
    return undefined
  }

  request(method: string, cause?: RequestId): Promise<Message> {
    const id = ++this.#lastId
    return new Promise<Message>((resolve) => {
      this.#settlersById.set(id, resolve)
      this.send({ jsonrpc: '2.0', id, method }, cause)
    }).finally(() => this.#settlersById.delete(id))
  }

  announceTools(): void {
    this.send({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' })
  }

  /** Cancels the client's calls. Resolves when its other requests have been answered. */
  async close(): Promise<void> {
    await this.#leased
    await new Promise(setImmediate)
    for (const aborter of this.#abortersById.values()) aborter.abort()
    this.onClose()
  }

  async #answer(id: RequestId, method: string, params: Record<string, unknown>): Promise<Message | undefined> {
    const aborter = new AbortController()
    this.#abortersById.set(id, aborter)
    const reply = await this.#handle(id, method, params, aborter.signal).then(
      (result) => ({ result }),
      (error: unknown) => ({
        error: { code: error instanceof ProtocolError ? error.code : INTERNAL_ERROR, message: messageOf(error) },
      }),
    )
    this.#abortersById.delete(id)
    return aborter.signal.aborted ? undefined : { jsonrpc: '2.0', id, ...reply }
  }

  async #handle(id: RequestId, method: string, params: Record<string, unknown>, signal: AbortSignal): Promise<object> {
    switch (method) {
      case 'initialize':
        return this.#initialize(params)
      case 'ping':
        return {}
      case 'tools/list':
        return this.#listTools()
      case 'tools/call':
        return this.#callTool(id, params, signal)
      default:
        throw new ProtocolError(METHOD_NOT_FOUND, 'Method not found')
    }
  }

  #initialize({ protocolVersion, capabilities, clientInfo }: Record<string, unknown>): object {
    this.#program = textOf(fieldsOf(clientInfo).name)?.slice(0, NAME_LENGTH)
    this.#hasRoots = Boolean(fieldsOf(capabilities).roots) && !this.deps.facts.ignoresRoots
    const opening = this.#followsRoot ? Promise.resolve() : this.chats.open(this.#program)
    // An agent that has its tools should have its session too, but does not wait for a host to start.
    if (localHost()) this.#leased = settlesWithin(opening, LEASE_MS)
    return {
      protocolVersion: PROTOCOL_VERSIONS.find((version) => version === protocolVersion) ?? PROTOCOL_VERSIONS[0],
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'Playwright', version: this.deps.facts.version },
    }
  }

  /** Cursor starts its servers in the user's home folder, so the project is the client's first root. */
  get #followsRoot(): boolean {
    return this.#hasRoots && this.chats.isPerProject
  }

  /** A client may be asked for its roots only once it has initialized. */
  async #openInWorkspace(): Promise<void> {
    await this.chats.open(this.#program, await (this.#workspace ??= this.#findWorkspace()))
  }

  async #listTools(): Promise<object> {
    await this.#leased
    const ofPages = new Map(this.deps.servers.pageTools().map((tool) => [tool.name, tool]))
    return { tools: [...this.deps.facts.tools, ...ofPages.values(), ASK_PERSON] }
  }

  async #callTool(id: RequestId, params: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    const name = textOf(params.name)
    if (!name) throw new ProtocolError(INVALID_PARAMS, 'tools/call needs the "name" of a tool.')
    if (name.length > NAME_LENGTH)
      throw new ProtocolError(INVALID_PARAMS, `No tool's name is over ${NAME_LENGTH} characters. tools/list has them.`)
    const caller = callerOf(params._meta)
    const { progressToken } = fieldsOf(params._meta)
    let progress = 0
    const reportProgress = (message: string): void => {
      if (!isId(progressToken)) return
      const params = { progressToken, progress: ++progress, message }
      this.send({ jsonrpc: '2.0', method: 'notifications/progress', params }, id)
    }
    const cwd = await (this.#workspace ??= this.#findWorkspace(id))
    const call = {
      name,
      subagent: caller.subagent,
      notes: this.#ignored.splice(0),
      input: fieldsOf(params.arguments),
      signal,
      program: this.#program,
      cwd,
      patienceMs: patienceMs(this.#program, isId(progressToken)),
      reportProgress,
    }
    return this.chats.call(caller, call, this.#followsRoot ? cwd : undefined)
  }

  /** The client's first root, as in the bare server. Files are read from it and written to it. */
  async #findWorkspace(cause?: RequestId): Promise<string> {
    if (!this.#hasRoots) return process.cwd()
    const reply = this.request('roots/list', cause)
    if (!(await settlesWithin(reply, ROOTS_MS))) return process.cwd()
    return firstFolder(fieldsOf((await reply).result).roots) ?? process.cwd()
  }
}
