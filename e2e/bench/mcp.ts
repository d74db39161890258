// `tabyard mcp` against bare @playwright/mcp with its own headless Chromium.
// Where memory is compared, only one side runs at a time: PSS would split shared pages between the two.
import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { expect } from '@playwright/test'
import { sandboxFlags } from '../../electron/browsers/chrome/flags'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { CLI, cliEnv, startServe } from '../support/cli'
import { interleave, median, printParts, printRatio, repeat, timed } from './compare'
import { byKind, cpuByKind, pssMb, totalCpuMs, withDescendants } from './processes'
import { startBareRelay } from './rig'

const STILL = '<h1>Orders</h1><button>Refresh</button>'
const SPINNER = `<div style="width: 50px; height: 50px; background: red; animation: spin 1s linear infinite"></div>
<style>@keyframes spin { to { rotate: 360deg } }</style>`
/** 1,000 rows of five nodes each. A click changes one cell. */
const LARGE = `<button id=next onclick="cell.textContent++">Next</button><input id=field><table><tr><td id=cell>0</td></tr>${Array.from(
  { length: 1000 },
  (_, n) => `<tr><td>Order ${n}</td><td>${n * 3} items</td><td><button>Open ${n}</button></td></tr>`,
).join('')}</table>`
const BARE = resolve('node_modules/@playwright/mcp/cli.js')
/** Memory is read once the work of starting has died down. */
const SETTLE_MS = 3000
/** Each Node process collects its garbage once in the half minute after its last work. A window holds one of the host's sweeps. */
const CPU = { settleMs: 45_000, windowMs: 30_000 }
const AFRESH = { warmsUp: false }

async function startAgent(home, args) {
  const client = new Client({ name: 'bench', version: '1' })
  const env = cliEnv(home, { PWTEST_SERVER_REGISTRY: join(home, 'registry'), CLAUDE_CONFIG_DIR: join(home, 'claude') })
  const transport = new StdioClientTransport({ command: process.execPath, args, env, cwd: home })
  await client.connect(transport)
  await client.listTools()
  const call = async (name, input = {}, _meta = undefined) => {
    const { isError, content } = await client.callTool({ name, arguments: input, _meta })
    if (isError) throw new Error(content[0].text)
  }
  return {
    pid: transport.pid,
    open: (url, _meta = undefined) => call('browser_navigate', { url }, _meta),
    snapshot: () => call('browser_snapshot'),
    call,
    close: () => client.close(),
  }
}

const startTabyard = (home, n = 0, flags = []) => startAgent(home, [CLI, 'mcp', '--key', `bench-${n}`, ...flags])

/** With a profile that lasts, as a session's does. */
const startBare = (home, n = 0) =>
  startAgent(home, [
    BARE,
    ...['--headless', '--executable-path', findChrome({}), '--user-data-dir', join(home, `bare-${n}`)],
    ...sandboxFlags({}),
  ])

async function withAgents(count, start, work) {
  const agents = await repeat(count, start)
  return work(agents).finally(() => Promise.all(agents.map((agent) => agent.close())))
}

/** A new host with these settings. Its sessions are deleted afterwards, so that each round starts alike. */
async function withHost(home, settings, work) {
  const host = await startServe(home)
  await host.control.request('PATCH', '/api/settings', { restAfterSeconds: 0, parkAfterMinutes: 0, ...settings })
  return work(host).finally(async () => {
    for (const { key } of (await host.state()).sessions) await host.control.request('DELETE', `/api/sessions/${key}`)
    await host.stop()
  })
}

const everyProcess = (...roots) => withDescendants(roots.map(({ pid }) => pid))
const settledMb = (...roots) => delay(SETTLE_MS).then(() => pssMb(everyProcess(...roots)))

async function cpuPercent(...roots) {
  const pids = everyProcess(...roots)
  const before = totalCpuMs(pids)
  const time = await timed(() => delay(CPU.windowMs))
  return ((totalCpuMs(pids) - before) / time) * 100
}

/** The median time of some snapshots, and the CPU that each takes. */
async function snapshots(count, agent, ...others) {
  let times
  const cpu = await cpuByKind(everyProcess(agent, ...others), async () => {
    times = await repeat(count, () => timed(agent.snapshot))
  })
  return { ms: median(times), cpu: Object.fromEntries(Object.entries(cpu).map(([kind, ms]) => [kind, ms / count])) }
}

const pick = (field, ...variants) => variants.map((samples) => samples.map((sample) => sample[field]))

const until = (host, holds) =>
  expect.poll(async () => holds(await host.state()), { timeout: 60_000, intervals: [100] }).toBe(true)
const allParked = (host) => until(host, ({ sessions }) => sessions.every(({ parked }) => parked))

async function timeToFirstPage(start, url) {
  let agent
  const time = await timed(async () => (agent = await start()).open(url))
  await agent.close()
  return time
}

export const mcpMeasures = {
  'mcp-start': ({ home, site }) =>
    withHost(home, {}, async (host) => {
      const listing = (start) => async () => {
        let agent
        const time = await timed(async () => (agent = await start(home)))
        await agent.close()
        return time
      }
      const listed = await interleave(15, { tabyard: listing(startTabyard), bare: listing(startBare) })
      printRatio('start until `tools/list` answers', 0.3, listed.tabyard, listed.bare)

      const url = site.page(STILL)
      const { tabyard, bare } = await interleave(9, {
        async tabyard() {
          const time = await timeToFirstPage(() => startTabyard(home), url)
          // The next round must launch Chrome and open a tab, as the bare server does.
          for (const { id } of (await host.state()).tabs) await host.post(`tabs/${id}/close`)
          await host.post('sessions/bench-0/stop')
          return time
        },
        bare: () => timeToFirstPage(() => startBare(home), url),
      })
      printRatio('start until the first `browser_navigate` returns, host running', 0.8, tabyard, bare)
    }),

  /** Both sides start from a template, and open a page of one site. Only one template has logins, also for that site. */
  'mcp-logins': ({ home, site }) =>
    withHost(home, {}, async (host) => {
      const url = site.page(STILL)
      const localStorage = Array.from({ length: 10 }, (_, n) => ({ name: `item ${n}`, value: 'x'.repeat(500) }))
      const origins = [site.url, ...Array.from({ length: 199 }, (_, n) => `https://s${n}.test`)]
      const states = {
        full: { origins: origins.map((origin) => ({ origin, localStorage })) },
        // A template cannot be empty.
        empty: { cookies: [{ name: 'a', value: 'b', domain: 'unused.test' }] },
      }
      for (const [name, state] of Object.entries(states)) {
        writeFileSync(join(home, `${name}.json`), JSON.stringify(state))
        await host.post('templates', { name, from: join(home, `${name}.json`) })
      }
      // Keeps the shared Chrome running, as other agents would.
      await (await host.raw('other')).open()
      for (const [mode, flags] of Object.entries({ 'its own Chrome': [], '`--light`': ['--light'] })) {
        const sample = (template) => async () => {
          const agent = await startTabyard(home, 0, ['--template', template, ...flags])
          const first = await timed(() => agent.open(url))
          await host.control.request('PATCH', '/api/settings', { parkAfterMinutes: 0.001 })
          await allParked(host)
          await host.control.request('PATCH', '/api/settings', { parkAfterMinutes: 0 })
          const wake = await timed(agent.snapshot)
          await agent.close()
          await host.control.request('DELETE', '/api/sessions/bench-0')
          return { first, wake }
        }
        const { full, empty } = await interleave(7, { full: sample('full'), empty: sample('empty') })
        printRatio(
          `first call with 200 origins of local storage, against none: ${mode}`,
          2,
          ...pick('first', full, empty),
        )
        printRatio(`a wake with them: ${mode}`, 2, ...pick('wake', full, empty))
      }
    }),

  'mcp-call': ({ home, site }) =>
    withHost(home, {}, async (host) => {
      const cleanUps = []
      const endpoint = await startBareRelay('forwarder.mjs', cleanUps)
      const agents = [
        await startTabyard(home),
        await startBare(home),
        await startAgent(home, [join(__dirname, 'stdio-forwarder.mjs'), BARE, '--cdp-endpoint', endpoint]),
      ]
      for (const agent of agents) await agent.open(site.page(STILL))
      const { tabyard, bare, forwarded } = await interleave(15, {
        tabyard: () => snapshots(30, agents[0], host),
        bare: () => snapshots(30, agents[1]),
        forwarded: () => snapshots(30, agents[2]),
      })
      printRatio('a warm `browser_snapshot`', 1.35, ...pick('ms', tabyard, bare))
      printRatio('… against the bare server behind two bare forwarders', null, ...pick('ms', tabyard, forwarded))
      printParts('CPU', ...pick('cpu', tabyard, bare))

      // Both calls follow the same pause, since any call after one is slower.
      const afterPause = (restAfterSeconds) => async () => {
        await host.control.request('PATCH', '/api/settings', { restAfterSeconds })
        await delay(1000)
        await until(host, ({ tabs }) => tabs[0].resting === restAfterSeconds > 0)
        return snapshots(1, agents[0], host)
      }
      const { resting, warm } = await interleave(15, { resting: afterPause(0.3), warm: afterPause(0) })
      printRatio('a call that wakes a resting session, against a warm one', 1.3, ...pick('ms', resting, warm))
      printParts('CPU', ...pick('cpu', resting, warm))
      await Promise.all(agents.map((agent) => agent.close()))
      for (const cleanUp of cleanUps) await cleanUp()
    }),

  'mcp-changes': ({ home, site }) =>
    withHost(home, {}, async () => {
      const agents = [await startTabyard(home), await startBare(home)]
      for (const agent of agents) await agent.open(site.page(LARGE))
      const [tabyard, bare] = agents
      const click = (agent) => () => timed(() => agent.call('browser_click', { target: '#next' }))
      const clicks = await interleave(11, { tabyard: click(tabyard), bare: click(bare) })
      printRatio('a click on a page of 5,000 nodes, with its changes', 1.1, clicks.tabyard, clicks.bare)

      let typed = 0
      const type = (agent) => agent.call('browser_type', { target: '#field', text: String(typed++) })
      const typing = await interleave(11, {
        tabyard: () => timed(() => type(tabyard)),
        blind: () => timed(() => type(bare)),
        looking: () => timed(() => type(bare).then(bare.snapshot)),
      })
      printRatio('typing there, where the bare server takes no snapshot', 1.1, typing.tabyard, typing.blind)
      printRatio('… against typing and then a snapshot', null, typing.tabyard, typing.looking)
      await Promise.all(agents.map((agent) => agent.close()))
    }),

  async 'mcp-hook'({ home }) {
    const input = JSON.stringify({
      hook_event_name: 'PreToolUse',
      session_id: 'chat',
      tool_use_id: 'call',
      agent_id: 'a',
    })
    const node =
      (...args) =>
      () =>
        timed(() => spawnSync(process.execPath, args, { input, env: cliEnv(home) }))
    writeFileSync(join(home, 'empty.js'), '')
    const { hook, empty } = await interleave(31, { hook: node(CLI, 'hook'), empty: node(join(home, 'empty.js')) })
    printRatio("the hook before each call, against Node's own start", null, hook, empty)
  },

  'mcp-wake': ({ home, site }) =>
    withHost(home, { parkAfterMinutes: 0.01 }, async (host) => {
      const url = site.page(STILL)
      const agent = await startTabyard(home)
      await agent.open(url)
      await allParked(host)
      const { tabyard, bare } = await interleave(9, {
        tabyard: () => timed(agent.snapshot).finally(() => allParked(host)),
        bare: () => timeToFirstPage(() => startBare(home), url),
      })
      printRatio(
        "a call that wakes a parked session, against the bare server's start and first page",
        1.2,
        tabyard,
        bare,
      )
      await agent.close()
    }),

  async 'mcp-cpu'({ home, site }) {
    const url = site.page(SPINNER)
    const spin = (start, folder, ...others) =>
      withAgents(
        1,
        () => start(folder),
        async ([agent]) => {
          await agent.open(url)
          await delay(CPU.settleMs)
          return repeat(3, () => cpuPercent(agent, ...others))
        },
      )
    const inTabyard = (name, settings) => {
      const folder = join(home, name)
      mkdirSync(folder)
      return withHost(folder, settings, (host) => spin(startTabyard, folder, host))
    }
    // All three run at once, which leaves most of two cores idle.
    const [awake, resting, bare] = await Promise.all([
      inTabyard('awake', {}),
      inTabyard('resting', { restAfterSeconds: 0.5 }),
      spin(startBare, home),
    ])
    printRatio('CPU of an awake session on an animated page', 1.2, awake, bare, '%')
    printRatio('CPU of a resting session on that page', 0.05, resting, bare, '%')
  },

  async 'mcp-memory'({ home, site }) {
    const url = site.page(STILL)
    const alone = (start) =>
      withAgents(
        1,
        () => start(home),
        ([{ pid }]) => delay(1000).then(() => pssMb([pid])),
      )
    const unused = await withHost(home, {}, () =>
      interleave(3, { tabyard: () => alone(startTabyard), bare: () => alone(startBare) }),
    )
    printRatio('memory of one MCP process that never browsed', 0.4, unused.tabyard, unused.bare, 'MB')

    const five = (start, measure) =>
      withAgents(
        5,
        (n) => start(home, n),
        async (agents) => {
          for (const agent of agents) await agent.open(url)
          return measure(agents)
        },
      )
    const { parked, subagents, bare } = await interleave(
      2,
      {
        parked: () =>
          withHost(home, { parkAfterMinutes: 0.02 }, (host) =>
            five(startTabyard, (agents) => allParked(host).then(() => settledMb(host, ...agents))),
          ),
        subagents: () =>
          withHost(home, {}, (host) =>
            withAgents(
              1,
              () => startTabyard(home),
              async ([agent]) => {
                await repeat(5, (n) => agent.open(url, { 'tabyard/agent': `subagent-${n}` }))
                return settledMb(host, agent)
              },
            ),
          ),
        bare: () => five(startBare, (agents) => settledMb(...agents)),
      },
      AFRESH,
    )
    printRatio('memory of five parked sessions, against five idle bare servers', 0.15, parked, bare, 'MB')
    printRatio('memory of five subagents with a page each, against five bare servers', 0.5, subagents, bare, 'MB')
  },

  async 'mcp-long-run'({ home, site }) {
    const url = site.page(STILL)
    const run = (start, ...others) =>
      withAgents(
        1,
        () => start(home),
        async ([agent]) => {
          await repeat(2000, (n) => (n % 50 === 0 ? agent.open(url) : agent.snapshot()))
          const mb = await settledMb(agent, ...others)
          return { mb, parts: byKind(everyProcess(agent, ...others), (pid) => pssMb([pid])) }
        },
      )
    const { tabyard, bare } = await interleave(
      2,
      {
        tabyard: () => withHost(home, {}, (host) => run(startTabyard, host)),
        bare: () => run(startBare),
      },
      AFRESH,
    )
    printRatio('memory after 2,000 calls', 1.1, ...pick('mb', tabyard, bare), 'MB')
    printParts('memory', ...pick('parts', tabyard, bare), 'MB')
  },
}
