// Lint, import rules, format, types and unit tests. It needs no browser and no build.
import { spawnSync } from 'node:child_process'
import { exitWith, runStaticChecks, runUnitTests } from './setup/checks.mjs'
import { checkNode, installDependencies } from './setup/dependencies.mjs'
import { root, say } from './setup/run.mjs'

const CONFIGURES_CHECKS = /^(eslint\.config|package|tsconfig|\.prettier)/
/** More would not fit on a command line of Windows. */
const MOST_FILES = 200

function gitFiles(command, ...args) {
  const { status, stdout } = spawnSync('git', [command, '-z', ...args], { cwd: root, encoding: 'utf8' })
  return status === 0 ? stdout.split('\0').filter(Boolean) : undefined
}

/** Those that differ from the upstream branch, which `npm test` has checked whole. Undefined stands for all. */
function changedFiles() {
  const changed = gitFiles('diff', '--name-only', '--diff-filter=d', '--merge-base', '@{upstream}')
  const files = changed?.concat(gitFiles('ls-files', '--others', '--exclude-standard'))
  return files?.length <= MOST_FILES && !files.some((file) => CONFIGURES_CHECKS.test(file)) ? files : undefined
}

checkNode()
installDependencies()
const files = changedFiles()
if (files) say(`Lint and format cover only the files that differ from the upstream branch: ${files.length}.`)
exitWith((await Promise.all([runStaticChecks({ cache: true, files }), runUnitTests()])).flat())
