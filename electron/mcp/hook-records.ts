// What `tabyard hook` tells `tabyard mcp`. Claude Code names the caller to a hook, and only the call to an MCP server.
// They meet in files, so that the hook needs no host and never waits.
import { watch } from 'node:fs'
import { FileCache } from '../system/cache'
import { ignore } from '../system/deadline'
import { fieldsOf, textOf } from './protocol'

export interface HookedCaller {
  chat?: string
  subagent?: string
  subagentType?: string
}

/** A call can wait this long for the person's permission between its hook and its arrival. */
const KEPT_DAYS = 2

const callers = (): FileCache<HookedCaller> => new FileCache('callers', KEPT_DAYS)
const endings = (): FileCache<true> => new FileCache('ended-subagents', KEPT_DAYS)

export function recordHookEvent(event: unknown): void {
  const { hook_event_name: name, tool_use_id: call, session_id, agent_id, agent_type } = fieldsOf(event)
  const subagent = textOf(agent_id)
  if (name === 'PreToolUse' && typeof call === 'string')
    callers().set(call, { chat: textOf(session_id), subagent, subagentType: textOf(agent_type) })
  if (name === 'SubagentStop' && subagent) {
    endings().set(subagent, true)
    endings().prune()
  }
}

/** Who made this call, if the hook is installed. */
export function takeHookedCaller(call: string): HookedCaller | undefined {
  const caller = callers().get(call)
  if (caller) callers().delete(call)
  return caller
}

/** Deletes the records of calls that never arrived, such as those that the person denied. */
export function pruneHookedCallers(): void {
  callers().prune()
}

/** Calls back when the hook reports this subagent's end. Returns the function that stops watching. */
export function onSubagentEnd(subagent: string, callback: () => void): () => void {
  const records = endings()
  const file = records.fileOf(subagent)
  try {
    records.makeFolder()
    const watcher = watch(records.folder, { persistent: false }, (_, name) => name === file && callback())
    watcher.on('error', ignore)
    return () => watcher.close()
  } catch {
    // With no watcher, the subagent ends when this process does.
    return ignore
  }
}
