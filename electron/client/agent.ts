// Who is calling: the agent's session key, its project, and the wishes in its environment.
import { readFileSync, watch } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { isName } from '../../shared/names'
import type { SessionRequest } from '../../shared/sessions'
import { ignore } from '../system/deadline'
import { headlessFromEnvironment } from '../system/environment'
import { rootOf, worktreeAt } from '../system/git'
import { digest } from '../system/key-suffix'

/** Ours, or where that is unset, pw-pool's. */
export function variable(name: 'KEY' | 'NAME' | 'TEMPLATE'): string | undefined {
  return process.env[`TABYARD_${name}`] || process.env[`PW_POOL_${name}`] || undefined
}

/** An id that another program chose may have any characters. */
export function asKey(id: string): string {
  return isName(id) ? id : `agent-${digest(id)}`
}

/** The key is hashed where the suffix would make it too long. */
export function withSuffix(key: string, suffix: string): string {
  return isName(key + suffix) ? key + suffix : `agent-${digest(key)}${suffix}`
}

export const claudeFolder = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude')

export interface ClaudeSession {
  id?: string
  name?: string
  cwd?: string
}

/** What Claude Code records for its process of this pid. The format is not ours, so nothing in it is required. */
export function claudeSession(pid: number): ClaudeSession {
  try {
    const path = join(claudeFolder(), 'sessions', `${pid}.json`)
    const fields = JSON.parse(new TextDecoder().decode(readFileSync(path))) as Record<string, unknown>
    const text = (...names: string[]): string | undefined =>
      names.map((name) => fields[name]).find((value): value is string => typeof value === 'string' && value !== '')
    return { id: text('sessionId', 'session_id', 'id'), name: text('name'), cwd: text('cwd') }
  } catch {
    return {}
  }
}

/** Calls back with the chat's id when the Claude Code of this pid moves to another, as at `/clear` and `/resume`. */
export function onClaudeSessionChange(pid: number, callback: (id: string) => void): void {
  let known = claudeSession(pid).id
  if (!known) return
  const check = (_: string, name: string | null): void => {
    const { id } = name === `${pid}.json` ? claudeSession(pid) : {}
    if (id && id !== known) callback((known = id))
  }
  try {
    watch(join(claudeFolder(), 'sessions'), { persistent: false }, check).on('error', ignore)
  } catch {
    // The system has no watchers left. The next tool call still finds the new chat.
  }
}

/** The root of the git worktree that the folder is in, or else the folder. */
export function projectOf(folder: string): string {
  return rootOf(folder) ?? folder
}

/** A container may mount the project at the path that it has on the host, whose session is closed to it. */
export function projectKey(project: string): string {
  const name = basename(project).replace(/[^\w.-]+/g, '-')
  return `${name.slice(0, 60) || 'project'}-${digest((process.env.TABYARD_URL ? 'remote ' : '') + project)}`
}

export type SessionFlags = Pick<SessionRequest, 'mode' | 'remote' | 'template' | 'fresh' | 'headless'>

/** Flags first, then the environment. */
export function sessionRequestFor(key: string, flags: SessionFlags, project: string): SessionRequest {
  const worktree = worktreeAt(project)
  const { DISPLAY, WAYLAND_DISPLAY, XAUTHORITY } = process.env
  const hasOwnLogins = flags.mode !== 'shared' && flags.mode !== 'extension'
  return {
    key,
    name: variable('NAME'),
    mode: flags.mode,
    remote: flags.remote,
    template: flags.fresh || !hasOwnLogins ? undefined : (flags.template ?? variable('TEMPLATE')),
    fresh: flags.fresh,
    headless: flags.headless ?? headlessFromEnvironment(),
    display: DISPLAY || WAYLAND_DISPLAY ? { DISPLAY, WAYLAND_DISPLAY, XAUTHORITY } : undefined,
    project,
    branch: worktree?.branch,
    // Of `/src/shop/.git`, and of a bare `/src/shop.git`.
    repository: worktree ? basename(worktree.repository.replace(/[\\/]?\.(git|bare)$/, '')) : undefined,
  }
}
