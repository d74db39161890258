// Whose call is it: the messages that Claude Code, Codex and VS Code send, replayed. e2e/agents runs the real programs.
import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { addAccounts, sessionIn, sessionUrl, stateFile, urlsOf, WHO } from '../sessions/accounts'
import { doorsOfHome } from '../support/cli'
import { expect, test } from '../support/mcp'
import { RawClient } from '../support/raw-client'

const keysIn = async (doors) => (await doors.state()).sessions.map(({ key }) => key).sort()
const ownersOfTabs = async (doors) =>
  Object.fromEntries((await doors.state()).tabs.map(({ url, owner }) => [url.replace(/^http:..[^/]*/, ''), owner]))

function setClaudeChat(home, sessionId) {
  mkdirSync(join(home, 'claude', 'sessions'), { recursive: true })
  writeFileSync(join(home, 'claude', 'sessions', `${process.pid}.json`), JSON.stringify({ sessionId }))
}

test("Claude Code's subagents get their own tabs in the chat's Chrome, and the person's controls cover them", async ({
  yard,
  home,
  site,
  mcp,
  cli,
}) => {
  addAccounts(site)
  setClaudeChat(home, 'chat')
  const hook = async (event) =>
    expect(await cli.with({ input: JSON.stringify({ session_id: 'chat', ...event }) })('hook')).toMatchObject({
      code: 0,
      stdout: '',
    })
  const parent = await mcp([], { program: 'claude-code' })
  const subagent = (agent_id, agent_type) =>
    parent.as(async () => {
      const tool_use_id = `toolu_${randomUUID()}`
      await hook({ hook_event_name: 'PreToolUse', tool_use_id, agent_id, agent_type })
      return { 'claudecode/toolUseId': tool_use_id }
    })
  const [a, b] = [subagent('a', 'Explore'), subagent('b', 'Review')]
  await parent.open(`${site.url}/sign-in?user=ann`)

  // Neither page is served until both are asked for, so the two calls must run side by side.
  const asked = []
  for (const path of ['/a', '/b'])
    site.route(path, (_, response) => asked.push(response) === 2 && asked.forEach((each) => each.end('<title>x')))
  await Promise.all([a.open(`${site.url}/a`), b.open(`${site.url}/b`)])
  expect([await a.tabs(), await b.tabs(), await a.evaluate(WHO)]).toEqual([[`${site.url}/a`], [`${site.url}/b`], 'ann'])
  expect(await ownersOfTabs(yard)).toEqual({ '/sign-in?user=ann': 'chat', '/a': 'chat~a', '/b': 'chat~b' })
  const { browsers, owners, sessions } = await yard.state()
  expect([browsers.length, sessions[0].leases.length, sessions[0].tabs]).toEqual([1, 1, 3])
  expect(owners.find(({ id }) => id === 'chat~a')).toMatchObject({ kind: 'subagent', name: 'Explore', parent: 'chat' })

  const siteRules = { chat: { block: ['localhost'] } }
  await yard.control.request('PATCH', '/api/settings', { holdTimeoutMs: 50, siteRules })
  await expect(b.open(`${site.crossSiteUrl}/blocked`)).rejects.toThrow()
  await cli('pause', 'chat~a')
  await expect(a.tabs()).rejects.toThrow('A person has paused chat~a')
  await b.open(`${site.url}/b2`)
  await cli('pause', 'chat')
  await expect(b.tabs()).rejects.toThrow('A person has paused')
  expect(await cli('resume', 'chat~b')).toMatchObject({ code: 1, stderr: expect.stringContaining('Resume chat') })
  for (const owner of ['chat', 'chat~a']) await cli('resume', owner)
  expect((await cli('kill', 'chat')).stdout.match(/Disconnected/g)).toHaveLength(3)

  await b.call('browser_close')
  await hook({ hook_event_name: 'SubagentStop', agent_id: 'a' })
  await expect.poll(() => ownersOfTabs(yard)).toEqual({ '/sign-in?user=ann': 'chat', '/a': 'chat' })
  expect(await parent.call('browser_snapshot')).toMatch(/1 tab from a subagent[^]*Page URL: \S+sign-in/)
  expect((await yard.state()).owners.map(({ id }) => id)).toEqual(['chat', 'chat~b'])
  for (const input of ['', 'not JSON', '[]', '{"hook_event_name":"PreToolUse","tool_use_id":"../../x"}'])
    expect(await cli.with({ input })('hook')).toMatchObject({ code: 0, stdout: '', stderr: '' })
})

test('Claude Code gets the right browser under --continue, after /clear and after /resume', async ({
  yard,
  home,
  site,
  mcp,
  cli,
}) => {
  setClaudeChat(home, 'first')
  const env = { CLAUDE_CODE_SESSION_ID: 'throwaway' }
  const agent = await mcp([], { program: 'claude-code', env })
  const scriptKey = async () => /session\/([^/]+)/.exec((await cli.with({ env })('cdp')).stdout)?.[1]
  expect(await scriptKey()).toBe('first')
  await agent.open(`${site.url}/first`)

  setClaudeChat(home, 'never-browses')
  await expect.poll(scriptKey).toBe('never-browses')
  setClaudeChat(home, 'second')
  expect(await agent.tabs()).toEqual(['about:blank'])
  await expect.poll(() => keysIn(yard)).toEqual(['first', 'second'])
  expect(await sessionIn(yard, 'first')).toMatchObject({ status: 'idle' })
  setClaudeChat(home, 'first')
  expect(await agent.tabs()).toEqual([`${site.url}/first`])
})

test("Codex's subagent processes share the chat's Chrome, and keep their tabs over a restart of the host", async ({
  home,
  site,
  mcp,
  cli,
}) => {
  addAccounts(site)
  const start = async (threadId) => {
    const process = await mcp([], { program: 'codex-mcp-client' })
    return { ...process.as({ sessionId: 'root', threadId }), close: process.close }
  }
  const [root, child] = [await start('root'), await start('not/a key')]
  // They list their tools while the host still starts.
  await expect.poll(() => cli.json('ls')).toMatchObject([{ leases: [{}] }, { leases: [{}] }])
  expect((await cli.with({ env: { CODEX_THREAD_ID: 'root' } })('cdp')).stdout).toContain('/session/root/')
  await child.open(`${site.url}/sign-in?user=ann`)
  await child.call('browser_tabs', { action: 'new', url: `${site.url}/child` })
  await cli('restart')
  expect(await child.call('browser_snapshot')).toMatch(/reloaded[^]*Page URL: \S+\/child/)
  await expect.poll(() => keysIn(doorsOfHome(home))).toContain('root')
  expect((await ownersOfTabs(doorsOfHome(home)))['/child']).toMatch(/^root~agent-\w+$/)

  // The chat's own agent has no tab yet, and must not take one of these for its first page.
  await child.close()
  await expect.poll(async () => (await ownersOfTabs(doorsOfHome(home)))['/child']).toBe('root')
  expect(await root.open(`${site.url}/me`)).toContain('Page Title: ann')
  await root.close()
  const resumed = await start('root')
  expect(await resumed.evaluate('location.pathname')).toBe('/me')
  expect(await resumed.tabs()).toHaveLength(3)
  await expect.poll(() => keysIn(doorsOfHome(home))).toEqual(['root'])
})

test('entries that differ get a session each, and chats in one process stay apart', async ({
  yard,
  home,
  site,
  mcp,
  cli,
}) => {
  addAccounts(site)
  await cli('template', 'save', 'admin', '--from', stateFile(home, site, 'ann'))
  const env = { CLAUDE_CODE_SESSION_ID: 'chat' }
  const admin = await mcp(['--light', '--template', 'admin'], { env })
  expect((await cli.with({ env })('cdp')).stdout).toContain('/session/chat@admin:light/')
  const customer = await mcp(['--light', '--fresh'], { env })
  expect(await admin.open(`${site.url}/me`)).toContain('Page Title: ann')
  expect(await customer.open(`${site.url}/me`)).toContain('Page Title: nobody')
  const helper = admin.as({ 'tabyard/agent': 'helper' })
  expect([await helper.tabs(), await helper.open(`${site.url}/me`)]).toEqual([
    ['about:blank'],
    expect.stringContaining('Page Title: ann'),
  ])

  const editor = await mcp(['--light'])
  const [one, two] = [editor.as({ 'vscode.conversationId': 'one' }), editor.as({ 'tabyard/chat': 'two' })]
  await Promise.all([one.open(`${site.url}/one`), two.open(`${site.url}/two`)])
  // The model writes the arguments, so they name nobody.
  expect(await one.call('browser_snapshot', { _meta: { 'tabyard/chat': 'two' } })).toContain('/one')
  await expect.poll(() => keysIn(yard)).toEqual(['chat:fresh:light', 'chat@admin:light', 'one:light', 'two:light'])
})

test("--per-project agents share logins and not tabs; so do a session's URL and its subagents", async ({
  yard,
  site,
  mcp,
}) => {
  addAccounts(site)
  const [first, second] = await Promise.all([mcp(['--per-project']), mcp(['--per-project'], { program: 'zed' })])
  await first.open(`${site.url}/sign-in?user=ann`)
  expect(await second.open(`${site.url}/me`)).toContain('Page Title: ann')
  expect([await first.tabs(), await second.tabs()]).toEqual([[`${site.url}/sign-in?user=ann`], [`${site.url}/me`]])
  const [{ id: key }, other] = (await yard.state()).owners
  expect(other).toMatchObject({ name: 'zed', parent: key })

  const url = await sessionUrl(yard, key)
  await expect(RawClient.connect(`${url}?subagent=a~b`)).rejects.toThrow()
  const script = await RawClient.connect(`${url}?subagent=tests`)
  await script.open(`${site.url}/script`)
  expect([await urlsOf(script), (await ownersOfTabs(yard))['/script']]).toEqual([
    [`${site.url}/script`],
    `${key}~tests`,
  ])
  await script.close()
  await expect.poll(async () => (await ownersOfTabs(yard))['/script']).toBe(key)
})
