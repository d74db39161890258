// `pages.json` in a session's profile: what its pages had in them when it was last idle, or stopped.
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { DamagedFileError, readStored } from '../../system/stored-file'
import type { FileSaver } from '../file-saver'
import { profileFolder } from '../folders'

export const pageContent = z.object({
  sessionStorage: z.array(z.tuple([z.string(), z.string()])),
  /** By the element's key: a text, a tick, or a list's chosen values. */
  fields: z.array(z.tuple([z.string(), z.union([z.string(), z.boolean(), z.array(z.string())])])),
  /** By the element's key: left and top. */
  scrolls: z.array(z.tuple([z.string(), z.number(), z.number()])),
})
export type PageContent = z.infer<typeof pageContent>

const unrestored = pageContent.pick({ fields: true, scrolls: true }).extend({ url: z.string() })
export type Unrestored = z.infer<typeof unrestored>

const savedPage = z.object({
  url: z.string(),
  /** The addresses that Back and Forward lead to, both oldest first. */
  back: z.array(z.string()),
  forward: z.array(z.string()),
  /** Null if the page did not answer. */
  content: pageContent.nullable(),
  /** What an earlier restore could not put back, as its page did not load. */
  unrestored: unrestored.optional(),
  /** A JPEG in base64, for a parked session. */
  picture: z.string().optional(),
})
export type SavedPage = z.infer<typeof savedPage>

export const blankPage = (url: string): SavedPage => ({ url, back: [], forward: [], content: null })

const pagesFile = z.object({ version: z.literal(1), pages: z.array(savedPage) })

/** The pages are in the order of the session's `savedTabs`. */
export class SavedPages {
  constructor(
    private readonly home: string,
    private readonly files: FileSaver,
  ) {}

  /** Says why if the file cannot be written. */
  async save(key: string, pages: SavedPage[]): Promise<string | null> {
    if (pages.length === 0) return this.discard(key).then(() => null)
    return this.files.save(this.#path(key), JSON.stringify({ version: 1, pages }), `The pages of ${key}`)
  }

  /** With a damaged file the tabs still come back, by their addresses. */
  read(key: string): SavedPage[] {
    try {
      return readStored(this.#path(key), pagesFile)?.pages ?? []
    } catch (error) {
      if (error instanceof DamagedFileError) return []
      throw error
    }
  }

  async discard(key: string): Promise<void> {
    this.files.forget(this.#path(key))
    await rm(this.#path(key), { force: true, recursive: true })
  }

  #path(key: string): string {
    return join(profileFolder(this.home, key), 'pages.json')
  }
}
