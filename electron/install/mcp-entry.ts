// The entry that runs `tabyard mcp`, and how to tell it from its predecessors.
import { homedir } from 'node:os'
import { join } from 'node:path'
import { appImage } from '../system/app-image'
import { findNode } from '../system/node-program'
import { packageRoot } from '../system/package'
import type { Agent } from './agents'
import { isEntry, type Entry } from './config-format'

export interface Launcher {
  /** Absolute paths, since an agent that a desktop started has a bare PATH. */
  words: string[]
  env: Record<string, string>
}

export function launcherFor(home: string): Launcher {
  const node = findNode()
  return {
    // An AppImage's files have no lasting path, so the image itself passes the command on.
    words: appImage ? [appImage, 'mcp'] : [node, join(packageRoot, 'out', 'main', 'cli.js'), 'mcp'],
    env: home === join(homedir(), '.tabyard') ? {} : { TABYARD_HOME: home },
  }
}

function wordsOf(entry: unknown): string[] {
  if (!isEntry(entry)) return []
  const { command, args } = entry
  if (Array.isArray(command)) return command.map(String)
  if (typeof command !== 'string') return []
  // Cursor's own links write a whole command line as the command.
  return [...(/^npx\s/.test(command) ? command.split(/\s+/) : [command]), ...(Array.isArray(args) ? args : [])].map(
    String,
  )
}

/** The flags after `mcp`, if this runs Tabyard from anywhere. */
export function tabyardFlags(entry: unknown): string[] | undefined {
  const words = wordsOf(entry)
  const isOurs = (word = ''): boolean => /(^|[\\/])(tabyard[^\\/]*|out[\\/]main[\\/]cli\.js)$/i.test(word)
  const at = words.findIndex((word, index) => word === 'mcp' && isOurs(words[index - 1]))
  return at < 0 ? undefined : words.slice(at + 1)
}

/** The flags for Playwright's MCP server, if this runs it, by itself or through pw-pool. */
export function playwrightFlags(entry: unknown): string[] | undefined {
  const words = wordsOf(entry)
  const at = words.findLastIndex((word) =>
    /(^|[\\/])(@playwright[\\/]mcp(@[^\\/]+|[\\/]cli\.js)?|playwright-mcp|mcp-server-playwright|pw-pool(@[^\\/]+)?|pw-mcp)$/.test(
      word,
    ),
  )
  return at < 0 ? undefined : words.slice(words[at + 1] === 'mcp' ? at + 2 : at + 1)
}

/** The new entry keeps the flags, variables and settings of the one that it replaces. */
export function entryFor(agent: Agent, { words, env }: Launcher, replaced?: Entry): Entry {
  const { extras, hasCommandList, givesNoChatId } = agent
  const variablesName = hasCommandList ? 'environment' : 'env'
  const { [variablesName]: inherited, ...kept } = replaced ?? {}
  const variables: Entry = { ...(isEntry(inherited) ? inherited : {}), ...env }
  const flags = tabyardFlags(replaced) ?? playwrightFlags(replaced) ?? []
  const hasKey =
    variables.TABYARD_KEY || variables.PW_POOL_KEY || flags.some((flag) => /^--(key|per-project)\b/.test(flag))
  const [command, ...args] = [...words, ...flags, ...(givesNoChatId && !hasKey ? ['--per-project'] : [])]
  // Codex's list of the variables to pass on grows with releases, and the person may have added their own.
  const passed = [kept.env_vars, extras.env_vars].flatMap((names) => (Array.isArray(names) ? names : []))
  return {
    ...extras,
    ...kept,
    ...(hasCommandList ? { command: [command, ...args] } : { command, args }),
    ...(passed.length > 0 && { env_vars: [...new Set(passed)] }),
    ...(Object.keys(variables).length > 0 && { [variablesName]: variables }),
  }
}

/** Whether `install` would add a flag or a variable's name to this entry of ours. */
export function isOutdated(agent: Agent, entry: Entry): boolean {
  const next = entryFor(agent, { words: ['tabyard', 'mcp'], env: {} }, entry)
  const sizeOf = (each: Entry): number => [tabyardFlags(each), each.env_vars ?? []].flat().length
  return sizeOf(next) > sizeOf(entry)
}
