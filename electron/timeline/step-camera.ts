import { randomBytes } from 'node:crypto'
import type { PictureView, TimelineEntry } from '../../shared/watch'
import type { BrowserTab } from '../browsers/browser-tab'
import { onEachFrameSession } from '../browsers/frame-sessions'
import { screenshotOf, type Frame, type Viewer } from '../live-view/screencast'
import { ignore, settlesWithin } from '../system/deadline'
import { KeyedMutex } from '../system/keyed-mutex'

/** Wide enough to read a desktop page's text, also where the page is tall. */
const SHAPE = { maxWidth: 960, maxHeight: 1920, quality: 60, maxFps: 1 }
/** Time for the page to draw what the action did. */
const SETTLE_MS = 120
/** The least time between two pictures of a tab. Quicker steps share one, which bounds what pictures cost the agent. */
const GAP_MS = 400
/** The least time between two pictures of any tabs. */
const TURN_MS = 250
/** How long a picture waits for a page that is still loading. */
const LOADING_MS = 1500
/** How long to wait for a frame: if a running screencast has one already, and if not. */
const FRAME_MS = { newer: 250, first: 2000 }

/** Has all tabs' pictures take turns, so that they cost ten busy agents little more than they cost one. */
export class PictureLine {
  readonly #turns = new KeyedMutex()

  /** `take` says whether it has used its turn. */
  join(take: () => boolean): void {
    void this.#turns.run('', async () => take() && new Promise((resolve) => setTimeout(resolve, TURN_MS).unref()))
  }
}

export interface CameraDeps {
  line: PictureLine
  /** The owner whose steps are pictured now. Undefined while the person has the tab, or pictures are off. */
  ownerToPicture(tab: string): string | undefined
  /** True through the extension, where a tab has one screencast and its agent may be using that. */
  sharesScreencast(tab: BrowserTab): boolean
  watch(tab: BrowserTab, viewer: Viewer): () => void
  save(owner: string, picture: PictureView, jpeg: Buffer): void
}

interface Shot {
  id: string
  owner: string
  steps: Set<TimelineEntry>
  dueAt: number
}

/**
 * Pictures one tab after its agent's steps. No command waits for it. It takes a frame of the screencast, because a
 * scaled screenshot would resize the page for a moment, and would queue with the agent's own screenshots.
 */
export class StepCamera {
  #next: Shot | undefined
  #timer: NodeJS.Timeout | undefined
  #lastAt = -Infinity
  #loadingUntil = 0

  constructor(
    private readonly tab: BrowserTab,
    private readonly deps: CameraDeps,
  ) {
    const setLoading = (ms: number): void => {
      this.#loadingUntil = performance.now() + ms
      this.#schedule()
    }
    tab.on('navigated', ({ parentId }) => parentId === undefined && setLoading(LOADING_MS))
    onEachFrameSession(tab, (session) =>
      session.on('Page.loadEventFired', () => session === tab.session && setLoading(SETTLE_MS)),
    )
  }

  /** Names the step's picture at once, and takes it soon. Asking again for the same step, as typing does, puts it off. */
  picture(step: TimelineEntry): void {
    const owner = this.deps.ownerToPicture(this.tab.id)
    if (owner === undefined) return
    if (this.#next?.owner !== owner)
      this.#next = { id: randomBytes(10).toString('hex'), owner, steps: new Set(), dueAt: 0 }
    const shot = this.#next
    step.pictureId = shot.id
    if (shot.steps.add(step).size > 1) return
    shot.dueAt = Math.max(performance.now() + SETTLE_MS, this.#lastAt + GAP_MS)
    this.#schedule()
  }

  /** Drops the picture that is due: the tab has closed, or the person has taken it. */
  cancel(): void {
    clearTimeout(this.#timer)
    this.#next = undefined
  }

  #schedule(): void {
    const shot = this.#next
    if (!shot) return
    clearTimeout(this.#timer)
    // A page that keeps reloading must not put the picture off for ever.
    const at = Math.min(Math.max(shot.dueAt, this.#loadingUntil), shot.dueAt + LOADING_MS)
    const take = (): boolean => {
      const isDue = this.#next === shot && this.#timer === timer
      if (isDue) void this.#take(shot)
      return isDue
    }
    const timer = (this.#timer = setTimeout(() => this.deps.line.join(take), at - performance.now()).unref())
  }

  async #take({ id, owner, steps }: Shot): Promise<void> {
    this.#next = undefined
    this.#lastAt = performance.now()
    const isAllowed = (): boolean => this.deps.ownerToPicture(this.tab.id) === owner
    if (!isAllowed()) return
    const hasClick = [...steps].some(({ click }) => click)
    const [frame, zoom] = await Promise.all([this.#frame(), hasClick ? this.#zoom() : 1])
    if (!frame || !isAllowed()) return
    const { deviceWidth, deviceHeight, pageScaleFactor } = frame.metadata
    const inCssPixels = (length: number): number => Math.max(1, Math.round(length / (pageScaleFactor * zoom || 1)))
    this.deps.save(owner, { id, width: inCssPixels(deviceWidth), height: inCssPixels(deviceHeight) }, frame.jpeg)
  }

  async #frame(): Promise<Frame | undefined> {
    if (this.deps.sharesScreencast(this.tab)) return screenshotOf(this.tab, SHAPE.quality).catch(() => undefined)
    let latest: Frame | undefined
    let onFrame = ignore
    const show = (frame: Frame): void => {
      // One that was made for a tile is too small to read. A larger one follows.
      if ((frame.maxWidth ?? Infinity) < SHAPE.maxWidth) return
      latest = frame
      onFrame()
    }
    // A running screencast shows its last frame at once. That one is current only if no other follows.
    const stop = this.deps.watch(this.tab, { shape: SHAPE, show, end: () => onFrame() })
    await settlesWithin(new Promise<void>((resolve) => (onFrame = resolve)), latest ? FRAME_MS.newer : FRAME_MS.first)
    stop()
    return latest
  }

  async #zoom(): Promise<number> {
    const metrics = await this.tab.session.send('Page.getLayoutMetrics', undefined, FRAME_MS.newer).catch(ignore)
    return metrics?.cssVisualViewport.zoom ?? 1
  }
}
