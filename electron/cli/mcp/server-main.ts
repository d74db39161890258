// The process that `tabyard mcp` starts to run Playwright. It has one server for each owner that browses.
import { join } from 'node:path'
import { createBirpc } from 'birpc'
import { messageOf } from '../../../shared/refusal'
import { ignore } from '../../system/deadline'
import { KeyedMutex } from '../../system/keyed-mutex'
import { warn } from '../terminal'
import { CodeCache } from './code-cache'
import { OwnerServer } from './owner-server'
import { bundlePaths, loadPlaywright } from './playwright'
import type { Tool, ToolResult } from './protocol'
import type { ServerFacts, ServerOptions } from './server-facts'
import { ServerSetup } from './server-setup'

export interface Preparation {
  /** The owner's CDP URL. */
  url: string
  /** A connection that was made for another run of the browser is replaced. */
  run: string
  subagent: string | undefined
  /** The agent's workspace. */
  cwd: string
  /** Whether the host is on another machine, or outside this container. */
  isRemote: boolean
  currentTab: string | undefined
  inheritedTabs: string[]
}

export interface ToolRequest {
  name: string
  input: object
  isReadOnly: boolean
  preparation: Preparation
}

export interface ToolOutcome {
  result: ToolResult
  currentTab: string | undefined
}

/** What this process tells `tabyard mcp`. `server` is the number that it gave the owner's server. */
export interface ServerEvents {
  /** `wasRenewed` says that a cancelled call cost the connection before this one. */
  connected(server: number, wasRenewed: boolean): void
  toolsChanged(server: number, tools: Tool[]): void
  disconnected(server: number): void
}

const options = JSON.parse(process.argv[2] ?? '') as ServerOptions
const setup = new ServerSetup(options)
const code = new CodeCache()
const serversById = new Map<number, { server: OwnerServer; run: string }>()
const preparing = new KeyedMutex()
const abortersByCall = new Map<number, AbortController>()

async function connect(id: number, { url, run, subagent, cwd, isRemote }: Preparation): Promise<OwnerServer> {
  const { mode } = options
  const shared = await setup.config()
  const folder = loadPlaywright().tools.outputDir({ config: shared, cwd })
  const server: OwnerServer = await OwnerServer.connect({
    url: `${url}&downloads=${encodeURIComponent(folder)}`,
    // The server names its files by the millisecond, in which two subagents may each write one.
    config: subagent ? { ...shared, outputDir: join(folder, subagent.replace(/[:.]/g, '-')) } : shared,
    mode,
    cwd,
    sharesFiles: !isRemote && mode !== 'extension',
    onToolsChanged: () => void parent.toolsChanged(id, server.pageTools()),
    onDisconnected() {
      if (serversById.get(id)?.server === server && serversById.delete(id)) void parent.disconnected(id)
    },
  })
  serversById.set(id, { server, run })
  return server
}

/** Connects if need be, and selects the owner's tab. */
async function prepare(id: number, preparation: Preparation): Promise<OwnerServer> {
  const { run, currentTab, inheritedTabs } = preparation
  const known = serversById.get(id)
  const old = known?.run === run && known.server.isConnected ? known.server : undefined
  const kept = (await old?.isFreeToAct()) ? old : undefined
  if (!kept) await calls.close(id)
  const server = kept ?? (await connect(id, preparation))
  if (!kept) void parent.connected(id, old !== undefined)
  if (!kept && currentTab) server.select(currentTab)
  await server.returnToReloaded(currentTab)
  // The server makes the first tab that it sees its current one, and the next navigation would replace that page.
  await server.awaitTabs(inheritedTabs)
  if (inheritedTabs.includes(server.currentTab ?? '')) server.select(currentTab)
  return server
}

const prepareInTurn = (id: number, preparation: Preparation): Promise<OwnerServer> =>
  preparing.run(String(id), () => prepare(id, preparation))

const calls = {
  ping: ignore,
  facts: (): Promise<ServerFacts> => setup.findFacts(),
  prepare: (id: number, preparation: Preparation): Promise<void> => prepareInTurn(id, preparation).then(ignore),

  async call(id: number, call: number, { name, input, isReadOnly, preparation }: ToolRequest): Promise<ToolOutcome> {
    const aborter = new AbortController()
    abortersByCall.set(call, aborter)
    try {
      const server = await prepareInTurn(id, preparation)
      aborter.signal.throwIfAborted()
      return { result: await server.call(name, input, aborter.signal, isReadOnly), currentTab: server.currentTab }
    } finally {
      abortersByCall.delete(call)
      setImmediate(() => code.save())
    }
  },

  cancel(call: number): void {
    abortersByCall.get(call)?.abort()
  },

  async close(id: number): Promise<void> {
    const known = serversById.get(id)
    serversById.delete(id)
    await known?.server.close()
  },
}

export type ServerCalls = typeof calls

const parent = createBirpc<ServerEvents, ServerCalls>(calls, {
  post: (message: object) => process.send?.(message, undefined, undefined, ignore),
  on: (receive) => process.on('message', receive),
  eventNames: ['connected', 'toolsChanged', 'disconnected'],
})

// Each owner's server listens for rejections, to report those of an agent's own code. Between servers none may crash us.
process.setMaxListeners(0).on('unhandledRejection', (error) => warn(`tabyard: ${messageOf(error)}`))
for (const end of ['disconnect', 'SIGINT', 'SIGTERM']) {
  process.on(end, () => {
    for (const aborter of abortersByCall.values()) aborter.abort()
    void Promise.allSettled([...serversById.keys()].map(calls.close)).then(() => process.exit())
  })
}
// Playwright loads here while Chrome starts in the host.
for (const path of bundlePaths()) code.preload(path)
setup.config().catch(ignore)
