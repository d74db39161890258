// One owner's @playwright/mcp: the server's tools on a connection of their own to the owner's tabs.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { BrowserContext, Page } from 'playwright-core'
import { messageOf } from '../../../shared/refusal'
import type { SessionMode } from '../../../shared/sessions'
import { ignore, settlesWithin } from '../../system/deadline'
import { FileCache } from './cache'
import { openSocket } from './call-socket'
import { CdpTransport } from './cdp-transport'
import { contextParams, hasOwnJar } from './options'
import { loadPlaywright, type Backend, type ServerConfig, type ServerTab } from './playwright'
import type { Tool, ToolResult } from './protocol'

/** As in the bare server: a page whose renderer is busy must not block the connection for ever. */
const PAGE_ATTACH_MS = 10_000
const TAB_ARRIVAL_MS = 2000
const CANCELLED_CALL_MS = 1000
const DISPOSE_MS = 10_000
const LOADED_STATE_DAYS = 90
const MEDIA_OPTIONS = ['colorScheme', 'contrast', 'forcedColors', 'reducedMotion']

export interface ServerRequest {
  url: string
  config: ServerConfig
  mode: SessionMode | undefined
  /** The agent's workspace. */
  cwd: string
  /** Whether Chrome can read this machine's files by their paths. */
  sharesFiles: boolean
  onToolsChanged(): void
  onDisconnected(): void
}

function tabIdOf(page: Page): string {
  return loadPlaywright().inprocess.playwright._connection.toImpl(page).delegate._targetId
}

/**
 * Adds the logins of `--storage-state` to the session, once for each content of the file.
 * Loading it at every start would replace the logins of a resumed chat with older ones.
 */
async function loadStorageState(context: BrowserContext, { config, url }: ServerRequest): Promise<void> {
  const { storageState } = config.browser.contextOptions
  if (!storageState) return
  const { inprocess, server } = loadPlaywright()
  try {
    const text = typeof storageState === 'string' ? await readFile(storageState, 'utf8') : JSON.stringify(storageState)
    const loaded = new FileCache<true>('storage-states', LOADED_STATE_DAYS)
    // The path has the session's secret, so a session that is made anew under the same key loads the file again.
    const key = new URL(url).pathname + text
    if (!loaded.get(key)) {
      const state: unknown = JSON.parse(text.trim())
      await inprocess.playwright._connection.toImpl(context).setStorageState(server.nullProgress, state, 'initial')
      loaded.prune()
    }
    loaded.set(key, true)
  } catch (error) {
    // A syntax error's own message quotes the text, which holds logins.
    const cause = error instanceof SyntaxError ? 'it is not JSON' : messageOf(error)
    throw new Error(`Cannot load --storage-state: ${cause}`, { cause: error })
  }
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

  static async connect(request: ServerRequest): Promise<OwnerServer> {
    const { url, config, mode, cwd } = request
    const { tools, inprocess } = loadPlaywright()
    const { playwright } = inprocess
    const { toImpl } = playwright._connection
    const params = contextParams(config, mode)
    // Over CDP Playwright takes no options for the default context. They are put where a launch would have put them,
    // before any page is attached, so they reach reopened tabs and popups too.
    const transport: CdpTransport = new CdpTransport(await openSocket(url), () => {
      const browsers = toImpl(playwright).allBrowsers()
      const { options } = browsers.find((browser) => browser._connection._transport === transport) ?? {}
      if (!options) throw new Error('This release of Playwright cannot be given options over CDP.')
      Object.assign(options.persistent, params)
      options.noDefaults = !MEDIA_OPTIONS.some((name) => name in params)
    })
    try {
      const browser = await playwright.chromium.connectOverCDP(transport, {
        noDefaults: true,
        timeout: config.browser.cdpTimeout,
        maxPageAttachTime: PAGE_ATTACH_MS,
        artifactsDir: join(tools.outputDir({ config, cwd }), 'traces'),
      })
      toImpl(browser)._isBrowserCollocatedWithServer = request.sharesFiles
      const context = browser.contexts()[0] as BrowserContext
      if (hasOwnJar(mode)) await loadStorageState(context, request)
      const backend = new tools.BrowserBackend(config, context, tools.filteredTools(config), {
        dispose: () => browser.close(),
      })
      await backend.initialize({ cwd, clientName: 'Tabyard' })
      await backend._context.ensureBrowserContext()
      if (config.browser.initPage?.length)
        await Promise.allSettled(backend._context.tabs().map((tab) => tab.waitForInitialized()))
      backend.on('dynamictoolschange', request.onToolsChanged)
      backend.once('disconnected', () => void backend.dispose().finally(request.onDisconnected))
      return new OwnerServer(backend, context, transport)
    } catch (error) {
      transport.close()
      throw error
    }
  }

  private constructor(
    private readonly backend: Backend,
    private readonly context: BrowserContext,
    private readonly transport: CdpTransport,
  ) {
    const watch = (page: Page): void => {
      const id = tabIdOf(page)
      page.once('crash', () => this.#crashedTabs.add(id))
    }
    context.on('page', watch).pages().forEach(watch)
  }

  get isConnected(): boolean {
    return this.transport.isOpen
  }

  get currentTab(): string | undefined {
    const tab = this.backend._context.currentTab()
    return tab && tabIdOf(tab.page)
  }

  pageTools(): Tool[] {
    return this.backend.dynamicTools()
  }

  /** With no id, no tab is current, and the next tool that needs one opens a new one. */
  select(id: string | undefined): void {
    this.backend._context._setCurrentTab(this.#tab(id))
  }

  /** A tab that the host has given to this owner reaches Playwright a moment later. */
  async awaitTabs(ids: string[]): Promise<void> {
    const deadline = performance.now() + TAB_ARRIVAL_MS
    while (ids.some((id) => !this.#tab(id)) && performance.now() < deadline)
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
  async call(name: string, input: object, signal: AbortSignal, isReadOnly: boolean): Promise<ToolResult> {
    const running = this.backend.callTool(name, input, signal)
    const cancel = (): void => {
      this.#cancelled.add(running)
      this.transport.refusesActs = true
    }
    if (!isReadOnly) signal.addEventListener('abort', cancel)
    try {
      return withTextJoined(await running)
    } finally {
      signal.removeEventListener('abort', cancel)
      this.#cancelled.delete(running)
      this.transport.refusesActs = this.#cancelled.size > 0
    }
  }

  /** Ends its videos and its connection. The tabs stay. */
  async close(): Promise<void> {
    await settlesWithin(this.backend.dispose(), DISPOSE_MS)
    this.transport.close()
  }

  #tab(id: string | undefined): ServerTab | undefined {
    return this.backend._context.tabs().find(({ page }) => tabIdOf(page) === id)
  }
}
