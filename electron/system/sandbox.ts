// Telling a host that a shell's sandbox hides from one that has died.
import { readFileSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { inHome } from './home'
import { errorCode } from './stored-file'

const BEAT_MS = 15_000
const FRESH_MS = 3 * BEAT_MS

export class SandboxError extends Error {
  constructor(what: string, cause?: unknown) {
    super(
      `A sandbox around this shell ${what}. Run the command outside it, or allow it. ` +
        "In Codex, approve running it unsandboxed, or set network_access = true under [sandbox_workspace_write] in config.toml and add Tabyard's home to writable_roots there. " +
        'In Claude Code, add "tabyard *" to sandbox.excludedCommands in settings.json.',
      { cause },
    )
  }
}

/** Whether the system forbade a call that any user may make. */
export function isForbidden(error: unknown): boolean {
  return [error, (error as Error | undefined)?.cause].some((each) => /^(EPERM|EROFS)$/.test(errorCode(each) ?? ''))
}

const namespaces = (): string => ['pid', 'net'].map((kind) => readlinkSync(`/proc/self/ns/${kind}`)).join(' ')

/**
 * On Linux a sandbox has its own processes and network, and shares only files with the host. So the host keeps a file
 * fresh that says where it runs. Returns the function that ends that.
 */
export function showPresence(home: string): () => void {
  const path = inHome(home, 'host.lock')
  const attempt = (step: () => void): void => {
    try {
      if (process.platform === 'linux') step()
    } catch {
      // A sandboxed command then gets a less exact error.
    }
  }
  attempt(() => writeFileSync(path, namespaces(), { mode: 0o600 }))
  const timer = setInterval(() => attempt(() => utimesSync(path, new Date(), new Date())), BEAT_MS).unref()
  return () => (clearInterval(timer), attempt(() => rmSync(path)))
}

/** Whether the home's host runs, among other processes or on another network than this process. */
export function isHostOutside(home: string): boolean {
  try {
    const path = inHome(home, 'host.lock')
    return Date.now() - statSync(path).mtimeMs < FRESH_MS && readFileSync(path, 'utf8') !== namespaces()
  } catch {
    return false
  }
}
