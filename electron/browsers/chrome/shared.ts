import type { Settings } from '../../../shared/settings'
import { inHome } from '../../system/home'
import type { Browser } from '../browser'
import type { BrowserSource } from '../directory'
import type { OpenBrowsers } from '../open-browsers'
import { launchChrome } from './launch'

export const SHARED = 'shared'

/** The shared Chrome: started on first use, and again by the next client after it has gone. */
export class SharedChrome {
  #starting: Promise<Browser> | undefined
  #stopping: Promise<void> | undefined

  constructor(
    private readonly openBrowsers: OpenBrowsers,
    private readonly home: string,
    private readonly options: (firstOwner: string) => { settings: Settings; headless: boolean },
  ) {}

  get isStarting(): boolean {
    return this.#starting !== undefined
  }

  readonly source: BrowserSource = (name, owner) => {
    if (name !== SHARED) return null
    const running = this.openBrowsers.browsersById.get(SHARED)
    if (running && !this.#starting && !this.#stopping) return Promise.resolve(running)
    return (this.#starting ??= this.#launch(owner).finally(() => (this.#starting = undefined)))
  }

  /** A client that comes meanwhile waits, and gets a new one. */
  async stop(): Promise<void> {
    await (this.#stopping ??= this.openBrowsers.browsersById
      .get(SHARED)
      ?.close()
      .finally(() => (this.#stopping = undefined)))
  }

  async #launch(owner: string): Promise<Browser> {
    await this.#stopping
    return launchChrome(this.openBrowsers, {
      id: SHARED,
      kind: 'shared',
      name: 'Shared Chrome',
      owner: null,
      profile: inHome(this.home, 'shared-profile'),
      // The space keeps it apart from any session's log.
      logPath: inHome(this.home, 'logs', 'shared chrome.log'),
      ...this.options(owner),
    })
  }
}
