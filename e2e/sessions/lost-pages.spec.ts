// A page that does not come back is named, and nothing of it is lost.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { profileFolder } from '../../electron/sessions/folders'
import { expect, test } from '../support/mcp'
import { sessionIn } from './accounts'

/** As under React, the default follows the value. */
const FORM = '<title>Form</title><input oninput="defaultValue = value"><button>Send</button>'
const TEXT = 'document.querySelector("input")?.value ?? null'

const flagsOf = (mode) => ['--key', 'k', ...(mode === 'chrome' ? [] : [`--${mode}`])]

async function typeInto(agent, url) {
  await agent.open(url)
  await agent.call('browser_run_code_unsafe', {
    code: `async (page) => { await page.fill('input', 'my draft'); await page.click('button') }`,
  })
}

for (const mode of ['chrome', 'light', 'shared']) {
  test(`a ${mode} session's page whose server is down is named, and gets its text when it loads`, async ({
    yard,
    site,
    mcp,
    cli,
  }) => {
    const url = site.page(FORM)
    const agent = await mcp(flagsOf(mode))
    await typeInto(agent, url)
    await yard.post('sessions/k/stop')
    site.close()
    const { stdout, stderr } = await cli('start', 'k')
    const failure = `The tab at "${url}" did not load: net::ERR_CONNECTION_REFUSED. The saved text of 1 field is kept`
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('not all of it came back'),
      expect.stringContaining(failure),
    ])
    const told = await agent.call('browser_tabs', { action: 'list' })
    expect(told).toContain(failure)
    expect(told).not.toContain('with their scroll positions and form text')

    // Through another stop, and a sign-in on the way.
    await yard.post('sessions/k/stop')
    await once(site.server.listen(Number(new URL(url).port), '127.0.0.1'), 'listening')
    site.route(new URL(url).pathname, (_, response) => response.writeHead(302, { location: '/login' }).end())
    expect(await agent.call('browser_tabs', { action: 'list' })).toContain('was sent to another page')
    await yard.post('sessions/k/stop')
    site.file(new URL(url).pathname, 'text/html', FORM)
    await agent.open(url)
    await expect.poll(() => agent.evaluate(TEXT)).toBe('my draft')
    await yard.post('sessions/k/stop')
    expect(await agent.evaluate(TEXT)).toBe('my draft')
  })
}

test('a page that shows a dialog as it comes back holds up no tab, and is named', async ({ yard, site, mcp }) => {
  const agent = await mcp(flagsOf('chrome'))
  await typeInto(agent, site.page(FORM))
  await agent.call('browser_tabs', { action: 'new' })
  await typeInto(
    agent,
    site.page(`${FORM}<script>if (sessionStorage.seen++) alert('Expired'); else sessionStorage.seen = 1</script>`),
  )
  await yard.post('sessions/k/stop')
  expect(await agent.call('browser_snapshot')).toMatch(
    /the dialog "Expired" as it loaded, which was dismissed[^]*my draft/,
  )
  await agent.call('browser_tabs', { action: 'select', index: 0 })
  expect(await agent.evaluate(TEXT)).toBe('my draft')
})

test("a page's sessionStorage goes to no other site that its tab visits as it comes back", async ({
  yard,
  site,
  mcp,
}) => {
  const agent = await mcp(flagsOf('chrome'))
  await agent.open(site.page(`<script>sessionStorage.token = 'secret'</script>`))
  await yard.post('sessions/k/stop')
  let hasStrayed = false
  yard.parts.openBrowsers.on('tab-opened', ({ session }) => {
    const send = session.send.bind(session)
    session.send = async (method, params, ...rest) => {
      if (params?.expression?.includes('secret')) {
        await send('Page.navigate', { url: site.crossSiteUrl })
        hasStrayed = true
      }
      return send(method, params, ...rest)
    }
  })
  await agent.open(site.page('', { crossSite: true }))
  expect(hasStrayed).toBe(true)
  expect(await agent.evaluate('Object.keys(sessionStorage)')).toEqual([])
})

for (const mode of ['chrome', 'light']) {
  test(`a ${mode} session's text outlives a crash of its Chrome, of its host, and of a wake`, async ({
    home,
    site,
    serve,
    mcp,
  }) => {
    let host = await serve()
    const url = site.page(FORM)
    const agent = await mcp(flagsOf(mode))
    await typeInto(agent, url)
    await expect(() =>
      expect(readFileSync(join(profileFolder(home, 'k'), 'pages.json'), 'utf8')).toContain('my draft'),
    ).toPass()
    process.kill((await sessionIn(host, 'k')).pid, 'SIGKILL')
    await expect.poll(() => sessionIn(host, 'k')).toMatchObject({ status: 'stopped' })

    const asked = new Promise((resolve) => site.route(new URL(url).pathname, resolve))
    host.post('sessions/k/start').catch(() => {})
    await asked
    const { port } = new URL(host.url)
    process.kill(agent.pid, 'SIGSTOP')
    await host.stop('SIGKILL')
    site.file(new URL(url).pathname, 'text/html', FORM)
    host = await serve(['--headless', '--port', port]).finally(() => process.kill(agent.pid, 'SIGCONT'))
    expect(await agent.evaluate(TEXT)).toBe('my draft')
  })
}
