// Real processes, ended without warning at seeded random moments.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from '../support/cli'
import { processesNaming } from '../support/processes'

/** When each fault strikes. These delays are the input; nothing waits on them. */
const moments = (seed, count, withinMs) => fc.sample(fc.noBias(fc.nat(withinMs)), { seed, numRuns: count })

/** Two agents that connect, open a tab and pass it to and fro until something breaks. */
async function passTabAround(doors, onPass = () => {}) {
  const agents = await Promise.all(['a', 'b'].map((id) => doors.raw(`${id}?offers=none`)))
  try {
    const { targetId } = await agents[0].open()
    for (let turn = 1; ; turn++) {
      await doors.post(`tabs/${targetId}/assign`, { owner: turn % 2 ? 'b' : 'a' })
      await agents[turn % 2].evaluate('1', await agents[turn % 2].attach(targetId))
      onPass()
    }
  } finally {
    await Promise.all(agents.map((agent) => agent.close()))
  }
}

/** Starts that work, and settles some time into the launch or, on odd rounds, into the handoffs. */
async function strikeMoment(doors, round, ms) {
  let onPass
  const passing = new Promise((resolve) => (onPass = resolve))
  const broken = passTabAround(doors, onPass).catch(String)
  if (round % 2) await passing
  await delay(ms)
  return { broken }
}

async function expectToWork(doors) {
  const client = await doors.raw('after?offers=none')
  expect(await client.evaluate('6 * 7', (await client.open()).sessionId)).toBe(42)
  await client.send('Browser.close')
}

test('a killed host leaves no Chrome behind, and the next one starts', async ({ home, serve }) => {
  for (const [round, ms] of moments(1, 4, 400).entries()) {
    const host = await serve()
    const { broken } = await strikeMoment(host, round, ms)
    await host.stop('SIGKILL')
    await broken
    await expect.poll(() => processesNaming(home)).toEqual([])
  }
  await expectToWork(await serve())
})

test('a killed Chrome leaves no process, client or tab behind', async ({ home, yard }) => {
  for (const [round, ms] of moments(2, 4, 300).entries()) {
    const { broken } = await strikeMoment(yard, round, ms)
    const browsers = () => processesNaming(home).filter(({ command }) => !command.includes('--type='))
    await expect.poll(browsers).not.toEqual([])
    // Its wrapper script, if it is still starting, has forked copies of itself; the first is the one that was spawned.
    process.kill(browsers()[0].pid, 'SIGKILL')
    await broken
    await expect.poll(() => yard.state()).toMatchObject({ browsers: [], clients: [], tabs: [] })
    await expect.poll(() => processesNaming(home)).toEqual([])
  }
  await expectToWork(yard)
})

test('a killed renderer marks its tab, and the owner can load it again', async ({ yard, site }) => {
  const client = await yard.raw('agent')
  const { targetId, sessionId } = await client.open(site.page(''))
  await client.send('Inspector.enable', {}, sessionId)
  for (const ms of moments(3, 2, 50)) {
    const { processInfo } = await client.send('SystemInfo.getProcessInfo')
    const from = client.messages.length
    await delay(ms)
    for (const { id } of processInfo.filter(({ type }) => type === 'renderer')) process.kill(id, 'SIGKILL')
    await client.waitFor(({ method }) => method === 'Inspector.targetCrashed', from)
    await expect.poll(() => yard.tab(targetId)).toMatchObject({ status: 'crashed', owner: 'agent' })
    await client.send('Page.navigate', { url: site.url }, sessionId)
    expect(await client.evaluate('1', sessionId)).toBe(1)
    await expect.poll(async () => (await yard.tab(targetId)).status).not.toBe('crashed')
  }
})

test('a killed client leaves no owner, context or paused tab behind', async ({ yard }) => {
  const script = `
    const ws = new (require('ws'))(process.argv[1])
    let id = 0
    const send = (method, params) => ws.send(JSON.stringify({ id: ++id, method, params }))
    ws.on('open', () => {
      send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true })
      for (const method of ['Target.createTarget', 'Target.createBrowserContext']) send(method, { url: 'about:blank' })
      console.log('started')
    })
    ws.on('message', (data) => {
      const { browserContextId } = JSON.parse(data).result ?? {}
      if (browserContextId) send('Target.createTarget', { url: 'about:blank', browserContextId })
    })`
  for (const [round, ms] of [0, ...moments(4, 4, 200)].entries()) {
    const child = spawn(process.execPath, ['-e', script, yard.cdp(`doomed-${round}?offers=none`)])
    await once(child.stdout, 'data')
    await delay(ms)
    child.kill('SIGKILL')
  }
  const { root, tabsById } = yard.parts.openBrowsers.browsersById.get('shared')
  const leftovers = async () => {
    const { clients, contexts, tabs } = await yard.state()
    const { browserContextIds } = await root.send('Target.getBrowserContexts')
    return [
      ...clients,
      ...contexts,
      ...browserContextIds,
      ...tabs.filter(({ id, owner }) => owner || tabsById.get(id)?.isPaused),
    ]
  }
  await expect.poll(leftovers).toEqual([])
  await expectToWork(yard)
})
