import { readFileSync, writeFileSync } from 'node:fs'
import { CLI } from '../support/cli'
import { expect, pagesForTwo, programPath, test } from './fixtures'

const CODEX = programPath('@openai/codex', 'bin', 'codex.js')
const tool = (name, input = {}) => ({ namespace: 'mcp__playwright', name, input })
const open = (url) => tool('browser_navigate', { url })
const snapshot = tool('browser_snapshot')
const agentTool = (name, input) => ({ namespace: 'multi_agent_v1', name, input })

test('Codex: install, two subagents at once, resume, and a start with Tabyard broken', async ({
  yard,
  cli,
  user,
  site,
  model,
  launch,
}) => {
  const config = user.configs.codex
  writeFileSync(
    config,
    `model = "scripted"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.local]
name = "local"
base_url = "${model.url}/v1"
wire_api = "responses"
`,
  )
  const installed = await cli.with({ env: user.variables })('install', '--yes', '--agent', 'codex')
  expect(installed).toMatchObject({ code: 0, stdout: expect.stringContaining('default_tools_approval_mode') })
  const entry = '[mcp_servers.playwright]\n'
  writeFileSync(
    config,
    readFileSync(config, 'utf8').replace(entry, `${entry}default_tools_approval_mode = "approve"\n`),
  )
  async function exec({ prompt }, ...args) {
    const { child, ended } = launch(process.execPath, [CODEX, 'exec', '--json', ...args, prompt])
    child.stdin.end()
    return /"thread_id":"([^"]+)"/.exec(await ended)[1]
  }
  const hadTools = ({ requests }) => JSON.stringify(requests[0].tools).includes('mcp__playwright')

  const helpers = pagesForTwo(site).map((url) => model.script(open(url), snapshot))
  const waitFor = (index) => (results) =>
    agentTool('wait_agent', { targets: [/agent_id\W+([\w-]+)/.exec(results[index])[1]], timeout_ms: 90_000 })
  const parent = model.script(
    open(`${site.url}/sign-in?user=ann`),
    helpers.map(({ prompt }) => agentTool('spawn_agent', { message: prompt })),
    waitFor(1),
    waitFor(2),
    snapshot,
  )
  const id = await exec(parent)
  expect(helpers.map(({ results }) => /Page Title: ([^\\]*)/.exec(results[1])?.[1])).toEqual(['/a as ann', '/b as ann'])
  expect(parent.results.at(-1)).toMatch(/Page URL: \S+sign-in/)
  await expect.poll(async () => (await yard.state()).sessions.map(({ key }) => key)).toEqual([id])
  expect((await yard.state()).browsers).toHaveLength(1)

  await yard.post(`sessions/${id}/stop`)
  const resumed = model.script(snapshot, open(`${site.url}/me`))
  await exec(resumed, 'resume', id)
  expect(resumed.results[0]).toMatch(/3 tabs reopened[^]*Page URL: \S+sign-in/)
  expect(resumed.results[1]).toContain('Page Title: ann')

  const fresh = Array.from({ length: 8 }, () => model.script())
  for (const script of fresh) await exec(script)
  expect([parent, ...helpers, resumed, ...fresh].map(hadTools)).not.toContain(false)

  // The entry is not `required`, with which Codex would refuse to start here.
  writeFileSync(config, readFileSync(config, 'utf8').replace('cli.js', 'missing.js'))
  const without = model.script()
  await exec(without)
  expect(hadTools(without)).toBe(false)
  writeFileSync(config, readFileSync(config, 'utf8').replace(entry, `${entry}required = true\n`))
  await expect(exec(model.script())).rejects.toThrow(/required MCP server/i)
})

test("in Codex's sandbox, a command names the sandbox as the cause", async ({ yard, home, launch }) => {
  await yard.post('sessions', { key: 'k' })
  // Node gives a child sockets for its output, and the sandbox keeps another Node from writing to those.
  const throughPipe = ['bash', '-o', 'pipefail', '-c', '"$@" 2>&1 | cat', 'bash']
  for (const command of [['tabs'], ['run', '--key', 'k', 'true']]) {
    const sandboxed = [CODEX, 'sandbox', '--', ...throughPipe, process.execPath, CLI, ...command]
    const { child, ended } = launch(process.execPath, sandboxed, { TABYARD_HOME: home })
    child.stdin.end()
    await expect(ended).rejects.toThrow(/ended with 1:[^]*A sandbox around this shell/)
  }
})
