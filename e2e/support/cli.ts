// Runs the built CLI as a user does.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { findHost } from '../../electron/client/control-client'
import { packageRoot } from '../../electron/system/package'
import { test as base } from './fixtures'
import { doorsOf } from './yard'

export { expect } from '@playwright/test'

export const CLI = join(packageRoot, 'out', 'main', 'cli.js')

/** With no display and nothing of the caller's own agent, so that a host that it starts is a headless `serve`. */
export function cliEnv(home, env = {}) {
  const own = /^(TABYARD_|PW_POOL_|PW_MCP_|PLAYWRIGHT_MCP_|CLAUDE|CODEX_|(WAYLAND_)?DISPLAY$|FORCE_COLOR$)/
  const inherited = Object.entries(process.env).filter(([name]) => !own.test(name))
  return {
    ...Object.fromEntries(inherited),
    // Where every machine has a display, only a missing binary keeps the desktop app away.
    ELECTRON_OVERRIDE_DIST_PATH: join(home, 'no-electron'),
    TABYARD_HOME: home,
    TABYARD_PORT: '0',
    ...env,
  }
}

/** `output` grows as it runs; `ended` gives `{ code, signal, stdout, stderr }`. `prefix` is a command to run it under. */
export function spawnCli(home, args, { env = {}, cwd = undefined, input = undefined, prefix = [], cli = CLI } = {}) {
  const [command, ...rest] = [...prefix, process.execPath, cli, ...args]
  const child = spawn(command, rest, { env: cliEnv(home, env), cwd })
  child.stdin.end(input)
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }))
  return { child, output, ended }
}

function runCli(home, args, options = {}) {
  return spawnCli(home, args, options).ended
}

/** The ways in to the home's running host, whoever started it. */
export function doorsOfHome(home) {
  const file = JSON.parse(readFileSync(join(home, 'host.json'), 'utf8'))
  return { ...doorsOf(file), pid: file.pid }
}

/** A real `tabyard serve`, once it listens. `stop` sends it a signal and waits for its end. */
export async function startServe(home, args = ['--headless'], options = {}) {
  const { child, output, ended } = spawnCli(home, ['serve', ...args], options)
  await new Promise((resolve, reject) => {
    child.stdout.on('data', () => output.stdout.includes('Agents:') && resolve())
    ended.then(({ stderr }) => reject(new Error(`serve ended: ${stderr}`)))
  })
  const stop = (signal = 'SIGTERM') => (child.kill(signal), ended)
  return { ...doorsOfHome(home), child, output, ended, stop }
}

/**
 * Adds `cli(...args)`, with `cli.json(...args)` for a listing and `cli.with(options)`, and `serve(args, options)`.
 * A host that either has started ends with the test.
 */
export const test = base.extend({
  cli: async ({ home }, use) => {
    const withOptions =
      (options) =>
      (...args) =>
        runCli(home, args, options)
    const json = async (...args) => {
      const { code, stdout, stderr } = await runCli(home, [...args, '--json'])
      if (code !== 0) throw new Error(`tabyard ${args.join(' ')} failed: ${stderr}`)
      return JSON.parse(stdout)
    }
    await use(Object.assign(withOptions({}), { json, with: withOptions }))
    const host = await findHost(home)
    if (host && host.pid !== process.pid) await runCli(home, ['quit'])
  },
  serve: async ({ home }, use) => {
    const hosts = []
    await use(async (args, options) => {
      hosts.push(await startServe(home, args, options))
      return hosts.at(-1)
    })
    await Promise.all(hosts.map((host) => host.stop()))
  },
})
