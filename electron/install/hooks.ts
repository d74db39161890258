// Putting `tabyard hook` into Claude Code's settings, and taking it out again. It is how subagents get their own tabs.
import { isDeepStrictEqual } from 'node:util'
import { shellCommand } from '../system/shell-words'
import type { Agent } from './agents'
import { ConfigFile, writeBytes } from './config-file'
import { isEntry, type Entry } from './config-format'
import { jsonConfig } from './json-config'
import type { Launcher } from './mcp-entry'
import { backUp, restoreIfUntouched, writeWithReceipt } from './receipts'

/** By tool and not by server, so that it also covers entries under other names, and those of a project. */
const BROWSER_TOOLS = 'mcp__.*__(browser_.*|webmcp_.*|ask_person)'
const MATCHERS = { PreToolUse: { matcher: BROWSER_TOOLS }, SubagentStop: {} }
const TIMEOUT_SECONDS = 5
const OUR_COMMAND = /(tabyard[^\\/\s]*|out[\\/]main[\\/]cli\.js)['"]? hook\b/i

const format = jsonConfig('hooks')
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])
const isOurs = (hook: unknown): boolean =>
  isEntry(hook) && OUR_COMMAND.test([hook.command, ...listOf(hook.args)].map(String).join(' '))
const hasOurs = (group: unknown): boolean => isEntry(group) && listOf(group.hooks).some(isOurs)

/**
 * `|| true` keeps a Tabyard that was moved or removed from printing an error at each tool. On Windows the shell may be
 * PowerShell, which reads none of this, so there the hook has `args` and runs with no shell.
 */
function commandFor({ words, env }: Launcher): Entry {
  const hook = [...words.slice(0, -1), 'hook']
  if (process.platform !== 'win32') return { command: `${shellCommand(hook, env)} || true` }
  return { command: hook[0], args: [...hook.slice(1), ...(env.TABYARD_HOME ? ['--home', env.TABYARD_HOME] : [])] }
}

/** By event. */
function groupsFor(launcher: Launcher): Record<string, Entry> {
  const hooks = [{ type: 'command', ...commandFor(launcher), timeout: TIMEOUT_SECONDS }]
  return Object.fromEntries(Object.entries(MATCHERS).map(([event, group]) => [event, { ...group, hooks }]))
}

/** An event's groups, with the person's own hooks and none of ours. */
function withoutOurs(groups: unknown): unknown[] {
  return listOf(groups).flatMap((group) => {
    if (!isEntry(group) || !hasOurs(group)) return [group]
    const hooks = listOf(group.hooks).filter((hook) => !isOurs(hook))
    return hooks.length > 0 ? [{ ...group, hooks }] : []
  })
}

/** The file with these groups in place of ours. */
function edited(file: ConfigFile, ours: Record<string, Entry>): ConfigFile {
  return Object.keys(MATCHERS).reduce((current, event) => {
    const before = current.servers[event]
    if (before !== undefined && !Array.isArray(before))
      throw new Error(
        `"hooks.${event}" in ${file.path} is not a list. It is left as it is; correct it and run this again.`,
      )
    if (!ours[event] && !listOf(before).some(hasOurs)) return current
    const groups = [...withoutOurs(before), ...(ours[event] ? [ours[event]] : [])]
    return new ConfigFile({ path: file.path, format }, current.with(event, groups.length > 0 ? groups : undefined))
  }, file)
}

/** Whether Claude Code runs a `tabyard hook` at both events, from whatever path. */
export function hasHook(path: string): boolean {
  const { servers } = new ConfigFile({ path, format })
  return Object.keys(MATCHERS).every((event) => listOf(servers[event]).some(hasOurs))
}

/** What would be added, for the person to read. Null if it is there already. */
export function describeHook(path: string, launcher: Launcher): string | null {
  const file = new ConfigFile({ path, format })
  const groups = groupsFor(launcher)
  const isDone = Object.entries(groups).every(([event, group]) =>
    isDeepStrictEqual(JSON.parse(JSON.stringify(listOf(file.servers[event]).filter(hasOurs))), [group]),
  )
  if (isDone) return null
  const lines = Object.entries(groups).flatMap(([event, group]) => format.show(event, [group]).split('\n'))
  const purpose = 'The hook tells Tabyard which subagent made each browser call. It approves and blocks nothing.'
  return [...lines.map((line) => `+ ${line}`), purpose].join('\n')
}

/** Returns the backup's path, or null if the file is new. */
export function addHook(home: string, { name }: Agent, path: string, launcher: Launcher): string | null {
  const file = new ConfigFile({ path, format })
  const isUpdate = Object.values(file.servers).some((groups) => listOf(groups).some(hasOurs))
  const bytes = edited(file, groupsFor(launcher)).bytes as Buffer
  return writeWithReceipt(home, { agent: name, path, name: 'hooks', replaced: null }, file.bytes, bytes, isUpdate)
}

/** False if there was none. */
export function removeHook(home: string, path: string): boolean {
  const file = new ConfigFile({ path, format })
  const { bytes } = edited(file, {})
  if (!restoreIfUntouched(home, path, file.bytes) && file.bytes && bytes && bytes !== file.bytes) {
    backUp(path, file.bytes)
    writeBytes(path, bytes)
  }
  return bytes !== file.bytes
}
