import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import puppeteer from 'puppeteer-core'
import { ControlClient } from '../../electron/client/control-client'
import { startHostWithParts } from '../../electron/host/start-host'
import { RawClient } from './raw-client'

export function makeHome(settings = undefined) {
  const home = mkdtempSync(join(tmpdir(), 'tabyard-'))
  if (settings) writeFileSync(join(home, 'config.json'), JSON.stringify(settings))
  return home
}

export function removeHome(home) {
  rmSync(home, { recursive: true, force: true, maxRetries: 5 })
}

/** The ways in to a host at this URL: its control API, and clients of each kind. */
export function doorsOf({ url, token }) {
  const control = new ControlClient({ url, token })
  const cdp = (id) => `${url.replace('http', 'ws')}/cdp/${id}`
  const state = () => control.request('GET', '/api/state')
  return {
    url,
    token,
    control,
    /** `id` may carry a query, such as `a?isolate=1`. */
    cdp,
    state,
    tab: async (id) => (await state()).tabs.find((tab) => tab.id === id),
    post: (path, body = undefined) => control.request('POST', `/api/${path}`, body),
    raw: (id) => RawClient.connect(cdp(id)),
    playwright: (id) => chromium.connectOverCDP(cdp(id)),
    puppeteer: (id) => puppeteer.connect({ browserWSEndpoint: cdp(id) }),
  }
}

/** A headless host in this process, on a free port. `close` leaves its home, for a restart. */
export async function startYard(home, options = {}) {
  const { host, parts } = await startHostWithParts({ home, port: 0, headless: true, ...options })
  return { ...doorsOf(host), home, host, parts, close: host.close }
}

/** The CDP target id of a Playwright page, which is its tab's id. */
export async function tabIdOf(page) {
  const session = await page.context().newCDPSession(page)
  const { targetInfo } = await session.send('Target.getTargetInfo')
  await session.detach()
  return targetInfo.targetId
}
