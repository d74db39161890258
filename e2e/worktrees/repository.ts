// A real git repository with worktrees, and servers that run in them.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** On the branch `main`. `add(branch, path)` makes a worktree, and gives its folder. */
export function makeRepository(folder, files = {}) {
  writeFiles(folder, { '.gitignore': 'node_modules\n', ...files })
  const root = realpathSync(folder)
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', ...args], {
      cwd: root,
      env,
      stdio: 'pipe',
    })
  git('init', '-b', 'main')
  git('add', '.')
  git('commit', '-m', 'Start')
  const add = (branch, path = join(root, '..', branch.replace('/', '-'))) => (
    git('worktree', 'add', '-b', branch, path),
    path
  )
  return { root, add }
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** A fixture: `servers(folder, args, env)` runs Node there until it has printed its address, and gives `{ port, stop }`. */
export const servers = async ({}, use) => {
  const stops = []
  await use(async (cwd, args, env = {}) => {
    const child = spawn(process.execPath, args, {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd, NO_COLOR: '1', ...env },
    })
    const exited = once(child, 'exit')
    const stop = () => (child.kill('SIGKILL'), exited)
    stops.push(stop)
    let output = ''
    return new Promise((resolve, reject) => {
      const read = (data) => {
        const [, port] = /localhost:(\d+)\//.exec((output += data)) ?? []
        if (port) resolve({ port: Number(port), stop })
      }
      child.stdout.on('data', read)
      child.stderr.on('data', read)
      exited.then(() => reject(new Error(`The server ended: ${output}`)))
    })
  })
  await Promise.all(stops.map((stop) => stop()))
}
