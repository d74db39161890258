// The checks that need no browser.
import { say, startTool } from './run.mjs'

export async function timed(name, check) {
  say(`Checking ${name}…`)
  const start = Date.now()
  return { name, passed: await check(), seconds: Math.round((Date.now() - start) / 1000) }
}

export const runUnitTests = () => timed('unit tests', () => startTool('vitest', ['run']))

/**
 * With `cache`, unchanged files are skipped. `files` are those to lint and to check the format of. With either, ESLint
 * can miss what a changed type means for another file.
 */
export function runStaticChecks({ cache = false, files = ['.'], isLowPriority = false }) {
  const cached = (file) => (cache ? ['--cache', '--cache-strategy=content', `--cache-location=.cache/${file}`] : [])
  const start = (name, bin, ...args) => startTool(name, args, { bin, isLowPriority })
  const onFiles = (name, ...args) => files.length === 0 || start(name, name, ...cached(name), ...args, '--', ...files)
  const importsCache = cache ? ['--cache=.cache/imports', '--cache-strategy=content'] : []
  const checks = {
    lint: () => onFiles('eslint', '--no-warn-ignored'),
    'import rules': () =>
      start('dependency-cruiser', 'depcruise', ...importsCache, 'electron', 'renderer', 'shared', 'resources'),
    format: () => onFiles('prettier', '--check', '--log-level=warn', '--ignore-unknown'),
    types: () => start('typescript', 'tsc', '-p', 'tsconfig.json'),
  }
  return Promise.all(Object.entries(checks).map(([name, check]) => timed(name, check)))
}

export function exitWith(outcomes) {
  for (const { name, passed, seconds } of outcomes) say(`${passed ? 'passed' : 'FAILED'}  ${name} (${seconds} s)`)
  process.exit(outcomes.every(({ passed }) => passed) ? 0 : 1)
}
