import type { BrowserView, ClientView, ContextView, Dialog, HelpRequest, Notice, TabView } from '../../shared/api'
import type { Move } from '../../shared/moves'
import type { PairingView } from '../../shared/pairings'
import type { RemoteView } from '../../shared/remotes'
import type { SessionMode, SessionRequest } from '../../shared/sessions'
import type { AgentMessage, Approval } from '../../shared/steering'
import type { Wait } from '../../shared/waits'
import type { TabActivity } from '../../shared/watch'
import type { Table } from './tables'

export interface BrowserRecord extends BrowserView {
  /** The person's own browser: Tabyard never closes a tab that they opened in it. */
  personal: boolean
}

export interface ClientRecord extends Omit<ClientView, 'color'> {
  /** Where its new tabs open: its jar, or the browser's default context. */
  context: string
}

export interface ContextRecord extends ContextView {
  /** The connected client that made it, and that it ends with; null for a jar. */
  maker: string | null
  /** Its maker is done with it; it stays only for tabs that were handed over. */
  abandoned: boolean
}

type TabFacts = 'id' | 'url' | 'title' | 'owner' | 'browser' | 'context' | 'openedBy' | 'openedAt' | 'viewOnly'

export interface Tab extends Pick<TabView, TabFacts | 'controlMode' | 'handoff' | 'servedFrom' | 'loads'> {
  opener: string | null
  /** The latest few, who are offered it again even with `offers=none`. */
  pastOwners: readonly string[]
  /** The owners that the person took it from. It is not offered to them or their subagents. */
  barred: readonly string[]
  lastMove: (Move & { isUndone: boolean }) | null
  health: 'ok' | 'crashed' | 'unresponsive'
  dialog: Dialog | null
  help: HelpRequest | null
  laterHelp: HelpRequest[]
  loginOffer: TabView['loginOffer']
  earlierId?: string
  /** Where a reopened tab is headed, until its first navigation commits. */
  loadingUrl: string | null
  /** `current` is the tab that its owner's MCP is on. `inherited` came from a subagent, and has not been current since. */
  selection: 'current' | 'inherited' | null
}

export interface WaitRecord extends Wait {
  help?: HelpRequest
  approval?: Approval
}

export interface Activity extends TabActivity {
  working: boolean
  /** How many viewers show it at speed, as the large view does and a tile does not. */
  liveViewers: number
  /** DevTools is open on it. */
  isInspected: boolean
  /** `released` once nothing keeps it drawing, and `hidden` once Chrome has also hidden its page. */
  rest: 'awake' | 'released' | 'hidden'
}

export type Pairing = Pick<PairingView, 'key' | 'name' | 'approved' | 'isDefault'> & {
  /** Its socket is open. An approved one is also a browser, a moment later. */
  isLinked: boolean
}

export type RemoteRecord = Omit<RemoteView, 'connections'>

export interface SavedTab {
  /** The id that it had. */
  id?: string
  url: string
  title?: string
  takenOver: boolean
  /** The owner name of the subagent that had it. */
  subagent?: string
  /** The person had taken it from the session, so it comes back unclaimed. */
  isReleased?: boolean
  selection?: 'current' | 'inherited'
}

/** Ask session-kind.ts about it. */
export type SessionKind =
  | { mode: Exclude<SessionMode, 'remote'> }
  | {
      mode: 'remote'
      remote: string
      /** `overflow` is for a session that `maxBrowsers` sent there. `everyday` is the person's own Chrome. */
      use: 'chosen' | 'overflow' | 'everyday'
    }

/** A saved tab that has not come back as it was. */
export interface RestoreProblem {
  owner: string
  words: string
}

/** One stretch of time in which a session has a place in a browser. */
export interface Placement {
  id: string
  kind: SessionKind
  browser: string
  context: string
  /** How many saved tabs it began with. */
  reopened: number
  /** Whether those tabs got their pages' contents back, and whether the session had been parked. */
  restored: boolean
  wasParked: boolean
  problems: readonly RestoreProblem[]
  /** What its agent should be told about its logins. */
  warnings: readonly string[]
}

export interface Session extends Pick<SessionRequest, 'headless' | 'display' | 'proxy' | 'settings'> {
  key: string
  /** Follows from the next four, the branch and the project: see session-names.ts. */
  name: string
  /** The person's name for it. */
  chosenName?: string
  /** From `TABYARD_NAME`, or from the request that made it. */
  givenName?: string
  /** What the agent program calls the chat. */
  chatName?: string
  /** Nobody chose its key, so that says nothing to a person. */
  isNamedForWork?: boolean
  /** The name of the git repository that its project is a worktree of. */
  repository?: string
  /** Its latest subagents, ended ones too, so that a new one does not get the name of one of them. */
  subagentNames?: readonly { owner: string; name: string }[]
  /** It was running when the last host ended, and has not run since. */
  isInterrupted?: boolean
  kind: SessionKind
  /** How the service ended its last browser, until its agent has been told. */
  remoteEnding?: string
  /** As `#rrggbb`. Without one, its colour follows from its key. */
  color?: string
  /** Its debugging port, which each host opens again until the person closes it. */
  port?: number
  /** In its CDP URL. */
  secret: string
  project: string | null
  branch: string | null
  /** The template that seeded it, or that is to. With none, the default one does, unless it is `fresh`. */
  template: string | null
  fresh: boolean
  /** The lease that a temporary session was made for. It is deleted once it has no lease. */
  madeFor: string | null
  /** The agent token reaches no other sessions. */
  madeWithAgentToken: boolean
  /** What the flags of its MCP entry add to a chat's key. Until an entry has leased it, one with any of `suffixes` may. */
  suffix?: string
  suffixes: readonly string[]
  /** Of the `--per-project` leases, the one that drives the session's own tabs. The others run as subagents. */
  mainLease?: string
  lastUsedAt: number
  /** What to reopen at its next start. */
  savedTabs: readonly SavedTab[]
  reapAt: number | null
  /** Its last stop was for being idle, and its agent's next call is to undo that. */
  isParked?: boolean
  /** Its next stop saves nothing, and erases its logins and pages. */
  isToBeErased?: boolean
  /** What it should be. */
  goal: 'running' | 'stopped' | 'deleted'
  /** A stop that is still to come. It happens even if the goal has gone back to `running` meanwhile. */
  stopRequest: { force: boolean } | null
  /** What it is. */
  phase: 'stopped' | 'starting' | 'running' | 'stopping'
  /** Its Chrome's place among `maxBrowsers` and in the window cascade, from before the launch until it has gone. */
  slot: number | null
  placement: Placement | null
}

/** A lease that nothing else in the state implies: an MCP's, or that of a connection that waits for the browser. */
export interface Lease {
  id: string
  session: string
  kind: 'mcp' | 'connection'
  holder: string
  /** The owners that have set or started something on their connections, such as a mock. Parking would drop that. */
  ownersWithSettings?: readonly string[]
  /** Null for a process on another machine. */
  process: { pid: number; parent: number; stamp: string | null } | null
}

export interface Subagent {
  /** `<key>~<subagent id>` */
  owner: string
  /** Its type, if its agent program gave one. */
  name: string | null
  /** It ends when this lease has ended and it has no connection. */
  lease: string
  /** It runs although its session is paused. */
  isResumed?: boolean
}

/** Something that an owner's agent is to be told. */
export interface InboxEntry {
  id: string
  owner: string
  /** A sentence of Tabyard's own; or the person's words, or how an approval ended. */
  content: { note: string; topic: string } | AgentMessage
  /** It was for a subagent of the owner, which has ended. */
  wasForSubagent?: boolean
  at: number
  deliveredAt: number | null
}

export interface State {
  browsers: Table<BrowserRecord>
  clients: Table<ClientRecord>
  contexts: Table<ContextRecord>
  tabs: Table<Tab>
  /** By tab. */
  activity: Table<Activity>
  sessions: Table<Session>
  leases: Table<Lease>
  /** How many tool calls are running, by lease. */
  calls: Table<number>
  /** By owner name. */
  subagents: Table<Subagent>
  pairings: Table<Pairing>
  remotes: Table<RemoteRecord>
  /** By name, since a pause outlasts a connection. */
  paused: ReadonlySet<string>
  allPaused: boolean
  /** False while `profileTtlDays` is 0. */
  keepsProfiles: boolean
  /** Tabs that the person had in a remote browser that is not connected now. They are the person's again when it is. */
  absentTakeOvers: readonly string[]
  notices: readonly Notice[]
  /** Oldest first. */
  waits: Table<WaitRecord>
  /** By the entry's id, oldest first. */
  inbox: Table<InboxEntry>
}

/** A table of pure transitions, by event name. */
export type Transitions = Record<string, (state: State, event: never) => State>

/** The state with these parts; the same object where they are what it already has. */
export function withParts(state: State, parts: Partial<State>): State {
  return Object.entries(parts).every(([name, part]) => state[name as keyof State] === part)
    ? state
    : { ...state, ...parts }
}
