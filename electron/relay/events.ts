import type { HelpAnswer } from '../../shared/api'
import type { Approval, ApprovalOutcome } from '../../shared/steering'
import type { ToolOutcome } from '../../shared/watch'
import type { Emitter } from '../system/emitter'
import type { Client } from './client'
import type { Command } from './command'
import type { TargetSession } from './target-session'

export interface ToolFacts {
  /** Tells the call from others that its owner runs at the same time. */
  call: string
  /** The element or address that it acts on. */
  target?: string
}

export interface ToolEnd extends Pick<ToolFacts, 'call'> {
  outcome: ToolOutcome
  error?: string
}

export interface RelayEvents {
  /** An owner's command that acts on its tab, just before it is forwarded. Keep listeners quick: it fires for each. */
  command: [client: Client, session: TargetSession, command: Pick<Command, 'method' | 'params'>]
  denied: [client: Client, tab: string | undefined, method: string, reason: string]
  downloaded: [tab: string, filename: string]
  /** A download that no agent gets is in the person's Downloads folder. */
  'saved-for-person': [tab: string, path: string]
  /** An MCP tool that the owner's agent called, which only `tabyard mcp` can see. */
  tool: [owner: string, name: string, facts: ToolFacts]
  'tool-ended': [owner: string, end: ToolEnd]
  /** A command or a tool call failed because it waited too long for the person. */
  'waited-too-long': [owner: string, tab: string | undefined, what: string]
  killed: [owner: string, closeTabs: boolean, client: string]
  answered: [tab: string, outcome: HelpAnswer['outcome']]
  /** The outcome is null when the approval begins to wait. */
  approval: [approval: Approval, outcome: ApprovalOutcome | null]
  /** How long a sample of messages took from the socket to the browser. */
  delay: [ms: number]
}

export type Emit = Emitter<RelayEvents>['emit']
