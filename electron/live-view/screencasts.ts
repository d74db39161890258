import type { BrowserTab } from '../browsers/browser-tab'
import type { RenderKeepAlive } from '../browsers/render-keep-alive'
import { activityOf } from '../state/activity'
import type { Change, Store } from '../state/store'
import { Screencast, type Viewer } from './screencast'

/** A viewer that asks for no more is a tile, which does not keep a tab awake. */
const TILE_FPS = 10

/** The screencasts of the tabs that have viewers, and of no others. */
export class Screencasts {
  readonly #castsByTab = new Map<string, Screencast>()

  constructor(
    private readonly store: Store,
    private readonly keepAlive: RenderKeepAlive,
  ) {
    store.react((change) => this.#react(change))
  }

  get size(): number {
    return this.#castsByTab.size
  }

  /** Shows the tab to the viewer until the returned function is called, or the tab goes. */
  watch(tab: BrowserTab, viewer: Viewer): () => void {
    const cast = this.#castsByTab.get(tab.id) ?? this.#open(tab)
    const unwatch = this.keepAlive.watch(tab)
    cast.add(viewer)
    this.#countLiveViewers(cast)
    cast.setResting(activityOf(this.store.state, tab.id).rest !== 'awake')
    return () => {
      unwatch()
      cast.remove(viewer)
      this.#countLiveViewers(cast)
      if (cast.viewers.size > 0 || this.#castsByTab.get(tab.id) !== cast) return
      this.#close(cast)
    }
  }

  #countLiveViewers({ tab, viewers }: Screencast): void {
    const liveViewers = [...viewers].filter(({ shape }) => shape.maxFps > TILE_FPS).length
    this.store.dispatch({ type: 'activity-noted', changes: new Map([[tab.id, { liveViewers }]]) })
  }

  #open(tab: BrowserTab): Screencast {
    const cast = new Screencast(tab)
    this.#castsByTab.set(tab.id, cast)
    return cast
  }

  #close(cast: Screencast): void {
    this.#castsByTab.delete(cast.tab.id)
    cast.close()
  }

  #react({ tabs, before: old, after: state }: Change): void {
    if (old.activity !== state.activity)
      for (const [tab, cast] of this.#castsByTab) cast.setResting(activityOf(state, tab).rest !== 'awake')
    for (const { key, before, after } of tabs) {
      const cast = this.#castsByTab.get(key)
      if (!cast || !before || after) continue
      this.#close(cast)
      const reason = state.browsers.has(before.browser) ? 'The tab was closed.' : "The tab's browser has gone."
      for (const viewer of [...cast.viewers]) viewer.end(reason)
    }
  }
}
