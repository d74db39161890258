import type { Protocol } from 'devtools-protocol'
import type { BrowserTab } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { ignore } from '../system/deadline'
import { followChanges } from './resting-picture'

const RETRY_MS = 250
/** At this rate or less, once so many frames in a row have changed, the screencast is stopped between frames. */
const PAUSE_BETWEEN_FRAMES = { maxFps: 10, afterFrames: 4 }
const TITLE_MS = 1000

export interface Shape {
  maxWidth: number
  maxHeight: number
  quality: number
  maxFps: number
}

export interface Frame {
  jpeg: Buffer
  metadata: Protocol.Page.ScreencastFrameMetadata
  /** The `maxWidth` that it was scaled to fit, if it was. */
  maxWidth?: number
}

/** A consumer of a tab's frames: a socket or a recording. */
export interface Viewer {
  shape: Shape
  show(frame: Frame): void
  /** The tab has gone. */
  end(reason: string): void
}

/** A frame at the page's full size, taken without a screencast. */
export async function screenshotOf({ session, screenshots }: BrowserTab, quality: number): Promise<Frame> {
  const [data, { cssVisualViewport: view }] = await Promise.all([
    screenshots.take({ format: 'jpeg', quality, optimizeForSpeed: true }),
    session.send('Page.getLayoutMetrics'),
  ])
  const zoom = (view.zoom ?? 1) * view.scale
  const size = {
    deviceWidth: view.clientWidth * zoom,
    deviceHeight: view.clientHeight * zoom,
    pageScaleFactor: view.scale,
  }
  const metadata = { ...size, offsetTop: 0, scrollOffsetX: view.pageX, scrollOffsetY: view.pageY }
  return { jpeg: Buffer.from(data, 'base64'), metadata }
}

function largest(viewers: Iterable<Viewer>): Shape {
  const most = (name: keyof Shape): number => Math.max(...[...viewers].map(({ shape }) => shape[name]))
  return { maxWidth: most('maxWidth'), maxHeight: most('maxHeight'), quality: most('quality'), maxFps: most('maxFps') }
}

/**
 * One tab's screencast, as large and as fast as any of its viewers asks.
 *
 * It runs on the host's own CDP session: detaching another would turn off the page's emulated focus,
 * which its agent could see.
 */
export class Screencast {
  readonly viewers = new Set<Viewer>()
  /** A still page gives one frame only, so it is kept for viewers who come later. */
  last: Frame | undefined
  #resting: AbortController | undefined
  #shape: Shape | undefined
  #session: CdpSession | undefined
  #stopListening = ignore
  #timer: NodeJS.Timeout | undefined
  #titleTimer: NodeJS.Timeout | undefined
  #unacknowledged: number[] = []
  #mayHaveDropped = false
  /** Of the last start that Chrome has answered. Frames of the one before may arrive until then. */
  #startedWidth = 0
  #changes = { inARow: 0, lastAt: 0 }
  readonly #stopFollowing: () => void

  constructor(readonly tab: BrowserTab) {
    this.#stopFollowing = tab.on('swapped', () => this.#restart())
  }

  add(viewer: Viewer): void {
    this.viewers.add(viewer)
    // The last frame may be smaller than this viewer asked for. It is shown until the next one comes.
    if (this.last) viewer.show(this.last)
    this.#fit()
  }

  /** A hidden page gives a screencast no frames. Screenshots stand in, and leave the page hidden. */
  setResting(isResting: boolean): void {
    if (isResting === (this.#resting !== undefined)) return
    this.#resting?.abort()
    this.#resting = isResting ? new AbortController() : undefined
    if (!this.#resting) return
    const { signal } = this.#resting
    const showStill = (): void =>
      void screenshotOf(this.tab, (this.#shape as Shape).quality).then((frame) => {
        if (signal.aborted) return
        this.last = frame
        for (const viewer of this.viewers) viewer.show(frame)
        void this.tab.refresh()
      }, ignore)
    if (!this.last) showStill()
    void followChanges(this.tab, showStill, signal)
  }

  remove(viewer: Viewer): void {
    if (this.viewers.delete(viewer) && this.viewers.size > 0) this.#fit()
  }

  close(): void {
    this.setResting(false)
    clearTimeout(this.#titleTimer)
    this.#stopFollowing()
    this.#stop()
  }

  #fit(): void {
    const before = this.#shape
    const { maxWidth, maxHeight, quality } = (this.#shape = largest(this.viewers))
    if (before?.maxWidth !== maxWidth || before.maxHeight !== maxHeight || before.quality !== quality) this.#restart()
  }

  #stop(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#unacknowledged = []
    this.#mayHaveDropped = false
    this.#stopListening()
    this.#session?.send('Page.stopScreencast').catch(ignore)
    this.#session = undefined
  }

  /** Chrome answers every start with a frame of the page as it is now. */
  #restart(): void {
    this.#stop()
    const { session } = this.tab
    const { maxFps, ...picture } = this.#shape as Shape
    const stopListening = session.on('Page.screencastFrame', (frame) => this.#receive(frame))
    this.#session = session
    this.#stopListening = stopListening
    session
      .send('Page.startScreencast', { format: 'jpeg', ...picture, maxFramesInFlight: 1, sendLastFrame: true })
      .then(() => void (this.#startedWidth = picture.maxWidth))
      .catch(() => {
        // Chrome refuses while a navigation swaps documents. No event says when it would accept, so this asks again.
        if (session.closed || !this.#session || this.#stopListening !== stopListening) return
        clearTimeout(this.#timer)
        this.#timer = setTimeout(() => this.#restart(), RETRY_MS)
      })
  }

  #receive({ data, metadata, sessionId }: Protocol.Page.ScreencastFrameEvent): void {
    const frame = { jpeg: Buffer.from(data, 'base64'), metadata, maxWidth: this.#startedWidth || undefined }
    // A running screencast copies every frame that the page paints, acknowledged or not. On a still page it is free.
    if (this.#isAnimated(frame) && (this.#shape as Shape).maxFps <= PAUSE_BETWEEN_FRAMES.maxFps) this.#stop()
    // An older Chrome sends several frames ahead, and forgets those that it paints while they await an answer.
    else if (this.#unacknowledged.push(sessionId) > 1) this.#mayHaveDropped = true
    this.last = frame
    this.#timer ??= this.#nextTick()
    // A page that paints may have a new title too, which Chrome does not report.
    this.#titleTimer ??= setTimeout(() => {
      this.#titleTimer = undefined
      void this.tab.refresh()
    }, TITLE_MS)
    for (const viewer of this.viewers) viewer.show(frame)
  }

  #isAnimated({ jpeg }: Frame): boolean {
    const now = performance.now()
    const isPrompt = now - this.#changes.lastAt < 2000 / (this.#shape as Shape).maxFps
    const inARow = isPrompt && this.last?.jpeg.equals(jpeg) === false ? this.#changes.inARow + 1 : 0
    this.#changes = { inARow, lastAt: now }
    return inARow >= PAUSE_BETWEEN_FRAMES.afterFrames
  }

  #nextTick(): NodeJS.Timeout {
    return setTimeout(() => this.#tick(), 1000 / (this.#shape as Shape).maxFps)
  }

  /** Chrome sends no frame until the last is acknowledged, so the delay sets the rate. A stopped screencast restarts here. */
  #tick(): void {
    this.#timer = undefined
    const sessionId = this.#unacknowledged.shift()
    if (sessionId === undefined) return this.#restart()
    this.#session?.send('Page.screencastFrameAck', { sessionId }).catch(ignore)
    if (this.#unacknowledged.length > 0 || this.#mayHaveDropped) this.#timer = this.#nextTick()
  }
}
