import { isDeepStrictEqual } from 'node:util'
import { sessionOf } from '../../shared/names'
import type { State, Tab } from '../state/model'
import { asSavedTab, inSavedOrder, tabsOfPlacement } from '../state/saved-tabs'
import { isInPersonsChrome } from '../state/session-kind'
import { hostOf } from '../state/session-usage'
import type { Change, Store } from '../state/store'

/**
 * A Chrome that is told to quit closes its tabs one by one first, and CDP reports that like any closing.
 * So a closed tab stays saved this long, and for good if its browser has gone by then.
 */
const CLOSED_TAB_MS = 500

/** Keeps each running session's `savedTabs` in step with its open tabs. */
export class TabSaver {
  readonly #closedTabsByKey = new Map<string, Set<Tab>>()
  readonly close: () => void

  constructor(
    private readonly store: Store,
    private readonly onChange: (key: string) => void,
  ) {
    this.close = store.react((change) => this.#follow(change))
  }

  /** Saves exactly the tabs that are open now. */
  saveNow(key: string): void {
    this.#closedTabsByKey.delete(key)
    this.#save(key)
  }

  #save(key: string): void {
    const { state } = this.store
    const session = state.sessions.get(key)
    // The person's Chrome keeps its own tabs.
    if (!session?.placement || isInPersonsChrome(session)) return
    const tabs = [...tabsOfPlacement(state, key, session.placement), ...(this.#closedTabsByKey.get(key) ?? [])]
    const savedTabs = inSavedOrder(tabs).map(asSavedTab)
    if (!isDeepStrictEqual(savedTabs, session.savedTabs))
      this.store.dispatch({ type: 'session-changed', key, values: { savedTabs } })
  }

  #follow({ before: earlier, tabs }: Change): void {
    for (const { before, after } of tabs) {
      const tab = after ?? before
      const facts = ['url', 'owner', 'controlMode', 'selection'] as const
      if (!tab || facts.every((fact) => before?.[fact] === after?.[fact])) continue
      const owners = [before?.owner, after?.owner].map((owner) => owner && sessionOf(owner))
      for (const key of new Set([hostOf(earlier, tab), ...owners])) {
        if (!key || this.store.state.sessions.get(key)?.phase !== 'running') continue
        if (!after) this.#keepClosed(earlier, key, tab)
        this.#save(key)
        this.onChange(key)
      }
    }
  }

  #keepClosed(earlier: State, key: string, tab: Tab): void {
    const placement = earlier.sessions.get(key)?.placement
    if (!placement || !tabsOfPlacement(earlier, key, placement).includes(tab)) return
    const closed = this.#closedTabsByKey.get(key) ?? new Set()
    this.#closedTabsByKey.set(key, closed.add(tab))
    setTimeout(() => {
      closed.delete(tab)
      if (this.#closedTabsByKey.get(key) !== closed) return
      if (closed.size === 0) this.#closedTabsByKey.delete(key)
      if (this.store.state.sessions.get(key)?.phase === 'running') this.#save(key)
    }, CLOSED_TAB_MS).unref()
  }
}
