import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { applyChange, isDone, planChange, undoChange } from './changes'
import { ConfigFile } from './config-file'
import { jsonConfig } from './json-config'
import { tomlConfig } from './toml-config'

const launcher = { words: ['/opt/näher "x"/node', 'C:\\Tab yard\\out\\main\\cli.js', 'mcp'], env: {} }
const OURS = { command: launcher.words[0], args: launcher.words.slice(1) }
const JSON_FORMAT = jsonConfig('servers')

let folder, home, path
beforeEach(() => {
  folder = tempFolder()
  ;[home, path] = [join(folder, 'home'), join(folder, 'config')]
})

const agentOf = (format) => ({ name: 'Cursor', path, format, isPresent: true, extras: {} })
const install = (agent, using = launcher) => applyChange(home, planChange(agent, using))
const text = () => readFileSync(path, 'utf8')
const serversOf = (agent) => JSON.parse(JSON.stringify(new ConfigFile(agent).servers))

/** Whether `after` is `before` with one stretch of text put in. */
function isInsertion(before, after) {
  let same = 0
  while (same < before.length && before[same] === after[same]) same++
  return after.endsWith(before.slice(same))
}

describe.each([
  ['an empty file', JSON_FORMAT, ''],
  ['only a comment', JSON_FORMAT, '// nothing yet'],
  ['an empty object', JSON_FORMAT, '{}'],
  ['one line', JSON_FORMAT, '{"a":12345678901234567890,"servers":{"git":{"command":"git"}}}'],
  ['a BOM, CRLF and tabs', JSON_FORMAT, '\uFEFF{\r\n\t"servers": {\r\n\t\t"git": {}\r\n\t}\r\n}\r\n'],
  ['comments and trailing commas', JSON_FORMAT, '{\n  "servers": { // mine\n    "git": {}, /* , */\n  },\n}\n'],
  ['an empty table with a comment', JSON_FORMAT, '{"servers": {\n  // none\n}}'],
  ['empty TOML', tomlConfig, ''],
  ['TOML with no last line break', tomlConfig, 'model = "x" # mine'],
  ['TOML with CRLF', tomlConfig, '\uFEFFid = 9007199254740993\r\n\r\n[mcp_servers.git]\r\ncommand = "git"\r\n'],
])('%s', (_, format, original) => {
  beforeEach(() => writeFileSync(path, original))
  const agent = () => agentOf(format)

  test('only gains the entry, and is the same to the byte after uninstall', () => {
    expect(readFileSync(install(agent()), 'utf8')).toBe(original)
    expect(serversOf(agent()).playwright).toEqual(OURS)
    expect(isInsertion(original, text())).toBe(true)
    if (original.includes('\r\n')) expect(text()).not.toMatch(/[^\r]\n/)
    expect(isDone(planChange(agent(), launcher))).toBe(true)
    expect(undoChange(home, agent())).toBe(true)
    expect(text()).toBe(original)
    expect(readdirSync(folder)).toEqual(['config', 'home'])
  })

  test('keeps a later edit through uninstall', () => {
    const before = serversOf(agent())
    install(agent())
    writeFileSync(path, new ConfigFile(agent()).with('later', { command: 'later' }))
    undoChange(home, agent())
    expect(serversOf(agent())).toEqual({ ...before, later: { command: 'later' } })
    for (const comment of original.match(/(\/\/|#) \w+/g) ?? []) expect(text()).toContain(comment)
  })
})

test('a Playwright entry is replaced with its flags kept, and comes back after an update and an edit', () => {
  const original = `[mcp_servers."browser"]
command = "npx"
args = [
  "-y", "@playwright/mcp@latest", "--caps=vision",
]
tool_timeout_sec = 90
[mcp_servers.browser.env]
DEBUG = "1"

# Work
[profiles.work]
model = "x"
`
  writeFileSync(path, original)
  const agent = agentOf(tomlConfig)
  const before = serversOf(agent)
  expect(planChange(agent, launcher).notes[0]).toContain('existing Playwright MCP entry')
  install(agent, { words: ['/old/node', '/old/out/main/cli.js', 'mcp'], env: {} })
  install(agent)
  expect(serversOf(agent)).toEqual({ browser: { ...before.browser, ...OURS, args: [...OURS.args, '--caps=vision'] } })
  expect(text()).toContain('\n\n# Work\n[profiles.work]\nmodel = "x"\n')
  writeFileSync(path, `${text()}effort = "high"\n`)
  undoChange(home, agent)
  expect(serversOf(agent)).toEqual(before)
  expect(text()).toContain('effort = "high"')
})

test("another server's name is not taken, and a project's own Playwright entry is pointed out", () => {
  const projects = { '/shop': { mcpServers: { pw: { command: 'npx', args: ['@playwright/mcp'] } } } }
  writeFileSync(path, JSON.stringify({ servers: { playwright: { url: 'http://localhost:1/mcp' } }, projects }))
  expect(planChange(agentOf(JSON_FORMAT), launcher)).toMatchObject({
    name: 'tabyard',
    notes: [expect.stringContaining('claude mcp remove pw -s local')],
  })
})

test('a file that was not there goes again, and a link stays a link', () => {
  const agent = agentOf(JSON_FORMAT)
  expect(install(agent)).toBe(null)
  undoChange(home, agent)
  expect(existsSync(path)).toBe(false)
  writeFileSync(join(folder, 'dotfile'), '{}')
  symlinkSync(join(folder, 'dotfile'), path)
  install(agent)
  expect(lstatSync(path).isSymbolicLink()).toBe(true)
})

test.each([
  [JSON_FORMAT, '{\n"token": "secret" "a": 1}', /not valid JSON at line 2/],
  [JSON_FORMAT, '[]', /not a JSON object/],
  [JSON_FORMAT, '{"servers": []}', /"servers" is not a table/],
  [JSON_FORMAT, Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
  [tomlConfig, 'a = 1\ntoken = "secret', /line 2 is not valid TOML\. It is left/],
  [tomlConfig, 'mcp_servers = { git = { command = "git" } }', /Edit it by hand/],
])('a file that cannot be changed safely is refused: %#', (format, original, message) => {
  writeFileSync(path, original)
  expect(() => install(agentOf(format))).toThrow(message)
  expect(readFileSync(path)).toEqual(Buffer.from(original))
})

test('a stored receipt opens, and puts back the entry that it names', () => {
  const stored = JSON.parse(readFileSync('e2e/formats/installed-v1.json', 'utf8'))
  stored.receipts[0].path = path
  writeFileSync(join(folder, 'installed.json'), JSON.stringify(stored))
  writeFileSync(path, JSON.stringify({ servers: { playwright: OURS } }))
  undoChange(folder, agentOf(JSON_FORMAT))
  expect(JSON.parse(text()).servers).toEqual({ playwright: { command: 'npx', args: ['@playwright/mcp@latest'] } })
})
