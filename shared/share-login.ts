// The control API for sharing a login.
import { z } from 'zod'

/** `POST /api/tabs/<id>/share-login` */
export const shareRequest = z.object({
  /** Sessions' keys, or `shared` for the shared jar. By default, the sessions that came from the tab's template. */
  to: z.array(z.string()).optional(),
  /** A template to merge the login into. */
  template: z.string().nullish(),
  sites: z.array(z.string()).optional(),
  /** The requests for help to answer with it: all that it helps, or those with these ids. */
  answer: z.union([z.boolean(), z.array(z.string())]).default(false),
  /** Also over a recipient's newer login. */
  force: z.boolean().optional(),
})
export type ShareRequest = z.infer<typeof shareRequest>

/** `POST /api/share-login/undo` */
export const undoShareRequest = z.object({ id: z.string().optional() })

/** What a share, or its undo, changed. */
export interface SharedLogin {
  id: string
  sites: string[]
  sessions: string[]
  template: string | null
  /** The owners whose requests for help were answered. */
  answered: string[]
  warnings: string[]
}

/** `GET /api/tabs/<id>/share-login` */
export interface SharePlan {
  sites: string[]
  /** `caution` says why one gets a login only when it is named. */
  sessions: { key: string; name: string; isDefault: boolean; caution: string | null }[]
  /** The template that the tab's session came from. */
  template: string | null
  /** Other requests for help on these sites. `needs` lists the keys that each give it the login; null if it has it. */
  waiting: { id: string; tab: string; owner: string | null; reason: string; hostname: string; needs: string[] | null }[]
}
