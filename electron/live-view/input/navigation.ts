import type { CheckedInput, InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import { onEachFrameSession } from '../../browsers/frame-sessions'
import { runInPage } from '../../browsers/page-script'
import { ignore } from '../../system/deadline'

/** Back, Forward, Reload and Stop, and which of them the address bar should offer. */
export class Navigation {
  readonly close: () => void
  state: Extract<InputEvent, { type: 'navigation' }>
  #hasNews = false

  constructor(
    private readonly tab: BrowserTab,
    private readonly tell: (event: InputEvent) => void,
  ) {
    // A page answers nothing while it waits for its next document, so it counts as loading until it does answer.
    this.state = { type: 'navigation', loading: !tab.dialog, canGoBack: false, canGoForward: false }
    this.close = onEachFrameSession(tab, (session) => {
      const onMainFrame =
        (loading?: boolean) =>
        ({ frameId }: { frameId: string }): void => {
          if (frameId !== tab.pageId) return
          if (loading !== undefined) this.#hasNews = true
          this.#refresh(loading)
        }
      const stops = [
        session.on('Page.frameStartedLoading', onMainFrame(true)),
        session.on('Page.frameStoppedLoading', onMainFrame(false)),
        session.on('Page.navigatedWithinDocument', onMainFrame()),
        session.on('Page.frameNavigated', ({ frame }) => onMainFrame()({ frameId: frame.id })),
      ]
      return () => stops.forEach((stop) => stop())
    })
    this.#refresh()
    runInPage(tab.session, () => document.readyState, []).then(
      (state) => this.#hasNews || this.#refresh(state !== 'complete'),
      ignore,
    )
  }

  async go({ action }: CheckedInput<'history'>): Promise<unknown> {
    const { session } = this.tab
    if (action === 'reload') return session.send('Page.reload')
    if (action === 'stop') return session.send('Page.stopLoading')
    const { entries, currentIndex } = await session.send('Page.getNavigationHistory')
    const entry = entries[currentIndex + (action === 'back' ? -1 : 1)]
    return entry && session.send('Page.navigateToHistoryEntry', { entryId: entry.id })
  }

  #refresh(loading = this.state.loading): void {
    this.#update({ loading })
    this.tab.session.send('Page.getNavigationHistory').then(({ entries, currentIndex }) => {
      this.#update({ canGoBack: currentIndex > 0, canGoForward: currentIndex < entries.length - 1 })
    }, ignore)
  }

  #update(values: Partial<Navigation['state']>): void {
    const state = { ...this.state, ...values }
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.tell((this.state = state))
  }
}
