// The control API for sessions and templates.
import { z } from 'zod'
import type { Moved } from './moves'
import { settingsSchema } from './settings'

/** Where a session's tabs live: its own Chrome, a jar in the shared one, the shared profile, the person's Chrome, or a remote. */
export type SessionMode = 'chrome' | 'light' | 'shared' | 'extension' | 'remote'

export interface LeaseView {
  kind: 'mcp' | 'connection' | 'person' | 'handoff'
  /** Who holds it, in words. */
  holder: string
  pid: number | null
  /** The holder's process has exited and the lease is about to end. */
  exited: boolean
  /** The pid of the agent that started this MCP. */
  parent?: number
}

/**
 * `POST /api/sessions/<key>/assign`, `/start`, `/stop` and `DELETE /api/sessions/<key>` act on one.
 * `POST /api/sessions/<key>/reopen-headed` restarts a headless one with a window, its tabs and its logins.
 */
export interface ParkedTab {
  /** The id that it had, where that is known. */
  id?: string
  url: string
  title: string
}

export interface SessionView {
  key: string
  name: string
  mode: SessionMode
  /** The name of its remote, in the mode `remote`. */
  remote?: string
  status: 'running' | 'idle' | 'stopped'
  /** Stopped for being idle. It keeps its lease, and the next tool call starts it. */
  parked: boolean
  /** While it is stopped but leased, or since the last host ended under it. `GET /api/sessions/<key>/saved-tabs/<index>/picture` is each one's JPEG. */
  parkedTabs: ParkedTab[]
  pid: number | null
  /** The id of the browser that it runs in, while it runs. */
  browser: string | null
  color: string
  leases: LeaseView[]
  /** The agent's working folder and its git branch. */
  project: string | null
  branch: string | null
  /** That folder, if it is a git worktree, and the name of its repository. */
  worktree: string | null
  repository: string | null
  /** It is temporary, or `profileTtlDays` is 0, and no lease would outlast a stop. */
  isDeletedOnStop: boolean
  template: string | null
  fresh: boolean
  /** Its debugging port on loopback, while one is open. */
  port?: number
  /** Live tabs, or saved ones while it is stopped. */
  tabs: number
  lastUsedAt: number
  /** When the reaper next acts on it: it stops an idle session and deletes a stopped one. Null while leased. */
  reapAt: number | null
}

/** `GET /api/sessions/disk`: bytes on disk by session key. */
export type DiskUse = Record<string, number>

/** `POST /api/gc`. With `only`, it acts on no ids but those, such as the ones that a dry run listed. */
export const gcRequest = z.object({
  dryRun: z.boolean().default(false),
  force: z.boolean().default(false),
  only: z.array(z.string()).optional(),
})
export type GcOptions = z.infer<typeof gcRequest>

/** `POST /api/sessions/<key>/stop`. It is refused while saving fails, unless `force` is set. */
export const stopRequest = z.object({ force: z.boolean().default(false) })

/** The answer to a stop, and to `POST /api/quit`. */
export interface StopResult {
  /** What could not be saved, in words. */
  warnings: string[]
}

export interface Reaped {
  kind: 'session' | 'profile' | 'tab' | 'jar' | 'browser'
  id: string
  /** What is done to it and why, in words. */
  reason: string
}

export interface GcResult {
  dryRun: boolean
  reaped: Reaped[]
}

/** `GET /api/templates` lists them; `DELETE /api/templates/<name>` removes one. */
export interface TemplateView {
  name: string
  savedAt: number
  bytes: number
  /** The sites that it was limited to, if any. */
  sites: string[] | null
  /** The sites that it has a login for. */
  signedInTo: string[]
  /** The sites for which it and its sessions keep one login. */
  follows: string[]
  /** In a listing: whether `POST /api/templates/<name>/push/undo` has a push to take back. */
  canUndoPush?: boolean
  isDefault: boolean
  /** Whether `POST /api/templates/<name>/undo` has a previous version to go back to. */
  canUndo: boolean
}

/** `POST /api/templates`; `from` is a session's key, a profile's folder or a file of logins. */
export const saveTemplateRequest = z.object({
  name: z.string(),
  from: z.string().optional(),
  sites: z.array(z.string()).optional(),
  /** Keeps the template's other sites. */
  merge: z.boolean().optional(),
  /** Merges over the template's newer logins too. */
  force: z.boolean().optional(),
})
export type SaveTemplateRequest = z.infer<typeof saveTemplateRequest>

/** `POST /api/templates/<name>/follow` and `/unfollow`. */
export const followRequest = z.object({ sites: z.array(z.string()).max(1000).optional() })

export interface Followed {
  follows: string[]
  warnings: string[]
}

export interface SavedTemplate {
  template: TemplateView
  /** What was copied, in words. */
  copied: string[]
  warnings: string[]
}

/** `POST /api/templates/<name>/push` renews its logins in existing sessions. */
export interface PushResult {
  sessions: string[]
  /** The sites for which a session has something newer than the template, which it keeps. */
  skipped: { session: string; sites: string[] }[]
  warnings: string[]
}

/** `POST /api/templates/<name>/push`. With `all`, also in sessions that it did not seed; with `force`, skipping nothing. */
export const pushRequest = z.object({ all: z.boolean().default(false), force: z.boolean().default(false) })

/** `POST /api/sessions/<key>/assign` answers with the tabs that it handed over. */
export interface AssignedTabs extends Moved {
  tabs: string[]
}

export const sessionMode = z.enum(['chrome', 'light', 'shared', 'extension', 'remote'])

const label = z.string().transform((text) => text.slice(0, 1000))

/** With no name or password: a client answers the proxy's challenge itself. */
export const sessionProxy = z.object({
  server: z.string().regex(/^(https?|socks[45]?):\/\/[\w.:[\]-]+$/, 'expected a proxy such as http://host:3128'),
  bypass: z.string().max(10_000).optional(),
})
export type SessionProxy = z.infer<typeof sessionProxy>

const { chrome, channel, sandbox, extraChromeArgs, parkAfterMinutes } = settingsSchema.shape
const sessionSettings = z
  .object({
    chrome,
    channel,
    sandbox,
    extraChromeArgs: extraChromeArgs.unwrap(),
    parkAfterMinutes: parkAfterMinutes.unwrap(),
  })
  .partial()
export type SessionSettings = z.infer<typeof sessionSettings>

/** `POST /api/sessions` makes the session if it is new, and answers as `GET /api/sessions/<key>/address` does. */
export const sessionRequest = z.object({
  key: z.string(),
  name: label.optional(),
  /** Left out, an existing session keeps its own. */
  mode: sessionMode.optional(),
  /** The name of a remote, which implies the mode `remote`. */
  remote: z.string().optional(),
  template: z.string().optional(),
  fresh: z.boolean().optional(),
  headless: z.boolean().optional(),
  /** As `#rrggbb`. */
  color: z
    .string()
    .regex(/^#[0-9a-f]{6}$/, 'expected a colour such as #366bd4')
    .optional(),
  /** In place of the host's, from the session's next start until the next request that has any. */
  settings: sessionSettings.optional(),
  /** The variables that say where its windows go. */
  display: z.object({ DISPLAY: label, WAYLAND_DISPLAY: label, XAUTHORITY: label }).partial().optional(),
  project: label.optional(),
  branch: label.optional(),
  repository: label.optional(),
  /** Nobody chose the key, so the session is named for `chatName`, its branch or its folder. */
  isNamedForWork: z.boolean().optional(),
  chatName: label.optional(),
  /** Left out, an existing session keeps its own. So it does with null, while it is leased. */
  proxy: sessionProxy.nullable().optional(),
})
export type SessionRequest = z.infer<typeof sessionRequest>

/** `POST /api/sessions/<key>/port` opens the session's debugging port, and `DELETE` closes it. */
export interface SessionPort {
  port: number
}

export interface SessionAddress {
  key: string
  /** The path of its CDP URL, secret included. */
  path: string
}

/** `PATCH /api/sessions/<key>`. An empty or null name gives the session its automatic one again. */
export const renameRequest = z.object({
  name: z
    .string()
    .trim()
    .max(80, 'expected at most 80 characters')
    .regex(/^\P{Cc}*$/u, 'expected one line of text')
    .nullable(),
})
