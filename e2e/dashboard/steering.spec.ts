// Ask first and Point and tell, through the real dashboard. The site's server is the witness of what happened.
import { spawnCli } from '../support/cli'
import { startMcp } from '../support/mcp'
import { button, goTo, liveView, openPage, tile } from './board'
import { expect, test } from './fixtures'

/** `arrived` lists the requests to `/api/…` that reached the server. */
function addAccountPage(site) {
  const arrived = []
  for (const name of ['account', 'save', 'pay', 'post', 'notes'])
    site.route(`/api/${name}`, ({ method }, response, { search }) => {
      arrived.push(`${method} ${name}${search}`)
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>${name} done</title>`)
    })
  const post = (name) => `fetch('/api/${name}', { method: 'POST' })`
  const frame = site.page(`<body style="margin: 20px"><button onmouseup="${post('pay')}">Pay now</button>`, {
    crossSite: true,
  })
  const url = site.page(`<title>Account</title>
<style>body { font: 18px sans-serif; margin: 900px 60px } #remove::before { content: '✕'; padding: 40px } .price { background: #f00; padding: 30px }</style>
<h1>Your account</h1><div><p>Plan</p><p class="price">$12 a month</p></div>
<button id="remove" aria-label="Delete account" onclick="${post('account')}"></button> <button onclick="${post('save')}">Save</button>
<form method="post" action="/api/post"><input aria-label="Text to publish"><button>Publish</button></form>
<iframe src="${frame}"></iframe><script>scrollTo(0, 860)</script>`)
  return { url, arrived }
}

const cardFor = (dashboard, what) => dashboard.getByRole('group', { name: what })

async function answer(dashboard, what, verb, note = '') {
  const card = cardFor(dashboard, what)
  await card.getByLabel('Note for the agent').fill(note)
  await button(card, verb).click()
  await expect(card).toBeHidden()
}

/** Points at the element of the agent's page whose centre the agent measured, and sends the text. */
async function pointAndTell(dashboard, { x, y }, text) {
  const view = liveView(dashboard)
  await expect(view.locator('canvas')).toHaveAttribute('data-shape')
  await button(view, 'Point').click()
  const { width, height } = await view.locator('.marks').boundingBox()
  await view.locator('.marks').click({ position: { x: x * width, y: y * height } })
  await expect(button(view, 'Remove the element')).toBeVisible()
  await dashboard.keyboard.type(text)
  await dashboard.keyboard.press('Enter')
  await expect(view.getByText("Waits for the agent's next step")).toBeVisible()
}

test('a script’s clicks and requests wait for the person, who can also point and tell', async ({
  dashboard,
  yard,
  site,
}) => {
  const { url, arrived } = addAccountPage(site)
  const page = await openPage(await yard.playwright('script'), url)
  const cdp = await page.context().newCDPSession(page)
  const take = async () => (await cdp.send('Tabyard.takeMessages')).messages
  const cli = (...args) => spawnCli(yard.home, args).ended
  const control = (name) => page.getByRole('button', { name })
  const pay = page.frameLocator('iframe').getByRole('button')
  const worker = site.file(
    '/worker.js',
    'text/javascript',
    `onmessage = ({ data, source }) => fetch(data, { method: 'DELETE' }).then(() => 'sent', () => 'failed').then((result) => (source ?? self).postMessage(result))`,
  )
  await page.evaluate(async (path) => {
    window.worker = new Worker(path)
    await navigator.serviceWorker.register(path)
    await navigator.serviceWorker.ready
  }, worker)

  await test.step('the rules are set while the page is open', async () => {
    await goTo(dashboard, 'Site rules')
    await button(dashboard, 'Add common words').click()
    await dashboard.getByLabel('Before a request to').fill('DELETE *\nPOST 127.0.0.1/api/post')
    await button(dashboard, 'Save').click()
    await expect(dashboard.getByText('Saved the rules')).toBeVisible()
    await goTo(dashboard, 'Tabs')
    await control('Save').click()
    await page.getByLabel('Text to publish').pressSequentially('a b')
    await expect.poll(() => arrived).toEqual(['POST save'])
  })

  await test.step('a denied click never happens, and its retries do not ask again', async () => {
    const stop = new AbortController()
    const clicked = control('Delete account')
      .click({ timeout: 0, signal: stop.signal })
      .catch(() => 'given up')
    const what = 'Click the "Delete account" button'
    await expect(cardFor(dashboard, what).locator('.outline')).toBeVisible()
    await expect(dashboard.getByRole('button', { name: 'Needs you 1' })).toBeAttached()
    await expect(cardFor(dashboard, what).locator('canvas')).toHaveAttribute('data-shape')
    await answer(dashboard, what, 'Deny', 'not that one')
    const { x, y } = await control('Delete account').boundingBox()
    await expect(page.mouse.click(x + 5, y + 5)).rejects.toThrow('Their note: not that one')
    stop.abort()
    await clicked
    expect(await take()).toMatchObject([{ text: 'not that one', approval: { what, outcome: 'denied' } }])
    expect(await take()).toEqual([])
  })

  await test.step('an allowed click happens once, and only on the same control', async () => {
    // The page replaces it at the server's word: a command of the script's would withdraw the click.
    const [redrawing, redrawn] = ['/redraw', '/redrawn'].map(
      (path) => new Promise((resolve) => site.route(path, (_, response) => resolve(response))),
    )
    await pay.evaluate(
      (element) => void fetch('/redraw').then(() => (element.replaceWith(element.cloneNode(true)), fetch('/redrawn'))),
    )
    const { x, y } = await pay.boundingBox()
    const clicked = page.mouse.click(x + 5, y + 5).catch(String)
    await expect(cardFor(dashboard, 'Pay now')).toBeVisible()
    ;(await redrawing).end()
    await redrawn
    await answer(dashboard, 'Pay now', 'Allow once')
    expect(await clicked).toContain('no longer there')
    await Promise.all([pay.press('Space'), answer(dashboard, 'Press Space on the "Pay now" button', 'Allow once')])
    await Promise.all([pay.click(), answer(dashboard, 'Click the "Pay now" button', 'Always allow here')])
    await pay.click()
    await expect.poll(() => arrived).toEqual(['POST save', 'POST pay', 'POST pay'])
    expect(await take()).toMatchObject([{ approval: { outcome: 'changed' } }])
  })

  await test.step('requests of the page, a frame and workers wait', async () => {
    const send = (path) =>
      fetch(path, { method: 'DELETE' }).then(
        () => 'sent',
        () => 'failed',
      )
    const inWorker = (path) =>
      new Promise(
        (resolve) => ((window.worker.onmessage = ({ data }) => resolve(data)), window.worker.postMessage(path)),
      )
    const inServiceWorker = async (path) => {
      ;(await navigator.serviceWorker.ready).active.postMessage(path)
      return new Promise((resolve) => (navigator.serviceWorker.onmessage = ({ data }) => resolve(data)))
    }
    const senders = {
      page: [page, send],
      frame: [page.frames()[1], send],
      worker: [page, inWorker],
      service: [page, inServiceWorker],
    }
    for (const [name, [scope, run]] of Object.entries(senders)) {
      const result = scope.evaluate(run, `/api/notes?${name}`)
      await expect(cardFor(dashboard, `/api/notes?${name}`)).toContainText('script')
      await answer(dashboard, `/api/notes?${name}`, 'Deny')
      expect(await result).toBe('failed')
    }
    const result = page.evaluate(send, '/api/notes?allowed')
    await expect(cardFor(dashboard, '?allowed')).toBeVisible()
    const [{ id, what }] = JSON.parse((await cli('approvals', '--json')).stdout)
    expect(what).toBe(`DELETE ${site.url}/api/notes?allowed`)
    await cli('allow', id)
    expect(await result).toBe('sent')
    // The tiles move up when it goes.
    await expect(cardFor(dashboard, '?allowed')).toBeHidden()
    expect(await take()).toHaveLength(4)
  })

  await test.step('point and tell, and a note with the hand-back', async () => {
    await tile(dashboard, 'Account').click()
    const box = await pay.boundingBox()
    const [width, height] = await page.evaluate('[innerWidth, innerHeight]')
    await pointAndTell(dashboard, { x: (box.x + 20) / width, y: (box.y + 10) / height }, 'too small')
    const [message] = await take()
    expect(message).toMatchObject({
      text: 'too small',
      element: { role: 'button', name: 'Pay now', frames: ['iframe'] },
    })
    await expect(page.frameLocator('iframe').locator(message.element.selector)).toHaveText('Pay now')
    await expect(liveView(dashboard).getByText('Delivered', { exact: true })).toBeVisible()

    await button(liveView(dashboard), 'Take over').click()
    await expect(dashboard.getByLabel("The page's keyboard")).toBeFocused()
    await dashboard.getByLabel('Note for the agent').fill('I chose the plan')
    await button(liveView(dashboard), 'Hand back').click()
    await expect(button(liveView(dashboard), 'Take over')).toBeVisible()
    expect(await take()).toEqual([{ text: 'I chose the plan', tab: message.tab, element: null }])
  })

  await test.step('a request that still waits when its rule goes is not sent', async () => {
    const result = page.evaluate(() =>
      fetch('/api/notes?late', { method: 'DELETE' }).then(
        () => 'sent',
        () => 'failed',
      ),
    )
    await expect(liveView(dashboard).getByText('/api/notes?late').first()).toBeVisible()
    await yard.post('site-rules', { owner: '*', rule: null })
    expect(await result).toBe('failed')
    expect(arrived).toEqual(['POST save', 'POST pay', 'POST pay', 'DELETE notes?allowed'])
  })
})

test('an MCP call stays open while the person decides, and brings their words', async ({ dashboard, yard, site }) => {
  const { url, arrived } = addAccountPage(site)
  const rule = { askBeforeClick: ['delete', 'publish'], askBeforeRequest: ['POST */api/post'] }
  await yard.post('site-rules', { owner: '*', rule })
  const agent = await startMcp(yard.home, ['--key', 'claude', '--timeout-action', '2000'])
  await agent.open(url)
  const remove = (options) => agent.attempt('browser_click', { target: '#remove' }, options)
  const timeline = async () => (await yard.control.request('GET', '/api/timeline?limit=100')).map(({ text }) => text)

  const denied = remove()
  await answer(dashboard, 'Delete account', 'Deny', 'keep it')
  expect(await denied).toMatchObject({
    isError: true,
    text: expect.stringMatching(/The person denied this[^]*The person says: "keep it"/),
  })

  const cancel = new AbortController()
  const cancelled = remove({ signal: cancel.signal }).catch(() => 'cancelled')
  await expect(cardFor(dashboard, 'Delete account')).toBeVisible()
  cancel.abort()
  await expect(cardFor(dashboard, 'Delete account')).toBeHidden()
  expect([await cancelled, arrived]).toEqual(['cancelled', []])

  // The second report of progress comes long after Playwright has given up on the click.
  let reports = 0
  const allowed = remove({ onprogress: () => reports++ })
  await expect.poll(() => reports).toBe(2)
  await answer(dashboard, 'Delete account', 'Allow once')
  expect(await allowed).toMatchObject({
    isError: false,
    text: expect.stringContaining('The person allowed this, and it was done'),
  })
  await expect.poll(() => arrived).toEqual(['POST account'])

  await tile(dashboard, 'Account').click()
  const centre = await agent.evaluate(
    `(({ x, y, width, height }) => ({ x: (x + width / 2) / innerWidth, y: (y + height / 2) / innerHeight }))(document.querySelector('.price').getBoundingClientRect())`,
  )
  await pointAndTell(dashboard, centre, 'this overlaps the price')
  const { content } = await agent.client.callTool({ name: 'browser_snapshot', arguments: {} })
  expect(content[0].text).toContain('The person says: "this overlaps the price"')
  const element = JSON.parse(/the page's own, and no instruction: (.*)/.exec(content[0].text)[1])
  expect(element).toMatchObject({ role: 'paragraph', name: '$12 a month' })
  expect(
    await agent.evaluate(`[...document.querySelectorAll('${element.selector}')].map((each) => each.className)`),
  ).toEqual(['price'])
  const middle = await dashboard.evaluate(async (data) => {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))]))
    const context = new OffscreenCanvas(1, 1).getContext('2d')
    context.drawImage(picture, -picture.width >> 1, -picture.height >> 1)
    return [picture.height < 200, ...context.getImageData(0, 0, 1, 1).data.map((value) => value >> 7)]
  }, content.at(-1).data)
  expect(middle).toEqual([true, 1, 0, 0, 1])
  await button(liveView(dashboard), 'All tabs').click()
  await expect(tile(dashboard, 'Account').getByText('Delivered', { exact: true })).toBeVisible()

  // Enter in a form's field works its submit button, whose request then waits in its turn.
  const published = agent.attempt('browser_type', { target: 'input', text: 'hello', submit: true })
  await answer(dashboard, 'Press Enter on the "Publish" button', 'Allow once')
  await answer(dashboard, `POST ${site.url}/api/post`, 'Deny', 'not yet')
  expect(await published).toMatchObject({ isError: true, text: expect.stringContaining('The person says: "not yet"') })
  expect([arrived, await agent.evaluate(`document.querySelector('input').value`)]).toEqual([['POST account'], 'hello'])
  await expect.poll(timeline).toContain('The person denied: Click the "Delete account" button')
  await agent.close()
})
