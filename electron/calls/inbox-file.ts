// `inbox.json`: what agents had not been told when the host last ended.
import { z } from 'zod'
import { agentMessage } from '../../shared/steering'
import { FileSaver } from '../sessions/file-saver'
import type { State } from '../state/model'
import type { Store } from '../state/store'
import { inHome } from '../system/home'
import { DamagedFileError, readStored } from '../system/stored-file'

/** A plain client may never connect again, so an entry does not wait for ever. */
const KEPT_MS = 30 * 86_400_000

/** The fields of an entry that may quote a page or the person. */
const WORDS = new Set(['note', 'topic', 'text', 'what', 'name', 'url'])

const storedEntry = z.object({
  id: z.string(),
  owner: z.string(),
  at: z.number(),
  content: z.union([z.object({ note: z.string(), topic: z.string() }), agentMessage]),
  wasForSubagent: z.boolean().optional(),
})
const inboxFile = z.object({ version: z.literal(1), entries: z.array(storedEntry) })

type Hide = (text: string, whose: { owner: string }) => string

function textOf({ inbox }: State, hide: Hide): string {
  const entries = [...inbox.values()].flatMap(({ deliveredAt, content, ...entry }) => {
    if (deliveredAt !== null) return []
    const hidden = JSON.stringify(content, (key, value: unknown) =>
      typeof value === 'string' && WORDS.has(key) ? hide(value, entry) : value,
    )
    return { ...entry, content: JSON.parse(hidden) as unknown }
  })
  return JSON.stringify({ version: 1, entries })
}

/** Loads the file into the store, and keeps it in step. `flush` settles once all is on disk. */
export function keepInbox(
  home: string,
  store: Store,
  hide: Hide = (text) => text,
): { flush(): Promise<unknown>; close(): Promise<void> } {
  const path = inHome(home, 'inbox.json')
  try {
    for (const entry of readStored(path, inboxFile)?.entries ?? [])
      if (Date.now() - entry.at < KEPT_MS)
        store.dispatch({ type: 'inbox-posted', entry: { ...entry, deliveredAt: null } })
  } catch (error) {
    if (!(error instanceof DamagedFileError)) throw error
    const message = `Messages that waited for agents were lost. ${error.message}`
    store.dispatch({ type: 'notice-posted', notice: { id: 'inbox-damaged', message, at: Date.now() } })
  }

  const files = new FileSaver(store)
  const stop = store.react(({ before, after }) => {
    if (before.inbox !== after.inbox) void files.save(path, textOf(after, hide), 'Messages for agents')
  })
  return { flush: () => files.flush(path), close: async () => void (stop(), await files.close()) }
}
