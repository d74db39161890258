// What the person meets in the live view: a password in a popup, a stuck page, an upload.
import { tabIdOf } from '../support/yard'
import { button, clickPicture, expectControl, liveView, openPage } from './board'
import { expect, test } from './fixtures'

async function takeOver(dashboard, title) {
  await button(dashboard, `Open ${title}`).click()
  await button(liveView(dashboard), 'Take over').click()
}

test('a popup that asks for an HTTP password gets it, each time', async ({ dashboard, yard, site }) => {
  site.route('/basic', ({ headers }, response, { search }) => {
    const expected = `Basic ${btoa(`ann:${search}`)}`
    if (headers.authorization === expected)
      response.end(`<!doctype html><title>In ${search}</title><script>onclick = () => close()</script>`)
    else response.writeHead(401, { 'www-authenticate': `Basic realm="${search}"` }).end()
  })
  const url = site.page(`<title>Shop</title><script>n = 0; onclick = () => open('/basic?' + ++n)</script>`)
  await openPage(await yard.playwright('ann'), url)
  await takeOver(dashboard, 'Shop')
  const view = liveView(dashboard)
  for (let round = 1; round <= 6; round++) {
    await expect(view.getByRole('heading', { name: 'Shop' })).toBeVisible()
    await expectControl(dashboard)
    await clickPicture(dashboard, 0.5, 0.5)
    await view.getByLabel('Name').fill('ann')
    await view.getByLabel('Password').fill(`?${round}`)
    await button(view, 'Sign in').click()
    await expect(view.getByRole('heading', { name: `In ?${round}` })).toBeVisible()
    await expectControl(dashboard)
    await clickPicture(dashboard, 0.5, 0.5)
  }
})

test('a page is freed from a timer, a loop of alerts, and a frame that spins', async ({ dashboard, yard, site }) => {
  const frame = site.page('<script>onmessage = () => setInterval(() => { for (;;); }, 10)</script>', {
    crossSite: true,
  })
  const page = await openPage(
    await yard.playwright('ann'),
    site.page(`<title>Stuck</title><iframe src="${frame}"></iframe>`),
  )
  page.on('dialog', () => {})
  await page.evaluate(() => (window.kept = 'state'))
  const id = await tabIdOf(page)
  await button(dashboard, 'Open Stuck').click()
  const cases = [
    ['setInterval(() => { for (;;); }, 300)', 'Stop its script'],
    ['setTimeout(() => { for (;;) alert("again") }, 50)', 'Stop its dialogs'],
    ['setTimeout(() => frames[0].postMessage(0, "*"), 50)', 'Stop its script'],
  ]
  for (const [script, remedy] of cases) {
    await page.evaluate(script)
    const freed = dashboard.waitForResponse(/unblock/, { timeout: 60_000 })
    await button(liveView(dashboard), remedy).click()
    expect((await freed).status()).toBe(200)
    // New timers run, and none of the old ones.
    for (const each of page.frames())
      expect(await each.evaluate(() => new Promise((resolve) => setTimeout(resolve, 700, 'free')))).toBe('free')
    expect((await yard.tab(id)).status).toMatch(/working|idle/)
  }
  expect(await page.evaluate('kept')).toBe('state')
})

test("the person answers the agent's file chooser, and sees a large upload go", async ({ dashboard, yard, site }) => {
  const page = await openPage(
    await yard.playwright('ann'),
    site.page(`<title>Form</title><input type="file" style="position: fixed; inset: 0; width: 100%; height: 100%"
      onchange="document.title = [files[0].type, files[0].size]">`),
  )
  await Promise.all([page.waitForEvent('filechooser'), page.click('input')])
  await takeOver(dashboard, 'Form')
  const view = liveView(dashboard)
  const card = view.getByRole('form', { name: 'The page asks for a file' })
  const mimeType = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document'
  const progress = view.getByRole('progressbar', { name: 'Upload' })
  await Promise.all([
    progress.waitFor({ timeout: 60_000 }),
    card.locator('input').setInputFiles({ name: 'cv.docx', mimeType, buffer: Buffer.alloc(12_000_000) }),
  ])
  await expect(progress).toBeHidden()
  await expect(view.getByRole('heading', { name: `${mimeType},12000000` })).toBeVisible()

  await test.step('a chooser ends with its page', async () => {
    await expectControl(dashboard)
    await clickPicture(dashboard, 0.5, 0.5)
    await expect(card).toBeVisible()
    await button(view, 'Reload').click()
    await expect(card).toBeHidden()
  })
})
