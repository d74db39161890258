// What the person does once happens once, and what they type is not lost.
import { setTimeout as delay } from 'node:timers/promises'
import { button, clickPicture, expectControl, goTo, group, liveView, openPage, tile } from './board'
import { expect, test } from './fixtures'

/** Slow enough for the first click's effect to be on screen at the second. */
const STEP_MS = 120

/** The events carry their own times, as a mouse's do. Those of `dblclick` drift apart on a busy machine. */
async function twice(control) {
  await expect(control).toBeEnabled()
  await control.hover()
  const { x, y, width, height } = await control.boundingBox()
  const session = await control.page().context().newCDPSession(control.page())
  const place = { x: x + width / 2, y: y + height / 2, button: 'left' }
  let at = Date.now()
  for (const clickCount of [1, 2]) {
    for (const type of ['mousePressed', 'mouseReleased']) {
      await session.send('Input.dispatchMouseEvent', { ...place, type, clickCount, timestamp: at / 1000 })
      at += STEP_MS
      await delay(STEP_MS)
    }
  }
  await session.detach()
}

test('a double click, or a key that is held, acts once', async ({ dashboard, yard, site }) => {
  const url = site.page('<title>Shop</title><script>presses = 0; onmousedown = () => presses++</script>')
  const page = await openPage(await yard.playwright('ann'), url)
  const posts = []
  dashboard.on('request', (request) => {
    const name = request.url().split('/').at(-1)
    // A timer sends `seen` while the person is there.
    if (request.method() !== 'GET' && name !== 'seen') posts.push(name)
  })
  const view = liveView(dashboard)
  const steps = [
    [button(dashboard, 'Pause ann'), 'pause', button(dashboard, 'Resume ann')],
    [button(dashboard, 'Resume ann'), 'resume', button(dashboard, 'Pause ann')],
    [button(dashboard, 'Pause all'), 'pause-all', dashboard.getByText('All agents are paused')],
    [button(dashboard, 'Resume all').last(), 'resume-all', button(dashboard, 'Pause all')],
    [button(dashboard, 'Open Shop'), undefined, view],
    [button(view, 'Take over'), 'take-over', button(view, 'Hand back')],
    [button(view, 'Hand back'), 'hand-back', button(view, 'Take over')],
    [button(view, 'Record'), 'start', button(view, 'Stop recording')],
    [button(view, 'Stop recording'), 'stop', button(view, 'Record')],
  ]
  for (const [control, request, outcome] of steps) {
    await twice(control)
    await expect(outcome).toBeVisible()
    expect(posts.splice(0)).toEqual(request ? [request] : [])
  }

  await test.step("a page's second dialog is not answered with its first", async () => {
    page.on('dialog', () => {})
    const answers = page.evaluate(() => [confirm('First?'), confirm('Second?')])
    await twice(button(view, 'OK'))
    await expect(view.getByText('Second?', { exact: true })).toBeVisible()
    await button(view, 'Cancel').click()
    expect(await answers).toEqual([true, false])
    await button(view, 'All tabs').click()
  })

  await test.step('a menu and a dialog stay open', async () => {
    await twice(button(dashboard, 'Actions for ann'))
    await expect(dashboard.getByRole('menu')).toBeVisible()
    await dashboard.keyboard.press('Escape')
    await twice(button(group(dashboard, 'ann'), 'Kill ann'))
    await button(dashboard.getByRole('dialog'), 'Cancel').click()
  })

  await test.step('a held key', async () => {
    posts.length = 0
    await button(dashboard, 'Pause ann').focus()
    await dashboard.keyboard.down('Enter')
    await expect(button(dashboard, 'Resume ann')).toBeFocused()
    await dashboard.keyboard.down('Enter')
    await dashboard.keyboard.up('Enter')
    await button(dashboard, 'Resume ann').click()
    await expect(button(dashboard, 'Pause ann')).toBeVisible()
    expect(posts).toEqual(['pause', 'resume'])
  })

  await test.step("the second half of a tile's Take over does not click the page", async () => {
    await tile(dashboard, 'Shop').hover()
    await button(tile(dashboard, 'Shop'), 'Take over').click()
    await expectControl(dashboard)
    await view.locator('canvas').hover()
    await dashboard.mouse.down({ clickCount: 2 })
    await dashboard.mouse.up({ clickCount: 2 })
    await clickPicture(dashboard, 0.3, 0.3, { clickCount: 2 })
    await dashboard.keyboard.press('F6')
    await button(view, 'Hand back').click()
    expect(await page.evaluate('presses')).toBe(2)
  })

  await test.step('a switch', async () => {
    await button(view, 'All tabs').click()
    await goTo(dashboard, 'Settings')
    const pictures = dashboard.getByRole('switch', { name: 'Pictures in the timeline' })
    await twice(pictures)
    await expect(dashboard.getByRole('img', { name: 'Saved' })).toBeVisible()
    await expect(pictures).not.toBeChecked()
  })
})

test('one note outlives a popup and a reload, and goes with the answer', async ({ dashboard, yard, site }) => {
  const popup = site.page('<title>Sign in</title>')
  const url = site.page(`<title>Shop</title><script>onclick = () => open('${popup}')</script>`)
  const page = await openPage(await yard.playwright('ann'), url)
  const cdp = await page.context().newCDPSession(page)
  const answer = cdp.send('Tabyard.requestHelp', { reason: 'Please sign in' })
  await button(dashboard.getByRole('region', { name: 'Waiting for you' }), 'Take over').click()
  await expectControl(dashboard)
  const view = liveView(dashboard)
  await expect(view.getByRole('textbox', { name: /for the agent/ })).toHaveCount(1)
  const note = view.getByLabel('Note for the agent')
  await note.fill('as admin')
  await clickPicture(dashboard, 0.5, 0.5)
  await expect(view.getByRole('heading', { name: 'Sign in' })).toBeVisible()
  await expect(note).toHaveValue('as admin')
  await dashboard.reload()
  await expect(note).toHaveValue('as admin')
  await dashboard.screenshot({ path: test.info().outputPath('note.png') })
  await button(view, 'Done').click()
  expect(await answer).toEqual({ outcome: 'done', note: 'as admin' })
  await button(group(dashboard, 'ann'), 'Open Shop').click()
  await expect(note).toHaveValue('')
})
