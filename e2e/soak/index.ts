// `npm run soak [-- cycles [chrome]]`: 20 agents connect, open, stream, hand off and close, and then all must be as it began.
import { deepStrictEqual, ok, strictEqual } from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { getHeapCodeStatistics } from 'node:v8'
import { expect } from '@playwright/test'
import { coloredPage, COLORS, watchTab } from '../support/frames'
import { startSite } from '../support/site'
import { makeHome, removeHome, startYard } from '../support/yard'

const AGENTS = 20
const WARM_UP_CYCLES = 200
const HEAP_SLACK_MB = 3
const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }

/** Every message must be of a session that this client was given, and about this cycle's tab. */
function checkHeardOnly(client, tab, word) {
  const sessions = new Set(client.events('Target.attachedToTarget').map(({ sessionId }) => sessionId))
  for (const { sessionId, method, params } of client.messages) {
    ok(sessionId === undefined || sessions.has(sessionId), `a message of a foreign session: ${method}`)
    strictEqual(params?.targetInfo?.targetId ?? params?.targetId ?? tab, tab)
    if (method === 'Runtime.consoleAPICalled') strictEqual(params.args[0].value, word)
  }
}

async function cycle(yard, pages, agent, n) {
  const options = n % 10 === 0 ? 'isolate=1' : 'offers=none'
  const clients = await Promise.all([yard.raw(`agent-${agent}?${options}`), yard.raw(`heir-${n}?offers=none`)])
  const [opener, heir] = clients
  await Promise.all(clients.map((client) => client.send('Target.setAutoAttach', AUTO_ATTACH)))
  const speak = async (client) => {
    const { sessionId } = await client.event('Target.attachedToTarget')
    await client.send('Runtime.enable', {}, sessionId)
    await client.evaluate(`console.log('cycle ${n}')`, sessionId)
  }
  const { targetId } = await opener.send('Target.createTarget', { url: pages[agent] })
  await speak(opener)

  const viewer = watchTab(yard, targetId)
  await expect.poll(viewer.color, { timeout: 120_000 }).toBe(COLORS[agent])
  await yard.post(`tabs/${targetId}/assign`, { owner: `heir-${n}` })
  await speak(heir)
  // Half of the streams end with their tab.
  if (n % 2) await viewer.close()
  await heir.send('Target.closeTarget', { targetId })
  await heir.event('Target.detachedFromTarget')
  await Promise.all([viewer.closed, ...clients.map((client) => client.close())])

  for (const client of clients) checkHeardOnly(client, targetId, `cycle ${n}`)
  deepStrictEqual(
    viewer.colors().filter((color) => COLORS.slice(0, AGENTS).includes(color)),
    [COLORS[agent]],
  )
}

async function takeStock(yard, site) {
  const { store, openBrowsers, relay } = yard.parts
  await yard.post('gc', { force: true })
  for (const { id } of store.state.contexts.values()) await relay.contexts.dispose(id)
  // The site lives in this process too.
  site.server.closeAllConnections()
  // Long enough for sockets to close and for batched writes to flush.
  await delay(3000)
  const browser = openBrowsers.browsersById.get('shared')
  const { targetInfos } = await browser.root.send('Target.getTargets', { filter: [{}] })
  const listeners = [openBrowsers, relay, relay.traffic, browser, browser.root, browser.connection]
  const counts = {
    descriptors: readdirSync('/dev/fd').length,
    timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
    listeners: listeners.reduce((sum, emitter) => sum + emitter.listenerCount, 0),
    chromeTargets: targetInfos.length,
    cdpSessions:
      browser.root.children.size +
      [...relay.virtualBrowsersByClient.values()].reduce((sum, { channelsById }) => sum + channelsById.size, 0),
    mappings: browser.targetsById.size + browser.tabsByFrame.size,
    stateRows: Object.values(store.state).reduce((sum, table) => sum + (table.size ?? 0), 0),
  }
  return { counts, ...memory() }
}

/** V8 goes on optimising for thousands of cycles, and keeps that code on the heap. It is no leak, so it is counted apart. */
function memory() {
  gc()
  const code = getHeapCodeStatistics()
  const codeMb = (code.code_and_metadata_size + code.bytecode_and_metadata_size) / 2 ** 20
  return { codeMb, heapMb: process.memoryUsage().heapUsed / 2 ** 20 - codeMb }
}

async function main(cycles, chrome) {
  // The host is what is soaked: this spares Chrome a large picture in each cycle.
  const home = makeHome({ chrome, extraChromeArgs: ['--window-size=500,300'] })
  const [yard, site] = await Promise.all([startYard(home), startSite()])
  const pages = COLORS.slice(0, AGENTS).map((color) => site.page(coloredPage(color)))
  let done = 0
  const runUpTo = (last) =>
    Promise.all(
      pages.map(async (_, agent) => {
        while (done < last) {
          const n = ++done
          await cycle(yard, pages, agent, n)
          if (n % 250 !== 0) continue
          const { codeMb, heapMb } = memory()
          const seconds = Math.round(performance.now() / 1000)
          console.log(
            `${n} cycles, ${seconds} s, ${codeMb.toFixed(2)} MB of code, ${heapMb.toFixed(2)} MB of other heap`,
          )
        }
      }),
    )
  try {
    await runUpTo(WARM_UP_CYCLES)
    const before = await takeStock(yard, site)
    await runUpTo(WARM_UP_CYCLES + cycles)
    const after = await takeStock(yard, site)
    const row = ({ counts, heapMb, codeMb }) => ({ ...counts, heapMb: +heapMb.toFixed(1), codeMb: +codeMb.toFixed(1) })
    console.table({ before: row(before), after: row(after) })
    for (const [name, count] of Object.entries(after.counts))
      ok(count <= before.counts[name], `There are more ${name}.`)
    ok(after.heapMb < before.heapMb + HEAP_SLACK_MB, 'The heap has grown.')
    console.log(`${cycles} cycles: nothing reached the wrong owner, and nothing was left behind.`)
  } finally {
    site.close()
    await yard.close()
    removeHome(home)
  }
}

main(Number(process.argv[2] ?? 5000), process.argv[3]).catch((error) => {
  console.error(error)
  process.exit(1)
})
