// All that `tabyard mcp` must know of the server before a tool is called. It is cached, so that an agent that never
// browses never loads Playwright.
import { existsSync, readFileSync } from 'node:fs'
import type { SessionMode, SessionProxy } from '../../shared/sessions'
import { FileCache } from '../system/cache'
import { release } from '../system/package'
import { serverVersion, type ServerConfig } from './playwright'
import type { Tool } from './protocol'
import type { SessionOptions } from './session-options'

const CACHE_DAYS = 30

export interface ServerOptions {
  /** The flags that Tabyard does not take for itself. */
  args: string[]
  mode: SessionMode | undefined
}

/** None of this is secret. */
export interface ServerFacts {
  /** Playwright's own, which the server gives as its version. */
  version: string
  tools: Tool[]
  /** A sentence for each option that has no effect. */
  ignored: string[]
  /** Where to serve MCP, if not on stdio. */
  http?: ServerConfig['server']
  ignoresRoots: boolean
  /** As a variable or the `--config` file chose it. */
  headless?: boolean
  proxy?: SessionProxy
  session: SessionOptions
  /** Differs between entries with different proxies or `--storage-state` files, which cannot share a session. */
  variant?: string
  /** An option changes how a page loads, so the server must be attached before a saved tab loads. */
  setsUpPages: boolean
  hasStorageState: boolean
}

/** Has all that the facts depend on. */
function cacheKey({ args, mode }: ServerOptions): string {
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith('PLAYWRIGHT_MCP_'))
  const words = args.flatMap((arg) => (arg.startsWith('--config=') ? ['--config', arg.slice(9)] : arg))
  const file = words.findLast((_, at) => words[at - 1] === '--config') ?? process.env.PLAYWRIGHT_MCP_CONFIG?.trim()
  const fileText = file && existsSync(file) ? readFileSync(file, 'utf8') : null
  const options = [args, variables.sort(), fileText, mode, !process.env.DISPLAY, !process.env.TABYARD_URL]
  return JSON.stringify([release, serverVersion(), options])
}

export async function cachedFacts(options: ServerOptions, find: () => Promise<ServerFacts>): Promise<ServerFacts> {
  const cache = new FileCache<ServerFacts>('servers', CACHE_DAYS)
  const key = cacheKey(options)
  const known = cache.get(key)
  if (known) return known
  const facts = await find()
  cache.prune()
  cache.set(key, facts)
  return facts
}
