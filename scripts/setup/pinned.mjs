import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, root, run } from './run.mjs'

/** Installs packages that are no dependencies of the project into `.cache/<name>`, once. Returns that folder. */
export function installPinned(name, versionsByPackage) {
  const folder = join(root, '.cache', name)
  const manifest = JSON.stringify({ private: true, dependencies: versionsByPackage })
  const stamp = join(folder, 'installed.json')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) return folder
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), manifest)
  const flags = ['--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund']
  if (!run('npm', ['install', ...flags], { cwd: folder }))
    fail(`These could not be installed: ${Object.keys(versionsByPackage).join(', ')}.`)
  writeFileSync(stamp, manifest)
  return folder
}

/** Installs a program from conda-forge, such as `nodejs=24`, into `.cache/`, once. Returns the folder that has its `bin`. */
export function installFromConda(spec) {
  const prefix = join(root, '.cache', 'conda', spec.replace('=', '-'))
  const create = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', spec]
  if (!existsSync(join(prefix, 'bin')) && !run('micromamba', create))
    fail(`${spec} could not be installed from conda-forge. This needs micromamba on the PATH.`)
  return prefix
}
