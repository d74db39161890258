// The summary, and when the person last looked.
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { z } from 'zod'
import type { Summary } from '../../shared/summary'
import type { TimelineQuery, TimelineRow } from '../../shared/watch'
import { bodyOf, checked, OK, type App } from '../http/app'
import { nameOf } from '../state/owner-names'
import type { Store } from '../state/store'
import { inHome } from '../system/home'
import { DamagedFileError, readStored, writeStored } from '../system/stored-file'
import { summarize } from './summary'

const MOST_ENTRIES = 50_000

const lastLookFile = z.object({ version: z.literal(1), at: z.number() })
const summaryQuery = z.object({ owner: z.string().optional(), since: z.coerce.number().min(0).optional() })

interface Deps {
  home: string
  store: Store
  http: App
}

export function serveSummary(
  { home, store, http }: Deps,
  read: (query: TimelineQuery) => Promise<TimelineRow[]>,
): void {
  const path = inHome(home, 'timeline', 'last-look.json')
  function lastLook(): number {
    try {
      return Math.min(readStored(path, lastLookFile)?.at ?? 0, Date.now())
    } catch (error) {
      if (error instanceof DamagedFileError) return 0
      throw error
    }
  }

  /**
   * [What happened](../api.md#summary) since the person last looked, or since `?since=`. `?owner=` narrows it to one.
   * @stable
   */
  http.get('/api/summary', async (context) => {
    const { owner, since = lastLook() } = checked(summaryQuery, context.req.query())
    const until = Date.now()
    const entries = await read({ owner, since, limit: MOST_ENTRIES })
    // A session that has been deleted is known by the name in its entries.
    const known = (id: string): string =>
      entries.findLast((entry) => entry.owner === id)?.ownerName ?? nameOf(store.state, id)
    return context.json({ since, until, owners: summarize(store.state, entries, known, owner) } satisfies Summary)
  })

  /** Notes that the person has seen what happened up to `{at}`, or up to now. */
  http.post('/api/summary/seen', async (context) => {
    const { at = Date.now() } = await bodyOf(context, z.object({ at: z.number().min(0).optional() }))
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeStored(path, { version: 1, at })
    return context.json(OK)
  })
}
