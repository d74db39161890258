import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { doorsOfHome } from '../support/cli'
import { expect, test } from '../support/mcp'
import { RawClient } from '../support/raw-client'
import { addAccounts, sessionIn, urlsOf, WHO } from './accounts'

const keysIn = async (doors) => (await doors.state()).sessions.map(({ key }) => key).sort()

test('MCPs of one parent on an empty home get one host and a session each, which ends with its lease', async ({
  home,
  site,
  mcp,
}) => {
  const agents = await Promise.all([mcp(), mcp(), mcp([], { env: { TABYARD_HEADLESS: '0' } })])
  await agents[0].open(site.url)
  const host = doorsOfHome(home)
  const key = `pid-${process.pid}`
  await expect.poll(() => keysIn(host)).toEqual([key, `${key}-2`, `${key}-3`])
  expect(readFileSync(join(home, 'logs', 'host.log'), 'utf8').match(/host started/g)).toHaveLength(1)
  const failure = await agents[2].attempt('browser_snapshot')
  expect(failure).toMatchObject({ isError: true, text: expect.stringContaining('no display. Run with --headless') })

  await Promise.all([agents[0].kill(), agents[1].close()])
  await expect.poll(() => keysIn(host)).toHaveLength(1)
  expect(readdirSync(join(home, 'profiles'))).toHaveLength(1)
})

test("the key comes from the flag, the environment, Claude Code's file or the worktree", async ({
  yard,
  home,
  mcp,
  cli,
}) => {
  const project = join(home, 'my shop')
  for (const folder of [join(project, 'src'), join(home, 'git'), join(home, 'claude', 'sessions')])
    mkdirSync(folder, { recursive: true })
  writeFileSync(join(project, '.git'), 'gitdir: ../git\n')
  writeFileSync(join(home, 'git', 'HEAD'), 'ref: refs/heads/fix/cart\n')
  const claude = { pid: process.pid, sessionId: 'from-file', name: 'Checkout', cwd: project, more: [] }
  writeFileSync(join(home, 'claude', 'sessions', `${process.pid}.json`), `\ufeff${JSON.stringify(claude)}`)
  const env = { PW_POOL_KEY: 'from-pw-pool', TABYARD_NAME: 'Label', CLAUDE_CODE_SESSION_ID: 'from-claude' }
  await Promise.all([
    mcp(['--key=from-flag'], { env }),
    mcp([], { env }),
    mcp([], { env: { CLAUDE_CODE_SESSION_ID: 'from-claude' } }),
    mcp(),
    mcp(['--per-project'], { cwd: join(project, 'src'), env: { CLAUDE_CONFIG_DIR: home } }),
  ])
  await expect
    .poll(() => keysIn(yard))
    .toEqual(['from-claude', 'from-file', 'from-flag', 'from-pw-pool', expect.stringMatching(/^my-shop-\w+$/)])
  expect(await sessionIn(yard, 'from-file')).toMatchObject({ name: 'Checkout', project, branch: 'fix/cart' })
  const labelled = await Promise.all(['from-flag', 'from-pw-pool'].map((key) => sessionIn(yard, key)))
  expect(labelled.map(({ name }) => name).sort()).toEqual(['Label', 'Label-2'])
  expect((await cli.with({ env: { CLAUDE_CODE_SESSION_ID: 'from-claude' } })('cdp')).stdout).toMatch(
    /^ws:\S+\/from-claude\/\w+\n$/,
  )
})

test('flags pass through or are dropped, a script shares the tabs, and tools reach the timeline', async ({
  yard,
  home,
  site,
  mcp,
  cli,
}) => {
  const tools = []
  yard.parts.relay.on('tool', (owner, name) => tools.push(`${owner} ${name}`))
  const dropped = ['--cdp-endpoint', 'ws://127.0.0.1:1', '--user-data-dir=/nowhere', '--browser', 'firefox']
  const agent = await mcp([...dropped, '--key', 'k', '--caps', 'pdf'])
  expect(agent.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['browser_pdf_save', 'ask_person']))
  await agent.open(`${site.url}/mine`)
  expect(agent.stderr.match(/--[\w-]+(?= is ignored)/g)).toEqual(['--cdp-endpoint', '--user-data-dir', '--browser'])

  const script = await RawClient.connect((await cli('cdp')).stdout.trim())
  expect(await urlsOf(script)).toEqual([`${site.url}/mine`])
  expect((await cli('ls')).stdout).toMatch(new RegExp(`k +- +- +\\d+ +running +1 +mcp:${agent.pid} connection:cdp-`))
  site.route('/report', (_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename=r.csv' }).end('a,b'),
  )
  const download = () =>
    agent.call('browser_evaluate', { function: `() => void (window.once ??= location = '/report')` })
  await expect.poll(download).toContain('Downloaded file r.csv')
  expect(readFileSync(join(home, 'workspace', '.playwright-mcp', 'r.csv'), 'utf8')).toBe('a,b')
  await agent.call('browser_close')
  expect(await urlsOf(script)).toEqual([])
  expect([...new Set(tools)]).toEqual(['k browser_navigate', 'k browser_evaluate', 'k browser_close'])
  expect(agent.faults).toEqual([])
})

test('--light and --shared live in the shared Chrome and take no offered tab', async ({ yard, site, mcp }) => {
  addAccounts(site)
  const plain = await yard.raw('plain')
  const { targetId } = await plain.open(`${site.url}/sign-in?user=ann`)
  await plain.close()
  const [light, shared, extension] = await Promise.all(
    ['light', 'shared', 'extension'].map((mode) => mcp([`--${mode}`, '--key', mode])),
  )
  expect(await light.open(`${site.url}/me`)).toContain('Page Title: nobody')
  expect(await shared.open(`${site.url}/me`)).toContain('Page Title: ann')
  expect(await yard.tab(targetId)).toMatchObject({ owner: null, title: 'signed in' })
  expect((await yard.state()).browsers).toMatchObject([{ id: 'shared' }])
  expect(await extension.attempt('browser_snapshot')).toMatchObject({
    isError: true,
    text: expect.stringMatching(/extension/),
  })
})

test('ask_person keeps its request up between calls, on the current tab, and returns the answer', async ({
  yard,
  site,
  mcp,
}) => {
  const agent = await mcp(['--key', 'k'])
  await agent.open(`${site.url}/sign-in`)
  await agent.call('browser_tabs', { action: 'new', url: `${site.url}/other` })
  await agent.call('browser_tabs', { action: 'select', index: 0 })
  const asking = async () => (await yard.state()).tabs.filter(({ help }) => help)
  const reason = 'Please sign in'
  expect(await agent.call('ask_person', { reason: 'In other words', waitSeconds: 1 })).toContain('still waiting')
  expect(await agent.call('ask_person', { reason, waitSeconds: 1 })).toContain('still waiting')
  await expect.poll(asking).toMatchObject([{ url: `${site.url}/sign-in`, help: { reason } }])
  const [{ id }] = await asking()
  const answer = agent.call('ask_person', { reason })
  await yard.post(`tabs/${id}/answer`, { outcome: 'done', note: 'code 42' })
  expect(await answer).toContain('{"outcome":"done","note":"code 42"}')

  const second = agent.call('ask_person', { reason: 'Pay?' })
  await expect.poll(asking).toHaveLength(1)
  await yard.post(`tabs/${id}/answer`, { outcome: 'declined' })
  expect(await second).toContain('The person declined')
  expect(await agent.attempt('ask_person')).toMatchObject({ isError: true })
})

test('after Chrome or the host is killed, the next call works on the same tab, signed in, and says so', async ({
  home,
  site,
  mcp,
}) => {
  addAccounts(site)
  const agent = await mcp()
  const urls = [`${site.url}/one`, `${site.url}/me`]
  await agent.open(urls[0])
  await agent.evaluate(`fetch('/sign-in?user=ann').then(() => 1)`)
  await agent.call('browser_tabs', { action: 'new', url: urls[1] })
  const [{ key }] = (await doorsOfHome(home).state()).sessions
  const [profile] = readdirSync(join(home, 'profiles'))
  await expect.poll(() => readdirSync(join(home, 'profiles', profile))).toContain('logins-backup.json')
  await expect.poll(() => readFileSync(join(home, 'profiles', profile, 'logins-backup.json'), 'utf8')).toContain('ann')

  for (const victim of [async () => (await sessionIn(doorsOfHome(home), key)).pid, () => doorsOfHome(home).pid]) {
    process.kill(await victim(), 'SIGKILL')
    expect(await agent.call('browser_snapshot')).toMatch(/pages were reloaded[^]*Page URL: \S+\/me\n- Page Title: ann/)
    expect([await agent.tabs(), await agent.evaluate(WHO)]).toEqual([urls, 'ann'])
  }
  expect(await keysIn(doorsOfHome(home))).toEqual([key])
})
