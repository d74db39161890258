// Playwright runs in a child of `tabyard mcp`, because only the end of a process gives all its memory back.
import { fork, type ChildProcess } from 'node:child_process'
import { join } from 'node:path'
import { execArgv } from 'node:process'
import { setTimeout as delay } from 'node:timers/promises'
import { createBirpc, type BirpcReturn } from 'birpc'
import type { StorageState, ToolReport } from '../../shared/lease'
import { ignore, settlesWithin } from '../system/deadline'
import { packageRoot, release, releaseOnDisk } from '../system/package'
import type { Preparation, ToolRequest } from './owner-server'
import type { Tool } from './protocol'
import type { ServerFacts, ServerOptions } from './server-facts'
import type { ServerCalls, ServerEvents, ToolOutcome } from './server-main'

/** How long a child with no server waits for one, as while Chrome starts or after `browser_close`. */
const LINGER_MS = 10_000
const PING_MS = 1000
/** A child that runs an agent's own code and is silent for this long is taken to be in an endless loop. */
const STUCK_MS = 5000
/** How long a child has to finish its videos. */
const EXIT_MS = 10_000
/** V8 would let the young generation grow to 32 MB, which a tool call's little garbage does not need. */
const SMALL_HEAP = '--max-semi-space-size=4'

const ENDLESS = `Your code ran for ${STUCK_MS / 1000} s without yielding, which held up other calls, so it was ended. Your tabs are kept. Mend its loop, and take a new snapshot.`

/** A tool call that the child has. */
interface Running {
  runsCode: boolean
  signal: AbortSignal
  hasBegun?: boolean
  /** The child was ended for an endless loop, of this call or of another. */
  wasStuck?: boolean
}

interface Child {
  process: ChildProcess
  calls: BirpcReturn<ServerCalls, ServerEvents>
  exited: Promise<void>
}

/** One owner's server. It connects at its first call, and again at the first after a `close`. */
export interface ServerHandle {
  /** Connects ahead of a call. */
  prepare(preparation: Preparation): Promise<void>
  call(
    request: ToolRequest,
    signal: AbortSignal,
  ): Promise<ToolOutcome & Pick<ToolReport, 'hasReconnected' | 'droppedSettings'>>
  /** Ends its videos and its connection. The tabs stay. */
  close(): Promise<void>
}

export class ServerProcess {
  /** The connected servers, each with the tools that its current page offers. */
  readonly #toolsByServer = new Map<number, Tool[]>()
  /** How often each server has connected since its agent last closed the browser. */
  readonly #connectionsByServer = new Map<number, number>()
  readonly #runningByCall = new Map<number, Running>()
  #child: Child | undefined
  #runningJobs = 0
  #lastId = 0
  #timer: NodeJS.Timeout | undefined

  constructor(
    private readonly options: ServerOptions,
    private readonly onToolsChanged: () => void,
  ) {}

  facts(): Promise<ServerFacts> {
    return this.#run((calls) => calls.facts())
  }

  storageState(): Promise<StorageState> {
    return this.#run((calls) => calls.storageState())
  }

  /** Starts the child ahead of a call that will need it. */
  warmUp(): void {
    if (this.#toolsByServer.size === 0) this.#run((calls) => calls.ping()).catch(ignore)
  }

  pageTools(): Tool[] {
    return [...this.#toolsByServer.values()].flat()
  }

  newServer(): ServerHandle {
    const id = ++this.#lastId
    let settings: string[] = []
    return {
      prepare: (preparation) => this.#run((calls) => calls.prepare(id, preparation)),
      call: async (request, signal) => {
        const outcome = await this.#call(id, request, signal)
        const hasReconnected = (this.#connectionsByServer.get(id) ?? 0) > 1
        this.#connectionsByServer.set(id, request.name === 'browser_close' ? 0 : 1)
        const droppedSettings = hasReconnected ? settings : []
        settings = request.name === 'browser_close' ? [] : outcome.settings
        return { ...outcome, settings, hasReconnected, droppedSettings }
      },
      close: async () => {
        if (this.#child) await this.#run((calls) => calls.close(id).finally(() => this.#forget(id)), 0).catch(ignore)
      },
    }
  }

  async end(): Promise<void> {
    const child = this.#child
    if (!child) return
    this.#child = undefined
    if (await settlesWithin(child.calls.ping().catch(ignore), PING_MS)) {
      if (child.process.connected) child.process.disconnect()
      await settlesWithin(child.exited, EXIT_MS)
    }
    child.process.kill('SIGKILL')
  }

  async #call(server: number, request: ToolRequest, signal: AbortSignal): Promise<ToolOutcome> {
    signal.throwIfAborted()
    const call = ++this.#lastId
    const running: Running = { runsCode: request.name.startsWith('browser_run_code'), signal }
    const cancel = (): void => void this.#child?.calls.cancel(call).catch(ignore)
    this.#runningByCall.set(call, running)
    signal.addEventListener('abort', cancel)
    try {
      return await this.#run((calls) => calls.call(server, call, request))
    } catch (error) {
      if (!running.wasStuck) throw error
      if (running.hasBegun && running.runsCode) throw new Error(ENDLESS, { cause: error })
      if (running.hasBegun && !request.isReadOnly) throw error
    } finally {
      signal.removeEventListener('abort', cancel)
      this.#runningByCall.delete(call)
    }
    return this.#call(server, request, signal)
  }

  /** Node cannot stop a loop but by ending its process. One that holds nobody up may go on, as in the bare server. */
  async #endIfStuck(call: number): Promise<void> {
    const child = this.#child
    while (child && this.#runningByCall.has(call)) {
      const answered = delay(PING_MS).then(() => child.calls.ping())
      let hasAnswered = await settlesWithin(answered, PING_MS + STUCK_MS)
      while (!hasAnswered && this.#runningByCall.size === 1 && !this.#runningByCall.get(call)?.signal.aborted)
        hasAnswered = await settlesWithin(answered, PING_MS)
      if (hasAnswered) continue
      for (const running of this.#runningByCall.values()) running.wasStuck = true
      return void child.process.kill('SIGKILL')
    }
  }

  async #run<Result>(job: (calls: Child['calls']) => Promise<Result>, lingerMs = LINGER_MS): Promise<Result> {
    clearTimeout(this.#timer)
    this.#runningJobs++
    try {
      return await job((this.#child ??= this.#start()).calls)
    } finally {
      this.#runningJobs--
      this.#endIfUnused(lingerMs)
    }
  }

  #endIfUnused(lingerMs: number): void {
    if (this.#runningJobs > 0 || this.#toolsByServer.size > 0) return
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => void this.end(), lingerMs)
  }

  #forget(server: number): void {
    const tools = this.#toolsByServer.get(server)
    this.#toolsByServer.delete(server)
    if (tools?.length) this.onToolsChanged()
  }

  #start(): Child {
    // The child would be of the release that is on disk now.
    if (releaseOnDisk() !== release) throw new Error('Tabyard was upgraded while this chat ran. Restart the chat.')
    const process = fork(join(packageRoot, 'out', 'main', 'mcp-server.js'), [JSON.stringify(this.options)], {
      execArgv: [...execArgv, SMALL_HEAP],
      // Stdout is for MCP alone, so what an `--init-page` script prints goes to stderr.
      stdio: ['ignore', 2, 2, 'ipc'],
      // Carries errors, which JSON does not.
      serialization: 'advanced',
    })
    const events: ServerEvents = {
      connected: (server) => {
        if (!this.#toolsByServer.has(server)) this.#toolsByServer.set(server, [])
        this.#connectionsByServer.set(server, (this.#connectionsByServer.get(server) ?? 0) + 1)
      },
      began: (call) => {
        const running = this.#runningByCall.get(call)
        if (!running) return
        running.hasBegun = true
        if (running.runsCode) void this.#endIfStuck(call)
      },
      toolsChanged: (server, tools) => {
        this.#toolsByServer.set(server, tools)
        this.onToolsChanged()
      },
      disconnected: (server) => {
        this.#forget(server)
        this.#endIfUnused(LINGER_MS)
      },
    }
    const calls = createBirpc<ServerCalls, ServerEvents>(events, {
      post: (message: object) => process.send(message, ignore),
      on: (receive) => process.on('message', receive),
      timeout: -1,
    })
    const exited = new Promise<Error | NodeJS.Signals | number | null>((resolve) =>
      process.on('error', resolve).on('exit', (code, signal) => resolve(signal ?? code)),
    ).then((cause) => {
      calls.$close(new Error(`Playwright's process ended (${cause}). Your tabs are kept. Take a new snapshot.`))
      if (this.#child?.process !== process) return
      this.#child = undefined
      for (const server of this.#toolsByServer.keys()) this.#forget(server)
    })
    return { process, calls, exited }
  }
}
