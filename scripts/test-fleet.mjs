// Runs sessions on a real Browserless. Its licence is the SSPL, so it is installed for this alone and is no dependency.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fail, root, run, runTool, setUp, source } from './setup/index.mjs'
import { installFromConda } from './setup/pinned.mjs'

const PINNED = { '@browserless.io/browserless': '2.42.0' }
const NODE_MAJOR = 24
const folder = join(root, '.cache', 'fleet')

/** Browserless needs a later Node than Tabyard does. */
function findNode() {
  if (Number.parseInt(process.versions.node) >= NODE_MAJOR) return process.execPath
  return join(installFromConda(`nodejs=${NODE_MAJOR}`), 'bin', 'node')
}

function installBrowserless(env) {
  const manifest = JSON.stringify({ private: true, dependencies: PINNED })
  const stamp = join(folder, 'installed.json')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) return
  writeFileSync(join(folder, 'package.json'), manifest)
  const flags = ['--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund']
  if (!run('npm', ['install', ...flags], { cwd: folder, env })) fail('Browserless could not be installed.')
  // It refuses to start with the routes of a browser that is missing.
  for (const browser of ['chrome', 'edge', 'firefox', 'webkit'])
    rmSync(join(folder, 'node_modules/@browserless.io/browserless/build/routes', browser), {
      recursive: true,
      force: true,
    })
  writeFileSync(stamp, manifest)
}

/** It runs the Chromium at the path where its own Playwright would have downloaded one. */
async function linkChrome(node, env) {
  const { findChrome } = await source('electron/browsers/chrome/locate.ts')
  const script = 'require("playwright-core").chromium.executablePath()'
  const path = execFileSync(node, ['--print', script], { cwd: folder, env, encoding: 'utf8' }).trim()
  mkdirSync(dirname(path), { recursive: true })
  rmSync(path, { force: true })
  symlinkSync(findChrome({}), path)
}

if (process.platform !== 'linux') fail('This needs Linux.')
await setUp({ useSettings: false })
mkdirSync(folder, { recursive: true })
const node = findNode()
const env = {
  ...process.env,
  PATH: dirname(node) + delimiter + process.env.PATH,
  PLAYWRIGHT_BROWSERS_PATH: join(folder, 'browsers'),
}
installBrowserless(env)
await linkChrome(node, env)
const options = { bin: 'playwright', env: { ...process.env, FLEET_FOLDER: folder, FLEET_NODE: node } }
process.exit(runTool('@playwright/test', ['test', '--config', 'e2e/fleet', ...process.argv.slice(2)], options) ? 0 : 1)
