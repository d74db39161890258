// What an agent meets while a person has its tab, has paused it, or is asked for help.
import { chromium } from 'playwright-core'
import { sessionUrl } from '../sessions/accounts'
import { expect, test } from '../support/fixtures'
import { RawClient } from '../support/raw-client'
import { tabIdOf } from '../support/yard'

/** Commands are handled in order, so once this is answered the ones before it have met the gate. */
const caughtUp = (client) => client.send('Target.detachFromTarget', { sessionId: 'none' }).catch(() => {})

const titlesOf = (pages) => Promise.all(pages.map((page) => page.title()))

test('commands wait during a take-over and then run in order; other tabs carry on', async ({ yard }) => {
  const agent = await yard.raw('agent')
  const [held, free] = [await agent.open(), await agent.open()]
  await yard.post(`tabs/${held.targetId}/take-over`)
  const waiting = Promise.all([1, 2, 3].map((n) => agent.evaluate(`window.log += ${n}`, held.sessionId)))
  expect(await agent.evaluate('7', free.sessionId)).toBe(7)
  await yard.parts.openBrowsers
    .tab(held.targetId)
    .session.send('Runtime.evaluate', { expression: 'window.log = "person "' })
  await yard.post(`tabs/${held.targetId}/hand-back`)
  expect(await waiting).toEqual(['person 1', 'person 12', 'person 123'])
})

test.describe('past the bound', () => {
  test.use({ settings: { holdTimeoutMs: 50 } })

  test('a command is told that a person has the tab, by whichever route it came', async ({ yard }) => {
    const agent = await yard.raw('agent')
    const { targetId, sessionId } = await agent.open()
    await yard.post(`tabs/${targetId}/take-over`)
    const attempts = [
      agent.send('Page.captureScreenshot', {}, sessionId),
      agent.send('Page.addScriptToEvaluateOnNewDocument', { source: '', runImmediately: true }, sessionId),
      agent.send('Target.closeTarget', { targetId }),
      agent.send('Tabyard.handOff', { owner: 'agent' }, sessionId),
      agent.send('Tabyard.handOff', { owner: 'agent' }),
      agent.attach(targetId),
    ]
    await Promise.all(attempts.map((attempt) => expect(attempt).rejects.toThrow('A person has taken over this tab')))
    await agent.send('Browser.close')
    expect((await yard.tab(targetId)).controlMode).toBe('person')
  })

  test('Playwright gets a tab that it could not set up once the person hands it back', async ({ yard, site }) => {
    const url = await sessionUrl(yard, 'k', { mode: 'shared' })
    const { targetId } = await (await RawClient.connect(url)).open(site.page('<title>held</title>'))
    await yard.post(`tabs/${targetId}/take-over`)
    const [context] = (await chromium.connectOverCDP(url)).contexts()
    const arriving = context.waitForEvent('page')
    await yard.post(`tabs/${targetId}/hand-back`)
    await arriving
    expect(await titlesOf(context.pages())).toEqual(['held'])
  })

  test('Puppeteer gets a tab that it could not set up once the pause ends', async ({ yard, site }) => {
    const { targetId } = await (await yard.raw('giver')).open(site.page('<title>given</title>'))
    const browser = await yard.puppeteer('agent')
    await yard.post(`tabs/${targetId}/assign`, { owner: 'agent' })
    await browser.waitForTarget((target) => target.type() === 'page')
    await yard.post('owners/agent/pause')
    await expect(browser.pages()).rejects.toThrow('A person has paused agent')
    await yard.post('owners/agent/resume')
    await expect.poll(() => browser.pages().then(titlesOf, String)).toEqual(['given'])
  })

  test('a pause holds across reconnects', async ({ yard }) => {
    const first = await yard.raw('agent')
    await yard.post('owners/agent/pause')
    await first.close()
    const second = await yard.raw('agent')
    await expect(second.pageIds()).rejects.toThrow('A person has paused agent')
    await yard.post('owners/agent/resume')
    expect(await second.pageIds()).toEqual([])
  })
})

test('"pause all" holds every owner until it is lifted', async ({ yard }) => {
  const agents = await Promise.all([yard.raw('a'), yard.raw('b')])
  await yard.post('pause-all')
  const opening = Promise.all(agents.map((agent) => agent.open()))
  await Promise.all(agents.map(caughtUp))
  expect((await yard.state()).tabs).toEqual([])
  await yard.post('resume-all')
  await opening
  expect((await yard.state()).tabs).toHaveLength(2)
})

test('the page stays alive under the person: routes answer, new frames start, and dialogs are theirs', async ({
  yard,
  site,
}) => {
  const page = await (await yard.playwright('agent')).contexts()[0].newPage()
  await page.route('**/data', (route) => route.fulfill({ body: 'mocked' }))
  await page.addInitScript('window.init = "set up"')
  await page.goto(site.page(''))
  const id = await tabIdOf(page)
  await yard.post(`tabs/${id}/take-over`)
  const person = async (expression) =>
    (await yard.parts.openBrowsers.tab(id).session.send('Runtime.evaluate', { expression, awaitPromise: true })).result
      .value

  expect(await person('fetch("/data").then((response) => response.text())')).toBe('mocked')
  const frame = site.page('<script>parent.postMessage(window.init, "*")</script>', { crossSite: true })
  expect(
    await person(
      `new Promise((resolve) => { onmessage = (e) => resolve(e.data); document.body.innerHTML = '<iframe src="${frame}">' })`,
    ),
  ).toBe('set up')
  const typed = person('window.typed = prompt("Code?")')
  await expect.poll(async () => (await yard.tab(id)).dialog?.message).toBe('Code?')
  await yard.post(`tabs/${id}/dialog`, { accept: true, promptText: '1234' })
  expect(await typed).toBe('1234')

  const leftOpen = person('confirm("Sure?")')
  await expect.poll(async () => (await yard.tab(id)).status).toBe('dialog')
  page.once('dialog', (dialog) => dialog.accept())
  await yard.post(`tabs/${id}/hand-back`)
  expect([await leftOpen, await page.evaluate('window.typed')]).toEqual([true, '1234'])
})

test('a request for help returns the person’s answer, and ends with the tab or the asker', async ({ yard }) => {
  const agent = await yard.raw('agent')
  const { targetId, sessionId } = await agent.open()
  const ask = async (client, session) => {
    const answer = client.send('Tabyard.requestHelp', { reason: 'Sign in' }, session).catch(String)
    await caughtUp(client)
    expect(await yard.tab(targetId)).toMatchObject({ status: 'waiting', help: { reason: 'Sign in' } })
    return { answer }
  }
  const first = await ask(agent, sessionId)
  await yard.post(`tabs/${targetId}/take-over`)
  await yard.post(`tabs/${targetId}/answer`, { outcome: 'done', note: 'as admin' })
  expect(await first.answer).toEqual({ outcome: 'done', note: 'as admin' })
  expect(await yard.tab(targetId)).toMatchObject({ controlMode: 'agent', help: null })
  await expect(yard.post(`tabs/${targetId}/answer`, { outcome: 'done' })).rejects.toMatchObject({ status: 409 })

  const heir = await yard.raw('heir')
  const second = await ask(agent, undefined)
  await yard.post(`tabs/${targetId}/assign`, { owner: 'heir' })
  expect(await second.answer).toBe(`Error: Target ${targetId} is owned by heir`)

  await ask(heir, undefined)
  await heir.close()
  await expect.poll(async () => (await yard.tab(targetId)).help).toBeNull()
})
