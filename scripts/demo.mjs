// Shows Tabyard at work: three scripted agents on a local site, in the host that runs or in one started for them.
import { spawn } from 'node:child_process'
import { ensureDesktop, fail, say, setUp, source } from './setup/index.mjs'

await setUp()
// These need the libraries that the set-up installs.
const { startAgents } = await import('./demo/agents.mjs')
const { startDemoSite } = await import('./demo/site.mjs')
const { findHost } = await source('electron/client/control-client.ts')
const { resolveHome } = await source('electron/system/home.ts')
const { startHost } = await import('../out/main/library.js')

const home = resolveHome()
const own = (await findHost(home))
  ? null
  : await startHost({ home, headless: true }).catch((error) => fail(error.message))
const host = await findHost(home)
const { agentToken } = await host.request('GET', '/api/host')
const query = new URLSearchParams({ browser: 'shared', offers: 'none', ...(agentToken && { token: agentToken }) })
const site = await startDemoSite()

const { desktop } = await ensureDesktop()
const { ELECTRON_RUN_AS_NODE, ...env } = process.env
let app

try {
  const interrupted = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))
  const agents = await startAgents((name) => `${host.url.replace('http', 'ws')}/cdp/${name}?${query}`, site.url)
  app = desktop && spawn(desktop.command, desktop.args, { stdio: 'ignore', env })
  say(`Three agents are at work: ${agents.names.join(', ')}.`)
  if (!app) say(`Watch them at ${await host.dashboardUrl()}`)
  say(
    'Open a tile, take it over, or drag it to another agent. One of them will ask for your help. Ctrl+C ends the demo.',
  )
  await Promise.race([interrupted, agents.ended])
} catch (error) {
  console.error(error.message)
  process.exitCode = 1
}

// By address, since the person may have handed some of them on.
const { tabs } = await host.request('GET', '/api/state').catch(() => ({ tabs: [] }))
await Promise.allSettled(
  tabs
    .filter(({ url }) => url.startsWith(`${site.url}/`))
    .map(({ id }) => host.request('POST', `/api/tabs/${id}/close`)),
)
app?.kill()
await own?.close()
process.exit()
