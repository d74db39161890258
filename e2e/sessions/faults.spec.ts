import { once } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { release } from '../../electron/system/package'
import { stampOf } from '../../electron/system/processes'
import { rpcOver } from '../../electron/system/rpc'
import { doorsOfHome } from '../support/cli'
import { expect, test } from '../support/mcp'
import { processesNaming } from '../support/processes'
import { RawClient } from '../support/raw-client'
import { addAccounts, connectTo, onSite, sessionIn, sessionUrl, urlsOf, WHO } from './accounts'

const SEED = Number(process.env.SEED ?? 7)
const moments = (count, max) => fc.sample(fc.noBias(fc.integer({ min: 0, max })), { seed: SEED, numRuns: count })
const registry = (home) => JSON.parse(readFileSync(join(home, 'sessions.json'), 'utf8'))
const chromesOf = (home) => processesNaming(`--user-data-dir=${home}`)

/** A stopped session that is signed in and has two tabs, and a check that it still is. */
async function keptSession(host, site) {
  addAccounts(site)
  const urls = [`${site.url}/one`, `${site.url}/two`]
  const client = await connectTo(host, 'k')
  for (const url of urls) await client.open(url)
  await onSite(client, site, `fetch('/sign-in?user=ann').then(() => 1)`)
  await host.post('sessions/k/stop')
  return async (doors) => {
    const again = await connectTo(doors, 'k')
    await expect.poll(() => urlsOf(again)).toEqual(urls)
    expect(await again.evaluate(WHO, await again.attach((await again.pageIds())[0]))).toBe('ann')
    await again.close()
    await expect.poll(() => sessionIn(doors, 'k')).toMatchObject({ leases: [], tabs: 2 })
  }
}

/** Each sets something going and returns at once, so that the kill falls in the middle of it. */
const PHASES = {
  async launch(host) {
    await host.post('sessions/k/stop')
    RawClient.connect(await sessionUrl(host, 'k')).catch(() => {})
  },
  async reaping(host) {
    host.post('gc', { force: true }).catch(() => {})
  },
  async 'registry writes'(host) {
    void (async () => {
      for (let serial = 0; ; serial++) await host.post('sessions', { key: 'k', name: `name ${serial}` })
    })().catch(() => {})
  },
}

test(`a host that is killed at any moment leaves no Chrome and loses no session (seed ${SEED})`, async ({
  home,
  site,
  serve,
}) => {
  test.slow()
  let host = await serve()
  const checkKept = await keptSession(host, site)
  const phases = [...Object.entries(PHASES), ...Object.entries(PHASES).slice(0, 2)]
  for (const [round, ms] of moments(phases.length, 600).entries()) {
    const [name, begin] = phases[round]
    await test.step(`${ms} ms into ${name}`, async () => {
      await begin(host)
      await delay(name === 'launch' ? ms : ms / 6)
      await host.stop('SIGKILL')
      await expect.poll(() => chromesOf(home)).toEqual([])
      host = await serve()
      await checkKept(host)
    })
  }
  expect((await host.state()).notices).toEqual([])
  await expect
    .poll(() => readdirSync(home).filter((name) => name.startsWith('sessions.json')))
    .toEqual(['sessions.json'])
})

test(`a Chrome that is killed or told to quit at any moment comes back whole (seed ${SEED})`, async ({
  home,
  yard,
  site,
}) => {
  test.slow()
  const checkKept = await keptSession(yard, site)
  for (const [round, ms] of moments(5, 400).entries()) {
    const phase = ['launch', 'launch', 'reaping', 'idling', 'launch'][round]
    await test.step(`${ms} ms into ${phase}`, async () => {
      if (phase === 'launch') await PHASES.launch(yard)
      // While a wrapper script runs there are several, which come and go.
      const mains = () => chromesOf(home).filter(({ command }) => !command.includes('--type='))
      await expect.poll(mains, { intervals: [10] }).not.toEqual([])
      if (phase === 'reaping') await PHASES.reaping(yard)
      await delay(phase === 'launch' ? ms : ms / 20)
      const signalled = new Set()
      const survivors = () => {
        for (const { pid } of mains().filter(({ pid }) => !signalled.has(pid))) {
          signalled.add(pid)
          try {
            process.kill(pid, phase === 'idling' ? 'SIGTERM' : 'SIGKILL')
          } catch {
            // It has just ended.
          }
        }
        return chromesOf(home)
      }
      await expect.poll(survivors).toEqual([])
      await checkKept(yard)
    })
  }
})

test(`an MCP that is killed as its Chrome starts leaves no lease and no profile (seed ${SEED})`, async ({
  home,
  yard,
  site,
  mcp,
}) => {
  for (const ms of moments(2, 700)) {
    const agent = await mcp()
    agent.open(site.url).catch(() => {})
    await delay(ms)
    await agent.kill()
    await expect.poll(yard.state).toMatchObject({ sessions: [], clients: [], browsers: [] })
    await expect.poll(() => [chromesOf(home), readdirSync(join(home, 'profiles'))]).toEqual([[], []])
  }
})

test('a lease outlasts the host while its holder lives, and a reused pid does not revive one', async ({
  home,
  mcp,
  serve,
  cli,
}) => {
  const first = await serve()
  const [stopped, dead] = [await mcp(), await mcp(['--key', 'dead'])]
  await expect.poll(() => registry(home).leases).toHaveLength(2)
  // As after Ctrl-Z: it cannot connect to the next host, and it is still there.
  process.kill(stopped.pid, 'SIGSTOP')
  try {
    await first.stop('SIGKILL')
    await dead.kill()
    const stored = registry(home)
    stored.leases.find(({ session }) => session === 'dead').process.pid = process.pid
    writeFileSync(join(home, 'sessions.json'), JSON.stringify(stored))
    await serve()
    await cli('gc', '--force')
    expect(await cli.json('ls')).toMatchObject([
      { leases: [{ pid: stopped.pid, exited: false }] },
      { key: 'dead', leases: [] },
    ])
  } finally {
    await stopped.kill()
  }
  await expect.poll(doorsOfHome(home).state).toMatchObject({ sessions: [{ key: 'dead' }] })
})

test('a pause and a take-over outlive a killed host', async ({ site, serve }) => {
  const first = await serve()
  const client = await connectTo(first, 'k')
  await client.open(`${site.url}/free`)
  await first.post(`tabs/${(await client.open(`${site.url}/taken`)).targetId}/take-over`)
  await first.post('owners/k/pause')
  await first.post('pause-all')
  await first.stop('SIGKILL')

  const second = await serve()
  await second.post('sessions/k/start')
  expect(await second.state()).toMatchObject({
    allPaused: true,
    tabs: [{ controlMode: 'agent' }, { controlMode: 'person', url: `${site.url}/taken` }],
  })
  await second.post('resume-all')
  expect(await second.state()).toMatchObject({ allPaused: false, owners: [{ id: 'k', paused: true }] })
})

test("a lease's socket that drops costs a temporary session nothing", async ({ yard }) => {
  const holder = { id: 'mcp-0a1b2c3d', pid: process.pid, parent: 1, stamp: await stampOf(process.pid) }
  const take = async () => {
    const ws = await yard.control.open(`/api/lease/${release}`)
    return { ws, path: (await rpcOver(ws, {}).take({ session: { key: 'k' }, temporary: true, holder })).path }
  }
  const first = await take()
  first.ws.terminate()
  await once(first.ws, 'close')
  expect((await yard.post('gc')).reaped).toEqual([])
  const second = await take()
  expect(second.path).toBe(first.path)
  second.ws.close()
  await expect.poll(yard.state).toMatchObject({ sessions: [] })
})

test('time that the host did not run, and a jump of the clock, reap nothing', async ({ home, site, serve }) => {
  const jump = join(home, 'jump.cjs')
  writeFileSync(jump, `const now = Date.now; process.on('SIGUSR2', () => (Date.now = () => now() + 400 * 864e5))`)
  const host = await serve(undefined, { env: { NODE_OPTIONS: `--require "${jump}"` } })
  await sessionUrl(host, 'stopped')
  const client = await connectTo(host, 'idle')
  await client.open(site.url)
  await host.control.request('PATCH', '/api/settings', { idleTtlHours: 3 / 3600 })
  await client.close()
  await expect.poll(async () => (await sessionIn(host, 'idle')).reapAt).toBeLessThan(Date.now() + 60_000)

  host.child.kill('SIGSTOP')
  host.child.kill('SIGUSR2')
  await delay(4500)
  host.child.kill('SIGCONT')
  expect((await host.post('gc')).reaped).toEqual([])
  expect(await sessionIn(host, 'idle')).toMatchObject({ status: 'idle' })
  await expect.poll(host.state).toMatchObject({ sessions: [{ key: 'stopped' }, { key: 'idle', status: 'stopped' }] })
})

test('a home that cannot be written to is named, running sessions carry on, and saving resumes', async ({
  home,
  yard,
  site,
}) => {
  const client = await connectTo(yard, 'k')
  // Permissions do not stop root, and something else in a file's place stops anybody.
  await expect(async () => {
    rmSync(join(home, 'sessions.json'), { force: true })
    mkdirSync(join(home, 'sessions.json'))
  }).toPass()
  const { sessionId } = await client.open(`${site.url}/unsaved`)
  await expect.poll(yard.state).toMatchObject({ notices: [{ message: expect.stringContaining('not being saved') }] })
  expect(await client.evaluate('document.title', sessionId)).toBe('/unsaved')

  rmdirSync(join(home, 'sessions.json'))
  await yard.post('sessions/k/stop')
  expect(registry(home).sessions).toMatchObject([{ savedTabs: [{ url: `${site.url}/unsaved` }] }])
  expect((await yard.state()).notices).toEqual([])

  renameSync(join(home, 'profiles'), join(home, 'elsewhere'))
  writeFileSync(join(home, 'profiles'), '')
  await expect(sessionUrl(yard, 'new')).rejects.toThrow(/Cannot write the profile of new: .* the disk has room/)
  expect((await yard.state()).sessions).toHaveLength(1)
})
