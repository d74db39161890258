// One owner's @playwright/mcp: the server's tools on a connection of their own to the owner's tabs.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { resolve, join } from 'node:path'
import type { BrowserContext, Page } from 'playwright-core'
import type { Assignment } from '../../shared/lease'
import type { SessionMode } from '../../shared/sessions'
import { openSocket } from '../client/control-client'
import { ignore, settlesWithin } from '../system/deadline'
import { resolveHome } from '../system/home'
import { HOME_IS_CLOSED, uploadsHome } from '../system/home-paths'
import { AgentSettings } from './agent-settings'
import { CdpTransport } from './cdp-transport'
import { PageChanges } from './changes/page-changes'
import { contextParams } from './options'
import { connectBrowser, outputDir, startTools, tabIdOf, type ServerConfig, type ToolSet } from './playwright'
import { textResult, type Tool, type ToolResult } from './protocol'

const TAB_ARRIVAL_MS = 2000
const CANCELLED_CALL_MS = 1000
const DISPOSE_MS = 10_000

export interface Preparation extends Omit<Assignment, 'path'> {
  /** The owner's CDP URL. */
  url: string
  /** The agent's workspace. */
  cwd: string
}

export interface ToolRequest {
  name: string
  input: Record<string, unknown>
  isReadOnly: boolean
  preparation: Preparation
}

export interface ServerRequest {
  url: string
  config: ServerConfig
  mode: SessionMode | undefined
  /** The agent's workspace. */
  cwd: string
  /** Whether Chrome can read this machine's files by their paths. */
  sharesFiles: boolean
  /** Whether the host can put a downloaded file on this machine. */
  getsDownloads: boolean
  onToolsChanged(): void
  onDisconnected(): void
}

/** The server joins the parts of a result's text before it sends them. */
function withTextJoined({ content, ...result }: ToolResult): ToolResult {
  const parts: ToolResult['content'] = []
  for (const part of content) {
    const last = parts.at(-1)
    if (part.type === 'text' && last?.type === 'text') last.text += `\n${part.text}`
    else parts.push({ ...part })
  }
  return { content: parts, ...result }
}

export class OwnerServer {
  /** Cancelled calls whose tools still run. */
  readonly #cancelled = new Set<Promise<unknown>>()
  readonly #crashedTabs = new Set<string>()
  readonly settings: AgentSettings

  static async connect(request: ServerRequest): Promise<OwnerServer> {
    const { url, config, mode, cwd, sharesFiles } = request
    const transport = new CdpTransport(await openSocket(url))
    try {
      const downloadsPath = request.getsDownloads ? mkdtempSync(join(tmpdir(), 'tabyard-downloads-')) : undefined
      const browser = await connectBrowser(transport, {
        contextParams: contextParams(config, mode),
        sharesFiles,
        downloadsPath,
        timeout: config.browser.cdpTimeout,
        artifactsDir: join(outputDir(config, cwd), 'traces'),
      })
      const values = Object.values(config.secrets ?? {})
      if (values.length > 0)
        await (await browser.newBrowserCDPSession()).send('Tabyard.keepOffDisk' as never, { values } as never)
      const context = browser.contexts()[0] as BrowserContext
      if (downloadsPath) browser.on('disconnected', () => rmSync(downloadsPath, { recursive: true, force: true }))
      const tools = await startTools(browser, config, cwd)
      tools.on('dynamictoolschange', request.onToolsChanged)
      tools.on('disconnected', () => void tools.dispose().finally(request.onDisconnected))
      return new OwnerServer(
        tools,
        context,
        transport,
        cwd,
        config.snapshot?.mode === 'none' ? null : new PageChanges(tools),
      )
    } catch (error) {
      transport.close()
      throw error
    }
  }

  private constructor(
    private readonly tools: ToolSet,
    private readonly context: BrowserContext,
    private readonly transport: CdpTransport,
    private readonly cwd: string,
    private readonly changes: PageChanges | null,
  ) {
    this.settings = new AgentSettings(context)
    const watch = (page: Page): void => {
      const id = tabIdOf(page)
      changes?.watch(page)
      page.once('crash', () => this.#crashedTabs.add(id))
      this.settings.watchPage(page, tools.whenSetUp(page))
    }
    context.on('page', watch).pages().forEach(watch)
  }

  get isConnected(): boolean {
    return this.transport.isOpen
  }

  get currentTab(): string | undefined {
    const page = this.tools.currentPage()
    return page && tabIdOf(page)
  }

  pageTools(): Tool[] {
    return this.tools.pageTools()
  }

  /** With no id, no tab is current, and the next tool that needs one opens a new one. */
  select(id: string | undefined): void {
    this.tools.select(id)
  }

  /** A tab that the host has given to this owner reaches Playwright a moment later. */
  async awaitTabs(ids: string[], ms = TAB_ARRIVAL_MS): Promise<void> {
    const deadline = performance.now() + ms
    while (ids.some((id) => !this.tools.hasTab(id)) && this.isConnected && performance.now() < deadline)
      await this.context.waitForEvent('page', { timeout: TAB_ARRIVAL_MS }).catch(ignore)
  }

  /** A crashed tab that the person has reloaded comes back as a new page, which must be the current one again. */
  async returnToReloaded(currentTab: string | undefined): Promise<void> {
    if (currentTab === undefined || !this.#crashedTabs.delete(currentTab)) return
    await this.awaitTabs([currentTab])
    this.select(currentTab)
  }

  /** False if the tool of a cancelled call still runs, so that only a new connection is safe to act on. */
  async isFreeToAct(): Promise<boolean> {
    return this.#cancelled.size === 0 || settlesWithin(Promise.allSettled(this.#cancelled), CANCELLED_CALL_MS)
  }

  /** Playwright cannot stop a tool. So after a cancellation the connection refuses to act until the tool has ended. */
  async call({ name, input, isReadOnly, preparation }: ToolRequest, signal: AbortSignal): Promise<ToolResult> {
    const { isStale = false, reply } = preparation
    // Playwright may read these itself and send their content, in which the host sees no path.
    for (const path of Array.isArray(input.paths) ? input.paths : [])
      if (await uploadsHome(resolveHome(), resolve(this.cwd, String(path)), this.cwd))
        return { ...textResult(HOME_IS_CLOSED), isError: true }
    // The person may have answered one, of which the server hears nothing.
    if (isStale && name !== 'browser_file_upload') this.tools.forgetFileChoosers()
    this.settings.isRunningCode = name.startsWith('browser_run_code')
    const run = async (): Promise<ToolResult> =>
      reply === undefined ? withTextJoined(await this.tools.call(name, input, signal)) : textResult(reply)
    const running = this.changes?.around({ name, input, isStale, signal }, run) ?? run()
    const cancel = (): void => {
      this.#cancelled.add(running)
      this.transport.refusesActs = true
    }
    if (!isReadOnly) signal.addEventListener('abort', cancel)
    try {
      return await running
    } finally {
      this.settings.isRunningCode = false
      signal.removeEventListener('abort', cancel)
      this.#cancelled.delete(running)
      this.transport.refusesActs = this.#cancelled.size > 0
    }
  }

  /** Ends its videos and its connection. The tabs stay. */
  async close(): Promise<void> {
    await settlesWithin(this.tools.dispose(), DISPOSE_MS)
    this.transport.close()
  }
}
