// Whose call is it. Only the agent program's own word counts: a tool's arguments are written by the model.
import { takeHookedCaller } from './hook-records'
import { fieldsOf, textOf } from './protocol'

export interface Subagent {
  id: string
  /** Its type, such as "Explore". */
  name?: string
  /** Its agent program does not report its end. */
  endsUnannounced?: boolean
}

export interface Caller {
  chat?: string
  subagent?: Subagent
  /** The program has one chat open at a time, so this chat replaces the last. */
  isOnlyChat?: boolean
}

function fromCodex(meta: Record<string, unknown>): Caller {
  const thread = textOf(meta.threadId)
  const chat = textOf(meta.sessionId) ?? thread
  return { chat, subagent: thread && thread !== chat ? { id: thread, endsUnannounced: true } : undefined }
}

function fromClaudeHook(meta: Record<string, unknown>): Caller {
  const call = textOf(meta['claudecode/toolUseId'])
  const { chat, subagent, subagentType } = (call && takeHookedCaller(call)) || {}
  return { chat, subagent: subagent ? { id: subagent, name: subagentType } : undefined, isOnlyChat: true }
}

/** What the `_meta` of a `tools/call` says. */
export function callerOf(value: unknown): Caller {
  const meta = fieldsOf(value)
  const agent = textOf(meta['tabyard/agent'])
  const sources: Caller[] = [
    { chat: textOf(meta['tabyard/chat']), subagent: agent ? { id: agent } : undefined },
    fromClaudeHook(meta),
    fromCodex(meta),
    { chat: textOf(meta['vscode.conversationId']) },
    // opencode 2 gives a subagent an id of its own, and does not name the parent.
    { chat: textOf(meta['ai.opencode/sessionID']) },
  ]
  const { chat, isOnlyChat } = sources.find((source) => source.chat) ?? {}
  return { chat, isOnlyChat, subagent: sources.find((source) => source.subagent)?.subagent }
}
