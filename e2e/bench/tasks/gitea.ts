// A real Gitea on loopback, with a throwaway folder and nothing turned on that calls out.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { delimiter, join } from 'node:path'
import { expect } from '@playwright/test'

export const ACCOUNT = { name: 'ann', password: 'only-for-the-bench' }
const TOPICS = 'Photos Prices Labels Emails Returns Gifts'.split(' ')
const FAULTS = ['are missing', 'are out of date', 'load twice', 'need a test']

async function freePort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

export async function startGitea(home) {
  const [folder, port, bin] = [join(home, 'gitea'), await freePort(), join(process.env.GITEA_FOLDER, 'bin')]
  mkdirSync(folder)
  const settings = {
    server: `HTTP_ADDR=127.0.0.1\nHTTP_PORT=${port}\nPUBLIC_URL_DETECTION=auto\nOFFLINE_MODE=true\nDISABLE_SSH=true`,
    database: 'DB_TYPE=sqlite3',
    security: 'INSTALL_LOCK=true',
    indexer: 'ISSUE_INDEXER_TYPE=db',
    'ui.notification': 'EVENT_SOURCE_UPDATE_TIME=-1',
    'cron.update_checker': 'ENABLED=false',
    picture: 'DISABLE_GRAVATAR=true',
  }
  const sections = Object.entries(settings).map(([name, lines]) => `[${name}]\n${lines}`)
  // Gitea runs as root, as in a container, only when it is told to.
  writeFileSync(
    join(folder, 'app.ini'),
    [`I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=${process.getuid() === 0}`, ...sections].join('\n'),
  )
  const env = {
    HOME: folder,
    PATH: bin + delimiter + process.env.PATH,
  }
  const command = (...args) => [
    join(bin, 'gitea'),
    ['-w', folder, '-c', join(folder, 'app.ini'), ...args],
    { env, stdio: 'ignore' },
  ]
  execFileSync(...command('migrate'))
  const user = ['--username', ACCOUNT.name, '--password', ACCOUNT.password, '--email', 'ann@example.test']
  execFileSync(...command('admin', 'user', 'create', ...user, '--must-change-password=false'))
  const token = execFileSync(
    ...command('admin', 'user', 'generate-access-token', '-u', ACCOUNT.name, '--scopes', 'all', '--raw').with(2, {
      env,
    }),
  )
  const child = spawn(...command('web'))
  const api = (path, body) =>
    fetch(`http://127.0.0.1:${port}/api/v1${path}`, {
      method: body ? 'POST' : 'GET',
      headers: {
        authorization: `token ${String(token).trim().split('\n').at(-1)}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify(body),
    }).then(
      ({ ok }) => ok,
      () => false,
    )
  process.once('exit', () => child.kill())
  await expect.poll(() => api('/version'), { timeout: 60_000 }).toBe(true)

  let serial = 100
  return {
    /** A repository with 25 issues, under a host name of its own, where no browser is signed in yet. */
    async fresh() {
      const name = `shop-${++serial}`
      await api('/user/repos', { name })
      for (const title of [
        'Checkout is slow',
        ...TOPICS.flatMap((topic) => FAULTS.map((fault) => `${topic} ${fault}`)),
      ])
        expect(await api(`/repos/${ACCOUNT.name}/${name}/issues`, { title })).toBe(true)
      return { url: `http://${name}.localhost:${port}`, repository: `/${ACCOUNT.name}/${name}` }
    },
    stop: () => (child.kill(), once(child, 'exit')),
  }
}
