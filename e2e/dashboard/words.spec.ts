// What the dashboard says is so, and what it accepts works.
import { connectTo } from '../sessions/accounts'
import { button, goTo, openPage, row } from './board'
import { expect, test } from './fixtures'

test('Stop and Reap say that a session is deleted, and Settings refuses what cannot work', async ({
  dashboard,
  yard,
  site,
}) => {
  const client = await connectTo(yard, 'k', { mode: 'light' })
  await client.open(`${site.url}/cart`)
  await yard.control.request('PATCH', '/api/settings', { profileTtlDays: 0 })
  await client.close()
  await goTo(dashboard, 'Sessions')
  await expect(row(dashboard, 'k')).toContainText('Idle')
  const dialog = dashboard.getByRole('dialog')
  await button(dashboard, 'Reap…').click()
  await dialog.getByRole('checkbox').check()
  await expect(dialog).toContainText('stop it and delete it with its tabs and logins')
  await button(dialog, 'Cancel').click()
  await button(row(dashboard, 'k'), 'Stop').click()
  await expect(dialog).toContainText('because the session is deleted')
  await expect(dialog).not.toContainText(/are kept|reopens/)
  await button(dialog, 'Stop and delete').click()
  await expect(dashboard.getByText('Stopped and deleted k')).toBeVisible()
  await expect(dashboard.getByText('No sessions yet')).toBeVisible()

  await goTo(dashboard, 'Settings')
  const refused = [
    ['Window size', '0,0', 'from 300,200 to 7680,4320'],
    ['Window size', '99999,800', 'from 300,200 to 7680,4320'],
    ['Port', new URL(site.url).port, 'another program is using'],
    ['A launch fails after', '0.01', 'at least a second'],
  ]
  const before = (await yard.control.request('GET', '/api/settings')).settings
  for (const [label, text, reason] of refused) {
    await dashboard.getByLabel(label, { exact: true }).fill(text)
    await dashboard.keyboard.press('Enter')
    await expect(dashboard.getByRole('alert').filter({ hasText: `“${text}” was not saved` })).toContainText(reason)
  }
  expect((await yard.control.request('GET', '/api/settings')).settings).toEqual(before)
  await yard.control.request('PATCH', '/api/settings', { port: Number(new URL(yard.url).port) })
})

test("an approval's card fits a phone, and the palette answers it", async ({ dashboard, yard, site }) => {
  await yard.post('site-rules', { owner: '*', rule: { askBeforeClick: ['delete'] } })
  const page = await openPage(
    await yard.playwright('ann'),
    site.page(`<button onclick="document.title = 'gone'">Delete the account</button>`),
  )
  const clicking = page.click('button')
  await dashboard.setViewportSize({ width: 390, height: 800 })
  const card = dashboard.getByRole('group', { name: /Delete the account/ })
  await expect(button(card, 'Allow once')).toBeVisible()
  await dashboard.screenshot({ path: test.info().outputPath('phone.png') })
  const outside = await card.evaluate((element) => {
    const { left, right } = element.getBoundingClientRect()
    const isOutside = (box) => box.width > 0 && (box.left < left || box.right > Math.min(right, innerWidth))
    return [...element.querySelectorAll('*')]
      .filter((each) => isOutside(each.getBoundingClientRect()))
      .map((each) => each.outerHTML)
  })
  expect(outside).toEqual([])
  await dashboard.keyboard.press('ControlOrMeta+k')
  await dashboard.keyboard.type('allow once')
  await dashboard.keyboard.press('Enter')
  await clicking
  await expect.poll(() => page.title()).toBe('gone')
})
