// `tabyard mcp`: a router between the agent and @playwright/mcp, which is started at the first tool call.
import { messageOf } from '../../shared/refusal'
import { hostElsewhere } from '../client/control-client'
import { settlesWithin } from '../system/deadline'
import { fail, UsageError, warn } from '../system/terminal'
import { Chats } from './chats'
import { parseMcpFlags } from './flags'
import { runBareServer } from './playwright'
import { McpRouter, type Send } from './router'
import { cachedFacts } from './server-facts'
import { ServerProcess } from './server-process'
import { readStdin, writeStdout } from './stdio'

/** With these the server prints or installs something, and serves nothing. */
const BARE_COMMANDS = ['install-browser', '--version', '-V']
const CLOSE_MS = 1000

async function serve(args: string[]): Promise<void> {
  const flags = parseMcpFlags(args)
  // Checked now, so that a bad TABYARD_URL ends the process with its reason.
  hostElsewhere()
  const routers = new Set<McpRouter>()
  const options = { args: flags.rest, mode: flags.mode }
  const servers = new ServerProcess(options, () => routers.forEach((router) => router.announceTools()))
  const known = await cachedFacts(options, () => servers.facts()).catch((error: unknown) => {
    throw new UsageError(messageOf(error))
  })
  const facts = { ...known, ignored: [...flags.warnings, ...known.ignored] }
  for (const note of facts.ignored) warn(`tabyard: ${note}`)

  const chats = new Chats(flags, { servers, facts })
  const addRouter = (send: Send): McpRouter => {
    const router: McpRouter = new McpRouter(send, chats, { servers, facts }, () => routers.delete(router))
    routers.add(router)
    return router
  }

  const ends = ['SIGINT', 'SIGTERM'].map((signal) => new Promise((resolve) => process.once(signal, resolve)))
  if (facts.http) {
    await (await import('./http')).serveHttp(facts.http, addRouter)
    void chats.open(undefined)
  } else {
    const router = addRouter(writeStdout)
    ends.push(readStdin(router))
  }
  await Promise.race(ends)
  await Promise.all([...routers].map((router) => router.close()))
  await servers.end()
  await settlesWithin(Promise.all(chats.all().map((chat) => chat.close())), CLOSE_MS)
}

export async function runMcp(args: string[]): Promise<void> {
  if (args.some((arg) => BARE_COMMANDS.includes(arg))) return runBareServer(args)
  await serve(args).catch(fail)
  process.exit()
}
