// The control API for sessions and templates.
import { z } from 'zod'
import { isName, NAME_RULE } from './names'
import type { Moved } from './moves'
import { TOOL_OUTCOMES } from './watch'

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
  /** While it is parked. `GET /api/sessions/<key>/saved-tabs/<index>/picture` is each one's JPEG. */
  parkedTabs: ParkedTab[]
  pid: number | null
  /** The id of the browser that it runs in, while it runs. */
  browser: string | null
  color: string
  leases: LeaseView[]
  /** The agent's working folder and its git branch. */
  project: string | null
  branch: string | null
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
})

export interface SavedTemplate {
  template: TemplateView
  /** What was copied, in words. */
  copied: string[]
  warnings: string[]
}

/** `POST /api/templates/<name>/push` renews its logins in existing sessions. */
export interface PushResult {
  sessions: string[]
  /** The sites whose cookies changed in a session after the template was saved. */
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

const subagentId = z.string().refine(isName, `expected ${NAME_RULE}`)

/** With no name or password: a client answers the proxy's challenge itself. */
export const sessionProxy = z.object({
  server: z.string().regex(/^(https?|socks[45]?):\/\/[\w.:[\]-]+$/, 'expected a proxy such as http://host:3128'),
  bypass: z.string().max(10_000).optional(),
})
export type SessionProxy = z.infer<typeof sessionProxy>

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
  /** The variables that say where its windows go. */
  display: z.object({ DISPLAY: label, WAYLAND_DISPLAY: label, XAUTHORITY: label }).partial().optional(),
  project: label.optional(),
  branch: label.optional(),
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

/**
 * What `tabyard mcp` sends on `WS /api/lease`, or with the agent token on `WS /lease`. The lease ends when the
 * socket is closed, or when it drops and the process has exited. Each message gets one `LeaseReply` with its id. Fields are only ever added, so releases can be mixed.
 */
export const leaseMessage = z.intersection(
  z.object({ id: z.number() }),
  z.discriminatedUnion('type', [
    z.object({
      type: z.literal('take'),
      session: sessionRequest,
      /** The key is only a suggestion, and the session ends with this lease. */
      temporary: z.boolean().default(false),
      /** Where its downloads go. Not for a host elsewhere, which keeps them in its own Downloads folder. */
      downloads: label.optional(),
      /** The key is a chat's or a project's, with this suffix. The host may answer with another: see pool/chat-keys.ts. */
      chosen: z.object({ bareKey: z.string(), suffix: label }).optional(),
      /** If another such lease already drives the session's tabs, this one's calls run as a subagent. */
      keepsApart: z.boolean().optional(),
      /** The holder takes `LeaseEvent`s. */
      hearsEvents: z.boolean().optional(),
      holder: z.object({
        /** The same each time that this process connects. */
        id: z.string().regex(/^mcp-[0-9a-f]{8,32}$/),
        pid: z.number().int().positive(),
        parent: z.number().int(),
        /** Tells the process from a later one with its pid. */
        stamp: label.nullable(),
      }),
    }),
    /** Begins a tool call, and starts the browser if need be. Its result is `Started`. */
    z.object({
      type: z.literal('start'),
      tool: label.optional(),
      /** For the timeline: the call's own id, and the element or address that it acts on. */
      call: label.optional(),
      target: label.optional(),
      /** The agent program's name. */
      agent: label.optional(),
      branch: label.optional(),
      subagent: z.object({ id: subagentId, name: label.optional() }).optional(),
      /** The holder keeps the call waiting itself, if the result says that it must. */
      canWait: z.boolean().optional(),
      /** Tabs that this call reopens wait for `load-tabs`. See pool/pages/delayed-loads.ts. */
      delaysLoads: z.boolean().optional(),
      /** The tool is about to open a tab if its owner has none. A Chrome that this call starts may open it meanwhile. */
      needsTab: z.boolean().optional(),
    }),
    /** Answers with null as soon as the owner may act, or with a `Wait` after `ms`. */
    z.object({ type: z.literal('wait'), subagent: subagentId.optional(), ms: z.number().min(0).max(60_000) }),
    /** Ends a tool call. For a holder that hears no events, its result is the paths of the files downloaded since. */
    z.object({
      type: z.literal('tool-done'),
      subagent: subagentId.optional(),
      currentTab: label.optional(),
      /** It failed or was cancelled, so its commands that still wait must never run. */
      hasFailed: z.boolean().optional(),
    }),
    /** For the timeline. `waitedTooLong` names a tool that never ran, because the person kept it waiting. */
    z.object({
      type: z.literal('tool-outcome'),
      subagent: subagentId.optional(),
      call: label,
      outcome: z.enum(TOOL_OUTCOMES),
      error: label.optional(),
      waitedTooLong: label.optional(),
    }),
    z.object({ type: z.literal('load-tabs'), subagent: subagentId.optional() }),
    /** Answers with the actions that wait for approval, once none does or after `ms`. `expire` refuses them first. */
    z.object({
      type: z.literal('approvals'),
      subagent: subagentId.optional(),
      ms: z.number().min(0).max(60_000),
      expire: z.boolean(),
    }),
    z.object({ type: z.literal('take-messages'), subagent: subagentId.optional() }),
    z.object({ type: z.literal('close-tabs'), subagent: subagentId.optional() }),
    z.object({ type: z.literal('end-subagent'), subagent: subagentId }),
    /** The holder has moved to another chat. Ends the lease, and deletes the session if it has never run. */
    z.object({ type: z.literal('release') }),
  ]),
)
export type LeaseMessage = z.infer<typeof leaseMessage>
