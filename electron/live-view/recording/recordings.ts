import { randomBytes } from 'node:crypto'
import { messageOf, Refusal } from '../../../shared/refusal'
import type { RecordingView } from '../../../shared/watch'
import { clip, titleOf } from '../../../shared/words'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { Seals } from '../../browsers/seal/seals'
import type { Store } from '../../state/store'
import { ignore, settlesWithin } from '../../system/deadline'
import { plainUrl } from '../../system/redactor'
import type { Frame } from '../screencast'
import type { Screencasts } from '../screencasts'
import { Encoder, RECORDING_SHAPE } from './encoder'
import { findFfmpeg, type Ffmpeg } from './ffmpeg'
import type { Label, RecordingStore } from './recording-store'

const FIRST_FRAME_MS = 10_000

interface ActiveRecording {
  id: string
  label: Label
  encoder: Encoder
  unwatch(): void
  finished?: Promise<void>
}

/** Starts and stops recordings. One ends by itself, and is kept, when its tab goes. */
export class Recordings {
  /** A recording stays here until its file is finished. */
  readonly #active = new Set<ActiveRecording>()
  readonly #startingTabs = new Set<string>()
  #ffmpeg: Ffmpeg | undefined
  #closed = false

  constructor(
    private readonly store: Store,
    private readonly screencasts: Screencasts,
    private readonly files: RecordingStore,
    seals: Seals,
  ) {
    // A recording that the person starts under a seal has missed its beginning, and so shows it.
    seals.on('began', ({ tab }) => this.#activeOf(tab.id)?.encoder.pause())
    seals.on(
      'ended',
      (seal) => void seal.masking?.then(() => seal.isOn || this.#activeOf(seal.tab.id)?.encoder.resume()),
    )
  }

  async start(tab: BrowserTab): Promise<RecordingView> {
    if (this.#startingTabs.has(tab.id) || this.#activeOf(tab.id))
      throw new Refusal('conflict', `Tab ${tab.id} is being recorded already. Stop that recording first.`)
    this.#startingTabs.add(tab.id)
    try {
      return this.find((await this.#begin(tab, (this.#ffmpeg ??= await findFfmpeg()))).id)
    } finally {
      this.#startingTabs.delete(tab.id)
    }
  }

  async stop(tab: string): Promise<RecordingView> {
    const recording = this.#activeOf(tab)
    if (!recording)
      throw new Refusal('conflict', `Tab ${tab} is not being recorded. \`tabyard record ls\` lists recordings.`)
    await this.#finish(recording)
    return this.find(recording.id)
  }

  list(): RecordingView[] {
    return this.files.list().map((view) => this.#live(view))
  }

  find(id: string): RecordingView {
    const view = this.files.find(id)
    if (!view) throw new Refusal('not-found', `There is no recording ${id}. \`tabyard record ls\` lists them.`)
    return this.#live(view)
  }

  remove(id: string): void {
    if (this.find(id).active) throw new Refusal('conflict', `Recording ${id} is still running. Stop it first.`)
    this.files.remove(id)
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all([...this.#active].map((recording) => this.#finish(recording)))
  }

  #activeOf(tab: string): ActiveRecording | undefined {
    return [...this.#active].find(({ label, finished }) => label.tab === tab && !finished)
  }

  #live(view: RecordingView): RecordingView {
    const recording = [...this.#active].find(({ id }) => id === view.id)
    return recording ? { ...view, active: true, durationMs: recording.encoder.durationMs } : view
  }

  async #begin(tab: BrowserTab, ffmpeg: Ffmpeg): Promise<ActiveRecording> {
    let recording: ActiveRecording | undefined
    let first: Frame | undefined
    let markShown = ignore
    const shown = new Promise<void>((resolve) => (markShown = resolve))
    const unwatch = this.screencasts.watch(tab, {
      shape: RECORDING_SHAPE,
      show: (frame) => (recording ? recording.encoder.show(frame) : ((first = frame), markShown())),
      end: () => (recording ? void this.#finish(recording) : markShown()),
    })
    try {
      await settlesWithin(shown, FIRST_FRAME_MS)
      const record = this.store.state.tabs.get(tab.id)
      if (!record || this.#closed) throw new Refusal('not-found', `Tab ${tab.id} has closed.`)
      if (!first) throw new Refusal('conflict', `Tab ${tab.id} shows no picture. If it has crashed, unblock it first.`)
      const startedAt = Date.now()
      const stamp = new Date(startedAt).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')
      const id = `${stamp}-${randomBytes(2).toString('hex')}`
      // Chrome's title for a page that has none is its address, query and all.
      const title = record.url.includes(record.title) ? plainUrl(record.url) : clip(titleOf(record), 200)
      const label = { tab: tab.id, title, owner: record.owner, startedAt, durationMs: null }
      const started = { id, label, unwatch, encoder: new Encoder(ffmpeg, this.files.create(id, label), first) }
      this.#active.add((recording = started))
      this.#mark(tab.id, true)
      void started.encoder.exited.then(() => this.#finish(started))
      return started
    } catch (error) {
      unwatch()
      throw error
    }
  }

  #finish(recording: ActiveRecording): Promise<void> {
    const { id, label, encoder } = recording
    const finish = async (): Promise<void> => {
      recording.unwatch()
      this.#mark(label.tab, false)
      try {
        await encoder.finish()
        const complaint = await encoder.exited
        if (complaint) throw new Error(`ffmpeg failed: ${complaint}`)
        this.files.label(id, { ...label, durationMs: encoder.durationMs })
      } catch (error) {
        this.#ffmpeg = undefined
        const message = `The recording of "${label.title}" did not end well; what was written is kept. ${messageOf(error)}`
        this.store.dispatch({ type: 'notice-posted', notice: { id: `recording:${id}`, message, at: Date.now() } })
      }
      this.#active.delete(recording)
    }
    return (recording.finished ??= finish())
  }

  #mark(tab: string, recording: boolean): void {
    this.store.dispatch({ type: 'activity-noted', changes: new Map([[tab, { recording }]]) })
  }
}
