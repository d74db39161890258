import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { addAccounts, connectTo, sessionUrl, stateFile } from '../sessions/accounts'
import { doorsOfHome, expect, spawnCli, test } from '../support/cli'
import { processesNaming } from '../support/processes'

test('tabs and clients are listed and steered, and what a page wrote stays text', async ({ yard, site, cli }) => {
  const [ann] = await Promise.all([yard.raw('ann'), yard.raw('bob?offers=none')])
  const { targetId } = await ann.open(site.page('<script>document.title = "a\\u009b31mb\\u202ec"</script>'))
  await expect.poll(() => yard.tab(targetId)).toMatchObject({ title: expect.stringContaining('\u202e') })
  for (const flags of [[], ['--json']]) expect((await cli('tabs', ...flags)).stdout).toMatch(/^[ -~\n]+31mb[ -~\n]+$/)
  expect(await cli.json('tabs', 'bob')).toEqual([])
  expect((await cli('clients')).stdout).toMatch(/ann +ann +shared +1 +connected/)

  await cli('assign', targetId.slice(0, 6).toLowerCase(), 'bob')
  expect(await yard.tab(targetId)).toMatchObject({ owner: 'bob' })
  await cli('release', targetId)
  expect(await yard.tab(targetId)).toMatchObject({ owner: null })
  await cli('pause', 'ann')
  await cli('kill', 'ann')
  await ann.closed
  expect(yard.parts.store.state.paused).toEqual(new Set(['ann']))
  await cli('resume', 'ann')
  expect(yard.parts.store.state.paused).toEqual(new Set())
  expect(await cli('assign', targetId, 'nobody')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no connected client'),
  })
})

test('a session is found by key, prefix or name, and an ambiguous one lists the candidates', async ({
  yard,
  site,
  cli,
}) => {
  const { stdout: url } = await cli.with({ env: { TABYARD_NAME: 'Shop' } })('cdp', 'work-1', '--ensure')
  expect(url).toBe(`${await sessionUrl(yard, 'work-1')}\n`)
  await sessionUrl(yard, 'work-22')
  expect(await cli('cdp', 'Shop')).toMatchObject({ stdout: url })
  expect(await cli('stop', 'work')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ambiguous.*\n +work-1 +Shop\n +work-22/),
  })
  expect(await cli('cdp')).toMatchObject({ code: 1, stdout: '' })

  const client = await connectTo(yard, 'work-1')
  const { targetId } = await client.open(site.url)
  expect((await cli('assign', 'Shop', 'work-2')).stdout).toContain('Handed 1 tab')
  expect(await cli('undo', targetId)).toMatchObject({ code: 0 })
  expect(await cli('undo', targetId)).toMatchObject({ code: 1, stderr: expect.stringContaining('undone already') })
  await client.close()
  expect(await cli.json('gc', '--force', '--dry-run')).toMatchObject([{ kind: 'session', id: 'work-1' }])
  expect(await cli('stop', 'all')).toMatchObject({ stdout: 'Stopped Shop.\n' })
  expect((await cli('tabs', 'Shop')).stdout).toContain(`reopens:\n  ${site.url}/`)
  await cli('stop', 'work-2', '--rm')
  expect(await cli.json('ls')).toMatchObject([{ key: 'work-1', name: 'Shop', status: 'stopped', tabs: 1 }])
})

test('`stop all --rm` deletes nothing while a session is called "all"', async ({ yard, cli }) => {
  for (const key of ['one', 'two', 'three']) await sessionUrl(yard, key)
  await cli('rename', 'one', 'all')
  expect(await cli('stop', 'all', '--rm')).toMatchObject({ code: 1, stderr: expect.stringContaining('by its key') })
  expect(await cli.json('ls')).toHaveLength(3)
  await cli('stop', 'one', '--rm')
  expect(await cli('stop', 'all', '--rm')).toMatchObject({ code: 0 })
  expect(await cli.json('ls')).toEqual([])
})

test('bad usage exits with 2, and a failure with 1', async ({ cli, home }) => {
  const usages = [
    ['nonsense'],
    ['assign', 'x'],
    ['serve', '--port', 'x'],
    ['mcp', '--light', '--shared'],
    ['mcp', '--key', '../x'],
  ]
  for (const args of usages) expect(await cli(...args)).toMatchObject({ code: 2, stdout: '' })
  expect(await cli('release', 'x')).toMatchObject({ code: 1, stderr: expect.stringContaining('No host is running') })
  expect(await cli.json('tabs')).toEqual([])
  expect(existsSync(join(home, 'host.json'))).toBe(false)
})

test('config saves a name that does not exist yet with a warning, and doctor fails on it', async ({ cli }) => {
  for (const name of ['defaultTemplate', 'chrome', 'defaultBrowser'])
    expect(await cli('config', 'set', name, 'nope')).toMatchObject({
      code: 0,
      stdout: `${name} is nope\n`,
      stderr: expect.stringMatching(/^Warning: .*nope/),
    })
  expect((await cli('doctor')).stdout).toMatch(/failed +Settings +There is no browser “nope”/)
  expect(await cli('config', 'set', 'idleTtlHours', '2,5')).toMatchObject({
    stdout: 'idleTtlHours is 2.5\n',
    stderr: '',
  })
  expect(await cli('config', 'set', 'siteRules', '{"a": {"block": ["x.test:99999"]}}')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('“x.test:99999” needs a port'),
  })
})

test("config edits the person's file in place, and never overwrites a wrong one", async ({ cli, home }) => {
  const path = join(home, 'config.json')
  writeFileSync(path, '\ufeff{\r\n  // mine\r\n  "idleTtlHour": 2,\r\n}\r\n')
  for (const words of [
    ['channel', 'chrome'],
    ['defaultTemplate', '2024'],
    ['extraChromeArgs', '--lang=de', '--mute-audio'],
    ['idleTtlHours', '0.5'],
  ])
    expect(await cli('config', 'set', ...words)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('"idleTtlHour"'),
    })
  const values = Object.fromEntries((await cli.json('config')).map(({ name, value }) => [name, value]))
  expect(values).toMatchObject({
    channel: 'chrome',
    defaultTemplate: '2024',
    extraChromeArgs: ['--lang=de', '--mute-audio'],
  })
  expect((await cli('config', 'get', 'idleTtlHours')).stdout).toBe('0.5\n')
  expect(await cli('config', 'set', 'channel', 'firefox')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"channel"'),
  })
  expect(readFileSync(path, 'utf8')).toContain('// mine\r\n')

  writeFileSync(path, '{"port" 1}')
  expect(await cli('config', 'set', 'port', '2')).toMatchObject({ code: 1, stderr: expect.stringContaining('line 1') })
  expect(readFileSync(path, 'utf8')).toBe('{"port" 1}')
})

test('with no desktop, tabyard serves; restart keeps the port, and a signal ends the host cleanly', async ({
  home,
  cli,
}) => {
  const bare = spawnCli(home, [])
  await expect.poll(() => bare.output.stdout).toMatch(/Dashboard: http:\S+#code=/)
  expect(bare.output.stderr).toContain('for the desktop app')
  const first = doorsOfHome(home)
  expect(await cli('serve')).toMatchObject({ code: 1, stderr: expect.stringContaining('already runs') })
  const elsewhere = { TABYARD_HOME: join(home, 'other'), TABYARD_PORT: new URL(first.url).port }
  expect(await cli.with({ env: elsewhere })('ls')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already in use'),
  })

  writeFileSync(
    join(home, 'host.json'),
    JSON.stringify({ ...first.control, version: 1, pid: first.pid, release: '0.0.1' }),
  )
  expect(await cli('ls')).toMatchObject({ code: 0, stderr: expect.stringContaining('tabyard restart') })
  await cli('restart')
  expect(await bare.ended).toMatchObject({ code: 0 })
  const second = doorsOfHome(home)
  expect(second.url).toBe(first.url)
  await second.raw('ann')
  process.kill(second.pid, 'SIGTERM')
  await expect.poll(() => existsSync(join(home, 'host.json'))).toBe(false)
  await expect.poll(() => processesNaming(home)).toEqual([])
})

test('doctor names what is wrong, and its report holds no secret', async ({ yard, home, site, cli }) => {
  addAccounts(site)
  await yard.post('templates', { name: 'work', from: stateFile(home, site, 'hunter2') })
  const url = await sessionUrl(yard, 'k', { template: 'work' })
  await (await connectTo(yard, 'k')).open(`${site.url}/me?code=hunter2`)
  yard.parts.log.error({ err: new Error('at https://example.com/?code=hunter2') }, 'request failed')
  writeFileSync(join(home, 'config.json'), JSON.stringify({ extraChromeArgs: ['--note=hunter2'], port: 'hunter2' }))

  const { code, stdout } = await cli.with({ cwd: home })('doctor', '--report')
  expect(code).toBe(1)
  expect(stdout).toMatch(/failed +Settings .*"port"[^]*ok +Chrome +\w+\/\d+[^]*ok +Host +running/)
  const report = readFileSync(join(home, 'tabyard-report.md'), 'utf8')
  expect(report).toMatch(/--note[^]*"key": "k"[^]*request failed/)
  for (const secret of ['hunter2', yard.token, yard.parts.guard.tokens.agent, url.split('/').at(-1)])
    expect(report).not.toContain(secret)
})

test('twenty commands at once on an empty home start one host, and make one session', async ({ home, cli }) => {
  const runs = await Promise.all(Array.from({ length: 20 }, () => cli('cdp', 'k', '--ensure')))
  expect(new Set(runs.map(({ code, stdout, stderr }) => `${code} ${stdout}${stderr}`))).toEqual(
    new Set([`0 ${await sessionUrl(doorsOfHome(home), 'k')}\n`]),
  )
  expect(readFileSync(join(home, 'logs', 'host.log'), 'utf8').match(/host started/g)).toHaveLength(1)
})
