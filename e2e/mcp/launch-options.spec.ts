// The server's options that say how its browser is launched.
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { packageRoot } from '../../electron/system/package'
import { expect, test } from '../support/mcp'

const manifest = createRequire(join(packageRoot, 'package.json')).resolve('@playwright/mcp/package.json')
const BARE = { server: [join(dirname(manifest), 'cli.js')] }
const SIGN_IN = `[(document.cookie = 'user=ann; max-age=3600'), (localStorage.token = 'secret')]`
const LOGINS = `[document.cookie.split('; ').sort().join(), localStorage.token ?? null]`

for (const mode of [[], ['--light']]) {
  test(`--isolated ${mode}: browser_close signs out, as in the bare server`, async ({ yard, home, mcp, site }) => {
    const state = join(home, 'state.json')
    const cookie = { name: 'seed', value: '1', domain: '127.0.0.1', path: '/', expires: -1, sameSite: 'Lax' }
    writeFileSync(state, JSON.stringify({ cookies: [{ ...cookie, httpOnly: false, secure: false }], origins: [] }))
    const flags = ['--isolated', '--storage-state', state]
    const bare = await mcp([...flags, '--headless', '--no-sandbox', '--executable-path', findChrome({})], BARE)
    const tabyard = await mcp([...flags, ...mode])
    for (const agent of [bare, tabyard]) {
      await agent.open(site.url)
      await agent.evaluate(SIGN_IN)
      expect(await agent.evaluate(LOGINS)).toEqual(['seed=1,user=ann', 'secret'])
      await agent.call('browser_close')
      expect(await agent.open(site.url)).toMatch(/^### Ran/)
      expect(await agent.evaluate(LOGINS)).toEqual(['seed=1', null])
    }
    await tabyard.close()
    await expect.poll(async () => (await yard.state()).sessions).toEqual([])
  })
}

test("--isolated leaves a lasting session's logins alone, and another agent's too", async ({ yard, mcp, site }) => {
  const lasting = await mcp(['--key', 'k'])
  await lasting.open(site.url)
  await lasting.evaluate(SIGN_IN)
  await yard.post('templates', { name: 'work', from: 'k' })
  await yard.control.request('PATCH', '/api/settings', { defaultTemplate: 'work' })

  const agent = await mcp(['--key', 'k', '--isolated'])
  await agent.open(site.url)
  expect(await agent.evaluate(LOGINS)).toEqual(['', null])
  await agent.evaluate(SIGN_IN)
  const subagent = agent.as({ 'tabyard/agent': 'sub' })
  await subagent.open(site.url)
  expect(await subagent.call('browser_close')).toContain('You are still signed in: this session has 1 tab')
  expect(await agent.evaluate(LOGINS)).toEqual(['user=ann', 'secret'])
  await agent.call('browser_close')
  expect(await lasting.evaluate(LOGINS)).toEqual(['user=ann', 'secret'])
})

test("the program, its flags, the name, the colour and the idle time are the session's own", async ({
  yard,
  home,
  mcp,
  site,
}) => {
  const [program, log, config] = ['chrome.sh', 'args', 'server.json'].map((name) => join(home, name))
  writeFileSync(program, `#!/bin/sh\necho "$@" > '${log}'\nexec '${findChrome({})}' "$@"\n`)
  chmodSync(program, 0o755)
  writeFileSync(config, JSON.stringify({ browser: { launchOptions: { args: ['--user-agent=Chosen'] } } }))
  const other = await mcp(['--key', 'other'])
  await other.open(site.url)
  expect(existsSync(log)).toBe(false)

  const launch = ['--executable-path', program, '--no-sandbox', '--config', config]
  const look = ['--session-name', 'Checkout', '--session-color', 'red', '--idle-timeout', '500']
  const agent = await mcp(['--key', 'k', ...launch, ...look])
  await agent.open(site.url)
  expect([await agent.evaluate('navigator.userAgent'), agent.stderr]).toEqual(['Chosen', ''])
  expect(readFileSync(log, 'utf8')).toContain('--no-sandbox')
  await expect
    .poll(async () => (await yard.state()).sessions)
    .toMatchObject([
      { key: 'other', parked: false },
      { key: 'k', name: 'Checkout', color: '#d43636', parked: true },
    ])

  const late = await mcp(['--key', 'other', ...launch])
  expect(await late.open(site.url)).toContain('apply after `tabyard stop other`')
  await expect((await mcp(['--browser', 'chrome-canary'])).open(site.url)).rejects.toThrow('chrome-canary')
})

test('a page sees only the differences from the bare server that docs/limits.md lists', async ({
  yard: _yard,
  home,
  mcp,
  site,
}) => {
  const frame = site.page(
    `<script>let seen = 'denied'; try { seen = localStorage.token ?? null } finally { parent.postMessage(seen, '*') }</script>`,
    { crossSite: true },
  )
  const page = site.page(`<script>seen = new Promise((resolve) => (onmessage = ({ data }) => resolve(data)))</script>
    <iframe src="${frame}" style="height: 3000px"></iframe>`)
  const probe = `seen.then((frameStorage) => {
    for (let step = 1; step <= 300; step++) history.replaceState(step, '')
    return {
      frameStorage,
      isHistoryThrottled: history.state < 300,
      hasScrollbar: document.documentElement.clientWidth < innerWidth,
      hasWebGl: document.createElement('canvas').getContext('webgl') !== null,
      size: [innerWidth, innerHeight, devicePixelRatio],
      screen: [screen.width, screen.height],
      navigator: [navigator.userAgent, navigator.webdriver, navigator.languages, navigator.plugins.length],
      focus: [document.visibilityState, document.hasFocus()],
      media: ['hover: hover', 'prefers-color-scheme: dark', 'prefers-reduced-motion'].map((query) => matchMedia('(' + query + ')').matches),
    }
  })`
  const seenBy = async (agent) => {
    await agent.open(site.crossSiteUrl)
    await agent.evaluate(SIGN_IN)
    await agent.open(page)
    return agent.evaluate(probe)
  }
  const bare = await seenBy(
    await mcp(
      ['--user-data-dir', join(home, 'bare'), '--headless', '--no-sandbox', '--executable-path', findChrome({})],
      BARE,
    ),
  )
  // Without partitions, the frame has its site's own storage, or none where third-party cookies are blocked.
  expect(bare).toMatchObject({
    frameStorage: expect.stringMatching(/^(secret|denied)$/),
    isHistoryThrottled: false,
    hasScrollbar: false,
  })
  expect(await seenBy(await mcp([]))).toEqual({
    ...bare,
    frameStorage: null,
    isHistoryThrottled: true,
    hasScrollbar: true,
  })
})
