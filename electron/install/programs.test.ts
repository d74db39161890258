import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { chosenAgents } from './agents'
import { applyChange, isDone, planChange, undoChange } from './changes'
import { ConfigFile } from './config-file'
import { addHook, describeHook, hasHook, removeHook } from './hooks'

const launcher = { words: ['/bin/node', '/opt/tabyard/out/main/cli.js', 'mcp'], env: { TABYARD_HOME: '/yard' } }
const [command, ...args] = launcher.words
const env = launcher.env
const perProject = { command, args: [...args, '--per-project'], env }

let user, home
beforeEach(() => {
  user = tempFolder()
  home = join(user, 'yard')
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, user)
  for (const name of 'XDG_CONFIG_HOME APPDATA CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME GEMINI_CLI_HOME'.split(' '))
    vi.stubEnv(name, '')
})
afterEach(() => void (vi.unstubAllEnvs(), vi.restoreAllMocks()))

const agentOf = (id) => chosenAgents([id])[0]
const entryOf = (agent) => JSON.parse(JSON.stringify(new ConfigFile(agent).servers.playwright))
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, typeof text === 'string' ? text : JSON.stringify(text, null, 2))
}

test.each([
  ['gemini', /\.gemini.settings\.json$/, 'mcpServers', perProject],
  ['claude-desktop', /Claude.claude_desktop_config\.json$/, 'mcpServers', perProject],
  ['windsurf', /\.codeium.windsurf.mcp_config\.json$/, 'mcpServers', perProject],
  ['zed', /zed.settings\.json$/i, 'context_servers', perProject],
  ['copilot', /\.copilot.mcp-config\.json$/, 'mcpServers', { ...perProject, type: 'local', tools: ['*'] }],
  ['opencode', /opencode\.json$/, 'mcp', { type: 'local', command: [command, ...perProject.args], environment: env }],
  ['vscode', /User.mcp\.json$/, 'servers', { type: 'stdio', command, args, env }],
])('%s gets an entry in its own format, once, and uninstall takes it out', (id, path, table, entry) => {
  const agent = agentOf(id)
  applyChange(home, planChange(agent, launcher))
  expect(agent.path).toMatch(path)
  expect(JSON.parse(readFileSync(agent.path, 'utf8'))).toEqual({ [table]: { playwright: entry } })
  expect(isDone(planChange(agent, launcher))).toBe(true)
  expect([undoChange(home, agent), existsSync(agent.path)]).toEqual([true, false])
})

test("opencode's file with comments is used, and its Playwright entry keeps its flags", () => {
  const old = { type: 'local', command: ['npx', '@playwright/mcp', '--mobile'], environment: { A: '1' } }
  write(`${agentOf('opencode').path}c`, `// mine\n${JSON.stringify({ mcp: { playwright: old } })}`)
  applyChange(home, planChange(agentOf('opencode'), launcher))
  expect(entryOf(agentOf('opencode'))).toEqual({
    type: 'local',
    command: [...launcher.words, '--mobile', '--per-project'],
    environment: { A: '1', ...env },
  })
})

test('entries of release 0.1.0 are upgraded, and keep what the person added', () => {
  const [codex, cursor] = [agentOf('codex'), agentOf('cursor')]
  write(codex.path, `[mcp_servers.playwright]\ncommand = "tabyard"\nargs = ["mcp"]\nenv_vars = ["DISPLAY", "MINE"]\n`)
  applyChange(home, planChange(codex, launcher))
  expect(entryOf(codex).env_vars).toEqual(
    expect.arrayContaining(['DISPLAY', 'MINE', 'TABYARD_HEADLESS', 'PLAYWRIGHT_BROWSERS_PATH']),
  )
  expect(isDone(planChange(codex, launcher))).toBe(true)

  for (const [flags, added] of [
    [['--light'], ['--per-project']],
    [['--key=k'], []],
  ]) {
    write(cursor.path, { mcpServers: { playwright: { command, args: [...args, ...flags] } } })
    expect(planChange(cursor, launcher).after.args).toEqual([...args, ...flags, ...added])
  }
})

test('--agent takes an id or a name, and names the known ones otherwise', () => {
  const ids = chosenAgents(['Claude Code', 'claude', 'VS-Code', 'gemini-cli']).map(({ id }) => id)
  expect(ids).toEqual(['claude-code', 'vscode', 'gemini'])
  expect(() => chosenAgents(['emacs'])).toThrow(/"emacs".*claude-code, codex/)
})

test("the hook goes beside the person's own, follows a moved Tabyard, and comes out alone", () => {
  const agent = agentOf('claude-code')
  const path = agent.hooksPath
  const own = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint' }] }
  const settings = () => JSON.parse(readFileSync(path, 'utf8'))
  write(path, { model: 'x', hooks: { PreToolUse: [own] } })
  const original = readFileSync(path, 'utf8')
  expect(hasHook(path)).toBe(false)

  addHook(home, agent, path, { ...launcher, words: ['/old/node', '/old/out/main/cli.js', 'mcp'] })
  expect([hasHook(path), describeHook(path, launcher)]).toEqual([true, expect.stringContaining('/opt/tabyard')])
  addHook(home, agent, path, launcher)
  expect(describeHook(path, launcher)).toBe(null)
  const { PreToolUse, SubagentStop } = settings().hooks
  expect([PreToolUse.length, PreToolUse[0], SubagentStop.length]).toEqual([2, own, 1])
  const matches = (tool) => new RegExp(PreToolUse[1].matcher).test(tool)
  expect(['mcp__admin__browser_click', 'mcp__git__commit', 'Bash'].map(matches)).toEqual([true, false, false])
  expect([removeHook(home, path), readFileSync(path, 'utf8')]).toEqual([true, original])

  addHook(home, agent, path, launcher)
  write(path, { ...settings(), model: 'y' })
  expect([removeHook(home, path), removeHook(home, path)]).toEqual([true, false])
  expect(settings()).toEqual({ model: 'y', hooks: { PreToolUse: [own] } })
})

test.skipIf(process.platform === 'win32')(
  "the hook's command survives any path, and succeeds with Tabyard gone",
  () => {
    const agent = agentOf('claude-code')
    const script = join(user, `it's $HOME "x"`, 'out', 'main', 'cli.js')
    write(script, 'console.log(process.env.TABYARD_HOME, process.argv[2]); process.exit(2)')
    addHook(home, agent, agent.hooksPath, { words: [process.execPath, script, 'mcp'], env: { TABYARD_HOME: '/a b' } })
    const [{ command }] = JSON.parse(readFileSync(agent.hooksPath, 'utf8')).hooks.SubagentStop[0].hooks
    expect([execFileSync('sh', ['-c', command], { encoding: 'utf8' }), hasHook(agent.hooksPath)]).toEqual([
      '/a b hook\n',
      true,
    ])
  },
)

const pretend = (platform) => vi.spyOn(process, 'platform', 'get').mockReturnValue(platform)

test('on Windows the hook needs no shell, replaces one that did, and comes out again', () => {
  const agent = agentOf('claude-code')
  addHook(home, agent, agent.hooksPath, launcher)
  pretend('win32')
  addHook(home, agent, agent.hooksPath, launcher)
  expect(JSON.parse(readFileSync(agent.hooksPath, 'utf8')).hooks.SubagentStop).toEqual([
    { hooks: [{ type: 'command', command, args: [args[0], 'hook', '--home', '/yard'], timeout: 5 }] },
  ])
  expect([
    describeHook(agent.hooksPath, launcher),
    removeHook(home, agent.hooksPath),
    hasHook(agent.hooksPath),
  ]).toEqual([null, true, false])
})

test("Claude Desktop's MSIX package and Zed on macOS have their own folders", () => {
  vi.stubEnv('LOCALAPPDATA', join(user, 'Local'))
  vi.stubEnv('XDG_CONFIG_HOME', join(user, 'xdg'))
  pretend('win32')
  expect(agentOf('claude-desktop').path).toBe(join(user, 'AppData/Roaming/Claude/claude_desktop_config.json'))
  const packaged = join(
    user,
    'Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json',
  )
  write(packaged, {})
  expect(agentOf('claude-desktop').path).toBe(packaged)
  pretend('darwin')
  expect(agentOf('zed').path).toBe(join(user, '.config/zed/settings.json'))
  pretend('linux')
  expect(agentOf('zed').path).toBe(join(user, 'xdg/zed/settings.json'))
})
