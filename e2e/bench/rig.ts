// What the measures run on.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { WebSocket } from 'ws'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { startServe } from '../support/cli'
import { chromeArgs, startPlainChrome } from '../support/plain-chrome'
import { RawClient } from '../support/raw-client'
import { startSite } from '../support/site'
import { makeHome, removeHome } from '../support/yard'

/** Chrome's own port compresses every reply for a client that offers it, and Tabyard does not. That would slow the baseline alone. */
const UNCOMPRESSED = { perMessageDeflate: false }

/** A RawClient that keeps no messages, so that it costs the same on its last call as on its first. */
export async function leanClient(url) {
  const client = await RawClient.connect(url, UNCOMPRESSED)
  return client.on('message', () => queueMicrotask(() => (client.messages.length = 0)))
}

/** `connectOverCDP` without compression, which Playwright has no option for. */
export async function connectPlaywright(url) {
  const ws = new WebSocket(url, { ...UNCOMPRESSED, maxPayload: 0, allowSynchronousEvents: false })
  await once(ws, 'open')
  const transport = { send: (message) => ws.send(JSON.stringify(message)), close: () => ws.close() }
  ws.on('message', (data) => transport.onmessage?.(JSON.parse(data))).on('close', () => transport.onclose?.())
  return chromium.connectOverCDP(transport)
}

/** Runs one of this folder's scripts until `stop`, and gives the first line that it prints. */
export async function startScript(name, args) {
  const child = spawn(process.execPath, [join(__dirname, name), ...args], { stdio: ['pipe', 'pipe', 'inherit'] })
  const exited = once(child, 'exit')
  const [line] = await once(child.stdout, 'data')
  return { line: String(line).trim(), stop: () => (child.stdin.end(), exited) }
}

/** Runs a script that starts a Chromium and relays to it, and gives its URL. */
export async function startBareRelay(script, cleanUps, ...args) {
  const profile = makeHome()
  const { line, stop } = await startScript(script, [...args, findChrome({}), ...chromeArgs(profile)])
  cleanUps.push(() => stop().then(() => removeHome(profile)))
  return line
}

/** A real `tabyard serve` and a plain Chromium, both new for each measure. */
export async function withRig(measure) {
  const home = makeHome()
  const [host, plain, site] = await Promise.all([startServe(home), startPlainChrome(), startSite()])
  const cleanUps = [() => removeHome(home), () => host.stop(), () => plain.close(), () => site.close()]
  const forwarder = () => startBareRelay('forwarder.mjs', cleanUps)
  const bareExtension = () => {
    const folder = makeHome()
    cleanUps.push(() => removeHome(folder))
    return startBareRelay('bare-extension.mjs', cleanUps, folder)
  }
  try {
    await measure({ home, host, plain, site, forwarder, bareExtension })
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp()
  }
}

/** A home and a site, for a measure that starts its own hosts and Chromes. */
export async function withBareRig(measure) {
  const [home, site] = [makeHome(), await startSite()]
  await measure({ home, site }).finally(() => (site.close(), removeHome(home)))
}
