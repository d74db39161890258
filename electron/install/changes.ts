// Putting the MCP entry into an agent's config, and taking it out again.
import { isDeepStrictEqual } from 'node:util'
import type { Agent } from './agents'
import { ConfigFile, writeBytes } from './config-file'
import { isEntry, type Entry } from './config-format'
import { entryFor, playwrightFlags, tabyardFlags, type Launcher } from './mcp-entry'
import { backUp, readReceipts, restoreIfUntouched, writeWithReceipt } from './receipts'

/** Tools are named after their server. With the name `playwright`, existing prompts and permissions keep working. */
const NAMES = ['playwright', 'tabyard', 'tabyard-browser']

export interface Change {
  agent: Agent
  name: string
  before: Entry | undefined
  after: Entry
  /** What the person should know before they agree. */
  notes: string[]
}

const plainCopy = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null))

function otherPlaywrights({ servers, data }: ConfigFile, name: string): string[] {
  const names = (table: unknown): string[] =>
    Object.entries(isEntry(table) ? table : {})
      .filter(([, entry]) => playwrightFlags(entry))
      .map(([key]) => key)
  // Claude Code keeps each project's own servers in the same file, and those outrank the user's.
  const projects = Object.entries(isEntry(data.projects) ? data.projects : {})
  return [
    ...names(servers).flatMap((other) =>
      other === name ? [] : `"${other}" also runs Playwright MCP, outside Tabyard, and is left as it is.`,
    ),
    ...projects.flatMap(([folder, project]) =>
      names(isEntry(project) && project.mcpServers).map(
        (other) =>
          `The project ${folder} has its own Playwright MCP entry. To use Tabyard there, run \`claude mcp remove ${other} -s local\` in it.`,
      ),
    ),
  ]
}

/** Throws if the file cannot be read, or changed in that one entry. */
export function planChange(agent: Agent, launcher: Launcher): Change {
  const file = new ConfigFile(agent)
  const names = Object.keys(file.servers)
  const ours = names.find((name) => tabyardFlags(file.servers[name]))
  const theirs = names.find((name) => playwrightFlags(file.servers[name]))
  const name = ours ?? theirs ?? NAMES.find((each) => !names.includes(each))
  if (name === undefined) throw new Error(`${agent.path} has other servers named ${NAMES.join(', ')}. Rename one.`)
  const before = file.servers[name] as Entry | undefined
  const after = entryFor(agent, launcher, before)
  const notes = otherPlaywrights(file, name)
  if (agent.advice) notes.push(agent.advice)
  if (name === theirs)
    notes.unshift(`"${name}" is an existing Playwright MCP entry. This replaces it, and keeps its flags.`)
  const change = { agent, name, before, after, notes }
  if (!isDone(change)) file.with(name, after)
  return change
}

export function isDone({ before, after }: Change): boolean {
  return isDeepStrictEqual(plainCopy(before), plainCopy(after))
}

/** The entry's old and new lines, and the notes. */
export function describe({ agent: { format }, name, before, after, notes }: Change): string {
  const lines = (sign: string, entry: Entry | undefined): string[] =>
    entry
      ? format
          .show(name, entry)
          .split('\n')
          .map((line) => `${sign} ${line}`)
      : []
  return [...lines('-', before), ...lines('+', after), ...notes].join('\n')
}

/** Returns the backup's path, or null if the file is new. */
export function applyChange(home: string, { agent, name, after }: Change): string | null {
  // Read again: a running agent rewrites its file all the time, and the person may have taken a while to agree.
  const file = new ConfigFile(agent)
  const current = file.servers[name] as Entry | undefined
  const facts = { agent: agent.name, path: agent.path, name, replaced: current ?? null }
  return writeWithReceipt(home, facts, file.bytes, file.with(name, after), tabyardFlags(current) !== undefined)
}

/** Takes our entries out, and puts back what they replaced. False if there were none. */
export function undoChange(home: string, agent: Agent): boolean {
  const { path } = agent
  const receipt = readReceipts(home).find((each) => each.path === path)
  const { bytes, servers } = new ConfigFile(agent)
  const ours = Object.keys(servers).filter((name) => tabyardFlags(servers[name]))
  if (!restoreIfUntouched(home, path, bytes)) {
    if (bytes && ours.length > 0) backUp(path, bytes)
    for (const name of ours)
      writeBytes(path, new ConfigFile(agent).with(name, (name === receipt?.name && receipt.replaced) || undefined))
  }
  return ours.length > 0
}
