import type { Protocol } from 'devtools-protocol'
import type { Browser } from '../browsers/browser'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { ContextRecord } from '../state/model'
import type { Change, Store } from '../state/store'
import { endsWithContext } from '../state/tab-fates'
import { ignore } from '../system/deadline'
import type { Client } from './client'
import type { Downloads } from './downloads'

/** The relay owns every context: one that Chrome tied to its maker would take handed-over tabs down with it. */
export class Contexts {
  readonly #openingJars = new Map<string, Promise<string>>()
  readonly #disposalsById = new Map<string, Promise<void>>()

  constructor(
    private readonly store: Store,
    private readonly openBrowsers: OpenBrowsers,
    private readonly downloads: Downloads,
  ) {}

  /** The owner's private cookie jar in this browser, made if it has none. */
  jar(browser: Browser, owner: string, params: Protocol.Target.CreateBrowserContextRequest = {}): Promise<string> {
    const key = `${browser.id} ${owner}`
    const opening = this.#openingJars.get(key)
    if (opening) return opening
    for (const { id, kind, abandoned, ...jar } of this.store.state.contexts.values()) {
      if (kind === 'jar' && !abandoned && jar.owner === owner && jar.browser === browser.id) return Promise.resolve(id)
    }
    const made = this.#create(browser, params, { kind: 'jar', owner, maker: null }).finally(() =>
      this.#openingJars.delete(key),
    )
    this.#openingJars.set(key, made)
    return made
  }

  async make(client: Client, asked: Protocol.Target.CreateBrowserContextRequest): Promise<string> {
    const params = asked.proxyServer ? asked : { ...asked, ...client.launch?.contextParams }
    const id = await this.#create(client.browser, params, { kind: 'made', owner: client.owner, maker: client.id })
    await client.launch?.prepareContext(id)
    return id
  }

  /** Closes its owner's tabs in it. The context itself goes now, or else with the last tab that another owner or the person has. */
  async dispose(context: string): Promise<void> {
    this.store.dispatch({ type: 'context-abandoned', context })
    await this.#tidy(context)
  }

  react({ before, after, tabs }: Change): void {
    if (before.contexts === after.contexts && tabs.every((tab) => tab.before?.controlMode === tab.after?.controlMode))
      return
    for (const { id, abandoned } of after.contexts.values()) if (abandoned) void this.#tidy(id)
  }

  async #create(
    browser: Browser,
    params: Protocol.Target.CreateBrowserContextRequest,
    facts: Pick<ContextRecord, 'kind' | 'owner' | 'maker'>,
  ): Promise<string> {
    const id = await browser.createContext(params)
    this.downloads.redirect(browser, id)
    this.store.dispatch({ type: 'context-created', context: { id, browser: browser.id, ...facts } })
    return id
  }

  async #tidy(id: string): Promise<void> {
    const { contexts, tabs } = this.store.state
    const context = contexts.get(id)
    const browser = context && this.openBrowsers.browsersById.get(context.browser)
    if (!context || !browser) return
    const inside = [...tabs.values()].filter((tab) => tab.context === id)
    const neverHanded = inside.filter((tab) => endsWithContext(tab, context.owner))
    if (neverHanded.length < inside.length) {
      await Promise.all(neverHanded.map(async (tab) => this.openBrowsers.tab(tab.id)?.close().catch(ignore)))
      return
    }
    const disposal =
      this.#disposalsById.get(id) ??
      browser
        .disposeContext(id)
        .catch(ignore)
        .finally(() => {
          this.store.dispatch({ type: 'context-disposed', context: id })
          this.#disposalsById.delete(id)
        })
    this.#disposalsById.set(id, disposal)
    await disposal
  }
}
