// Loads the Playwright of the pinned @playwright/mcp, and types the parts of it that Tabyard uses. Most are not public:
// e2e/mcp/options.spec.ts compares the result with the bare server, and shows when a new release has moved one.
import type { EventEmitter } from 'node:events'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import type { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { Command } from 'commander'
import type { Browser, BrowserContext, BrowserContextOptions, LaunchOptions, Page } from 'playwright-core'
import { packageRoot } from '../../system/package'
import type { Tool, ToolResult } from './protocol'

/** The server's flags, variables and `--config` file, merged. */
export interface ServerConfig {
  browser: {
    launchOptions: LaunchOptions
    contextOptions: BrowserContextOptions
    cdpTimeout?: number
    initScript?: string[]
    initPage?: string[]
  }
  network?: { allowedOrigins?: string[]; blockedOrigins?: string[] }
  server: { port?: number; host?: string; allowedHosts?: string[] }
  outputDir?: string
  ignoreRoots?: boolean
}

export interface ServerTab {
  page: Page
  /** Settles once its `--init-page` scripts have run. */
  waitForInitialized(): Promise<void>
}

/** The tools of @playwright/mcp, bound to one browser context. */
export interface Backend extends EventEmitter {
  initialize(client: { cwd: string; clientName: string }): Promise<void>
  callTool(name: string, input: object, signal: AbortSignal): Promise<ToolResult>
  /** Those that the current page offers through WebMCP. */
  dynamicTools(): Tool[]
  dispose(): Promise<void>
  _context: {
    ensureBrowserContext(): Promise<unknown>
    tabs(): ServerTab[]
    currentTab(): ServerTab | undefined
    _setCurrentTab(tab: ServerTab | undefined): void
  }
}

/** The objects behind Playwright's API, by the API object that stands for each. */
interface ToInternal {
  (page: Page): { delegate: { _targetId: string } }
  (context: BrowserContext): { setStorageState(progress: unknown, state: unknown, mode: 'initial'): Promise<void> }
  (playwright: Playwright): { allBrowsers(): InternalBrowser[] }
  (browser: Browser): InternalBrowser
}

export interface InternalBrowser {
  /** `persistent` holds the options of its default context. */
  options: { persistent: object; noDefaults: boolean }
  _connection: { _transport: unknown }
  /** False makes Playwright send the bytes of an upload, and not its path. */
  _isBrowserCollocatedWithServer: boolean
}

interface Playwright {
  chromium: { connectOverCDP(transport: object, options: object): Promise<Browser> }
  _connection: { toImpl: ToInternal }
}

interface Core {
  inprocess: { playwright: Playwright }
  server: { nullProgress: unknown }
  getPlaywrightVersion(): string
  tools: {
    BrowserBackend: new (
      config: ServerConfig,
      context: BrowserContext,
      tools: unknown[],
      options: { dispose(): Promise<void> },
    ) => Backend
    createConnection(config: ServerConfig): Promise<{ connect(transport: Transport): Promise<void> }>
    decorateMCPCommand(command: Command): void
    filteredTools(config: ServerConfig): unknown[]
    outputDir(options: { config: ServerConfig; cwd: string }): string
    resolveCLIConfigForMCP(flags: object, env: NodeJS.ProcessEnv): Promise<ServerConfig>
  }
}

interface Libraries {
  program: Command
  SSEServerTransport: typeof SSEServerTransport
  StreamableHTTPServerTransport: typeof StreamableHTTPServerTransport
}

const manifestPath = (): string =>
  createRequire(join(packageRoot, 'package.json')).resolve('@playwright/mcp/package.json')

/** Cheap: it loads none of the server's code. */
export function serverVersion(): string {
  return (createRequire(manifestPath())('./package.json') as { version: string }).version
}

/** The files that hold nearly all of Playwright's code. The second requires the first. */
export function bundlePaths(): string[] {
  const { resolve } = createRequire(manifestPath())
  return ['utilsBundle', 'coreBundle'].map((name) => resolve(`playwright-core/lib/${name}`))
}

let loaded: Core | undefined

/** The first call blocks for about half a second, and takes about 60 MB. */
export function loadPlaywright(): Core {
  return (loaded ??= createRequire(manifestPath())('playwright-core/lib/coreBundle') as Core)
}

/** The libraries that Playwright bundles. */
export function loadLibraries(): Libraries {
  return createRequire(manifestPath())('playwright-core/lib/utilsBundle') as Libraries
}

/** Gives the process over to the server's own command line. */
export function runBareServer(args: string[]): void {
  const program = join(dirname(manifestPath()), 'cli.js')
  process.argv = [process.execPath, program, ...args]
  createRequire(program)(program)
}
