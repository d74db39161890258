// Playwright runs in a child of `tabyard mcp`, because only the end of a process gives all its memory back.
import { fork, type ChildProcess } from 'node:child_process'
import { join } from 'node:path'
import { execArgv } from 'node:process'
import { createBirpc, type BirpcReturn } from 'birpc'
import { ignore, settlesWithin } from '../../system/deadline'
import { packageRoot } from '../../system/package'
import type { Tool } from './protocol'
import type { ServerFacts, ServerOptions } from './server-facts'
import type { Preparation, ServerCalls, ServerEvents, ToolOutcome, ToolRequest } from './server-main'

/** How long a child with no server waits for one, as while Chrome starts or after `browser_close`. */
const LINGER_MS = 10_000
/** A child that is silent for this long may be in an endless loop of `browser_run_code`. */
const PING_MS = 1000
/** How long a child has to finish its videos. */
const EXIT_MS = 10_000
/** V8 would let the young generation grow to 32 MB, which a tool call's little garbage does not need. */
const SMALL_HEAP = '--max-semi-space-size=4'

interface Child {
  process: ChildProcess
  calls: BirpcReturn<ServerCalls, ServerEvents>
  exited: Promise<void>
}

/** One owner's server. It connects at its first call, and again at the first after a `close`. */
export interface ServerHandle {
  /** Connects ahead of a call. */
  prepare(preparation: Preparation): Promise<void>
  call(request: ToolRequest, signal: AbortSignal): Promise<ToolOutcome>
  /** Ends its videos and its connection. The tabs stay. */
  close(): Promise<void>
}

export class ServerProcess {
  /** The connected servers, each with the tools that its current page offers. */
  readonly #toolsByServer = new Map<number, Tool[]>()
  readonly #listenersByServer = new Map<number, (wasRenewed: boolean) => void>()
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

  /** Starts the child ahead of a call that will need it. */
  warmUp(): void {
    if (this.#toolsByServer.size === 0) this.#run((calls) => calls.ping()).catch(ignore)
  }

  pageTools(): Tool[] {
    return [...this.#toolsByServer.values()].flat()
  }

  newServer(onConnected: (wasRenewed: boolean) => void): ServerHandle {
    const id = ++this.#lastId
    const run = <Result>(job: (calls: Child['calls']) => Promise<Result>): Promise<Result> => {
      this.#listenersByServer.set(id, onConnected)
      return this.#run(job)
    }
    return {
      prepare: (preparation) => run((calls) => calls.prepare(id, preparation)),
      call: (request, signal) =>
        run((calls) => {
          const call = ++this.#lastId
          const cancel = (): void => void calls.cancel(call).catch(ignore)
          signal.addEventListener('abort', cancel)
          return calls.call(id, call, request).finally(() => signal.removeEventListener('abort', cancel))
        }),
      close: async () => {
        this.#listenersByServer.delete(id)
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
    const process = fork(join(packageRoot, 'out', 'main', 'mcp-server.js'), [JSON.stringify(this.options)], {
      execArgv: [...execArgv, SMALL_HEAP],
      // Stdout is for MCP alone, so what an `--init-page` script prints goes to stderr.
      stdio: ['ignore', 2, 2, 'ipc'],
      // Carries errors, which JSON does not.
      serialization: 'advanced',
    })
    const events: ServerEvents = {
      connected: (server, wasRenewed) => {
        if (!this.#toolsByServer.has(server)) this.#toolsByServer.set(server, [])
        this.#listenersByServer.get(server)?.(wasRenewed)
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
