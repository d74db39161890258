// A tool call that meets a pause or a take-over.
import { expect, test } from '../support/mcp'

const COUNTER = `<title>0</title><button onclick="document.title++">Add</button>`
const CLICK = ['browser_click', { target: 'button' }]

/** Starts a call, and resolves once it reports that it waits. */
function startWaiting(agent, name, input) {
  const aborter = new AbortController()
  return new Promise((resolve) => {
    const onprogress = ({ message }) => resolve({ result, message, cancel: () => aborter.abort() })
    const result = agent.attempt(name, input, { onprogress, signal: aborter.signal }).catch(() => 'cancelled')
  })
}

test('a call waits for the person, and one that was cancelled or answered never acts', async ({ yard, site, mcp }) => {
  const agent = await mcp(['--key', 'k', '--timeout-action', '1500'], { program: 'opencode' })
  await agent.open(site.page(COUNTER))
  const clicks = () => agent.evaluate('Number(document.title)')

  await yard.post('owners/k/pause')
  const cancelled = await startWaiting(agent, ...CLICK)
  expect(cancelled.message).toContain('A person has paused k')
  cancelled.cancel()
  const patient = await startWaiting(agent, ...CLICK)
  await yard.post('owners/k/resume')
  expect([await cancelled.result, (await patient.result).isError, await clicks()]).toEqual(['cancelled', false, 1])

  await test.step('the pause begins in the middle of a call, which times out', async () => {
    site.route('/pause', (_, response) => yard.post('owners/k/pause').then(() => response.end()))
    const code = `async (page) => {
      await page.request.get('${site.url}/pause')
      await page.locator('button').evaluate(() => {}, null, { timeout: 1 }).catch(() => {})
      void page.keyboard.press('x').catch(() => {})
      await page.locator('button').click({ timeout: 300 })
    }`
    await agent.evaluate(`void addEventListener('keydown', () => document.title++)`)
    const runCode = agent.tools.find(({ name }) => name.startsWith('browser_run_code')).name
    expect(await agent.attempt(runCode, { code })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/paused k[^]*Call the same tool again/),
    })
    await yard.post('owners/k/resume')
    expect(await clicks()).toBe(1)
  })

  await test.step('a call is cancelled while it waits for its button', async () => {
    const [{ id }] = (await yard.state()).tabs
    const setDisabled = (value) =>
      yard.parts.openBrowsers
        .tab(id)
        .session.send('Runtime.evaluate', { expression: `document.querySelector('button').disabled = ${value}` })
    await setDisabled(true)
    const aborter = new AbortController()
    const running = new Promise((resolve) => yard.parts.relay.on('command', resolve))
    const result = agent.attempt(...CLICK, { signal: aborter.signal }).catch(() => 'cancelled')
    await running
    aborter.abort()
    await agent.client.ping()
    await setDisabled(false)
    expect([await result, await clicks()]).toEqual(['cancelled', 1])
  })

  await yard.control.request('PATCH', '/api/settings', { holdTimeoutMs: 50 })
  await yard.post('pause-all')
  expect(await agent.attempt(...CLICK)).toMatchObject({
    isError: true,
    text: expect.stringMatching(/did nothing.*Call the same tool again/),
  })
  await yard.post('resume-all')
  expect(await clicks()).toBe(1)
})

test('after a take-over a waiting call acts only on the page that it was meant for', async ({ yard, site, mcp }) => {
  const agent = await mcp(['--key', 'k'])
  await agent.open(site.page(COUNTER))
  const [{ id }] = (await yard.state()).tabs

  await yard.post(`tabs/${id}/take-over`)
  const samePage = await startWaiting(agent, ...CLICK)
  await yard.post(`tabs/${id}/hand-back`)
  expect(await samePage.result).toEqual({ isError: false, text: expect.stringContaining('A person had your tab') })

  await yard.post(`tabs/${id}/take-over`)
  const click = await startWaiting(agent, ...CLICK)
  const [queued, snapshot] = [agent.attempt(...CLICK), agent.attempt('browser_snapshot')]
  await agent.client.ping()
  const url = site.page(COUNTER)
  await yard.parts.openBrowsers.tab(id).session.send('Page.navigate', { url })
  await expect.poll(async () => (await yard.tab(id)).url).toBe(url)
  await yard.post(`tabs/${id}/hand-back`)
  for (const result of [click.result, queued])
    expect(await result).toEqual({ isError: true, text: expect.stringContaining('Nothing was done') })
  expect(await snapshot).toEqual({ isError: false, text: expect.stringContaining('Page Title: 0') })
  expect(await agent.call(...CLICK)).toContain('Page Title: 1')
})
