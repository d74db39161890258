import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { BrowserTab } from '../browsers/browser-tab'
import { isolatedWorld, runInPage, WORLD_NAME } from '../browsers/page-script'
import type { Frame } from '../live-view/screencast'
import type { Screencasts } from '../live-view/screencasts'
import { ignore } from '../system/deadline'
import {
  BINDING,
  buildPage,
  onlyInMirror,
  showFrame,
  showView,
  type MirrorSignal,
  type MirrorView,
} from './mirror-page'

/** At a tile's rate, so that it does not keep a tab from resting. */
const SHAPE = { maxWidth: 1600, maxHeight: 1600, quality: 80, maxFps: 5 }

/**
 * Shows an agent's tab in a tab of the host's own. The host pushes all that it shows over CDP, so the page has no address
 * of the host and no token. While it is hidden, it watches nothing and only its title changes.
 */
export class Mirror {
  #source: BrowserTab | undefined
  #wanted: MirrorView | undefined
  #drawn: Partial<MirrorView> | undefined
  #watching: { tab: BrowserTab; stop(): void } | undefined
  #newest: Frame | undefined
  #isPainting = false
  /** Undefined until the page is built. */
  #isShown: boolean | undefined
  readonly #stopRebuilding: () => void

  constructor(
    readonly tab: BrowserTab,
    private readonly screencasts: Screencasts,
    onPress: (source: BrowserTab) => void,
  ) {
    const { session } = tab
    session.on('Runtime.bindingCalled', ({ payload }) => {
      const signal = payload as MirrorSignal
      if (signal === 'pressed') return this.#source && onPress(this.#source)
      this.#isShown = signal === 'shown'
      this.#update()
    })
    const build = (): void => {
      this.#drawn = undefined
      void this.#run(buildPage, BINDING)
    }
    // The person may reload it.
    this.#stopRebuilding = tab.on('navigated', ({ url }) => url === 'about:blank' && build())
    session.send('Runtime.enable').catch(ignore)
    session.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD_NAME }).then(build, ignore)
  }

  show(source: BrowserTab | undefined, view: MirrorView): void {
    this.#source = source
    this.#wanted = view
    this.#update()
  }

  /** Leaves nothing of the mirror on its tab, which may go on as an ordinary one. */
  close(): void {
    this.#stopRebuilding()
    this.tab.session.send('Runtime.disable').catch(ignore)
    this.#source = this.#wanted = this.#newest = undefined
    this.#update()
  }

  async #run<Argument>(script: (argument: Argument) => unknown, argument: Argument): Promise<void> {
    await runInPage(isolatedWorld(this.tab), onlyInMirror<Argument>, [script, argument]).catch(ignore)
  }

  #update(): void {
    const view = this.#wanted
    const visible = this.#isShown ? view : { title: view?.title }
    if (view && this.#isShown !== undefined && !isDeepStrictEqual(visible, this.#drawn)) {
      this.#drawn = visible
      void this.#run(showView, view)
    }
    const tab = this.#isShown ? this.#source : undefined
    if (tab === this.#watching?.tab) return
    // Watching changes the state, which comes back here.
    const old = this.#watching
    const watching = (this.#watching = tab && { tab, stop: ignore })
    old?.stop()
    if (watching)
      watching.stop = this.screencasts.watch(watching.tab, {
        shape: SHAPE,
        show: (frame) => void this.#paint(frame),
        end: ignore,
      })
  }

  /** Draws the newest frame and drops the rest. Another viewer may have asked for many more. */
  async #paint(frame: Frame): Promise<void> {
    this.#newest = frame
    if (this.#isPainting) return
    this.#isPainting = true
    while (this.#newest) {
      const jpeg = this.#newest.jpeg.toString('base64')
      this.#newest = undefined
      await Promise.all([this.#run(showFrame, jpeg), sleep(1000 / SHAPE.maxFps)])
    }
    this.#isPainting = false
  }
}
