// An earlier release fills a home or runs an agent, and this checkout takes over.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { startPerson } from '../support/extension'
import { expect, test as base } from '../support/mcp'
import { startPlainChrome } from '../support/plain-chrome'

const OLD_CLI = join(process.env.RELEASE_FOLDER, 'out', 'main', 'cli.js')
const COMMIT = basename(process.env.RELEASE_FOLDER)
const OLD_MCP = { server: [OLD_CLI, 'mcp'] }

const SIGN_IN = `(async () => {
  document.cookie = 'lasting=1; max-age=86400'
  document.cookie = 'passing=2'
  localStorage.token = 'three'
  await new Promise((resolve) => (indexedDB.open('four').onsuccess = resolve))
})()`
const LOGINS = `[document.cookie.split('; ').sort(), localStorage.token, (await indexedDB.databases()).map(({ name }) => name)]`
const COOKIES = ['lasting=1', 'passing=2']

/** Adds `old(...args)` and `now(...args)`, which give a command's output. Both have the same throwaway `HOME`. */
const test = base.extend({
  person: async ({ home }, use) => {
    mkdirSync(join(home, 'person', '.cursor'), { recursive: true })
    await use(join(home, 'person'))
  },
  old: ({ cli, person }, use) => use(succeeding(cli.with({ cli: OLD_CLI, env: envOf(person) }))),
  now: ({ cli, person }, use) => use(succeeding(cli.with({ env: envOf(person) }))),
})

const envOf = (person) => ({ HOME: person, XDG_CONFIG_HOME: join(person, '.config') })

const succeeding =
  (run) =>
  async (...args) => {
    const { code, stdout, stderr } = await run(...args)
    expect(code, `tabyard ${args.join(' ')}: ${stdout}${stderr}`).toBe(0)
    return args.includes('--json') ? JSON.parse(stdout) : stdout
  }

test(`a home of ${COMMIT} opens whole`, async ({ home, serve, mcp, site, person, old, now }) => {
  const remote = await startPlainChrome()
  const settings = '{\n  "version": 1,\n  // Mine.\n  "idleTtlHours": 5,\n  "requireToken": true,\n}\n'
  writeFileSync(join(home, 'config.json'), settings)
  const cursor = join(person, '.cursor', 'mcp.json')
  const servers = '{ "mcpServers": { "playwright": { "command": "npx", "args": ["@playwright/mcp"] } } }\n'
  writeFileSync(cursor, servers)
  const before = await serve(undefined, { cli: OLD_CLI })
  const chrome = await startPerson(before, { folder: join(process.env.RELEASE_FOLDER, 'out', 'extension') })

  try {
    await chrome.pair({ asDefault: false })
    await old('install', '--yes')
    await old('browser', 'add', 'farm', remote.ws)
    for (const args of [['own'], ['light', '--light']]) {
      const agent = await mcp(['--key', ...args], OLD_MCP)
      await agent.open(`${site.url}/first`)
      await agent.evaluate(SIGN_IN)
      await agent.call('browser_tabs', { action: 'new', url: `${site.url}/second` })
      await agent.close()
    }
    await old('template', 'save', 'work', '--from', 'own')
    const [{ id: tab }] = await old('tabs', 'own', '--json')
    await old('record', 'start', tab)
    const recorded = await mcp(['--key', 'own'], OLD_MCP)
    await recorded.call('browser_take_screenshot')
    await recorded.close()
    const video = (await old('record', 'stop', tab)).trim()
    await old('stop', 'all')

    const listings = ['template ls', 'record ls', 'browser ls', 'log own -n 1000']
    const list = (run) => Promise.all(listings.map((words) => run(...words.split(' '), '--json')))
    const [templates, recordings, remotes, timeline] = await list(old)
    for (const listed of [templates, recordings, remotes, timeline]) expect(listed).not.toEqual([])
    const sessions = (await before.state()).sessions.map(({ key, name, mode, color }) => ({ key, name, mode, color }))
    const [film, config] = [video, join(home, 'config.json')].map((file) => readFileSync(file))
    const tokenOf = async (run) => new URL(await run('cdp', 'own')).search
    const token = await tokenOf(old)
    await before.stop()
    expect(JSON.parse(readFileSync(join(home, 'sessions.json'), 'utf8')).version).toBe(COMMIT === 'b052d95' ? 1 : 2)

    const after = await serve(['--headless', '--port', new URL(before.url).port])
    expect(await list(now)).toMatchObject([templates, recordings, remotes, timeline])
    expect(await after.state()).toMatchObject({ sessions, notices: [] })
    expect([readFileSync(video), readFileSync(join(home, 'config.json'))]).toEqual([film, config])
    expect([await now('config', 'get', 'idleTtlHours'), await tokenOf(now)]).toEqual(['5\n', token])

    for (const [args, databases] of [
      [['own'], ['four']],
      [['light', '--light'], []],
    ]) {
      const agent = await mcp(['--key', ...args])
      await expect.poll(agent.tabs).toEqual([`${site.url}/first`, `${site.url}/second`])
      expect(await agent.evaluate(LOGINS)).toEqual([COOKIES, 'three', databases])
    }
    const seeded = await mcp(['--key', 'seeded', '--template', 'work'])
    await seeded.open(site.url)
    expect(await seeded.evaluate(LOGINS)).toEqual([COOKIES, 'three', ['four']])

    // The old extension is still paired, and still works.
    await chrome.setPort(new URL(after.url).port)
    await expect
      .poll(async () => (await after.state()).browsers.map(({ id }) => id))
      .toContain(`extension:${chrome.key}`)
    const atDesk = await mcp(['--key', 'desk', '--extension'])
    await atDesk.open(`${site.url}/desk`)
    expect(await atDesk.evaluate('document.title')).toBe('/desk')

    expect(readFileSync(cursor, 'utf8')).not.toBe(servers)
    await now('uninstall')
    expect(readFileSync(cursor, 'utf8')).toBe(servers)
  } finally {
    await Promise.all([chrome.close(), remote.close()])
  }
})

test(`a chat of ${COMMIT} is told to restart, and a new chat to restart its host`, async ({
  serve,
  mcp,
  site,
  now,
}) => {
  await serve(undefined, { cli: OLD_CLI })
  const agent = await mcp(['--key', 'chat'], OLD_MCP)
  await agent.open(`${site.url}/work`)
  await agent.evaluate(SIGN_IN)
  const restarted = await mcp(['--key', 'chat'])
  await expect(restarted.tabs()).rejects.toThrow(/the running host is 0\.1\.0.*tabyard restart/)

  await now('restart')
  await expect(agent.tabs()).rejects.toThrow('Restart this chat')
  await expect.poll(restarted.tabs).toEqual([`${site.url}/work`])
  expect(await restarted.evaluate(LOGINS)).toEqual([COOKIES, 'three', ['four']])
})
