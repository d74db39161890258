// The contract between `tabyard mcp` and the host, on `WS /api/lease/<release>`, or with the agent token on
// `WS /lease/<release>`. `tabyard mcp` imports only its types, so that it starts without loading zod.
import { z } from 'zod'
import { isName, NAME_RULE } from './names'
import { sessionRequest, type SessionAddress } from './sessions'

const label = z.string().transform((text) => text.slice(0, 1000))
export const subagentId = z.string().refine(isName, `expected ${NAME_RULE}`)

export const leaseClaim = z.object({
  session: sessionRequest,
  /** The key is only a suggestion, and the session ends with this lease. */
  temporary: z.boolean().default(false),
  /** Closing its last tab with `browser_close` signs it out of everything. */
  isIsolated: z.boolean().optional(),
  /** The key is a chat's or a project's, with this suffix. The host may answer with another. */
  chosen: z.object({ bareKey: z.string(), suffix: label }).optional(),
  /** If another such lease already drives the session's tabs, this one's calls run as a subagent. */
  keepsApart: z.boolean().optional(),
  holder: z.object({
    /** The same each time that this process connects. */
    id: z.string().regex(/^mcp-[0-9a-f]{8,32}$/),
    pid: z.number().int().positive(),
    parent: z.number().int(),
    /** Tells the process from a later one with its pid. */
    stamp: label.nullable(),
  }),
})
export type LeaseClaim = z.infer<typeof leaseClaim>

/** What the host learns of a tool call. The tool's input and its result stay with `tabyard mcp`. */
export const toolCall = z.object({
  id: label,
  tool: label,
  /** For the timeline: the element or address that it acts on. */
  target: label.optional(),
  isReadOnly: z.boolean(),
  /** The input of `ask_person`, which the host runs itself. */
  help: z.object({ reason: z.string(), waitSeconds: z.number().optional() }).optional(),
  /** `endsUnannounced` says that its agent program does not report its end. */
  subagent: z.object({ id: subagentId, name: label.optional(), endsUnannounced: z.boolean().optional() }).optional(),
  /** The agent program's name, and how long that waits for an answer, where that is known. */
  program: label.optional(),
  patienceMs: z.number().optional(),
  /** How long the call has waited already, at an earlier host. */
  waitedMs: z.number(),
  branch: label.optional(),
  /** The name that the agent program gives the chat. */
  chatName: label.optional(),
  /** An option changes how a page loads, so a reopened tab must wait for the owner's server. */
  setsUpPages: z.boolean(),
  hasStorageState: z.boolean().optional(),
  foreground: z.boolean(),
  /** This chat has run a tool before. */
  hasBrowsed: z.boolean(),
  /** Sentences for the owner's inbox, such as those on options that have no effect. */
  notes: z.array(label).max(100),
})
export type ToolCall = z.infer<typeof toolCall>

/** Where a tool is to run. */
export interface Assignment {
  /** The path and query of the owner's CDP URL. */
  path: string
  /** A connection that was made for another placement of the session is replaced. */
  placement: string
  subagent?: string
  /** The browser cannot read the files of the machine that `tabyard mcp` runs on. */
  isElsewhere: boolean
  currentTab?: string
  /** The owner's tabs that came from a subagent, and that it has not selected since. */
  inheritedTabs: string[]
  /** A tab that the host has just opened for the tool. */
  openedTab?: string
  /** The person has had a tab of the owner's, so any tool's result is to say what has changed. */
  isStale?: boolean
  /** The result of a tool that the host has run itself, to which only those changes are to be added. */
  reply?: string
}

/** How a tool ended. */
export const toolReport = z.object({
  /** The first line of its error, without any typed text. */
  error: label.optional(),
  /** The error is Playwright's own time limit. */
  hasTimedOut: z.boolean().optional(),
  currentTab: label.optional(),
  /** It ran on a connection that replaced an earlier one. */
  hasReconnected: z.boolean().optional(),
  /** What its owner has set or started on that connection, and what it had on the earlier one. */
  settings: z.array(label).max(100).optional(),
  droppedSettings: z.array(label).max(100).optional(),
})
export type ToolReport = z.infer<typeof toolReport>

/** The file of `--storage-state`. It has an age, as the host's clock may be another machine's. */
export const storageState = z.object({ text: z.string(), ageMs: z.number().min(0) })
export type StorageState = z.infer<typeof storageState>

/** What the agent gets: the notes, then `text` or else the tool's own result, then the pictures. */
export interface Answer {
  notes: string[]
  text?: string
  /** JPEGs in base64. */
  pictures: string[]
  isError: boolean
}

export interface HostSide {
  /** The lease ends when the socket is closed, or when it drops and the process has exited. */
  take(claim: LeaseClaim): Promise<SessionAddress>
  call(call: ToolCall): Promise<Answer>
  cancel(call: string): void
  endSubagent(subagent: string): void
  /** The holder has moved to another chat. Ends the lease, and deletes the session if it has never run. */
  release(): Promise<void>
}

export interface McpSide {
  /** Runs the call's tool for its owner. With `connectsOnly`, it only attaches the owner's server. */
  run(call: string, assignment: Assignment, connectsOnly: boolean): Promise<ToolReport>
  storageState(): Promise<StorageState>
  /** What the call waits for, for the agent program to show. */
  progress(call: string, message: string): void
  /** The session is parked, so its servers can give their memory back. */
  parked(): void
}
