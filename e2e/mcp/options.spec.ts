// Every option of @playwright/mcp either works as in the bare server, or is named with the reason.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { createServer, request as forward } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { PROTOCOL_VERSIONS } from '../../electron/mcp/protocol'
import { packageRoot } from '../../electron/system/package'
import { addAccounts } from '../sessions/accounts'
import { expect, test as base } from '../support/mcp'
import { ELSEWHERE, NAMED, ROWS } from './option-rows'

const BARE = join(packageRoot, 'node_modules', '@playwright', 'mcp', 'cli.js')
const BARE_FLAGS = ['--headless', '--isolated', '--no-sandbox', '--executable-path']
/** Saves half a second in each probe. A row's own value comes later, and wins. */
const NO_SETTLING = ['--timeout-settle', '1']
const probePage = (userAgent) => `<meta name="viewport" content="width=device-width"><title>probe</title>
  <body data-user-agent="${userAgent}"><button data-qa="press">Press</button><input disabled><input type="file" id="upload">`

async function listen(server, scheme) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return `${scheme}://127.0.0.1:${server.address().port}`
}

/** It asks for a password, marks each request, and forwards only to the test's site. */
function proxyTo(site) {
  return createServer((request, response) => {
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('ann:secret')}`)
      return response.writeHead(407, { 'proxy-authenticate': 'Basic realm="test"' }).end()
    const headers = { ...request.headers, 'x-probe': 'through the proxy' }
    forward(site.url + new URL(request.url).pathname, { headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end()
  })
}

const test = base.extend({
  servers: async ({ site }, use) => {
    addAccounts(site)
    site.route('/header', (request, response) => response.end(request.headers['x-probe'] ?? 'direct'))
    site.route('/probe', ({ headers }, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(probePage(headers['user-agent'])),
    )
    site.route('/never', () => {})
    const { generateSelfSignedCertificate } = createRequire(BARE)('playwright-core/lib/coreBundle').utils
    const secure = createSecureServer(generateSelfSignedCertificate(), (_, response) => response.end())
    const proxy = proxyTo(site)
    await use({
      site,
      url: `${site.url}/probe`,
      secureUrl: await listen(secure, 'https'),
      proxyUrl: await listen(proxy, 'http'),
    })
    for (const server of [secure, proxy]) server.close().closeAllConnections()
  },
})

test('each flag and variable of the server has a row, and its config file has no new setting', () => {
  const flags = [
    ...execFileSync(process.execPath, [BARE, '--help'], { encoding: 'utf8' }).matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm),
  ]
  const rows = [...Object.keys(ROWS), ...Object.keys(NAMED), ...ELSEWHERE]
  expect(flags.map(([, flag]) => flag).sort()).toEqual(rows.sort())

  const source = (name) => readFileSync(createRequire(BARE).resolve(`playwright-core/lib/${name}`), 'utf8')
  const variables = new Set(source('coreBundle').match(/(?<=PLAYWRIGHT_MCP_)[A-Z_]+/g))
  const unlike = [...variables].filter((name) => !rows.includes(`--${name.toLowerCase().replaceAll('_', '-')}`))
  expect(unlike.sort().join(' ')).toBe('CDP_HEADERS EXTENSION_TOKEN PING_TIMEOUT_MS REMOTE_HEADERS SECRETS_FILE WEBMCP')

  const settings = readFileSync(join(dirname(BARE), 'config.d.ts'), 'utf8').match(/(?<=^ +)\w+(?=\?:)/gm)
  expect(settings.join(' ')).toBe(
    `browser browserName isolated userDataDir launchOptions contextOptions cdpEndpoint cdpHeaders cdpTimeout
    remoteEndpoint initPage initScript extension tabGroup sessionName sessionColor background server port host
    allowedHosts capabilities saveSession webmcp sharedBrowserContext secrets redactUrlParams outputDir outputMaxSize
    console level network allowedOrigins blockedOrigins testIdAttribute timeouts action navigation expect settle idle
    imageResponses filePaths snapshot mode boxes allowUnrestrictedFileAccess ignoreRoots codegen`.replace(/\s+/g, ' '),
  )
  const [, latest, older] = /LATEST_PROTOCOL_VERSION = (".*");[^]*?SUPPORTED_PROTOCOL_VERSIONS = \[\w+, (.*)\]/.exec(
    source('utilsBundle'),
  )
  expect(PROTOCOL_VERSIONS).toEqual(JSON.parse(`[${latest}, ${older}]`))
})

for (const run of new Set(Object.values(ROWS).map((row) => row.run))) {
  const rows = Object.entries(ROWS).filter(([, row]) => row.run === run)
  const ofPages = rows.filter(([, row]) => row.page)

  test(`as in the bare server: ${rows.map(([flag]) => flag).join(' ')}`, async ({ yard, home, mcp, servers }) => {
    async function side(name, flags, options) {
      const folder = join(home, name)
      const setup = { ...servers, folder, root: join(folder, 'root'), cwd: join(folder, 'cwd') }
      mkdirSync(setup.root, { recursive: true })
      const args = rows.flatMap(([flag, { value }]) => [
        flag,
        ...[typeof value === 'function' ? value(setup) : (value ?? [])].flat(),
      ])
      const agent = await mcp([...flags, ...NO_SETTLING, ...args], { ...options, root: setup.root, cwd: setup.cwd })
      const check = async (where, chosen) => {
        for (const [flag, { probe, expected }] of chosen)
          expect
            .soft(
              await test.step(`${flag} in ${where} of ${name}`, () => probe(agent, setup)),
              `${flag} in ${where} of ${name}`,
            )
            .toEqual(expected)
      }
      await agent.open(servers.url)
      await check('a tab', ofPages)
      await agent.evaluate(`new Promise((resolve) => (open(location.href + '?popup').onload = () => resolve(1)))`)
      await expect.poll(() => agent.tabs()).toHaveLength(2)
      await agent.call('browser_tabs', { action: 'select', index: 1 })
      await check('a popup', ofPages)
      if (name === 'tabyard') {
        await yard.post('sessions/k/stop')
        expect(await agent.call('browser_snapshot')).toMatch(/reopened[^]*Page URL: \S+\?popup\n- Page Title: probe/)
        await check('a reopened tab', ofPages)
      }
      await check(
        'a tab',
        rows.filter(([, row]) => !row.page),
      )
      return agent
    }
    const [bare, tabyard] = await Promise.all([
      side('bare', [...BARE_FLAGS, findChrome({})], { server: [BARE] }),
      side('tabyard', ['--key', 'k']),
    ])
    expect(tabyard.tools.slice(0, -1)).toEqual(bare.tools)
    expect([tabyard.stderr.includes('tabyard:'), tabyard.faults]).toEqual([false, []])
  })
}

test('an option with no effect is named on stderr and in the first result, however it was given', async ({
  yard,
  home,
  mcp,
}) => {
  const config = join(home, 'server.json')
  const browser = { launchOptions: { args: ['--lang=de'] }, contextOptions: { recordVideo: { dir: 'videos' } } }
  writeFileSync(config, JSON.stringify({ browser }))
  const cases = [
    [Object.entries(NAMED).flatMap(([flag, value]) => [flag, ...(value ? [value] : [])]), {}, Object.keys(NAMED)],
    [
      ['--config', config, '--grant-permissions', 'geolocation'],
      { PLAYWRIGHT_MCP_ISOLATED: 'true', PLAYWRIGHT_MCP_SANDBOX: '1' },
      'PLAYWRIGHT_MCP_ISOLATED PLAYWRIGHT_MCP_SANDBOX browser.launchOptions.args browser.contextOptions.recordVideo --grant-permissions'.split(
        ' ',
      ),
    ],
  ]
  const named = (text) => (text.match(/(?<=^(tabyard: )?)\S+(?=( in --config)? is ignored: \S)/gm) ?? []).sort()
  for (const [args, env, expected] of cases) {
    const agent = await mcp(['--shared', ...args], { env })
    expect(named(await agent.call('browser_snapshot'))).toEqual(expected.sort())
    expect([named(agent.stderr), named(await agent.call('browser_snapshot'))]).toEqual([expected, []])
  }
  expect((await yard.state()).browsers).toHaveLength(1)
})

test('a proxy covers a --light jar, and stops the calls where it cannot be used', async ({
  yard: _yard,
  mcp,
  servers,
}) => {
  const proxy = ['--proxy-server', servers.proxyUrl.replace('//', '//ann:secret@')]
  const seen = async (agent) => (
    await agent.open(servers.url),
    agent.evaluate(`fetch('/header').then((each) => each.text())`)
  )
  expect(await seen(await mcp(['--light', ...proxy]))).toBe('through the proxy')
  expect(await seen(await mcp(['--light', ...proxy, '--proxy-bypass', '127.0.0.1']))).toBe('direct')
  expect(await seen(await mcp(['--light', '--key', 'k']))).toBe('direct')
  await expect(seen(await mcp(['--light', '--key', 'k', ...proxy]))).rejects.toThrow('in use with no proxy')
  await expect(seen(await mcp(['--shared', ...proxy]))).rejects.toThrow('proxy cannot be used with --shared')
})

test("a proxy in the environment does not get between Tabyard's parts, and a 60 MB upload works", async ({
  yard: _yard,
  home,
  mcp,
  servers,
}) => {
  const names = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'WS_PROXY'].flatMap((name) => [name, name.toLowerCase()])
  const env = { ...Object.fromEntries(names.map((name) => [name, servers.proxyUrl])), NO_PROXY: '', no_proxy: '' }
  const agent = await mcp([], { env })
  await agent.open(servers.url)
  const path = join(home, 'workspace', 'big.bin')
  writeFileSync(path, '')
  truncateSync(path, 60e6)
  await agent.call('browser_click', { target: '#upload' })
  await agent.call('browser_file_upload', { paths: [path] })
  expect(await agent.evaluate('upload.files[0].size')).toBe(60e6)
})
