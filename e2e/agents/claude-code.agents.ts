import { expect, pagesForTwo, programPath, test } from './fixtures'

const CLAUDE = programPath(`@anthropic-ai/claude-code-linux-${process.arch}`, 'claude')
const tool = (name, input = {}) => ({ name: `mcp__playwright__${name}`, input })
const open = (url) => tool('browser_navigate', { url })
const snapshot = tool('browser_snapshot')

test('Claude Code: install, two subagents at once, --continue, --resume and /clear', async ({
  yard,
  cli,
  user,
  site,
  model,
  launch,
}) => {
  const tabyard = cli.with({ env: user.variables })
  expect(await tabyard('install', '--yes', '--agent', 'claude-code')).toMatchObject({ code: 0 })
  expect((await tabyard('doctor')).stdout).toMatch(/ok +Agents +set up in Claude Code/)
  const env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'none',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }
  const start = (...args) => launch(CLAUDE, ['-p', ...args, '--allowedTools', 'mcp__playwright', 'Agent'], env)
  async function chat({ prompt }, ...args) {
    const { child, ended } = start(prompt, '--output-format', 'json', ...args)
    child.stdin.end()
    return JSON.parse(await ended).session_id
  }

  const helpers = pagesForTwo(site).map((url) => model.script(open(url), snapshot))
  const agents = helpers.map(({ prompt }) => ({
    name: 'Agent',
    input: { description: 'Browse', prompt, subagent_type: 'general-purpose', run_in_background: false },
  }))
  const names = new Set()
  yard.parts.store.react(({ after }) => after.subagents.forEach(({ name }) => names.add(name)))
  const parent = model.script(open(`${site.url}/sign-in?user=ann`), agents, snapshot)
  const id = await chat(parent)
  expect(helpers.map(({ results }) => /Page Title: ([^\\]*)/.exec(results[1])?.[1])).toEqual(['/a as ann', '/b as ann'])
  expect(parent.results.at(-1)).toMatch(/2 tabs from a subagent[^]*Page URL: \S+sign-in/)
  expect([...names]).toEqual(['general-purpose', 'general-purpose 2'])
  expect((await yard.state()).browsers).toHaveLength(1)

  for (const args of [['--continue'], ['--resume', id]]) {
    await yard.post(`sessions/${id}/stop`)
    const resumed = model.script(snapshot, open(`${site.url}/me`), open(`${site.url}/sign-in?user=ann`))
    await chat(resumed, ...args)
    expect(resumed.results[0]).toMatch(/3 tabs reopened[^]*Page URL: \S+sign-in/)
    expect(resumed.results[1]).toContain('Page Title: ann')
  }
  expect((await yard.state()).sessions.map(({ key }) => key)).toEqual([id])

  // One process, whose chat id changes at /clear.
  const [before, after] = [model.script(snapshot), model.script(snapshot, open(`${site.url}/me`))]
  const { child, output, ended } = start(
    '--resume',
    id,
    '--verbose',
    ...['--input-format', '--output-format'].flatMap((flag) => [flag, 'stream-json']),
  )
  const results = () => output.stdout.split('\n').filter((line) => line.includes('"type":"result"'))
  for (const [index, content] of [before.prompt, '/clear', after.prompt].entries()) {
    child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`)
    await expect.poll(results, { timeout: 60_000 }).toHaveLength(index + 1)
  }
  child.stdin.end()
  await ended
  expect([before.results[0], ...after.results]).toEqual(
    ['sign-in', 'about:blank', 'Page Title: nobody'].map((text) => expect.stringContaining(text)),
  )
  const cleared = model.script(snapshot)
  await chat(cleared, '--resume', JSON.parse(results()[2]).session_id)
  expect(cleared.results[0]).toContain('Page Title: nobody')
})
