import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { RecordingView } from '../../../shared/watch'
import { readStored, writeStored } from '../../system/stored-file'

const ID = /^\w[\w-]*$/

const labelFile = z.object({
  version: z.literal(1),
  tab: z.string(),
  title: z.string(),
  owner: z.string().nullable(),
  startedAt: z.number(),
  /** Null until the recording has been stopped. */
  durationMs: z.number().nullable(),
})

export type Label = Omit<z.infer<typeof labelFile>, 'version'>

/** The recordings on disk: each is `<id>.webm`, with `<id>.json` to say what it shows. */
export class RecordingStore {
  constructor(private readonly folder: string) {}

  /** Makes the video's file, closed to other users, and returns its path. */
  create(id: string, label: Label): string {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    this.label(id, label)
    writeFileSync(this.#path(id, 'webm'), '', { mode: 0o600 })
    return this.#path(id, 'webm')
  }

  label(id: string, label: Label): void {
    writeStored(this.#path(id, 'json'), { version: 1, ...label })
  }

  /** Undefined if either file is missing or cannot be read. */
  find(id: string): RecordingView | undefined {
    try {
      const stored = ID.test(id) && readStored(this.#path(id, 'json'), labelFile)
      if (!stored) return undefined
      const { version, durationMs, ...label } = stored
      const path = this.#path(id, 'webm')
      const { size, mtimeMs } = statSync(path)
      const untilLastWrite = Math.max(0, Math.round(mtimeMs - label.startedAt))
      return { id, ...label, path, durationMs: durationMs ?? untilLastWrite, bytes: size, active: false }
    } catch {
      return undefined
    }
  }

  /** Newest first. */
  list(): RecordingView[] {
    const names = statSync(this.folder, { throwIfNoEntry: false }) ? readdirSync(this.folder) : []
    return names
      .flatMap((name) => (name.endsWith('.json') && this.find(name.slice(0, -'.json'.length))) || [])
      .sort((a, b) => b.startedAt - a.startedAt)
  }

  remove(id: string): void {
    for (const extension of ['webm', 'json']) rmSync(this.#path(id, extension), { force: true })
  }

  #path(id: string, extension: string): string {
    return join(this.folder, `${id}.${extension}`)
  }
}
