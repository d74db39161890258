// Read from git's files where they are text, which is quicker than running git and works where there is none.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'

export interface Worktree {
  /** With links resolved, as the system reports a process's folder. */
  root: string
  /** The git folder that all of its repository's worktrees share. */
  repository: string
  /** Or the start of the commit's id, where no branch is checked out. */
  branch: string
}

/** The nearest folder with a `.git`, so that a worktree inside another's folder is its own. */
export function rootOf(folder: string): string | undefined {
  for (let root = folder; root !== dirname(root); root = dirname(root)) if (existsSync(join(root, '.git'))) return root
  return undefined
}

const read = (path: string): string => readFileSync(path, 'utf8').trim()

/** What `HEAD` holds where the refs are in git's binary reftable format. */
const REFTABLE_HEAD = 'ref: refs/heads/.invalid'
const GIT_MS = 2000

/** Git is asked again only once the list of tables has changed. */
const branchesByGitFolder = new Map<string, { tables: string; branch: string }>()

function branchInReftable(git: string): string {
  const tables = read(join(git, 'reftable', 'tables.list'))
  const known = branchesByGitFolder.get(git)
  if (known?.tables === tables) return known.branch
  const ask = (...args: string[]): string | undefined =>
    spawnSync('git', ['--git-dir', git, ...args], {
      encoding: 'utf8',
      timeout: GIT_MS,
      windowsHide: true,
    }).stdout?.trim()
  const branch = ask('branch', '--show-current') || ask('rev-parse', '--short=7', 'HEAD') || ''
  branchesByGitFolder.set(git, { tables, branch })
  return branch
}

/** The worktree that the folder is in. */
export function worktreeAt(folder: string): Worktree | null {
  try {
    const root = rootOf(realpathSync(folder))
    if (!root) return null
    let git = join(root, '.git')
    // In a linked worktree it is a file that points to the folder.
    if (statSync(git).isFile()) git = resolve(root, read(git).replace(/^gitdir:\s*/, ''))
    const common = join(git, 'commondir')
    const repository = realpathSync(existsSync(common) ? resolve(git, read(common)) : git)
    const head = read(join(git, 'HEAD'))
    if (head === REFTABLE_HEAD) return { root, repository, branch: branchInReftable(git) || basename(root) }
    return { root, repository, branch: /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? head.slice(0, 7) }
  } catch {
    return null
  }
}
