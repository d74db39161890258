import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/cli'
import { watchTab } from '../support/frames'
import { startYard, tabIdOf } from '../support/yard'

const timeline = (yard, query) => yard.control.request('GET', `/api/timeline?${query}`)
const words = async (yard, query) => (await timeline(yard, query)).map(({ text }) => text)

test("tells an agent's work in plain words, keeps its secrets, and outlasts the host", async ({
  yard,
  site,
  home,
  cli,
}) => {
  site.route('/missing', (_, response) => response.writeHead(404).end())
  site.route('/report', (_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename=report.csv' }).end('a,b'),
  )
  const form = site.page(`
    <label>Password <input type="password" id="password"></label><input id="search" placeholder="Search">
    <div contenteditable id="editor">a private draft</div><a href="/report">Report</a>
    <button onclick="this.innerHTML = 'Done'; document.title = 'Signed in'"><b>Sign in</b></button>`)
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  const tab = await tabIdOf(page)
  const last = () => expect.poll(async () => (await words(yard, `tab=${tab}`)).at(-1))

  await page.goto(`${form}?token=s3cret#s3cret`)
  await page.click('#password')
  await page.fill('#password', 'hunter2-s3cret')
  await page.click('#search')
  await page.keyboard.type('shoes')
  await page.keyboard.press('Enter')
  await page.click('#editor')
  await page.click('button')
  await expect
    .poll(() => yard.tab(tab))
    .toMatchObject({ status: 'working', title: 'Signed in', lastAction: { text: 'Clicked the "Sign in" button' } })
  await Promise.all([page.waitForEvent('download'), page.click('a')])
  await last().toBe('Downloaded report.csv')
  await page.evaluate(() => console.error('Wrong password', password.value))
  await last().toMatch(/^Console error/)
  await page.evaluate(() => void setTimeout(() => missing()))
  await last().toMatch(/^Uncaught/)
  await page.evaluate(() => fetch('/missing?key=s3cret').then(() => {}))
  await last().toMatch(/^Request failed/)
  await page.evaluate(() => alert('Saved'))
  await page.evaluate(() => history.pushState(null, '', '/inbox?code=s3cret'))
  await last().toMatch(/inbox/)
  yard.parts.relay.emit('tool', 'a', 'browser_snapshot')

  const other = await yard.raw('b')
  await expect(other.attach(tab)).rejects.toThrow('is owned by a')
  for (const action of ['take-over', 'hand-back']) await yard.post(`tabs/${tab}/${action}`)
  await yard.post(`tabs/${tab}/assign`, { owner: 'b' })
  const session = await other.attach(tab)
  await other.send('Runtime.enable', {}, session)
  const help = other.send('Tabyard.requestHelp', { reason: 'Enter the code' }, session)
  await last().toMatch(/^Asked/)
  await yard.post(`tabs/${tab}/answer`, { outcome: 'done' })
  await help
  await yard.post(`tabs/${tab}/release`)
  const third = await yard.raw('c')
  await third.evaluate('1', await third.attach(tab))
  await expect.poll(() => yard.tab(tab)).toMatchObject({ status: 'idle', lastAction: { kind: 'claimed' } })
  await yard.post(`tabs/${tab}/close`)
  await expect.poll(() => yard.parts.store.state.activity.size).toBe(0)

  const ofA = [
    'Opened a tab',
    `Went to ${form}`,
    'Clicked the "password" field',
    'Typed 14 characters',
    'Clicked the "Search" field',
    'Typed 5 characters',
    'Pressed Enter',
    'Clicked the "editor" field',
    'Clicked the "Sign in" button',
    'Clicked the "Report" link',
    'Downloaded report.csv',
    expect.stringMatching(/^Console error: Wrong password( …)?$/),
    'Uncaught ReferenceError: missing is not defined',
    `Request failed (404): GET ${site.url}/missing`,
    'Showed an alert: "Saved"',
    `Went to ${site.url}/inbox`,
    'Called browser_snapshot',
    'A person took over',
    'The person handed it back',
    'Handed over from a to b',
  ]
  expect(await words(yard, 'owner=a')).toEqual(ofA)
  expect(await words(yard, 'owner=b')).toEqual([
    'Denied Target.attachToTarget to b: the tab is owned by a',
    'Handed over from a to b',
    'Asked for help: Enter the code',
    'The person helped',
    'Released from b',
  ])
  expect(await words(yard, 'owner=c')).toEqual(['Claimed by c', 'Closed the tab'])

  await yard.close()
  const files = readdirSync(join(home, 'timeline')).map((name) => join(home, 'timeline', name))
  expect(files.map((path) => readFileSync(path, 'utf8')).join()).not.toMatch(/s3cret|hunter2|shoes|private draft/)
  if (process.platform !== 'win32') expect(statSync(files[0]).mode & 0o777).toBe(0o600)
  const next = await startYard(home)
  try {
    expect((await cli.json('log', 'a')).map(({ text }) => text)).toEqual(ofA)
    expect((await cli('log', 'c', '-n', '1')).stdout).toMatch(/^TIME .*\n[\d-]{10} [\d:]{8} +\w{8} +Closed the tab\n$/)
    await expect(timeline(next, 'limit=0')).rejects.toThrow('limit')
  } finally {
    await next.close()
  }
})

test('watching changes nothing that the page or its agent can see, and a noisy page is cut short', async ({
  yard,
  site,
}) => {
  const client = await yard.raw('a')
  const { targetId, sessionId } = await client.open(
    site.page(`<button style="position:fixed;inset:0;width:100%">Go</button><script>
      seen = []
      const { elementFromPoint } = Document.prototype
      Document.prototype.elementFromPoint = function (x, y) { seen.push('looked'); return elementFromPoint.call(this, x, y) }
      new MutationObserver(() => seen.push('changed')).observe(document, { subtree: true, attributes: true })
    </script>`),
  )
  for (const domain of ['Runtime', 'Debugger']) await client.send(`${domain}.enable`, {}, sessionId)
  await client.evaluate(
    `new Promise((done) => requestAnimationFrame(() => setTimeout(done))).then(() => {
      for (const type of ['blur', 'focus', 'resize', 'visibilitychange']) addEventListener(type, () => seen.push(type))
    })`,
    sessionId,
  )
  const from = client.messages.length
  const view = watchTab(yard, targetId)
  await expect.poll(view.color).toBeDefined()
  for (const type of ['mousePressed', 'mouseReleased'])
    await client.send('Input.dispatchMouseEvent', { type, x: 5, y: 5, button: 'left', clickCount: 1 }, sessionId)
  await view.close()
  await expect.poll(async () => (await yard.tab(targetId)).lastAction?.text).toBe('Clicked the "Go" button')
  expect(client.messages.slice(from).filter(({ method }) => method && method !== 'Page.lifecycleEvent')).toEqual([])
  expect(await client.evaluate('[seen, document.hasFocus()]', sessionId)).toEqual([[], true])

  await client.evaluate(
    'for (let n = 0; n < 500; n++) console.error("fault " + n); history.pushState(0, "", "/end")',
    sessionId,
  )
  await expect.poll(async () => (await words(yard, 'owner=a')).at(-1)).toMatch(/\/end$/)
  const errors = (await words(yard, 'owner=a')).filter((text) => text.includes('fault'))
  expect(errors).toHaveLength(21)
  expect(errors.at(-1)).toBe('Console error: fault 20 (more like this are left out)')

  const puppet = await (await yard.puppeteer('b')).newPage()
  await puppet.goto(site.page('<p style="height:2000px"></p><a href="#" onclick="this.remove()"><img alt="Next"></a>'))
  await puppet.click('a')
  await expect.poll(() => words(yard, 'owner=b')).toContain('Clicked the "Next" link')

  const { shared } = await yard.control.request('GET', '/api/usage')
  expect(shared.memoryBytes).toBeGreaterThan(0)
  expect(shared.cpuPercent).toBeGreaterThan(0)
})
