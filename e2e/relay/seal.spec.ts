// What the person enters in an agent's tab reaches no agent.
import { mkdtempSync, readdirSync, rmSync, readFileSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from '../support/mcp'
import { addSignIn, ENTERED, LEAK, personAt } from '../support/sign-in-site'
import { tabIdOf } from '../support/yard'

const HIDDEN = { address: ENTERED.address, password: '<hidden>', code: '<hidden>', cvc: '<hidden>' }

/** Keeps every byte that the relay writes to a connected client, with what it has in base64 decoded. */
function tap(yard, id) {
  const { socket } = yard.parts.relay.clientsById.get(id)
  const [send, texts] = [socket.send.bind(socket), []]
  socket.send = (chunks) => (texts.push(Buffer.concat(chunks).toString()), send(chunks))
  return () => texts.join('\n').replace(/"bytes":"([^"]+)"/g, (_, bytes) => atob(bytes))
}

const leaksIn = (messages) => messages.split('\n').filter((message) => LEAK.test(message))

test('Playwright learns nothing of a sign-in, while its routes run and the page works', async ({ yard, site }) => {
  const { url, posts } = addSignIn(site)
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  const received = tap(yard, 'a')
  const routed = []
  await page.route('**/session*', (route) => {
    routed.push(route.request().postData())
    return route.continue({
      headers: { ...route.request().headers(), 'x-routed': 'yes' },
      postData: routed.at(-1) ?? '',
    })
  })
  await page.goto(url)
  const tab = await tabIdOf(page)
  const sealed = page.waitForResponse('**/session?sealed')

  await yard.post(`tabs/${tab}/take-over`)
  await personAt(yard, tab).signIn()
  await yard.post(`tabs/${tab}/hand-back`)
  expect(posts).toMatchObject([{ ...ENTERED, authorization: 'Bearer sealed-bearer', 'x-routed': 'yes' }])
  expect([routed, await (await sealed).text()]).toEqual([[null], '<hidden>'])
  expect(await (await sealed).allHeaders()).not.toHaveProperty('set-cookie')

  await test.step('after "show password", and when the agent sends the form itself', async () => {
    await page.click('#show')
    expect(await page.evaluate('values()')).toEqual(HIDDEN)
    expect(await page.locator('form').ariaSnapshot()).toMatch(/737 Main St[^]*(<hidden>[^]*){3}/)
    await expect(page.locator('#password')).toHaveCSS('-webkit-text-security', 'disc')
    const later = page.waitForResponse('**/session?later')
    await page.click('#send')
    expect(await (await later).text()).toBe('later-answer')
    expect(routed[1]).toBe('address=737+Main+St&password=<hidden>&code=<hidden>&cvc=<hidden>')
    expect(posts[1]).toMatchObject(ENTERED)
  })

  await test.step('where Chrome breaks it over two lines, or cuts it short', async () => {
    const session = await page.context().newCDPSession(page)
    const padded = `Array.from({ length: 76 }, (_, n) => '-'.repeat(n) + password.value + '-'.repeat(100 - n))`
    await page.evaluate(`document.body.append(${padded}.join('\\n'))`)
    const { data } = await session.send('Page.captureSnapshot')
    expect(data.match(/<hidden>/g)).toHaveLength(76)
    const { result } = await session.send('Runtime.evaluate', { expression: padded, generatePreview: true })
    expect(result.preview.properties[44].value).toMatch(/^-+<hidden>…/)
  })

  await test.step('the next owner, to whom Chrome repeats the console', async () => {
    const context = (await yard.playwright('b')).contexts()[0]
    const [theirs, arriving] = [tap(yard, 'b'), context.waitForEvent('page')]
    await yard.post(`tabs/${tab}/assign`, { owner: 'b' })
    expect(await (await arriving).evaluate('values()')).toEqual(HIDDEN)
    expect(theirs()).toContain('later-log')
    expect(leaksIn(theirs())).toEqual([])
    expect(await (await arriving).evaluate(() => [481_516, '9481516'])).toEqual([481_516, '9481516'])
  })
  expect(leaksIn(received())).toEqual([])
})

test('a request for help seals the tab and its popup against Puppeteer', async ({ yard, site }) => {
  const { url, posts } = addSignIn(site)
  const page = await (await yard.puppeteer('a')).newPage()
  const received = tap(yard, 'a')
  await page.goto(
    site.page(
      `<script>onmessage = ({ data }) => (console.log('sealed-log', data), (window.hasLogged = true))</script>`,
    ),
  )
  const session = await page.createCDPSession()
  const acks = []
  session.on('Page.screencastFrame', ({ sessionId }) =>
    acks.push(session.send('Page.screencastFrameAck', { sessionId })),
  )
  const answer = session.send('Tabyard.requestHelp', { reason: 'Sign in' })
  await expect.poll(async () => (await yard.state()).tabs[0].help).toBeTruthy()
  await session.send('Page.startScreencast')

  const [{ id: opener }] = (await yard.state()).tabs
  const opened = new Promise((resolve) => page.once('popup', resolve))
  await personAt(yard, opener).read(`void open('${url}')`)
  const popup = await opened
  await popup.waitForSelector('#said')
  const request = popup.waitForRequest((each) => each.method() === 'POST')
  const person = personAt(yard, (await yard.state()).tabs[1].id)
  await person.signIn()
  expect([await popup.evaluate('values()'), await (await request).fetchPostData()]).toEqual([HIDDEN, '<hidden>'])
  await expect(popup.screenshot()).rejects.toThrow('A person is using this tab')
  await person.read('opener.postMessage(password.value), opener.document.title = password.value, close()')
  await expect.poll(() => personAt(yard, opener).read('window.hasLogged')).toBe(true)
  expect([acks.length, posts]).toMatchObject([0, [ENTERED]])

  await yard.post(`tabs/${opener}/answer`, { outcome: 'done' })
  await answer
  expect(await page.title()).toBe('<hidden>')
  await expect.poll(() => page.evaluate('document.body.innerText += "."').then(() => acks.length)).toBeGreaterThan(0)
  session.off('Page.screencastFrame')
  await Promise.all(acks)
  expect(leaksIn(received())).toEqual([])
})

test('a code in boxes, a cross-site frame, a form sent with GET and an HTTP password', async ({ yard, site }) => {
  site.route('/staff', ({ headers }, response) =>
    response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic realm="Staff"' }).end('Staff'),
  )
  const frame = site.page('<input id="card" autocomplete="cc-number" autofocus>', { crossSite: true })
  const boxes = ['autocomplete="one-time-code"', '', '', ''].map(
    (mark, n) => `<input id="box${n}" maxlength="1" ${mark}>`,
  )
  const form = `<form action="/in">${boxes.join('')}<input id="pw" name="pw" type="password"></form>`
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  const received = tap(yard, 'a')
  await page.goto(site.page(`<iframe id="pay" src="${frame}"></iframe>${form}`))
  await page.frameLocator('iframe').locator('input').click()
  const tab = await tabIdOf(page)
  const person = personAt(yard, tab)

  await yard.post(`tabs/${tab}/take-over`)
  const input = yard.control.socket(`/api/tabs/${tab}/input`)
  const events = []
  input.on('message', (data) => events.push(JSON.parse(data).type))
  await expect.poll(() => events).toContain('ready')
  await yard.parts.openBrowsers.tab(tab).session.send('Input.insertText', { text: '4242 4242 4242 4242' })
  for (const [n, digit] of [...'8642'].entries()) await person.type(`box${n}`, digit)
  await person.type('pw', 'in-the-address')
  await person.read(`void fetch('/staff').then(({ status }) => (document.title = status))`)
  await expect.poll(() => events).toContain('auth-required')
  input.send(JSON.stringify({ type: 'auth', username: 'ann', password: 'http-pw-77' }))
  await expect.poll(() => person.read('document.title')).toBe('200')
  await yard.post(`tabs/${tab}/hand-back`)

  expect(await page.frameLocator('iframe').locator('input').inputValue()).toBe('<hidden>')
  expect(await page.locator('form').ariaSnapshot()).not.toMatch(/[8642]/)
  expect(await page.evaluate('[box0, box1, box2, box3].map((box) => box.value).join("")')).toBe('<hidden>')
  await Promise.all([
    page.waitForURL('**/in?*'),
    page.press('#pw', 'Enter').then(() => page.evaluate('document.forms[0].submit()')),
  ])
  expect([page.url(), (await yard.tab(tab)).url]).toEqual(Array(2).fill(`${site.url}/in?pw=<hidden>`))
  const again = await page.goto(`${site.url}/staff`)
  expect((await again.request().allHeaders()).authorization).toBe('Basic <hidden>')
  expect(received()).not.toMatch(new RegExp(`4242 ?4242|in-the-address|http-pw|${btoa('ann:http-pw-77')}`))
})

/** The paths of the files under a folder that have a match, in UTF-8 or UTF-16. */
function filesWith(pattern, folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const paths = files.map(({ parentPath, name }) => join(parentPath, name))
  return paths.filter((path) => pattern.test(readFileSync(path, 'latin1').replaceAll('\0', '')))
}

test('an MCP agent reads <hidden> in its tools, and no file has a secret', async ({ yard, site, home, mcp }) => {
  const { url } = addSignIn(site)
  const agent = await mcp(['--key', 'k', '--save-session'])
  await agent.open(url)
  const [{ id: tab }] = (await yard.state()).tabs
  await yard.post(`tabs/${tab}/take-over`)
  await personAt(yard, tab).signIn()
  await yard.post(`tabs/${tab}/hand-back`)

  const results = [await agent.call('browser_click', { target: '#show' }), await agent.call('browser_snapshot')]
  expect(results[1]).toMatch(/737 Main St[^]*(<hidden>[^]*){3}/)
  await agent.call('browser_click', { target: '#send' })
  const list = await agent.call('browser_network_requests')
  for (const [, index] of list.matchAll(/^(\d+)\. \[POST\]/gm))
    for (const part of [undefined, 'request-headers', 'request-body', 'response-headers', 'response-body'])
      results.push(await agent.call('browser_network_request', { index: Number(index), part }))
  results.push(await agent.call('browser_console_messages'))
  await agent.call('browser_snapshot', { filename: 'page.md' })
  expect(results.join()).toMatch(/password=<hidden>[^]*later-answer[^]*later-log/)
  expect(results.join()).not.toMatch(LEAK)

  await yard.post('sessions/k/stop')
  await yard.close()
  expect(filesWith(/737 Main St/, home)).toContainEqual(expect.stringMatching(/pages\.json$/))
  expect(filesWith(/p(@|%40)ss (\\*"|%22)|p%40ss|(?<![\d.])481516\b/, home)).toEqual([])
})

test('a value of --secrets reaches no file of Tabyard’s, from a plain field or from an address', async ({
  yard,
  site,
  home,
  mcp,
}) => {
  const cwd = mkdtempSync(join(tmpdir(), 'tabyard-secrets-'))
  writeFileSync(join(cwd, 'secrets.env'), 'API_KEY=k3y/for+tests\n')
  const agent = await mcp(['--key', 'k', '--secrets', join(cwd, 'secrets.env')], { cwd })
  const echo = 'document.title = sessionStorage.key = key.value; console.error(key.value)'
  const url = site.page(
    `<form><label>API key <input id="key" name="k" oninput="${echo}"></label></form><input id="note">`,
  )
  await agent.open(url)
  await agent.call('browser_type', { target: '#key', text: 'API_KEY', submit: true })
  await expect.poll(() => agent.evaluate('location.search')).toMatch(/^\?k=./)
  await agent.open(url)
  await agent.call('browser_type', { target: '#key', text: 'API_KEY', slowly: true })
  await agent.call('browser_type', { target: '#note', text: 'an ordinary note' })
  expect(await agent.evaluate('key.value')).toBe('<secret>API_KEY</secret>')
  expect(await agent.evaluate('getComputedStyle(key).webkitTextSecurity')).toBe('disc')
  await agent.close()
  await yard.post('sessions/k/stop')
  const report = await fetch(`${yard.url}/api/owners/k/report`, { headers: { authorization: `Bearer ${yard.token}` } })
  expect(await report.text()).not.toContain('k3y/')
  await yard.close()
  rmSync(cwd, { recursive: true })
  expect(filesWith(/an ordinary note/, home)).toEqual([expect.stringMatching(/pages\.json$/)])
  // Chrome itself remembers the addresses that it has visited.
  expect(filesWith(/k3y(\/|%2F)for/, home).filter((path) => !/History|ukm_db|Cache|Favicons/.test(path))).toEqual([])
})
