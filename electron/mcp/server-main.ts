// The process that `tabyard mcp` starts to run Playwright. It has one server for each owner that browses.
import { join } from 'node:path'
import { createBirpc } from 'birpc'
import type { StorageState } from '../../shared/lease'
import { messageOf } from '../../shared/refusal'
import { ignore } from '../system/deadline'
import { KeyedMutex } from '../system/keyed-mutex'
import { warn } from '../system/terminal'
import { CodeCache } from './code-cache'
import { OwnerServer, type Preparation, type ToolRequest } from './owner-server'
import { bundlePaths, outputDir } from './playwright'
import type { Tool, ToolResult } from './protocol'
import type { ServerFacts, ServerOptions } from './server-facts'
import { ServerSetup } from './server-setup'

export interface ToolOutcome {
  result: ToolResult
  currentTab: string | undefined
  /** What the owner has set or started, in words. */
  settings: string[]
}

/** What this process tells `tabyard mcp`. `server` is the number that it gave the owner's server. */
export interface ServerEvents {
  connected(server: number): void
  /** From here on the call may have acted. */
  began(call: number): void
  toolsChanged(server: number, tools: Tool[]): void
  disconnected(server: number): void
}

/** A new window can take this long on a busy machine. */
const OPENED_TAB_MS = 30_000

const options = JSON.parse(process.argv[2] ?? '') as ServerOptions
const setup = new ServerSetup(options)
const code = new CodeCache()
const serversById = new Map<number, { server: OwnerServer; placement: string }>()
const preparing = new KeyedMutex()
const abortersByCall = new Map<number, AbortController>()

async function connect(id: number, { url, placement, subagent, cwd, isElsewhere }: Preparation): Promise<OwnerServer> {
  const { mode } = options
  const shared = await setup.config()
  const folder = outputDir(shared, cwd)
  // The server names its files by the millisecond, in which two subagents may each write one.
  const own = subagent ? join(folder, subagent.replace(/[:.]/g, '-')) : folder
  const server: OwnerServer = await OwnerServer.connect({
    // Where Playwright cannot reach a download, the host names the file in a note.
    url: isElsewhere ? `${url}&downloads=${encodeURIComponent(own)}` : url,
    getsDownloads: !isElsewhere,
    config: subagent ? { ...shared, outputDir: own } : shared,
    mode,
    cwd,
    sharesFiles: !isElsewhere && mode !== 'extension',
    onToolsChanged: () => void parent.toolsChanged(id, server.pageTools()),
    onDisconnected() {
      if (serversById.get(id)?.server === server && serversById.delete(id)) void parent.disconnected(id)
    },
  })
  serversById.set(id, { server, placement })
  return server
}

/** Connects if need be, and selects the owner's tab. */
async function prepare(id: number, preparation: Preparation): Promise<OwnerServer> {
  const { placement, currentTab, inheritedTabs, openedTab } = preparation
  const known = serversById.get(id)
  const old = known?.placement === placement && known.server.isConnected ? known.server : undefined
  const kept = (await old?.isFreeToAct()) ? old : undefined
  if (!kept) await calls.close(id)
  const server = kept ?? (await connect(id, preparation))
  if (!kept) void parent.connected(id)
  // Otherwise the tool would open a second one.
  if (openedTab) await server.awaitTabs([openedTab], OPENED_TAB_MS)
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
  storageState: (): Promise<StorageState> => setup.readStorageState(),
  facts: (): Promise<ServerFacts> => setup.findFacts(),
  prepare: (id: number, preparation: Preparation): Promise<void> => prepareInTurn(id, preparation).then(ignore),

  async call(id: number, call: number, request: ToolRequest): Promise<ToolOutcome> {
    const aborter = new AbortController()
    abortersByCall.set(call, aborter)
    try {
      const server = await prepareInTurn(id, request.preparation)
      aborter.signal.throwIfAborted()
      void parent.began(call)
      const result = await server.call(request, aborter.signal)
      return { result, currentTab: server.currentTab, settings: server.settings.names }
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
  eventNames: ['connected', 'began', 'toolsChanged', 'disconnected'],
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
