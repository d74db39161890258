import { chmodSync, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { messageOf } from '../../shared/refusal'

/** All that Tabyard puts in a home. TABYARD_HOME may name a folder that holds the person's own files too. */
const ENTRIES = [
  'cache',
  'config.json',
  'desktop',
  'doctor',
  'downloads',
  'extension',
  'host.json',
  'host.lock',
  'inbox.json',
  'installed.json',
  'logins-undo.json',
  'logs',
  'pairings.json',
  'playwright',
  'profiles',
  'recordings',
  'remotes.json',
  'runs',
  'scratch',
  'serve.json',
  'sessions.json',
  'shared-profile',
  'sign-in',
  'templates',
  'timeline',
  'timeline-pictures',
  'tokens.json',
] as const

export function inHome(home: string, entry: (typeof ENTRIES)[number], ...beneath: string[]): string {
  return join(home, entry, ...beneath)
}

/** Whether a name in a home is one of those, or a half-written or damaged copy of one. */
export function isOwnEntry(name: string): boolean {
  return ENTRIES.some((entry) => name === entry || (entry.endsWith('.json') && name.startsWith(`${entry}.`)))
}

export function resolveHome(): string {
  return resolve(process.env.TABYARD_HOME || join(homedir(), '.tabyard'))
}

/** Makes the home, closed to other users: it holds logins. */
export function createHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 })
    chmodSync(home, 0o700)
  } catch (error) {
    throw new Error(
      `Cannot use ${home} as Tabyard's home: ${messageOf(error)}. Set TABYARD_HOME to a folder that you can write to.`,
      { cause: error },
    )
  }
}
