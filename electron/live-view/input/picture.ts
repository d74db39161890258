import type { BrowserTab } from '../../browsers/browser-tab'
import { onEachFrameSession } from '../../browsers/frame-sessions'
import { ignore } from '../../system/deadline'
import type { Frame } from '../screencast'
import type { Screencasts } from '../screencasts'

/** Only the frames' measurements are needed here. A viewer that asks for more gets it. */
const SMALLEST = { maxWidth: 16, maxHeight: 16, quality: 1, maxFps: 10 }

export interface Point {
  x: number
  y: number
}

/** Converts points in the live view's picture to points in the page. */
export class Picture {
  readonly ready: Promise<void>
  readonly #stops: (() => void)[]
  #metadata: Frame['metadata'] | undefined
  #zoom = 1

  constructor(
    private readonly tab: BrowserTab,
    screencasts: Screencasts,
  ) {
    let markShown = ignore
    const shown = new Promise<void>((resolve) => (markShown = resolve))
    const show = ({ metadata }: Frame): void => {
      this.#metadata = metadata
      markShown()
    }
    // Each site has its own zoom, and changing it resizes the page.
    const measure = (): void => void this.#measureZoom()
    this.#stops = [
      screencasts.watch(tab, { shape: SMALLEST, show, end: markShown }),
      tab.on('navigated', ({ parentId }) => parentId === undefined && measure()),
      onEachFrameSession(tab, (session) => session.on('Page.frameResized', measure)),
    ]
    const zoomed = this.#measureZoom()
    this.ready = Promise.all([shown, tab.dialog ?? zoomed]).then(ignore)
  }

  /** From a fraction of the picture to the CSS pixels of the visible viewport, which CDP's input takes. */
  place({ x, y }: Point): Point {
    const { deviceWidth = 0, deviceHeight = 0, pageScaleFactor = 1 } = this.#metadata ?? {}
    const scale = pageScaleFactor * this.#zoom
    return { x: (x * deviceWidth) / scale, y: (y * deviceHeight) / scale }
  }

  close(): void {
    for (const stop of this.#stops) stop()
  }

  async #measureZoom(): Promise<void> {
    const metrics = await this.tab.session.send('Page.getLayoutMetrics').catch(ignore)
    if (metrics) this.#zoom = metrics.cssVisualViewport.zoom ?? 1
  }
}
