import { spawn, type ChildProcessByStdio } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import { ignore, settlesWithin } from '../../system/deadline'
import type { Frame, Shape } from '../screencast'
import type { Ffmpeg } from './ffmpeg'
import { streamHeader, timedFrame } from './matroska'

export const RECORDING_SHAPE: Shape = { maxWidth: 1920, maxHeight: 1080, quality: 80, maxFps: 15 }

/** A still page's picture is repeated this often, so that a recording which is cut off is as long as it ran. */
const STILL_MS = 1000
const BACKLOG_BYTES = 2 << 20
const FINISH_MS = 30_000

function sizeOf({ metadata: { deviceWidth, deviceHeight } }: Frame): [width: number, height: number] {
  const scale = Math.min(1, RECORDING_SHAPE.maxWidth / deviceWidth, RECORDING_SHAPE.maxHeight / deviceHeight)
  const even = (length: number): number => Math.max(2, Math.round((length * scale) / 2) * 2)
  return [even(deviceWidth), even(deviceHeight)]
}

/**
 * Writes frames to a WebM, each at the time that it came. The video has the first frame's size.
 * If the host is killed, ffmpeg sees its input end and finishes the file by itself.
 */
export class Encoder {
  /** Settles when ffmpeg has gone: with its error output, if it failed. */
  readonly exited: Promise<string | undefined>
  readonly #child: ChildProcessByStdio<Writable, null, Readable>
  /** Moves on by the length of each pause. */
  #startedAt = performance.now()
  #pausedAt: number | undefined
  readonly #ticker: NodeJS.Timeout
  #newest: Frame
  #written: { frame: Frame; ms: number } | undefined

  constructor({ program, encoder }: Ffmpeg, path: string, first: Frame) {
    const [width, height] = sizeOf(first)
    const fit = `scale=${width}:${height}:force_original_aspect_ratio=decrease,pad=${width}:${height}:-1:-1`
    const args = [
      '-loglevel error -f matroska -probesize 32 -analyzeduration 0 -fpsprobesize 0 -i pipe:0',
      `-vf ${fit} -pix_fmt yuv420p -enc_time_base 1:1000`,
      `-c:v ${encoder} -deadline realtime -cpu-used 8 -threads 1 -lag-in-frames 0 -g 60 -b:v 2M -crf 10 -qmax 30`,
      '-cluster_time_limit 1000 -flush_packets 1 -f webm -y',
    ].flatMap((group) => group.split(' '))
    // In a process group of its own, so that Ctrl-C in the host's terminal does not cut the file short.
    this.#child = spawn(program, [...args, path], {
      stdio: ['pipe', 'ignore', 'pipe'],
      detached: true,
      windowsHide: true,
    })
    let complaint = ''
    this.#child.stderr.on('data', (text) => (complaint = (complaint + String(text)).slice(-500)))
    this.exited = new Promise<string | undefined>((resolve) => {
      this.#child.on('error', ({ message }) => resolve(message))
      this.#child.on('close', (code, signal) =>
        resolve(code === 0 ? undefined : complaint.trim() || `${signal ?? code}`),
      )
    }).finally(() => clearInterval(this.#ticker))
    this.#child.stdin.on('error', ignore).write(streamHeader(width, height))
    this.#write((this.#newest = first), 0)
    this.#ticker = setInterval(() => this.#tick(), 1000 / RECORDING_SHAPE.maxFps)
  }

  /** The length of the video so far. */
  get durationMs(): number {
    return this.#written?.ms ?? 0
  }

  show(frame: Frame): void {
    this.#newest = frame
  }

  /** Leaves the time until `resume` out of the video. */
  pause(): void {
    this.#pausedAt ??= performance.now()
  }

  resume(): void {
    if (this.#pausedAt !== undefined) this.#startedAt += performance.now() - this.#pausedAt
    this.#pausedAt = undefined
  }

  async finish(): Promise<void> {
    clearInterval(this.#ticker)
    if (this.#child.stdin.writable) {
      const last = (this.#pausedAt !== undefined && this.#written?.frame) || this.#newest
      // Twice, since a player may stop as it reaches the last frame.
      this.#write(last, this.#now())
      this.#write(last, this.#now())
      this.#child.stdin.end()
    }
    if (!(await settlesWithin(this.exited, FINISH_MS))) this.#child.kill('SIGKILL')
    await this.exited
  }

  #now(): number {
    return Math.max(this.durationMs + 1, Math.round((this.#pausedAt ?? performance.now()) - this.#startedAt))
  }

  /** If ffmpeg falls behind, frames are dropped, so that the video keeps real time. */
  #tick(): void {
    if (this.#pausedAt !== undefined) return
    const isDue = this.#newest !== this.#written?.frame || this.#now() - this.durationMs >= STILL_MS
    if (isDue && this.#child.stdin.writableLength < BACKLOG_BYTES) this.#write(this.#newest, this.#now())
  }

  #write(frame: Frame, ms: number): void {
    this.#written = { frame, ms }
    this.#child.stdin.write(timedFrame(ms, frame.jpeg))
  }
}
