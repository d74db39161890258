// The board and the offer for idle sessions.
import { mergeTests } from '@playwright/test'
import { test as withMcp } from '../support/mcp'
import { button, expectColor, goTo, painted, tile } from './board'
import { expect, test as withDashboard } from './fixtures'

const test = mergeTests(withMcp, withDashboard)

test('the person is offered parking, sees the last picture of a resting and a parked tab, and wakes a parked tab', async ({
  dashboard,
  yard,
  site,
  mcp,
}) => {
  const agent = await mcp(['--key', 'k'])
  await agent.open(site.page(painted('green', 'Orders')))
  await goTo(dashboard, 'Browsers')
  const offer = dashboard.getByRole('region', { name: 'Save on idle sessions' })
  await expect(offer).toContainText(/[\d.]+ MB of memory/)
  await button(offer, 'Park after 30 min').click()
  await expect(offer).toBeHidden()
  const configure = (values) => yard.control.request('PATCH', '/api/settings', values)
  expect((await configure({ restAfterSeconds: 0.1 })).settings.parkAfterMinutes).toBe(30)

  await expect.poll(async () => (await yard.state()).tabs[0].resting).toBe(true)
  await goTo(dashboard, 'Tabs')
  const orders = tile(dashboard, 'Orders')
  await expect(orders).toContainText('Resting')
  await expectColor(orders, 'green')

  await configure({ parkAfterMinutes: 0.001 })
  await expect(orders).toContainText('Parked')
  await expect.poll(() => orders.locator('img').evaluate((picture) => picture.naturalWidth)).toBeGreaterThan(0)
  await configure({ parkAfterMinutes: 0, restAfterSeconds: 0 })
  await button(orders, 'Wake k').click()
  await expect(orders).toContainText('Idle')
  await expectColor(orders, 'green')
})
