// The control API's core: the state, and what a person does to tabs, clients and owners.
// Times are milliseconds since the epoch. A POST with nothing to report answers `{"ok": true}`.
import { z } from 'zod'
import type { Move } from './moves'
import type { PairingView } from './pairings'
import type { RemoteView } from './remotes'
import type { SessionView } from './sessions'
import type { Approval, MessageView } from './steering'
import type { Wait } from './waits'
import type { BrowserUsage, TabActivity } from './watch'

export * from './literals'

export type BrowserKind = 'shared' | 'session' | 'extension' | 'remote' | 'playwright'

export interface BrowserView {
  id: string
  kind: BrowserKind
  /** What to call it in front of a person. */
  name: string
  pid: number | null
  headless: boolean
  /** Such as `Chrome/156.0.8078.73`. */
  product: string
  /** The owner that this browser exists for; null where it serves everyone. */
  owner: string | null
  startedAt: number
}

export interface ClientView {
  id: string
  /** The client's own id, or the key of the session that it acts as. */
  owner: string
  /** Where its new tabs open. */
  browser: string
  protocol: 'cdp' | 'playwright'
  isolate: boolean
  offers: boolean
  /** It came by the main port's `/json` routes, which name no session, so it has the shared logins. */
  byBarePort?: boolean
  color: string
  connectedAt: number
}

/** Someone who can own tabs now: a connected plain client, or a session. */
export interface OwnerView {
  id: string
  /** A session's name, a subagent's type, or else the id. */
  name: string
  kind: 'client' | 'session' | 'subagent'
  /** Only for a subagent: the key of its session. */
  parent?: string
  color: string
  paused: boolean
  /** False for a client of Playwright's own protocol, which cannot be handed a tab. */
  takesTabs: boolean
  /** The browser and the context where its new tabs open; a tab from elsewhere brings other logins along. */
  browser: string | null
  context: string
}

/** A cookie jar besides a browser's own: an `isolate` jar, or a context that a client made. */
export interface ContextView {
  id: string
  browser: string
  kind: 'jar' | 'made'
  owner: string
}

export type TabStatus = 'working' | 'idle' | 'dialog' | 'crashed' | 'unresponsive' | 'waiting'

export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload'
  message: string
  defaultPrompt: string
}

export interface HelpRequest {
  id: string
  reason: string
  at: number
}

export interface TabView extends TabActivity {
  /** The CDP target id. */
  id: string
  url: string
  title: string
  owner: string | null
  browser: string
  context: string
  status: TabStatus
  /** Its page is hidden, and draws nothing, until it is next needed. */
  resting: boolean
  controlMode: 'agent' | 'person'
  openedBy: 'agent' | 'person'
  openedAt: number
  /** The id that it had before its session was stopped. */
  earlierId?: string
  /** The tab whose page opened this one. */
  opener: string | null
  /** True for a tab that can be watched but not assigned or taken over. */
  viewOnly: boolean
  dialog: Dialog | null
  /** The oldest open request for help, and the others. */
  help: HelpRequest | null
  laterHelp: HelpRequest[]
  /** The sites that the person signed in to in a take-over, until that login is shared or the offer is dismissed. */
  loginOffer: string[] | null
  /** Set while its page comes from the server of another worktree of its session's repository. */
  servedFrom: { worktree: string; branch: string } | null
  /** How many pages it has loaded, reloads included. */
  loads: number
  /** The handoff by which its owner got it; `from` is null if the tab was unclaimed. */
  handoff: { from: string | null; at: number } | null
  /** What `POST /api/tabs/<id>/undo` would reverse. */
  lastMove: Move | null
}

/** Something that the person should know, such as why a tab went. `DELETE /api/notices/<id>` dismisses it. */
export interface Notice {
  id: string
  message: string
  at: number
}

/** `GET /api/state` */
export interface Snapshot {
  browsers: BrowserView[]
  clients: ClientView[]
  owners: OwnerView[]
  contexts: ContextView[]
  tabs: TabView[]
  sessions: SessionView[]
  extensions: PairingView[]
  remotes: RemoteView[]
  notices: Notice[]
  approvals: Approval[]
  /** All that waits for the person, oldest first. */
  waits: Wait[]
  messages: MessageView[]
  /** Set by `POST /api/pause-all`, cleared by `POST /api/resume-all`. */
  allPaused: boolean
}

/** `GET /api/host`. `POST /api/quit` ends the host. */
export interface HostView {
  release: string
  kind: 'app' | 'serve'
  pid: number
  port: number
  home: string
  /** The folder to load as an unpacked extension. */
  extensionPath: string
  /** The token that agents must send, where they must. */
  agentToken: string | null
}

/** `GET /api/usage`, keyed by browser id. */
export type Usage = Record<string, BrowserUsage>

/**
 * `POST /api/codes` makes a one-time code, `{code}`, which goes to the dashboard as `/#code=<code>`.
 * The page trades it at `POST /token`, which needs no token, for `{token}`.
 */
export const tokenRequest = z.object({ code: z.string() })

/** `POST /api/tabs/<id>/assign`, `POST /api/sessions/<key>/assign` */
export const assignRequest = z.object({ owner: z.string().min(1) })

/** `POST /api/clients/<id>/kill` */
export const killRequest = z.object({ closeTabs: z.boolean().default(false) })

export const helpAnswer = z.object({ outcome: z.enum(['done', 'declined']), note: z.string().max(4000).optional() })
export type HelpAnswer = z.infer<typeof helpAnswer>

/** `POST /api/tabs/<id>/answer`; it also hands the tab back. Without `id`, it answers the tab's oldest request. */
export const answerRequest = helpAnswer.extend({ id: z.string().optional() })

/** `POST /api/tabs/<id>/dialog` answers the tab's JavaScript dialog. `/unblock` revives a crashed or spinning tab. */
export const dialogAnswer = z.object({ accept: z.boolean(), promptText: z.string().optional() })
