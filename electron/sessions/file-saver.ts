import { messageOf } from '../../shared/refusal'
import type { Store } from '../state/store'
import { KeyedMutex } from '../system/keyed-mutex'
import { writePrivateInBackground } from '../system/private-file'

const RETRY_MS = 5000

interface Unsaved {
  text: string
  /** What the file holds, as the subject of a sentence: "Sessions' tabs". */
  subject: string
  retry?: NodeJS.Timeout
}

/** Writes files in the background. While one cannot be written, a notice says so and its newest text is tried again. */
export class FileSaver {
  readonly #mutex = new KeyedMutex()
  readonly #unsavedByPath = new Map<string, Unsaved>()
  #isClosed = false

  constructor(private readonly store: Store) {}

  /** Settles with null once this text or a newer one is on disk, or else with the reason why not. */
  save(path: string, text: string, subject: string): Promise<string | null> {
    this.#unsavedByPath.set(path, { ...this.#unsavedByPath.get(path), text, subject })
    return this.flush(path)
  }

  /** Tries now what is unsaved, and settles as `save` does. */
  flush(path: string): Promise<string | null> {
    return this.#mutex.run(path, () => this.#write(path))
  }

  /** Gives up on a file that is being deleted. */
  forget(path: string): void {
    const { retry } = this.#unsavedByPath.get(path) ?? {}
    this.#unsavedByPath.delete(path)
    clearTimeout(retry)
    if (retry) this.store.dispatch({ type: 'notice-dismissed', id: `unsaved:${path}` })
  }

  /** Tries every unsaved file, and lists what still fails. */
  async flushAll(): Promise<string[]> {
    const problems = await Promise.all([...this.#unsavedByPath.keys()].map((path) => this.flush(path)))
    return problems.filter((problem) => problem !== null)
  }

  close(): Promise<string[]> {
    this.#isClosed = true
    return this.flushAll()
  }

  async #write(path: string): Promise<string | null> {
    const written = this.#unsavedByPath.get(path)
    if (!written) return null
    try {
      await writePrivateInBackground(path, written.text)
      if (this.#unsavedByPath.get(path) === written) this.forget(path)
      return null
    } catch (error) {
      const unsaved = this.#unsavedByPath.get(path)
      if (!unsaved) return null
      const message = `${unsaved.subject} are not being saved. ${messageOf(error)}`
      if (!unsaved.retry)
        this.store.dispatch({ type: 'notice-posted', notice: { id: `unsaved:${path}`, message, at: Date.now() } })
      clearTimeout(unsaved.retry)
      if (!this.#isClosed) unsaved.retry = setTimeout(() => void this.flush(path), RETRY_MS)
      return message
    }
  }
}
