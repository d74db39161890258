// The adapter to the Playwright of the pinned @playwright/mcp. No other file uses a member of it that is not public.
// e2e/mcp/adapter.spec.ts lists those members, and fails with the name of one that has moved.
import type { EventEmitter } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import type { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { Command } from 'commander'
import type { Browser, BrowserContext, BrowserContextOptions, LaunchOptions, Page } from 'playwright-core'
import { packageRoot } from '../system/package'
import { decodeText } from '../system/text-file'
import type { CdpTransport } from './cdp-transport'
import { valueAt, type Message, type Tool, type ToolResult } from './protocol'

/** As in the bare server: a page whose renderer is busy must not block the connection for ever. */
const PAGE_ATTACH_MS = 10_000
const MEDIA_OPTIONS = ['colorScheme', 'contrast', 'forcedColors', 'reducedMotion']

/** The server's flags, variables and `--config` file, merged. */
export interface ServerConfig {
  browser: {
    browserName: string
    isolated?: boolean
    launchOptions: LaunchOptions
    contextOptions: BrowserContextOptions
    cdpTimeout?: number
    initScript?: string[]
    initPage?: string[]
  }
  network?: { allowedOrigins?: string[]; blockedOrigins?: string[] }
  server: { port?: number; host?: string; allowedHosts?: string[] }
  snapshot?: { mode?: 'full' | 'none' }
  outputDir?: string
  ignoreRoots?: boolean
  timeouts?: { idle?: number }
  sessionName?: string
  sessionColor?: string
  configFile?: string
  secrets?: Record<string, string>
}

interface ServerTab {
  page: Page
  /** Settles once its `--init-page` scripts have run. */
  waitForInitialized(): Promise<void>
  modalStates(): { type: string }[]
  clearModalState(state: object): void
}

interface Backend extends EventEmitter {
  initialize(client: { cwd: string; clientName: string }): Promise<void>
  callTool(name: string, input: object, signal: AbortSignal): Promise<ToolResult>
  dynamicTools(): Tool[]
  dispose(): Promise<void>
  _context: {
    ensureBrowserContext(): Promise<unknown>
    redactSecrets(text: string): string
    tabs(): ServerTab[]
    currentTab(): ServerTab | undefined
    _setCurrentTab(tab: ServerTab | undefined): void
  }
}

/** The objects behind Playwright's API, by the API object that stands for each. */
interface ToInternal {
  (page: Page): { delegate: { _targetId: string } }
  (playwright: Playwright): { allBrowsers(): InternalBrowser[] }
  (browser: Browser): InternalBrowser
}

interface InternalBrowser {
  /** `persistent` holds the options of its default context. */
  options: { persistent: object; noDefaults: boolean; downloadsPath: string }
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
  ini: { parse(text: string): object }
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
function loadPlaywright(): Core {
  return (loaded ??= createRequire(manifestPath())('playwright-core/lib/coreBundle') as Core)
}

/** The libraries that Playwright bundles. */
function loadLibraries(): Libraries {
  return createRequire(manifestPath())('playwright-core/lib/utilsBundle') as Libraries
}

/** Gives the process over to the server's own command line. */
export function runBareServer(args: string[]): void {
  const program = join(dirname(manifestPath()), 'cli.js')
  process.argv = [process.execPath, program, ...args]
  createRequire(program)(program)
}

export const playwrightVersion = (): string => loadPlaywright().getPlaywrightVersion()

export const httpTransports = (): Omit<Libraries, 'ini' | 'program'> => loadLibraries()

export const outputDir = (config: ServerConfig, cwd: string): string =>
  loadPlaywright().tools.outputDir({ config, cwd })

/** The server's own reading of its flags, its variables and its `--config` file. Throws what it says of a bad one. */
export async function resolveConfig(args: string[], env: NodeJS.ProcessEnv): Promise<ServerConfig> {
  const { tools } = loadPlaywright()
  const command = loadLibraries().program.createCommand('tabyard mcp')
  tools.decorateMCPCommand(command)
  // A second action replaces the one that would start the server.
  command
    .action(() => {})
    .exitOverride()
    .configureOutput({ outputError: () => {} })
  const flags = command.parse(args, { from: 'user' }).opts<{ caps?: string[]; vision?: boolean }>()
  // The old names of two capabilities.
  if (flags.vision) (flags.caps ??= []).push('vision')
  if (flags.caps?.includes('tracing')) flags.caps.push('devtools')
  return tools.resolveCLIConfigForMCP(flags, env)
}

/** Tells whether a `--config` file, in JSON or INI, sets what is at a dotted path. The server's result has defaults too. */
export async function settingsIn(file: string): Promise<(path: string) => boolean> {
  const text = decodeText(await readFile(file))
  const isJson = /^\s*\{/.test(text)
  const written = isJson ? (JSON.parse(text) as object) : loadLibraries().ini.parse(text)
  return (path) => valueAt(written, path) !== undefined || (!isJson && path in written)
}

export const defaultConfig = (): Promise<ServerConfig> => loadPlaywright().tools.resolveCLIConfigForMCP({}, {})

/** Asks a real server, which needs no browser for this. */
export async function listTools(config: ServerConfig): Promise<Tool[]> {
  const server = await loadPlaywright().tools.createConnection(config)
  return new Promise((resolve) => {
    const transport: Transport = {
      start: async () => transport.onmessage?.({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
      send: async (reply) => resolve(((reply as Message).result as { tools: Tool[] }).tools),
      close: async () => {},
    }
    void server.connect(transport)
  })
}

const internal = (): ToInternal => loadPlaywright().inprocess.playwright._connection.toImpl

export const tabIdOf = (page: Page): string => internal()(page).delegate._targetId

export interface ConnectOptions {
  /** The options of the default context, in the form that Playwright's server side takes. */
  contextParams: Record<string, unknown>
  /** Whether Chrome can read this machine's files by their paths. */
  sharesFiles: boolean
  timeout: number | undefined
  artifactsDir: string
  /** Where downloads arrive, before the server saves them. Without it, Playwright hears of none. */
  downloadsPath: string | undefined
}

export async function connectBrowser(transport: CdpTransport, options: ConnectOptions): Promise<Browser> {
  const { contextParams, sharesFiles, downloadsPath, ...connect } = options
  const { playwright } = loadPlaywright().inprocess
  // Over CDP Playwright takes no options for the default context. They are put where a launch would have put them,
  // before any page is attached, so they reach reopened tabs and popups too.
  transport.beforeFirstCommand = () => {
    const browser = internal()(playwright)
      .allBrowsers()
      .find(({ _connection }) => _connection._transport === transport)
    if (!browser) throw new Error('This release of Playwright cannot be given options over CDP.')
    Object.assign(browser.options.persistent, contextParams)
    if (downloadsPath) {
      Object.assign(browser.options.persistent, { acceptDownloads: 'accept' })
      browser.options.downloadsPath = downloadsPath
    }
    browser.options.noDefaults = !MEDIA_OPTIONS.some((name) => name in contextParams)
  }
  const browser = await playwright.chromium.connectOverCDP(transport, {
    ...connect,
    noDefaults: true,
    maxPageAttachTime: PAGE_ATTACH_MS,
  })
  internal()(browser)._isBrowserCollocatedWithServer = sharesFiles
  return browser
}

/** The tools of @playwright/mcp, on one browser. */
export interface ToolSet {
  call(name: string, input: object, signal: AbortSignal): Promise<ToolResult>
  /** Those that the current page offers through WebMCP. */
  pageTools(): Tool[]
  hasTab(id: string): boolean
  /** Settles once the server has applied its options to the page. */
  whenSetUp(page: Page): Promise<unknown>
  currentPage(): Page | undefined
  /** The current tab shows a dialog or a file chooser. */
  isBlocked(): boolean
  /** The server refuses all other tools while it thinks that a file chooser is open. */
  forgetFileChoosers(): void
  /** Hides the values of `--secrets`. */
  redact(text: string): string
  /** With no id, no tab is current, and the next tool that needs one opens a new one. */
  select(id: string | undefined): void
  on(event: 'dynamictoolschange' | 'disconnected', listener: () => void): void
  /** Ends its videos and its connection. */
  dispose(): Promise<void>
}

export async function startTools(browser: Browser, config: ServerConfig, cwd: string): Promise<ToolSet> {
  const { tools } = loadPlaywright()
  const backend = new tools.BrowserBackend(
    config,
    browser.contexts()[0] as BrowserContext,
    tools.filteredTools(config),
    {
      dispose: () => browser.close(),
    },
  )
  await backend.initialize({ cwd, clientName: 'Tabyard' })
  const context = backend._context
  await context.ensureBrowserContext()
  if (config.browser.initPage?.length) await Promise.allSettled(context.tabs().map((tab) => tab.waitForInitialized()))
  const tabOf = (id: string | undefined): ServerTab | undefined =>
    context.tabs().find(({ page }) => tabIdOf(page) === id)
  return {
    call: (name, input, signal) => backend.callTool(name, input, signal),
    pageTools: () => backend.dynamicTools(),
    hasTab: (id) => tabOf(id) !== undefined,
    whenSetUp: async (page) => tabOf(tabIdOf(page))?.waitForInitialized(),
    currentPage: () => context.currentTab()?.page,
    isBlocked: () => Boolean(context.currentTab()?.modalStates().length),
    forgetFileChoosers() {
      for (const tab of context.tabs())
        for (const state of tab.modalStates()) if (state.type === 'fileChooser') tab.clearModalState(state)
    },
    redact: (text) => context.redactSecrets(text),
    select: (id) => context._setCurrentTab(tabOf(id)),
    on: (event, listener) => void backend.on(event, listener),
    dispose: () => backend.dispose(),
  }
}
