// What an agent did, with pictures: in the timeline, the replay and the report.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { decode } from 'jpeg-js'
import { spawnCli } from '../support/cli'
import { nearestColor } from '../support/frames'
import { startMcp } from '../support/mcp'
import { tabIdOf } from '../support/yard'
import { button, choose, goTo, group, openPage } from './board'
import { expect, test } from './fixtures'

const [RED, GREEN, BLUE] = ['#ff0000', '#00ff00', '#0000ff']
const HOSTILE = '<img src=/stolen onerror=alert(1)>'
const SHOP = `<title>${HOSTILE}</title><body style="background: ${RED}"><input id=card type=password>
  <button id=pay style="position: fixed; left: 70vw; top: 20vh; width: 10vw; height: 10vh"
    onclick="document.body.style.background = '${GREEN}'">Pay</button>
  <button id=off disabled>Ship</button>
  <script>function save() { fetch('/orders?key=s3cret', { method: 'POST' }); throw new Error(document.title) }</script>`

const stepsOf = (yard, owner) => yard.control.request('GET', `/api/timeline?owner=${owner}`)
const pictureFiles = (home) =>
  readdirSync(join(home, 'timeline-pictures'), { recursive: true }).filter((name) => name.endsWith('.jpg'))

/** Waits for the latest step with this text to get its picture, and gives that picture's colour and size. */
async function pictureOf(yard, owner, text) {
  const find = async () => (await stepsOf(yard, owner)).findLast((step) => step.text.includes(text))?.picture
  await expect.poll(find, text).toBeDefined()
  const headers = { authorization: `Bearer ${yard.token}` }
  const response = await fetch(`${yard.url}/api/timeline/pictures/${(await find()).id}`, { headers })
  const { data, width, height } = decode(await response.arrayBuffer())
  const middle = 4 * (width * (height >> 1) + (width >> 1))
  return { color: nearestColor([...data.subarray(middle, middle + 3)]), isSmall: width <= 960 }
}

test("a script's run is pictured, replayed and exported, but not the person's part", async ({
  dashboard,
  yard,
  home,
  site,
}) => {
  site.route('/orders', (_, response) => response.writeHead(503).end())
  await goTo(dashboard, 'Timeline')
  const browser = await yard.playwright('ann')
  const page = await openPage(browser, site.page(SHOP))
  const tab = await tabIdOf(page)

  await test.step('each step is pictured after it', async () => {
    expect(await pictureOf(yard, 'ann', 'Went to')).toEqual({ color: RED, isSmall: true })
    await page.click('#pay')
    expect(await pictureOf(yard, 'ann', 'Clicked the "Pay"')).toEqual({ color: GREEN, isSmall: true })
    await page.evaluate('void setTimeout(save)')
    await expect(dashboard.getByRole('main')).toContainText(/Request failed \(503\): POST [\d.:]+\/orders/)
    await expect(dashboard.getByRole('main')).toContainText(/at save \(http:\/\/[\d.:]+\/page-\d:\d+:\d+\)/)
    await expect(dashboard.getByRole('listitem').filter({ hasText: 'Clicked' }).getByLabel('The click')).toBeVisible()
  })

  await test.step('not during a take-over, nor with the setting off', async () => {
    const goes = async (path) => {
      await expect.poll(async () => (await stepsOf(yard, 'ann')).at(-1).text).toContain(path)
    }
    await yard.post(`tabs/${tab}/take-over`)
    const input = yard.control.socket(`/api/tabs/${tab}/input`)
    input.once('message', () => input.send(JSON.stringify({ type: 'navigate', url: `${site.url}/private` })))
    await goes('/private')
    await yard.post(`tabs/${tab}/hand-back`)
    await yard.control.request('PATCH', '/api/settings', { timelinePictures: false })
    await page.goto(`${site.url}/unpictured`)
    await goes('/unpictured')
    await yard.control.request('PATCH', '/api/settings', { timelinePictures: true })
    await page.goto(site.page(`<body style="background: ${BLUE}">`))
    expect(await pictureOf(yard, 'ann', 'Went to')).toMatchObject({ color: BLUE })
    expect((await stepsOf(yard, 'ann')).filter(({ picture }) => picture)).toHaveLength(3)
    expect(pictureFiles(home)).toHaveLength(3)
  })

  await test.step('the replay goes by key and slider, and marks the click and the errors', async () => {
    await dashboard.getByLabel('Agent', { exact: true }).selectOption('ann')
    await button(dashboard, 'Replay').click()
    await dashboard.reload()
    const step = dashboard.getByRole('region', { name: 'This step' })
    await expect(step).toContainText('Opened a tab')
    for (const key of ['ArrowRight', 'ArrowRight']) await dashboard.keyboard.press(key)
    await expect(step).toContainText('Clicked the "Pay" button')
    const mark = await dashboard.getByLabel('The click').boundingBox()
    const picture = await dashboard.getByAltText('The page after this step').boundingBox()
    expect((mark.x + mark.width / 2 - picture.x) / picture.width).toBeCloseTo(0.75, 1)
    expect((mark.y + mark.height / 2 - picture.y) / picture.height).toBeCloseTo(0.25, 1)
    await expect(dashboard.locator('.replay-errors span')).toHaveCount(2)
    await dashboard.keyboard.press('e')
    await expect(step).toContainText(`Uncaught Error: ${HOSTILE}`)
    await dashboard.getByRole('slider').fill('1')
    await expect(step).toContainText('Went to')
  })

  await test.step('the report opens with no request, and the page’s words stay text', async () => {
    // The app would show a dialog for saving, so the file is read from the link that the button clicks.
    await dashboard.evaluate(() => {
      const { createObjectURL } = URL
      URL.createObjectURL = (blob) => (blob.type.includes('html') && (window.exported = blob), createObjectURL(blob))
      HTMLAnchorElement.prototype.click = function () {
        window.savedAs = this.download
      }
    })
    await button(dashboard, 'Export a report').click()
    await expect(dashboard.getByRole('dialog')).toContainText('Pictures show what the pages showed')
    await button(dashboard, 'Export').click()
    await expect.poll(() => dashboard.evaluate('window.savedAs')).toBe('tabyard-ann.html')

    const out = test.info().outputPath('run.html')
    expect(await spawnCli(home, ['report', 'ann', '--out', out]).ended).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Pictures show'),
    })
    expect(readFileSync(out, 'utf8')).toBe(await dashboard.evaluate('exported.text()'))
    expect(readFileSync(out, 'utf8')).not.toContain('s3cret')
    expect(await spawnCli(home, ['report', 'nobody']).ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('nothing of "nobody"'),
    })

    const reader = await (await yard.playwright('reader')).contexts()[0].newPage()
    const requests = []
    reader.on('request', (request) => request.url().startsWith('data:') || requests.push(request.url()))
    await reader.goto(pathToFileURL(out).href)
    await expect(reader.locator('.error').first()).toContainText(HOSTILE)
    expect(await reader.evaluate(() => [...document.images].map((image) => image.naturalWidth > 0))).toEqual([
      true,
      true,
      true,
    ])
    await expect(reader.getByTitle('The click')).toHaveCount(1)
    expect(requests).toEqual([pathToFileURL(out).href])
  })
})

test('a tool call gives its target and outcome, and its pictures go with its session', async ({
  dashboard,
  yard,
  home,
  site,
}) => {
  const agent = await startMcp(home, ['--key', 'shop', '--timeout-action', '500'], { env: { TABYARD_NAME: 'shop' } })
  try {
    await goTo(dashboard, 'Sessions')
    const url = site.page(SHOP)
    await agent.open(`${url}?token=s3cret`)
    await agent.attempt('browser_type', { element: 'Card number', target: '#off', text: 'hunter2' })
    expect(await agent.attempt('browser_click', { element: 'Ship button', target: '#off' })).toMatchObject({
      isError: true,
    })
    await agent.call('browser_evaluate', { function: `() => { document.body.style.background = '${BLUE}' }` })
    expect(await pictureOf(yard, 'shop', 'browser_evaluate')).toMatchObject({ color: BLUE })
    const steps = await stepsOf(yard, 'shop')
    expect(steps.filter(({ outcome }) => outcome).map(({ text, outcome }) => [outcome, text])).toEqual([
      ['ok', expect.stringContaining(`browser_navigate on ${url}`)],
      ['failed', expect.stringMatching(/^Called browser_type on "Card number", which failed: \w/)],
      ['failed', expect.stringMatching(/^Called browser_click on "Ship button", which failed: Timeout 500ms exceeded/)],
      ['ok', 'Called browser_evaluate'],
    ])
    expect(JSON.stringify(steps)).not.toMatch(/hunter2|s3cret/)

    await yard.control.request('PATCH', '/api/settings', { holdTimeoutMs: 100 })
    await yard.post('owners/shop/pause')
    await agent.attempt('browser_snapshot')
    await expect
      .poll(async () => (await stepsOf(yard, 'shop')).at(-1).text)
      .toBe('browser_snapshot failed: it waited too long for the person')

    await goTo(dashboard, 'Tabs')
    await choose(button(group(dashboard, 'shop'), 'Actions for shop'), 'Replay')
    await button(dashboard, '3 errors').click()
    await expect(dashboard.getByRole('region', { name: 'This step' })).toContainText('Card number')
  } finally {
    await agent.close()
  }
  await yard.control.request('DELETE', '/api/sessions/shop')
  expect((await stepsOf(yard, 'shop')).filter(({ picture }) => picture)).toEqual([])
  expect(pictureFiles(home)).toEqual([])
})
