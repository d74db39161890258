import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import { chromium } from 'playwright-core'
import { parse as parseToml } from 'smol-toml'
import { findHost } from '../../electron/client/control-client'
import { CLI } from '../support/cli'
import { startMcp } from '../support/mcp'
import { doorsOf } from '../support/yard'
import { expect, test } from './user'

const read = (path) => readFileSync(path, 'utf8')

test('install asks and writes, the entry works, and uninstall --purge leaves nothing', async ({
  cli,
  user,
  home,
  site,
}) => {
  const { claude, codex, cursor, code } = user.configs
  const before = {
    [claude]:
      '{\n  "theme": "dark",\n  "mcpServers": {\n    "playwright": { "command": "npx", "args": ["@playwright/mcp@latest"] }\n  }\n}',
    [codex]: '# mine\nmodel = "x"\n',
    [code]: '{ "servers": { oops } }',
  }
  for (const [path, text] of Object.entries(before)) writeFileSync(path, text)
  const tabyard = (input) => cli.with({ env: user.variables, input })

  // No to Claude Code, yes to Codex, and then the input ends.
  const asked = await tabyard('n\ny\n')('install')
  expect(asked.stdout).toMatch(/existing Playwright MCP entry[^]*chrome:\/\/extensions[^]*tabyard login/)
  expect(asked.stdout).toContain('-     "@playwright/mcp@latest"')
  expect(asked).toMatchObject({ code: 1, stderr: expect.stringContaining(`${code}: it is not valid JSON at line 1`) })
  expect([read(claude), existsSync(cursor), read(code)]).toEqual([before[claude], false, before[code]])
  const { command, args, env } = parseToml(read(codex)).mcp_servers.playwright
  expect([isAbsolute(command), args, env.TABYARD_HOME]).toEqual([true, [CLI, 'mcp'], home])
  expect(read(`${codex}.tabyard-backup`)).toBe(before[codex])

  writeFileSync(code, (before[code] = '{}'))
  expect(await tabyard()('install', '--yes')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Already set up'),
  })
  expect(JSON.parse(read(claude))).toMatchObject({
    theme: 'dark',
    mcpServers: { playwright: { type: 'stdio', command } },
  })
  expect(JSON.parse(read(code)).servers.playwright).toMatchObject({ type: 'stdio', args })
  const skill = join(dirname(codex), 'skills', 'tabyard', 'SKILL.md')
  expect(read(skill)).toMatch(/^---\nname: tabyard\n[^]*tabyard run[^]*TABYARD_HOME=/)
  expect(await user.browseByEntry(`${site.url}/hello`)).toContain('Page Title: /hello')

  expect(await tabyard()('uninstall')).toMatchObject({ code: 0 })
  for (const [path, text] of Object.entries(before)) expect(read(path)).toBe(text)
  expect([existsSync(cursor), existsSync(join(home, 'profiles'))]).toEqual([false, true])
  expect(existsSync(dirname(skill))).toBe(false)

  const yard = doorsOf(await findHost(home))
  await (await chromium.connect(yard.cdp('runner').replace('/cdp/', '/playwright/'))).newPage()
  mkdirSync(join(home, 'runs', 'experiment'), { recursive: true })
  writeFileSync(join(home, 'notes.txt'), "The person's own.")
  expect(await tabyard()('uninstall', '--purge')).toMatchObject({ code: 0, stderr: '' })
  expect(await findHost(home)).toBe(null)
  expect(readdirSync(home)).toEqual(['notes.txt', 'runs'])
})

test('install reports a chosen Chrome that is missing, and offers no other', async ({ cli, user, home }) => {
  const missing = join(user.folder, 'no-chrome')
  writeFileSync(join(home, 'config.json'), JSON.stringify({ chrome: missing }))
  const { code, stdout } = await cli.with({ env: user.variables })('install')
  expect(code).toBe(1)
  expect(stdout).toContain(`failed   Chrome    The setting "chrome" is ${missing}`)
  expect(stdout).not.toContain('Download')
})

test('uninstall --purge ends start at login, and names the `tabyard mcp` that still runs', async ({
  cli,
  user,
  home,
}) => {
  test.skip(process.platform !== 'linux', 'Elsewhere the app itself removes its login item.')
  const autostart = join(user.variables.XDG_CONFIG_HOME, 'autostart')
  const digest = createHash('sha256').update(home).digest('hex').slice(0, 8)
  mkdirSync(autostart, { recursive: true })
  for (const name of [`tabyard-${digest}.desktop`, 'other.desktop']) writeFileSync(join(autostart, name), '')
  const agent = await startMcp(home, ['--key', 'k'], { cwd: user.folder })
  await agent.open('about:blank')
  const { stderr } = await cli.with({ env: user.variables })('uninstall', '--purge')
  expect(stderr).toContain(`tabyard mcp of test-agent, pid ${agent.pid}`)
  await agent.close()
  // The registry is Playwright's, which this test keeps in the home.
  expect((existsSync(home) ? readdirSync(home) : []).filter((name) => name !== 'registry')).toEqual([])
  expect(readdirSync(autostart)).toEqual(['other.desktop'])
})
