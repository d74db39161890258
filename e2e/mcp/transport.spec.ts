// What the router answers itself, and MCP over HTTP.
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { packageRoot } from '../../electron/system/package'
import { spawnCli } from '../support/cli'
import { expect, test, toolsOf } from '../support/mcp'

test('the cached answers are those of the real server, and need neither Playwright nor a host', async ({
  home,
  mcp,
  cli,
}) => {
  // Records each load of Playwright's code, and keeps any host from starting.
  const [spy, loads] = [join(home, 'spy.cjs'), join(home, 'loads')]
  writeFileSync(
    spy,
    `if (process.argv[2] === 'serve') process.exit(1)
    process.on('exit', () => Object.keys(require.cache).some((path) => path.includes('playwright-core')) &&
      require('fs').appendFileSync(${JSON.stringify(loads)}, 'x'))`,
  )
  const config = join(home, 'server.json')
  const answers = async (options) => {
    const agent = await mcp(['--config', config], {
      env: { NODE_OPTIONS: `--require ${JSON.stringify(spy)}` },
      ...options,
    })
    const { client, tools } = agent
    const said = [
      client.getServerVersion(),
      client.getServerCapabilities(),
      tools.filter(({ name }) => name !== 'ask_person'),
    ]
    await agent.close()
    return said
  }
  for (const [capabilities, expectedLoads] of [
    [['pdf'], 'x'],
    [['vision', 'storage'], 'xx'],
  ]) {
    writeFileSync(config, JSON.stringify({ capabilities }))
    const real = await answers({ server: [join(packageRoot, 'node_modules/@playwright/mcp/cli.js')], env: {} })
    expect([await answers(), await answers(), readFileSync(loads, 'utf8')]).toEqual([real, real, expectedLoads])
  }
  expect(existsSync(join(home, 'host.json'))).toBe(false)
  expect(await cli('mcp', '--nonsense')).toMatchObject({ code: 2, stderr: expect.stringContaining("'--nonsense'") })
  expect(await cli('mcp', '--device', 'Toaster')).toMatchObject({ code: 2, stderr: expect.stringContaining('Toaster') })
  expect((await cli('mcp', '--version')).stdout).toMatch(/^Version \d/)
})

test('--port has the notes, ask_person and subagents, and takes no chat id', async ({ yard, home, site }) => {
  const flags = ['--port', '0', '--host', '127.0.0.1', '--background', '--output-dir', join(home, 'out')]
  const { child, output, ended } = spawnCli(home, ['mcp', ...flags], { env: { CLAUDE_CONFIG_DIR: home } })
  const clients = [0, 1].map(() => new Client({ name: 'over-http', version: '1' }))
  try {
    await expect.poll(() => output.stderr).toContain('Listening on')
    const [url] = /http:\S+/.exec(output.stderr)
    await clients[0].connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)))
    await clients[1].connect(new SSEClientTransport(new URL(`${url}/sse`)))
    const agent = toolsOf(clients[0], { 'tabyard/chat': 'someone-else', sessionId: 'another' })
    expect(await agent.open(`${site.url}/http`)).toContain('--background is ignored')
    await toolsOf(clients[1], { 'tabyard/agent': 'sub' }).open(`${site.url}/sse`)
    const key = `pid-${process.pid}`
    expect((await yard.state()).tabs.map(({ owner }) => owner)).toEqual([key, `${key}~sub`])

    const answer = agent.call('ask_person', { reason: 'Sign in' })
    await expect.poll(async () => (await yard.state()).tabs[0].help).toMatchObject({ reason: 'Sign in' })
    await yard.post(`tabs/${(await yard.state()).tabs[0].id}/answer`, { outcome: 'done' })
    expect(await answer).toContain('The person is done')
    const [response] = await once(get(`${url}/mcp`, { headers: { host: 'elsewhere.test' }, agent: false }), 'response')
    expect(response.resume().statusCode).toBe(403)
  } finally {
    await Promise.all(clients.map((client) => client.close()))
    child.kill()
    await ended
  }
})
