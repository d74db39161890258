// What an agent is told when something happens to it, and that each call has one outcome.
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../electron/system/package'
import { doorsOfHome } from '../support/cli'
import { expect, test } from '../support/mcp'

const SLOW = '<title>Slow</title><button onclick="fetch(\'/clicked\')">Go</button>'

test('an agent is told of a handoff, a stop, a kill and a deletion, also in the middle of a call', async ({
  yard,
  site,
  mcp,
}) => {
  const agent = await mcp(['--key', 'k'])
  await yard.post('sessions', { key: 'other' })
  /** The click's request is never answered, so the tool is still waiting for the page when the person acts. */
  const duringClick = async (act) => {
    await agent.open(site.page(SLOW))
    const acted = new Promise((resolve) => site.route('/clicked', () => resolve(act())))
    return (await Promise.all([agent.attempt('browser_click', { target: 'button' }), acted]))[0]
  }
  const own = async () => (await yard.state()).tabs.find(({ owner }) => owner === 'k').id

  const stopped = await duringClick(() => yard.post('sessions/k/stop'))
  expect(stopped).toEqual({ isError: true, text: expect.stringMatching(/^### Error\nThe session was stopped[^\n]*$/) })
  expect(await agent.call('browser_snapshot')).toMatch(/1 tab reopened[^]*Page Title: Slow/)

  const handed = await duringClick(async () => yard.post(`tabs/${await own()}/assign`, { owner: 'other' }))
  expect(handed.text).toMatch(/Your tab "Slow" was handed to another agent/)
  expect(handed.text).not.toContain('undefined')

  await agent.open(site.url)
  await yard.post(`clients/${(await yard.state()).clients[0].id}/kill`)
  expect(await agent.call('browser_snapshot')).toMatch(/^### Tabyard\nA person disconnected you[^\n]*\n### Page/)

  await yard.control.request('DELETE', '/api/sessions/k')
  expect(await agent.call('browser_snapshot')).toMatch(/^### Tabyard\nA person deleted your session[^\n]*\n### Page/)
})

test("one subagent's endless loop is ended, and the others go on", async ({ site, mcp }) => {
  const agent = await mcp(['--key', 'k'])
  const [looping, other] = [agent.as({ 'tabyard/agent': 'a' }), agent.as({ 'tabyard/agent': 'b' })]
  await Promise.all([looping.open(site.url), other.open(`${site.url}/other`)])
  const began = new Promise((resolve) => site.route('/began', (_, response) => response.end(resolve)))
  const code = `async (page) => { await page.request.get('${site.url}/began'); for (;;); }`
  const loop = looping.attempt('browser_run_code_unsafe', { code })
  await began
  expect(await other.call('browser_snapshot')).toContain('Page Title: /other')
  expect(await other.call('browser_snapshot')).toContain('Page Title: /other')
  expect(await loop).toEqual({ isError: true, text: expect.stringContaining('without yielding') })
  expect(await looping.tabs()).toEqual([`${site.url}/`])
})

test('messages outlast the host, and a chat outlasts a new build, or says to restart', async ({
  home,
  site,
  mcp,
  cli,
}) => {
  const copy = join(home, 'package')
  for (const part of ['package.json', 'out/main'])
    cpSync(join(packageRoot, part), join(copy, part), { recursive: true })
  symlinkSync(join(packageRoot, 'node_modules'), join(copy, 'node_modules'), 'junction')
  const main = join(copy, 'out', 'main')
  await cli('open', '--url')
  const agent = await mcp(['--key', 'k'], { server: [join(main, 'cli.js'), 'mcp'] })
  await agent.open(`${site.url}/kept`)
  await doorsOfHome(home).post('owners/k/message', { text: 'Use the blue one' })

  // A new build has other names for all but its entry files.
  const rename = (text) => text.replace(/-([\w-]{8})\.js/g, '-$1.new.js')
  for (const name of readdirSync(main).filter((each) => each.endsWith('.js'))) {
    const text = readFileSync(join(main, name), 'utf8')
    rmSync(join(main, name))
    writeFileSync(join(main, rename(name)), text.replace(/require\("\.\/[^"]*"\)/g, rename))
  }
  await cli('quit')
  expect(await agent.call('browser_snapshot')).toMatch(/The person says: "Use the blue one"[^]*Page URL: \S+\/kept/)

  const later = await mcp(['--key', 'later'], { server: [join(main, 'cli.js'), 'mcp'] })
  writeFileSync(join(copy, 'package.json'), '{"version": "99.0.0"}')
  await expect(later.open(site.url)).rejects.toThrow('Restart the chat')
  await expect(doorsOfHome(home).control.open('/api/lease')).rejects.toThrow(/is Tabyard 0\.1\.0.*Restart this chat/)
})
