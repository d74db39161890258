// Whose server a page comes from, and `ownPorts`. frameworks.vite.ts does the same with real dev servers.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { spawnCli } from '../support/cli'
import { expect, test as base } from '../support/mcp'
import { freePort, makeRepository, servers, writeFiles } from './repository'

/** Its pages have its folder's name for a title. */
const SERVER = `const { PORT = 0, HOST = '127.0.0.1', PEM } = process.env
const name = require('node:path').basename(process.cwd())
const server = require(PEM ? 'node:https' : 'node:http').createServer({ key: PEM, cert: PEM }, (request, response) => {
  const isWorker = request.url === '/worker.js'
  response.writeHead(200, { 'content-type': isWorker ? 'text/javascript' : 'text/html', 'cache-control': 'no-store' })
  response.end(isWorker ? '' : '<title>' + name + ' ' + require('node:path').basename(__filename) + '</title>')
})
new (require(${JSON.stringify(require.resolve('ws'))}).WebSocketServer)({ server }).on('connection', (ws) => ws.send(name))
server.listen(PORT, HOST, () => console.log('localhost:' + server.address().port + '/'))`

const test = base.extend({
  servers,
  trees: async ({ home }, use) => {
    const { root: main, add } = makeRepository(join(home, 'code', 'shop'), { 'dev.js': SERVER, 'api.js': SERVER })
    await use({ main, cart: add('feat/cart'), inner: add('inner', join(main, '.worktrees', 'inner')) })
  },
})
test.skip(process.platform === 'win32', "Windows does not tell a process's folder.")

const marks = async (yard) => (await yard.state()).tabs.map(({ servedFrom }) => servedFrom)

/** A note that takes over 50 ms to look up comes with the next result. */
async function visit(yard, agent, url, owner) {
  const { text } = await agent.attempt('browser_navigate', { url })
  await yard.parts.relay.inbox.awaitExpected(owner, 20_000)
  return `${text}\n${(await agent.attempt('browser_tabs', { action: 'list' })).text}`
}

test("an agent is told once of another worktree's server, and of no other", async ({
  yard,
  mcp,
  trees,
  servers,
  home,
}) => {
  const [main, inner] = [await servers(trees.main, ['dev.js']), await servers(trees.inner, ['dev.js'])]
  const foreign = await servers(makeRepository(join(home, 'code', 'blog'), { 'dev.js': SERVER }).root, ['dev.js'])
  const agent = await mcp(['--key', 'k'], { cwd: trees.inner })
  const open = (port) => visit(yard, agent, `http://localhost:${port}/`, 'k')

  expect(await open(main.port)).toContain(
    `Port ${main.port} is served from another worktree, on the branch "main" in "${trees.main}", so its pages do not show your changes. Your worktree's server is on port ${inner.port}.`,
  )
  await expect.poll(() => marks(yard)).toEqual([{ worktree: trees.main, branch: 'main' }])
  expect(await open(main.port)).not.toContain('worktree')
  for (const { port } of [inner, foreign]) {
    expect(await open(port)).not.toContain('worktree')
    await expect.poll(() => marks(yard)).toEqual([null])
  }
  const closed = await freePort()
  expect(await agent.attempt('browser_navigate', { url: `http://127.0.0.1:${closed}/` })).toEqual({
    isError: true,
    text: expect.stringContaining(
      `Nothing listens on port ${closed}. Your worktree's server is on port ${inner.port}.`,
    ),
  })
})

test("ownPorts leads to the worktree's server, wherever it listens", async ({
  yard,
  mcp,
  trees,
  servers,
  home,
  site,
}) => {
  const { port } = await servers(trees.main, ['dev.js'])
  const extraChromeArgs = ['--ignore-certificate-errors', '--host-resolver-rules=MAP named.test 127.0.0.1']
  await yard.control.request('PATCH', '/api/settings', { extraChromeArgs })
  expect(await spawnCli(home, ['config', 'set', 'ownPorts', String(port)]).ended).toMatchObject({ code: 0 })
  const agent = await mcp(['--key', 'k'], { cwd: trees.cart })
  const open = (host = 'localhost', scheme = 'http') => visit(yard, agent, `${scheme}://${host}:${port}/`, 'k')

  // With no server of its own it gets the real port, and Chrome then keeps a connection to that.
  expect(await open()).toMatch(/(?=[^]*shop dev.js)[^]*on the branch "main".* has no server running/)
  const api = await servers(trees.cart, ['api.js'])
  expect(await open()).toMatch(new RegExp(`(?=[^]*feat-cart api.js)[^]*really listens on port ${api.port}`))
  let own = await servers(trees.cart, ['dev.js'], { HOST: '::1' })
  expect(await open()).toMatch(new RegExp(`(?=[^]*feat-cart dev.js)[^]*really listens on port ${own.port}`))
  await expect.poll(() => marks(yard)).toEqual([null])
  for (const host of ['127.0.0.1', '[::1]', '0.0.0.0', 'app.localhost', 'localhost']) {
    const text = await open(host)
    expect([text.includes('feat-cart dev.js'), text.includes('really listens')], host).toEqual([true, false])
  }
  const socket = `new Promise((resolve) => (new WebSocket('ws://' + location.host).onmessage = ({ data }) => resolve(data)))`
  const worker = `navigator.serviceWorker.register('/worker.js').then(({ scope }) => scope)`
  expect(await agent.evaluate(`Promise.all([origin, ${socket}, ${worker}])`)).toEqual([
    `http://localhost:${port}`,
    'feat-cart',
    `http://localhost:${port}/`,
  ])
  expect(await agent.open(`${site.url.replace('127.0.0.1', 'named.test')}/other`)).toContain('Page Title: /other')
  const helper = agent.as({ 'tabyard/agent': 'helper' })
  expect(await visit(yard, helper, `http://localhost:${port}/`, 'k~helper')).toMatch(
    new RegExp(`(?=[^]*feat-cart dev.js)[^]*really listens on port ${own.port}`),
  )

  await own.stop()
  const PEM = String(
    execFileSync('openssl', 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout -'.split(' '), {
      stdio: 'pipe',
    }),
  )
  own = await servers(trees.cart, ['dev.js'], { PEM })
  expect(await open('localhost', 'https')).toMatch(new RegExp(`(?=[^]*feat-cart dev.js)[^]*on port ${own.port}`))
  await own.stop()
  own = await servers(trees.cart, ['dev.js'])

  writeFiles(trees.cart, {
    'check.js': `require(${JSON.stringify(require.resolve('playwright-core'))}).chromium.launch().then(async (browser) => {
      const page = await browser.newPage()
      await page.goto('http://localhost:${port}/')
      console.log(await page.title())
      await browser.close()
    })`,
  })
  expect(
    await spawnCli(home, ['run', '--key', 'k', process.execPath, 'check.js'], { cwd: trees.cart }).ended,
  ).toMatchObject({
    stdout: 'feat-cart dev.js\n',
    stderr: expect.stringContaining(`really listens on port ${own.port}`),
  })

  const twin = await servers(trees.cart, ['dev.js'])
  const { text, isError } = await agent.attempt('browser_navigate', { url: `http://localhost:${port}/` })
  expect([isError, ...[own, twin, api].map((each) => text.includes(`${each.port} (`))], text).toEqual([
    true,
    true,
    true,
    false,
  ])

  await expect.poll(() => agent.evaluate('location.protocol').catch(() => '')).toBe('chrome-error:')
  await yard.control.request('PATCH', '/api/settings', { ownPorts: [] })
  expect(await open()).toContain('shop dev.js')
})

test("the tile's mark gives the worktree its own port, and a light session is told that it cannot", async ({
  yard,
  mcp,
  trees,
  servers,
}, info) => {
  const { port } = await servers(trees.main, ['dev.js'])
  const own = await servers(trees.cart, ['dev.js'])
  const agent = await mcp(['--key', 'k'], { cwd: trees.cart })
  await agent.open(`http://localhost:${port}/`)
  const browser = await chromium.launch({ executablePath: findChrome({}) })
  try {
    const dashboard = await browser.newPage()
    await dashboard.goto(await yard.control.dashboardUrl())
    await expect(dashboard.getByText('Served from main')).toBeVisible()
    await dashboard.screenshot({ path: info.outputPath('mark.png') })
    await dashboard.getByRole('button', { name: 'Use own server' }).click()
    await expect(dashboard.getByRole('article', { name: 'feat-cart dev.js' })).toBeVisible()
    await expect(dashboard.getByText('Served from')).toBeHidden()
  } finally {
    await browser.close()
  }
  expect(await visit(yard, agent, `http://localhost:${port}/`, 'k')).toContain(`really listens on port ${own.port}`)

  const light = await mcp(['--key', 'l', '--light'], { cwd: trees.cart })
  expect(await light.open('about:blank')).toContain('ownPorts does not work with --light')
})
