import { execFileSync } from 'node:child_process'
import { join } from 'node:path'

/** A repository named shop, with a worktree for each branch. Gives their folders. */
export function worktreesFor(home, branches) {
  const main = join(home, 'shop')
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { stdio: 'ignore' })
  git('init', main)
  git('-C', main, 'commit', '--allow-empty', '-m', 'Start')
  return branches.map((branch, index) => {
    const folder = join(home, `tree-${index}`)
    git('-C', main, 'worktree', 'add', '-b', branch, folder)
    return folder
  })
}
