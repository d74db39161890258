// The control API for approvals, and for the person's messages to an agent.
import { z } from 'zod'

/** A part of a tab's picture, from 0 to 1 each way. */
export interface Box {
  x: number
  y: number
  width: number
  height: number
}

/** An agent's action that waits for the person. */
export interface Approval {
  id: string
  /** Null for the request of a worker that no tab uses. */
  tab: string | null
  owner: string | null
  /** Such as `Click the "Delete account" button` or `DELETE https://shop.example/account`. */
  what: string
  kind: 'click' | 'request'
  /** The host of the page that it comes from. */
  site: string
  /** The entries of `askBeforeClick` or `askBeforeRequest` that it matches. */
  entries: string[]
  /** What "always" covers on that site: the control's name, or the request's method and address without its query. */
  subject: string
  /** Where the control is. */
  box: Box | null
  at: number
}

/** `changed`: it was allowed, but its control had gone. `withdrawn`: its agent or its page went on without it. */
const approvalOutcome = z.enum(['allowed', 'denied', 'unanswered', 'changed', 'withdrawn'])
export type ApprovalOutcome = z.infer<typeof approvalOutcome>

const note = z.string().trim().max(4000)

/** `POST /api/approvals/<id>`. With `always`, its `subject` no longer asks this owner on this site. */
export const approvalAnswer = z
  .object({ allow: z.boolean(), note: note.optional(), always: z.boolean().optional() })
  .refine(({ allow, always }) => allow || !always, '"always" goes only with "allow": true')
export type ApprovalAnswer = z.infer<typeof approvalAnswer>

/** Where a development build says that an element was written. `file` is from the worktree's root. */
const elementSource = z.object({ component: z.string().max(200), file: z.string().max(2000), line: z.int() })
export type ElementSource = z.infer<typeof elementSource>

/** All of its text is the page's. */
const pointedElement = z.object({
  role: z.string().max(100),
  name: z.string().max(300),
  /** Unique in its frame. A `>` in it may lead into a shadow tree, as in Playwright. */
  selector: z.string().max(4000),
  /** The selectors of the frames that it is in, outermost first. */
  frames: z.array(z.string().max(4000)).max(20),
  /** A JPEG of it and what is around it, in base64. Null if the tab drew nothing. */
  picture: z.base64().max(800_000).nullable(),
  /** The tab's address. */
  url: z.string().max(4000).optional(),
  source: elementSource.nullable().default(null),
})
export type PointedElement = z.infer<typeof pointedElement>

const fraction = z.number().min(0).max(1)

/** `POST /api/tabs/<id>/point` takes this, and answers with `Pointed`. */
export const point = z.object({ x: fraction, y: fraction })

export interface Pointed {
  element: PointedElement
  box: Box
}

/** `POST /api/owners/<name>/message`. `element` is for one that was pointed at earlier, before the page moved on. */
export const messageRequest = z.object({
  text: note.min(1),
  tab: z.string().optional(),
  point: point.optional(),
  element: pointedElement.optional(),
})

/** `POST /api/tabs/<id>/hand-back` */
export const handBackRequest = z.object({ note: note.optional(), element: pointedElement.optional() })

/** What `Tabyard.takeMessages` gives in `messages`. Its `notes` are sentences of Tabyard's own. */
export const agentMessage = z.object({
  /** The person's own words. Empty for an approval that ended with no note. */
  text: z.string(),
  tab: z.string().nullable(),
  element: pointedElement.nullable(),
  approval: z.object({ what: z.string(), outcome: approvalOutcome }).optional(),
})
export type AgentMessage = z.infer<typeof agentMessage>

/** A message of the person's, in the state. */
export interface MessageView {
  id: string
  owner: string
  tab: string | null
  text: string
  /** What it points at, while it waits, without the picture. */
  element: PointedElement | null
  at: number
  deliveredAt: number | null
}
