import { mkdirSync, rmSync } from 'node:fs'
import { messageOf, Refusal } from '../../../shared/refusal'
import { clip } from '../../../shared/words'
import type { Store } from '../../state/store'
import type { LiveSettings } from '../../system/live-settings'
import { sandboxFlags } from '../chrome/flags'
import { findChrome } from '../chrome/locate'
import type { BrowserFacts, OpenBrowsers } from '../open-browsers'
import { findFirefox, FIREFOX_PREFS, firefoxOptions } from './firefox'
import { PlaywrightServer, playwrightVersion } from './server'
import type { Engine, Launched, Order } from './server-thread'
import { Tap } from './tap'

export const ENGINE_NAMES: Record<Engine, string> = { chromium: 'Chromium', firefox: 'Firefox', webkit: 'WebKit' }

/** Scripts that make up a new id for each run must not leave a browser each behind. */
const IDLE_KEPT = 4

export interface BrowserRequest {
  owner: string
  engine: Engine
  headless: boolean
}

export const playwrightBrowserId = ({ engine, owner }: BrowserRequest): string => `playwright:${engine}:${owner}`

function explain(engine: Engine, error: unknown): Refusal {
  if (error instanceof Refusal) return error
  const playwright = `npx playwright-core@${playwrightVersion()}`
  const text = messageOf(error)
  const fault = /Executable doesn't exist/.test(text)
    ? `is not installed. Run \`${playwright} install ${engine}\` where Tabyard runs${engine === 'firefox' && process.platform !== 'win32' ? ', or install Firefox there' : ''}.`
    : /missing dependencies/.test(text)
      ? `lacks system libraries. Run \`${playwright} install-deps ${engine}\` where Tabyard runs.`
      : `did not start: ${clip(text.replace(/[\u2500-\u257f]/g, ''), 600)}`
  return new Refusal('unavailable', `Playwright's ${ENGINE_NAMES[engine]} ${fault}`)
}

/** The browsers behind Playwright's own protocol: one for each client id and engine, kept for it until it is reaped. */
export class PlaywrightBrowsers {
  readonly #runsById = new Map<string, { server: PlaywrightServer; headless: boolean; ready: Promise<Launched> }>()
  readonly #endingsById = new Map<string, Promise<void>>()
  /** How many clients are being given each. */
  readonly #claimsById = new Map<string, number>()
  #closed = false

  constructor(
    private readonly store: Store,
    private readonly openBrowsers: OpenBrowsers,
    private readonly settings: LiveSettings,
    private readonly folder: string,
    /** The browsers that nobody uses, longest idle first. */
    private readonly idleIds: () => string[],
  ) {
    try {
      rmSync(folder, { recursive: true, force: true })
    } catch {
      // The last host's browser may still be writing there; the next start tries again.
    }
  }

  isClaimed(id: string): boolean {
    return this.#claimsById.has(id)
  }

  /** Runs `admit` with the requested browser's server. The browser is not reaped meanwhile. */
  async lend(request: BrowserRequest, admit: (launched: Launched) => Promise<void>): Promise<void> {
    const id = playwrightBrowserId(request)
    const isOtherMode = this.#runsById.get(id)?.headless === !request.headless
    if (isOtherMode && this.#spare().includes(id)) void this.end(id)
    this.#claimsById.set(id, (this.#claimsById.get(id) ?? 0) + 1)
    try {
      await this.#endingsById.get(id)
      await admit(await (this.#runsById.get(id)?.ready ?? this.#launch(id, request)))
    } finally {
      const others = (this.#claimsById.get(id) ?? 1) - 1
      if (others > 0) this.#claimsById.set(id, others)
      else this.#claimsById.delete(id)
    }
  }

  async end(id: string): Promise<void> {
    const run = this.#runsById.get(id)
    this.#runsById.delete(id)
    if (run)
      this.#endingsById.set(
        id,
        run.server.close().finally(() => this.#endingsById.delete(id)),
      )
    await this.#endingsById.get(id)
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all([...this.#runsById.keys(), ...this.#endingsById.keys()].map((id) => this.end(id)))
  }

  #spare(): string[] {
    return this.idleIds().filter((id) => this.#runsById.has(id) && !this.isClaimed(id))
  }

  #makeRoom(): void {
    const { maxBrowsers } = this.settings.current
    const spare = this.#spare()
    while (spare.length >= IDLE_KEPT || (spare.length > 0 && this.#runsById.size >= maxBrowsers))
      void this.end(spare.shift() as string)
    if (this.#runsById.size < maxBrowsers) return
    const remedy = 'Disconnect one of their clients, or raise the setting "maxBrowsers".'
    throw new Refusal('too-many', `The most browsers that Playwright may have, ${maxBrowsers}, are in use. ${remedy}`)
  }

  #launch(id: string, { owner, engine, headless }: BrowserRequest): Promise<Launched> {
    if (this.#closed) throw new Refusal('unavailable', 'The host is shutting down.')
    const settings = this.settings.current
    // The browser keeps the usual temporary folder: a socket's path there must be short.
    const options: Order['options'] = { headless, timeout: settings.launchTimeoutMs, env: { ...process.env } }
    if (engine === 'chromium') {
      options.executablePath = findChrome(settings)
      options.chromiumSandbox = sandboxFlags(settings).length === 0
      options.args = settings.extraChromeArgs
    }
    if (engine === 'firefox') options.firefoxUserPrefs = FIREFOX_PREFS
    this.#makeRoom()
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    const firefox = engine === 'firefox' ? findFirefox() : undefined
    const installed = firefox ? firefoxOptions(firefox, this.folder) : undefined
    const server = new PlaywrightServer({ engine, options, installed }, this.folder)
    const name = `${ENGINE_NAMES[engine]} for ${owner}`
    const ready = this.#announce(server, { id, kind: 'playwright', name, owner, headless, personal: false }).catch(
      async (error: unknown) => {
        await server.close()
        throw explain(engine, error)
      },
    )
    const run = { server, headless, ready }
    this.#runsById.set(id, run)
    void server.gone.then(() => this.#runsById.get(id) === run && this.#runsById.delete(id))
    return ready
  }

  /** Only Chromium has CDP, so only its tabs can be shown. */
  async #announce(server: PlaywrightServer, facts: Omit<BrowserFacts, 'pid'>): Promise<Launched> {
    const launched = await server.launched
    const { pid, version, sessionId } = launched
    if (sessionId !== undefined) {
      await this.openBrowsers.add({ ...facts, pid }, new Tap(server, sessionId))
    } else {
      const browser = { ...facts, pid, product: `${facts.name.split(' ')[0]}/${version}`, startedAt: Date.now() }
      this.store.dispatch({ type: 'browser-started', browser })
      void server.gone.then(() => this.store.dispatch({ type: 'browser-gone', browser: facts.id }))
    }
    return launched
  }
}
