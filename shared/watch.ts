// The control API for watching and driving a tab: streams, input, timelines and recordings.
import { z } from 'zod'

const whole = (min: number, max: number, fallback: number) =>
  z.coerce.number().int().min(min).max(max).default(fallback)

/** The query of `WS /api/tabs/<id>/stream`. */
export const streamQuery = z.object({
  maxWidth: whole(16, 8192, 1920),
  maxHeight: whole(16, 8192, 1080),
  quality: whole(1, 100, 80),
  maxFps: whole(1, 60, 30),
})

/** The stream's text messages; each binary one is a JPEG of the tab's whole viewport. */
export type StreamMessage =
  | { type: 'streaming-started'; tab: string }
  | { type: 'streaming-stopped'; reason: string }
  | { type: 'error'; message: string }

/** Alt 1, Control 2, Meta 4, Shift 8. */
const modifiers = z.number().int().min(0).max(15).default(0)
/** A place in the picture, from 0 to 1 each way, so that it is right at any scale. */
const point = { x: z.number(), y: z.number() }

/** What the person sends on `WS /api/tabs/<id>/input` once they have taken the tab over. */
export const inputMessage = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('mouse'),
    action: z.enum(['move', 'down', 'up']),
    ...point,
    button: z.enum(['none', 'left', 'middle', 'right', 'back', 'forward']).default('none'),
    buttons: z.number().int().default(0),
    clickCount: z.number().int().default(0),
    modifiers,
  }),
  z.object({ type: z.literal('wheel'), ...point, deltaX: z.number(), deltaY: z.number(), modifiers }),
  // `key`, `code` and `keyCode` are the DOM KeyboardEvent's.
  z.object({
    type: z.literal('key'),
    action: z.enum(['down', 'up']),
    key: z.string(),
    code: z.string().default(''),
    keyCode: z.number().int().optional(),
    repeat: z.boolean().default(false),
    modifiers,
  }),
  // Fires `paste` at the focused element, and inserts the text unless the page handles the event.
  z.object({ type: z.literal('paste'), text: z.string(), html: z.string().optional() }),
  // Text with no key behind it, such as what an input method committed.
  z.object({ type: z.literal('text'), text: z.string() }),
  // What an input method is still composing; empty cancels it.
  z.object({ type: z.literal('compose'), text: z.string() }),
  // Asks for the page's selected text, which comes back as `selection`.
  z.object({ type: z.literal('copy') }),
  z.object({ type: z.literal('navigate'), url: z.string() }),
  z.object({ type: z.literal('history'), action: z.enum(['back', 'forward', 'reload', 'stop']) }),
  // Answers `file-chooser`, with each file's content in base64; no files cancels. In a folder, a name is a path.
  z.object({
    type: z.literal('files'),
    files: z.array(z.object({ name: z.string(), type: z.string().max(255).optional(), data: z.string() })),
  }),
  // Answers `drop-down`; null leaves the field as it was.
  z.object({ type: z.literal('option'), index: z.number().int().min(0).nullable() }),
  // Answers `picker`, with a value as HTML writes it; null leaves the field as it was.
  z.object({ type: z.literal('pick'), value: z.string().nullable() }),
  // Answers `auth-required`; with neither field it cancels.
  z.object({ type: z.literal('auth'), username: z.string().optional(), password: z.string().optional() }),
  z.object({ type: z.literal('cancel-passkey') }),
])
export type InputMessage = z.input<typeof inputMessage>
/** One of those with its defaults filled in. */
export type CheckedInput<Type = InputMessage['type']> = Extract<z.output<typeof inputMessage>, { type: Type }>

export interface DropDownOption {
  index: number
  label: string
  /** The label of its `<optgroup>`. */
  group: string | null
  disabled: boolean
  selected: boolean
}

export const PICKER_KINDS = ['date', 'datetime-local', 'month', 'week', 'time', 'color'] as const

/** The attributes of the `<input>` whose picker the person opened. */
export interface Picker {
  kind: (typeof PICKER_KINDS)[number]
  value: string
  min: string
  max: string
  step: string
}

export interface AuthChallenge {
  origin: string
  realm: string
  proxy: boolean
  /** The last name and password were not accepted. */
  refused: boolean
}

/** What the host sends on that socket. */
export type InputEvent =
  | { type: 'ready' }
  | { type: 'file-chooser'; multiple: boolean; folder?: true }
  // The page has the files, or no longer asks for any.
  | { type: 'file-chooser-ended' }
  | ({ type: 'picker' } & Picker)
  | ({ type: 'auth-required' } & AuthChallenge)
  | { type: 'auth-ended' }
  | { type: 'passkey'; waiting: boolean }
  | { type: 'navigation'; loading: boolean; canGoBack: boolean; canGoForward: boolean }
  // What the page itself put on the clipboard, just after the person's click or key.
  | { type: 'copied'; text: string }
  | { type: 'drop-down'; options: DropDownOption[] }
  | { type: 'selection'; text: string }
  // `GET /api/downloads/<id>` gives the file.
  | { type: 'downloaded'; id: string; name: string; path: string }
  | { type: 'error'; message: string }

export type TimelineKind =
  | 'opened'
  | 'closed'
  | 'navigated'
  | 'clicked'
  | 'typed'
  | 'tool'
  | 'downloaded'
  | 'dialog'
  | 'console-error'
  | 'request-failed'
  | 'crashed'
  | 'claimed'
  | 'released'
  | 'handed-over'
  | 'taken-over'
  | 'handed-back'
  | 'help'
  | 'denied'
  | 'blocked'
  | 'killed'
  | 'paused'
  | 'resumed'
  | 'timed-out'

export const timelineQuery = z.object({
  tab: z.string().optional(),
  owner: z.string().optional(),
  /** Words that must all be in an entry's text, its tab's title or its owner's name. */
  search: z.string().max(1000).optional(),
  /** Only what failed or was refused. */
  errors: z.stringbool().optional(),
  /** The `cursor` of an entry that the same query gave. Only entries before that one are given. */
  before: z
    .string()
    .regex(/^\d+\.\d+$/, "expected an entry's cursor")
    .optional(),
  /** Only entries after this time. */
  since: z.coerce.number().min(0).optional(),
  limit: whole(1, 10_000, 200),
})
export type TimelineQuery = z.output<typeof timelineQuery>

/** `GET /api/timeline` gives the latest of these, oldest first. `GET /api/timeline/owners` gives every owner's name. */
export interface TimelineRow extends TimelineEntry {
  cursor: string
  /** The tab just after the step, while that picture is kept. */
  picture?: PictureView
}

/** `GET /api/timeline/pictures/<id>` is the JPEG. The size is the viewport's, in the CSS pixels of a step's `click`. */
export interface PictureView {
  id: string
  width: number
  height: number
}

export const TOOL_OUTCOMES = ['ok', 'failed', 'cancelled'] as const
export type ToolOutcome = (typeof TOOL_OUTCOMES)[number]

export interface TimelineEntry {
  at: number
  kind: TimelineKind
  tab: string | null
  owner: string | null
  /** What its owner is called, where that is not its id. It is kept for when the owner has gone. */
  ownerName?: string
  /** The tab's title at the time, or its host while it had none. */
  title?: string
  /** For a handoff, who had the tab; the entry is in their timeline too. */
  from?: string
  /** Plain words, such as `Clicked the "Sign in" button`. */
  text: string
  /** How a tool call ended. */
  outcome?: ToolOutcome
  /** The host that a site rule refused. */
  refusedHost?: string
  /** An exception's calls, one a line. */
  stack?: string
  click?: { x: number; y: number }
  /** Only on disk. The picture is taken after the entry is made, and may be deleted before it. */
  pictureId?: string
}

/** What a tab in the state carries about its recent past. */
export interface TabActivity {
  lastAction: Pick<TimelineEntry, 'at' | 'kind' | 'text'> | null
  recording: boolean
}

/**
 * `POST /api/tabs/<id>/recording/start` and `/stop` answer with one, and `GET /api/recordings` lists them.
 * `GET /api/recordings/<id>` is the WebM, and `DELETE` removes it.
 */
export interface RecordingView {
  id: string
  tab: string
  title: string
  owner: string | null
  path: string
  startedAt: number
  durationMs: number
  bytes: number
  active: boolean
}

export interface BrowserUsage {
  memoryBytes: number
  /** Of one core, since the previous request. */
  cpuPercent: number
}
