import { homedir, tmpdir } from 'node:os'
import { join, sep } from 'node:path'
import { unescape } from 'node:querystring'
import { fileURLToPath } from 'node:url'
import { sessionOf } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { Browser } from '../browsers/browser'
import type { BrowserTab } from '../browsers/browser-tab'
import { fileAddressIn, type Asker, type FileCheck, type NamedFiles } from '../relay/file-check'
import type { Relay } from '../relay/relay'
import { HOME_IS_CLOSED, isInHome, uploadsHome } from '../system/home-paths'
import { followLinks, pathWithin } from '../system/paths'
import { interceptBrowser } from './browser-requests'
import { keepTabsOff } from './open-pages'
import { bindsTab } from './site-rules'

const NOT_LOCAL =
  "This client is no local process of the user who runs Tabyard, so it reaches no file of that machine. Serve the page over HTTP, or send the upload's content."

/** Chrome on Linux and macOS ignores the address's host. */
const pathOf = (url: URL): string => (sep === '/' ? unescape(url.pathname) : fileURLToPath(url))

/**
 * Keeps agents' tabs out of the home, and those of other machines and users out of all files.
 *
 * Only a command or a `file:` page can lead a tab to a file. So a browser's requests are intercepted from its first such
 * page on, and one that never has any pays nothing.
 */
export class HomeGuard implements FileCheck {
  /** The clients of Playwright's own protocol that are not local. The relay knows that of its own. */
  readonly outsiders = new Set<string>()
  readonly #guardingsByBrowser = new WeakMap<Browser, Promise<void>>()

  constructor(
    private readonly home: string,
    private readonly relay: Relay,
  ) {
    const { store, openBrowsers } = relay
    const lookAgain = keepTabsOff(store, openBrowsers, {
      binds: (tab) => fileAddressIn(tab.url) !== undefined,
      closes: (tab, url) => fileAddressIn(url) !== undefined && this.#isClosedTo(tab, url),
    })
    // Their commands do not pass the relay.
    openBrowsers.on(
      'browser-started',
      ({ id }) => void (store.state.browsers.get(id)?.kind === 'playwright' && this.guard(id)),
    )
    openBrowsers.on('tab-opened', (tab) => {
      const opener = openBrowsers.tab(tab.record()?.opener ?? '')
      if (fileAddressIn(tab.url) ?? fileAddressIn(opener?.url)) void this.guard(tab.browser.id).then(tab.keepPaused())
      tab.on('navigated', ({ url }) => void (url.startsWith('file:') && this.guard(tab.browser.id)))
    })
    store.react(({ clients, after: state }) => {
      for (const { before, after } of clients)
        for (const { id, owner } of after && !before ? state.tabs.values() : []) {
          const tab = owner === after?.owner ? openBrowsers.tab(id) : undefined
          if (tab) lookAgain(tab)
        }
    })
  }

  async checkFiles({ owner, isLocal }: Asker, { addresses, paths }: NamedFiles): Promise<void> {
    const fault = this.addressFault(owner, await isLocal(), addresses)
    if (fault) throw new Refusal('forbidden', fault)
    for (const path of paths)
      if (await uploadsHome(this.home, path, this.#projectOf(owner))) throw new Refusal('forbidden', HOME_IS_CLOSED)
  }

  addressFault(owner: string | null, isLocal: boolean, addresses: string[]): string | undefined {
    if (!isLocal) return NOT_LOCAL
    const paths = addresses.flatMap((address) => fileAddressIn(address) ?? []).map(pathOf)
    return paths.some((path) => isInHome(this.home, path, this.#projectOf(owner))) ? HOME_IS_CLOSED : undefined
  }

  async downloadFolder({ owner, isLocal }: Asker, asked: string, choosesNames: boolean): Promise<string> {
    // One fixed path, and not the system's choice, so that a container can mount it.
    const downloads = join(homedir(), 'Downloads')
    const isClosed = isInHome(this.home, asked, this.#projectOf(owner))
    // A file with a random name can do no harm in the temporary folder, which is where Playwright asks for it.
    const isWithin = (folder: string): boolean => pathWithin(folder, followLinks(asked) ?? asked) !== undefined
    if (!isClosed && (isWithin(downloads) || (!choosesNames && isWithin(tmpdir())) || (await isLocal()))) return asked
    // Playwright cannot connect if this command fails.
    if (!choosesNames) return downloads
    if (isClosed) throw new Refusal('forbidden', HOME_IS_CLOSED)
    throw new Refusal(
      'forbidden',
      `A client that is no local process of this user's can download only into ${downloads}.`,
    )
  }

  async guard(id: string): Promise<void> {
    const browser = this.relay.openBrowsers.browsersById.get(id)
    if (!browser) return
    const guarding =
      this.#guardingsByBrowser.get(browser) ??
      interceptBrowser(this.relay.store, browser, {
        stage: 'home',
        urlPrefixes: ['file:'],
        concerns: () => true,
        decide: async ({ request }, tab) =>
          (await this.#isClosedTo(tab, request.url)) ? { fail: 'AccessDenied' } : undefined,
      }).ready
    this.#guardingsByBrowser.set(browser, guarding)
    await guarding
  }

  async #isClosedTo(tab: BrowserTab | undefined, address: string): Promise<boolean> {
    const record = tab?.record()
    if (record && !bindsTab(record)) return false
    const owner = record?.owner ?? null
    const clients = [...this.relay.clientsById.values()].filter((client) => client.owner === owner)
    const isLocal =
      !this.outsiders.has(owner ?? '') &&
      (await Promise.all(clients.map(({ socket }) => socket.isLocal()))).every(Boolean)
    return this.addressFault(owner, isLocal, [address]) !== undefined
  }

  #projectOf(owner: string | null): string | null | undefined {
    return this.relay.store.state.sessions.get(sessionOf(owner ?? ''))?.project
  }
}
