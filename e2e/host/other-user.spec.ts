// A second user of the machine: a process with a uid that has no account, which talks only to this test's own host.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, spawnCli, test } from '../support/cli'

const OTHER_UID = 54_321

test.skip(process.platform !== 'linux' || process.getuid() !== 0, 'Only root on Linux can run a second user.')

/** Runs as the other user, once it has been read: that user may not be able to read Node or this repository. */
async function ask(uid, requests) {
  const { request } = process.getBuiltinModule('node:http')
  process.setgid(uid)
  process.setuid(uid)
  const socket = {
    connection: 'upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': 13,
    'sec-websocket-key': 'A'.repeat(22) + '==',
  }
  for (const url of requests) {
    const asking = request(url.replace(/^ws/, 'http'), {
      method: url.includes('/json/new') ? 'PUT' : 'GET',
      headers: url.startsWith('ws') ? socket : {},
    }).end()
    const answer = await new Promise((resolve) => asking.on('response', resolve).on('upgrade', resolve))
    const body = answer.statusCode === 101 ? '' : Buffer.concat(await answer.toArray()).toString()
    console.log(JSON.stringify({ status: answer.statusCode, body }))
  }
  process.exit()
}

async function asOtherUser(...requests) {
  const script = `(${ask})(${OTHER_UID}, ${JSON.stringify(requests)})`
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script])
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
}

async function expectRefused(...requests) {
  const refusal = { status: 403, body: expect.stringContaining('agent token') }
  expect(await asOtherUser(...requests)).toEqual(requests.map(() => refusal))
}

const agentToken = (home) => JSON.parse(readFileSync(join(home, 'tokens.json'))).agent

test('another user gets nothing from the main port or a session’s, unless they have the agent token', async ({
  yard,
  home,
  cli,
}) => {
  await cli('cdp', 'k', '--ensure')
  const ports = [new URL(yard.url).port, (await yard.post('sessions/k/port')).port]
  const [main, session] = ports.map((port) => `127.0.0.1:${port}`)
  await expectRefused(
    ...['cdp/x', 'cdp/x?token=wrong', 'playwright/x', 'devtools/page/x'].map((path) => `ws://${main}/${path}`),
    ...['json/version', 'json/list', 'cdp/x'].map((path) => `http://${main}/${path}`),
    `ws://${session}/devtools/browser/x`,
    `http://${session}/json/list`,
  )
  expect((await yard.state()).browsers).toEqual([])
  for (const host of [main, session]) {
    const [{ body }] = await asOtherUser(`http://${host}/json/version?token=${agentToken(home)}`)
    expect(await asOtherUser(JSON.parse(body).webSocketDebuggerUrl)).toMatchObject([{ status: 101 }])
    const opened = await asOtherUser(`http://${host}/json/new?file://${__filename}&token=${agentToken(home)}`)
    expect(opened).toMatchObject([{ status: 403, body: expect.stringContaining('reaches no file') }])
    expect((await fetch(`http://${host}/json/version`)).status).toBe(200)
  }
})

test('the servers of `tabyard run` and `tabyard mcp --port` refuse another user, and the MCP a web page', async ({
  yard,
  home,
}) => {
  const script = `console.log(process.env.SELENIUM_REMOTE_URL, process.env.TABYARD_CDP_PORT), setInterval(() => {}, 1000)`
  const run = spawnCli(home, ['run', '--key', 'k', '--', process.execPath, '-e', script])
  const mcp = spawnCli(home, ['mcp', '--key', 'k', '--port', '0'])
  try {
    await expect.poll(() => run.output.stdout).toContain('\n')
    await expect.poll(() => mcp.output.stderr).toContain('/sse')
    const [hub, port] = run.output.stdout.trim().split(' ')
    const [url] = /http:\S+/.exec(mcp.output.stderr)
    await expectRefused(`${hub}/session`, `http://127.0.0.1:${port}/json/version`, `${url}/mcp`, `${url}/sse`)
    const status = async (headers) => (await fetch(`${url}/mcp`, { headers })).status
    // 400 is the protocol's own answer to a bare GET.
    expect(await asOtherUser(`${url}/mcp?token=${agentToken(yard.home)}`)).toMatchObject([{ status: 400 }])
    expect([await status({}), await status({ origin: 'https://site.test' })]).toEqual([400, 403])
  } finally {
    await Promise.all([run, mcp].map(({ child, ended }) => (child.kill(), ended)))
  }
})
