import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import jpeg from 'jpeg-js'
import { expect, test } from '../support/fixtures'
import { metric, watchTab } from '../support/frames'

const [CONTROL, META, SHIFT] = [2, 4, 8]

function openInput(yard, tab) {
  const ws = yard.control.socket(`/api/tabs/${tab}/input`)
  const events = []
  ws.on('message', (data) => events.push(JSON.parse(data)))
  const send = (message) => ws.send(JSON.stringify(message))
  return {
    ws,
    events,
    send,
    closed: new Promise((resolve) => ws.on('close', resolve)),
    press: (key, modifiers = 0) => ['down', 'up'].forEach((action) => send({ type: 'key', action, key, modifiers })),
    click: (place) => ['down', 'up'].forEach((action) => send({ type: 'mouse', action, button: 'left', ...place })),
    gets: (event) => expect.poll(() => events).toContainEqual(event),
  }
}

/** The agent's commands wait meanwhile, so `read` looks at the page behind the relay. */
async function takeOver(yard, tab) {
  await yard.post(`tabs/${tab}/take-over`)
  const input = openInput(yard, tab)
  await input.gets({ type: 'ready' })
  const read = async (expression) => {
    const reply = yard.parts.openBrowsers.tab(tab).session.send('Runtime.evaluate', { expression, returnByValue: true })
    return (await reply.catch(() => undefined))?.result.value
  }
  return { ...input, read, sees: (expression) => expect.poll(() => read(expression), { message: expression }) }
}

/** Where a person would see the middle of the red mark in this frame. */
function findMark(frame) {
  if (!frame) return undefined
  const { width, height, data } = jpeg.decode(frame, { useTArray: true })
  let [x, y, count] = [0, 0, 0]
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (data[pixel * 4] < 200 || data[pixel * 4 + 1] > 60) continue
    x += ((pixel % width) + 0.5) / width
    y += (Math.floor(pixel / width) + 0.5) / height
    count++
  }
  return count > 0 ? { x: x / count, y: y / count } : undefined
}

test('text, editing keys and shortcuts arrive exactly, and only while the tab is taken over', async ({
  yard,
  site,
}) => {
  const client = await yard.raw('a')
  const { targetId, sessionId } = await client.open(
    site.page(`<textarea id="t" style="position:fixed;inset:0;width:100%;height:100%"></textarea><input id="next">
      <script>log = []; for (const type of ['compositionend', 'keyup']) addEventListener(type, (e) => log.push(e.data ?? e.key))</script>`),
  )
  const early = openInput(yard, targetId)
  await early.closed
  expect(early.events).toEqual([{ type: 'error', message: expect.stringContaining('Take the tab over first') }])

  const person = await takeOver(yard, targetId)
  const ascii = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index))
  person.click({ x: 0.5, y: 0.5 })
  for (const key of [...ascii, 'Enter', 'é']) person.press(key)
  for (const text of ['n', 'に', 'にほ']) person.send({ type: 'compose', text })
  person.send({ type: 'text', text: '日本' })
  person.send({ type: 'compose', text: 'dropped' })
  person.send({ type: 'compose', text: '' })
  person.send({ type: 'text', text: '한글 🙂' })
  await person.sees('t.value').toBe(`${ascii}\né日本한글 🙂`)
  expect(await person.read('log')).toContain('日本')

  person.press('a', CONTROL)
  for (const key of [...'abcd', 'Home', '.', 'Delete', 'End', 'Backspace', 'ArrowLeft', 'X']) person.press(key)
  await person.sees('t.value').toBe('.bXc')
  person.press('Home', SHIFT)
  person.send({ type: 'copy' })
  person.press('x', CONTROL)
  await person.gets({ type: 'selection', text: '.bX' })
  await person.sees('t.value').toBe('c')
  person.press('z', META)
  await person.sees('t.value').toBe('.bXc')
  person.press('a', META)
  for (const key of ['Backspace', 'Tab', 'k']) person.press(key)
  await person.sees('[t.value, next.value]').toEqual(['', 'k'])

  person.ws.send('{"secret')
  person.send({ type: 'mouse', action: 'down' })
  await person.gets({ type: 'error', message: 'An input message must be JSON.' })
  await person.gets({ type: 'error', message: expect.stringContaining('"x" is not valid') })

  person.send({ type: 'key', action: 'down', key: 'F2' })
  person.press('z')
  await person.sees('log.at(-1)').toBe('z')
  await yard.post(`tabs/${targetId}/hand-back`)
  await person.closed
  await expect.poll(() => client.evaluate('log.at(-1)', sessionId)).toBe('F2')
  expect(await metric(yard, 'screencasts')).toBe(0)
})

test.describe('on a dense screen', () => {
  test.use({ settings: { extraChromeArgs: ['--force-device-scale-factor=2'] } })

  test('a click lands where the picture shows, under zoom, emulation, pinch and scroll', async ({
    home,
    yard,
    site,
  }) => {
    const zoomed = { localhost: { zoom_level: Math.log(1.5) / Math.log(1.2) } }
    mkdirSync(join(home, 'shared-profile/Default'), { recursive: true })
    writeFileSync(
      join(home, 'shared-profile/Default/Preferences'),
      JSON.stringify({ partition: { per_host_zoom_levels: { x: zoomed } } }),
    )
    const html = `<body style="margin:0;height:3000px">
      <div id="mark" style="position:absolute;left:230px;top:1110px;width:16px;height:16px"></div>
      <script>onmousedown = (event) => (window.hit = event.target.id)</script>`
    const metrics = (values) => ['Emulation.setDeviceMetricsOverride', { mobile: false, ...values }]
    const cases = {
      plain: [],
      zoom: [],
      emulated: metrics({ width: 1280, height: 720, deviceScaleFactor: 1 }),
      phone: metrics({ width: 375, height: 667, deviceScaleFactor: 3, mobile: true }),
      scaled: metrics({ width: 600, height: 400, deviceScaleFactor: 1, scale: 0.5 }),
      pinched: ['Emulation.setPageScaleFactor', { pageScaleFactor: 2.5 }],
    }
    const client = await yard.raw('a')
    const { targetId, sessionId } = await client.open()
    await client.send('Page.enable', {}, sessionId)
    for (const [name, [method, params]] of Object.entries(cases)) {
      const from = client.messages.length
      await client.send('Emulation.clearDeviceMetricsOverride', {}, sessionId)
      await client.send('Page.navigate', { url: site.page(html, { crossSite: name === 'zoom' }) }, sessionId)
      await client.waitFor(({ method }) => method === 'Page.loadEventFired', from)
      if (method) await client.send(method, params, sessionId)
      if (name === 'zoom') expect(await client.evaluate('devicePixelRatio', sessionId)).toBeCloseTo(3)
      await client.evaluate(
        `mark.scrollIntoView({ block: 'center', inline: 'center' }); mark.style.background = 'red'
        new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`,
        sessionId,
      )
      const view = watchTab(yard, targetId, 'maxWidth=500&maxHeight=500')
      const person = await takeOver(yard, targetId)
      await expect.poll(() => findMark(view.frames.at(-1)), name).toBeDefined()
      person.click(findMark(view.frames.at(-1)))
      await person.sees('window.hit').toBeDefined()
      expect.soft(await person.read('hit'), name).toBe('mark')
      await Promise.all([yard.post(`tabs/${targetId}/hand-back`), view.close()])
    }
  })
})

test('the wheel, a flood of moves, the address bar and files in a cross-site frame', async ({ yard, site }) => {
  const frame = site.page(
    `<input type="file" multiple style="position:fixed;inset:0;width:100%;height:100%" onchange="
      Promise.all([...files].map(async (file) => [file.name, file.type, await file.text()])).then((all) => top.postMessage(all, '*'))">
      <script>onmousemove = () => (top.postMessage('hovered', '*'), (onmousemove = null))</script>`,
    { crossSite: true },
  )
  const upload = site.page(`<script>onmessage = ({ data }) => (window.got = data)</script>
    <iframe src="${frame}" style="position:fixed;inset:0;width:100%;height:100%"></iframe>`)
  const slow = site.page(`<body style="height:5000px"><script>
    moves = []
    onmousemove = (event) => { moves.push(event.clientX / innerWidth); for (const end = Date.now() + 20; Date.now() < end; ); }
    onkeydown = (event) => (window.key = event.key)</script>`)
  const { targetId } = await (await yard.raw('a')).open(slow)
  const person = await takeOver(yard, targetId)

  for (let step = 1; step <= 500; step++) person.send({ type: 'mouse', action: 'move', x: step / 1000, y: 0.5 })
  person.press('k')
  await person.sees('window.key').toBe('k')
  await person.sees('moves.at(-1)').toBeCloseTo(0.5)
  expect(await person.read('moves.length')).toBeLessThan(100)
  for (let step = 0; step < 10; step++) person.send({ type: 'wheel', x: 0.5, y: 0.5, deltaX: 0, deltaY: 30 })
  await person.sees('scrollY').toBe(300)

  person.send({ type: 'navigate', url: 'not an address' })
  await person.gets({ type: 'error', message: expect.stringContaining('is not an address') })
  person.send({ type: 'navigate', url: 'chrome://inspect' })
  await person.gets({ type: 'error', message: expect.stringContaining("browser's own pages") })
  person.send({ type: 'navigate', url: upload.replace('http://', ' ') })
  // Chrome sends the mouse to a cross-site frame only some time after the frame has drawn.
  const hover = () => (person.send({ type: 'mouse', action: 'move', x: 0.5, y: 0.5 }), person.read('window.got'))
  await expect.poll(hover).toBe('hovered')
  person.click({ x: 0.5, y: 0.5 })
  await person.gets({ type: 'file-chooser', multiple: true })
  const files = ['né.txt', 'b.PDF'].map((name) => ({ name, data: Buffer.from(`in ${name}`).toString('base64') }))
  person.send({ type: 'files', files })
  await person.sees('window.got').toEqual([
    ['né.txt', 'text/plain', 'in né.txt'],
    ['b.PDF', 'application/pdf', 'in b.PDF'],
  ])

  for (const [action, url] of [
    ['back', slow],
    ['forward', upload],
  ]) {
    person.send({ type: 'history', action })
    await person.sees('location.href').toBe(url)
  }
  person.send({ type: 'history', action: 'reload' })
  await person.sees('performance.getEntriesByType("navigation")[0].type').toBe('reload')
})

test("a <select>'s list comes to the person, from a cross-site frame too", async ({ yard, site }) => {
  const frame = site.page(
    `<select style="position:fixed;inset:0;width:100%;height:100%">
      <option>one<option hidden>unseen<optgroup label=more><option disabled>two<option>three</optgroup></select>
    <script>
      for (const type of ['change', 'keydown']) addEventListener(type, (e) => top.postMessage(e.key ?? e.target.value, '*'))
      requestAnimationFrame(() => requestAnimationFrame(() => top.postMessage('drawn', '*')))
    </script>`,
    { crossSite: true },
  )
  const { targetId } = await (
    await yard.raw('a')
  ).open(
    site.page(`<script>got = []; onmessage = ({ data }) => got.push(data)</script>
      <iframe src="${frame}" style="position:fixed;inset:0;width:100%;height:100%"></iframe>`),
  )
  const person = await takeOver(yard, targetId)
  await person.sees('got').toEqual(['drawn'])
  person.send({ type: 'option', index: 0 })
  await person.gets({ type: 'error', message: expect.stringContaining('No list is open') })

  const options = (chosen) =>
    [
      { index: 0, label: 'one', group: null, disabled: false },
      { index: 2, label: 'two', group: 'more', disabled: true },
      { index: 3, label: 'three', group: 'more', disabled: false },
    ].map((option) => ({ ...option, selected: option.label === chosen }))
  person.click({ x: 0.5, y: 0.5 })
  await person.gets({ type: 'drop-down', options: options('one') })
  person.send({ type: 'option', index: 3 })
  await person.sees('got').toEqual(['drawn', 'three'])

  person.press(' ')
  await person.gets({ type: 'drop-down', options: options('three') })
  person.send({ type: 'option', index: 2 })
  person.press('x')
  await person.sees('got').toEqual(['drawn', 'three', ' ', 'x'])
})
