// Builds each earlier release from the git history, and checks that this checkout takes over its home.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, root, run, runTool, setUp } from './setup/index.mjs'

const COMMITS = ['b052d95', '973399b']

function buildRelease(commit) {
  const folder = join(root, '.cache', 'releases', commit)
  const stamp = join(folder, 'built')
  if (existsSync(stamp)) return folder
  mkdirSync(folder, { recursive: true })
  const archive = `${folder}.tar`
  if (!run('git', ['archive', '--output', archive, commit]) || !run('tar', ['-xf', archive, '-C', folder]))
    fail(`Commit ${commit} could not be read. This needs git, tar and a clone with the whole history.`)
  if (!run(process.execPath, ['scripts/build.mjs'], { cwd: folder })) fail(`Commit ${commit} could not be built.`)
  writeFileSync(stamp, '')
  return folder
}

await setUp({ useSettings: false })
const args = ['test', '--config', 'e2e/upgrade', ...process.argv.slice(2)]
const passes = COMMITS.map(buildRelease).map((folder) =>
  runTool('@playwright/test', args, { bin: 'playwright', env: { ...process.env, RELEASE_FOLDER: folder } }),
)
process.exit(passes.every(Boolean) ? 0 : 1)
