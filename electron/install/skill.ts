// Putting Tabyard's SKILL.md among an agent program's skills, and taking it out again.
import { readdirSync, readFileSync, rmdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { packageRoot } from '../system/package'
import { shellCommand } from '../system/shell-words'
import type { Agent } from './agents'
import { readBytes } from './config-file'
import type { Launcher } from './mcp-entry'
import { readReceipts, restoreIfUntouched, writeWithReceipt } from './receipts'

const SKILL_PURPOSE = 'The skill teaches an agent `tabyard run`, `tabyard cdp` and `tabyard ask`.'

/** An agent's shell may lack the person's PATH, so the skill ends with the whole command. */
function skillFor({ words, env }: Launcher): Buffer {
  const text = readFileSync(join(packageRoot, 'resources', 'skill', 'SKILL.md'), 'utf8')
  const when = env.TABYARD_HOME ? 'On this machine' : 'If it is not on the PATH'
  return Buffer.from(`${text}\n${when}, run \`tabyard\` as: ${shellCommand(words.slice(0, -1), env)}\n`)
}

/** What would be written, for the person to read. Null if it is there already. */
export function describeSkill(path: string, launcher: Launcher): string | null {
  const before = readBytes(path)
  if (before?.equals(skillFor(launcher))) return null
  return before ? `${SKILL_PURPOSE} It replaces the file that is there.` : SKILL_PURPOSE
}

/** Returns the backup's path, or null if the file is new. */
export function addSkill(home: string, { name }: Agent, path: string, launcher: Launcher): string | null {
  const isUpdate = readReceipts(home).some((receipt) => receipt.path === path)
  const facts = { agent: name, path, name: 'skill', replaced: null }
  return writeWithReceipt(home, facts, readBytes(path), skillFor(launcher), isUpdate)
}

/** False if there is none, or if the person has edited it: then it is theirs, and stays. */
export function removeSkill(home: string, path: string): boolean {
  if (!restoreIfUntouched(home, path, readBytes(path))) return false
  for (const folder of [dirname(path), dirname(dirname(path))]) if (readdirSync(folder).length === 0) rmdirSync(folder)
  return true
}
