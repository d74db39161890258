import type { Store } from '../state/store'
import { settlesWithin } from '../system/deadline'
import type { BrowserTab } from './browser-tab'

/** Each tab is probed this often. A probe that is unanswered at the next round marks it, so within twice this. */
const ROUND_MS = 4000
/** Chrome keeps a page's commands while it waits for a server, so such a tab gets a minute. */
const ROUNDS_WHILE_NAVIGATING = 15
/** The longest that a connect waits for a tab, counted from when the tab fell silent. */
const READY_MS = 1000

/** Marks the tabs whose page or cross-site frame has stopped answering as `unresponsive`, and clears the mark when they answer. */
export class TabHealth {
  readonly #probesByTab = new WeakMap<BrowserTab, { at: number; roundsLeft: number }>()
  readonly #timer = setInterval(() => this.#round(), ROUND_MS)

  constructor(
    private readonly store: Store,
    private readonly tabs: () => BrowserTab[],
  ) {}

  /** False for a tab that is known to have crashed, to spin or to show a dialog. */
  isWell({ id }: BrowserTab): boolean {
    const tab = this.store.state.tabs.get(id)
    return tab?.health === 'ok' && !tab.dialog
  }

  /** Whether a library could set the tab up now. A tab that has been silent for a while costs no wait. */
  async isReady(tab: BrowserTab): Promise<boolean> {
    if (!this.isWell(tab)) return false
    const silentMs = performance.now() - (tab.liveness.silentSince ?? Infinity)
    return (await settlesWithin(tab.liveness.whenReady(), READY_MS - Math.max(0, silentMs))) && this.isWell(tab)
  }

  /** Call this just before asking a tab to navigate. Afterwards a spinning page and a slow server look the same. */
  probe(tab: BrowserTab): void {
    if (this.#probesByTab.has(tab)) return
    const roundsLeft = tab.liveness.isNavigating ? ROUNDS_WHILE_NAVIGATING : 1
    this.#probesByTab.set(tab, { at: performance.now(), roundsLeft })
    void tab.probeWithFrames().then(() => {
      this.#probesByTab.delete(tab)
      this.store.dispatch({ type: 'tab-probed', tab: tab.id, answered: true })
    })
  }

  close(): void {
    clearInterval(this.#timer)
  }

  #round(): void {
    for (const tab of this.tabs()) {
      const probe = this.#probesByTab.get(tab)
      if (!probe) this.probe(tab)
      else if (probe.roundsLeft > 1) probe.roundsLeft--
      else if (this.isWell(tab) && performance.now() - (tab.liveness.silentSince ?? probe.at) > ROUND_MS / 2)
        this.store.dispatch({ type: 'tab-probed', tab: tab.id, answered: false })
    }
  }
}
