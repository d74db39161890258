// Builds release 0.1.0 from the git history, and checks that this checkout takes over its home and its agents.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, root, run, runTool, setUp } from './setup/index.mjs'

const COMMIT = 'b052d95'
const folder = join(root, '.cache', 'releases', COMMIT)

function buildRelease() {
  const stamp = join(folder, 'built')
  if (existsSync(stamp)) return
  mkdirSync(folder, { recursive: true })
  const archive = `${folder}.tar`
  if (!run('git', ['archive', '--output', archive, COMMIT]) || !run('tar', ['-xf', archive, '-C', folder]))
    fail(`Commit ${COMMIT} could not be read. This needs git, tar and a clone with the whole history.`)
  if (!run(process.execPath, ['scripts/build.mjs'], { cwd: folder })) fail(`Commit ${COMMIT} could not be built.`)
  writeFileSync(stamp, '')
}

await setUp({ useSettings: false })
buildRelease()
const args = ['test', '--config', 'e2e/upgrade', ...process.argv.slice(2)]
const options = { bin: 'playwright', env: { ...process.env, RELEASE_FOLDER: folder } }
process.exit(runTool('@playwright/test', args, options) ? 0 : 1)
