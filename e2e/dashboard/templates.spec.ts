import { addAccounts, connectTo, onSite, stateFile, WHO } from '../sessions/accounts'
import { button, choose, confirm, goTo, row } from './board'
import { expect, test } from './fixtures'

test('the Templates page offers to follow sites, and a push and a share can be undone after a reload', async ({
  dashboard,
  yard,
  site,
}) => {
  addAccounts(site)
  const save = (user) => yard.post('templates', { name: 'work', from: stateFile(yard.home, site, user) })
  await save('ann')
  const agent = await connectTo(yard, 'k', { template: 'work', mode: 'light' })
  await agent.open(`${site.crossSiteUrl}/stays`)
  await save('bob')
  await goTo(dashboard, 'Templates')
  const actions = button(dashboard, 'Actions for work')
  await choose(actions, 'Push to sessions')
  await confirm(dashboard, 'except what is newer there', 'Push logins')
  await expect.poll(() => onSite(agent, site, WHO)).toBe('bob')
  await dashboard.reload()
  await choose(actions, 'Undo the last push')
  await expect.poll(() => onSite(agent, site, WHO)).toBe('ann')

  const source = await connectTo(yard, 'source', { mode: 'light' })
  await yard.post(`tabs/${(await source.open(`${site.url}/sign-in?user=cat`)).targetId}/share-login`, { to: ['k'] })
  await dashboard.reload()
  await actions.waitFor()
  await dashboard.keyboard.press('ControlOrMeta+k')
  await dashboard.keyboard.type('undo sharing')
  await dashboard.getByRole('option', { name: 'Undo sharing the login for 127.0.0.1' }).click()
  await expect(dashboard.getByText('Put back the earlier logins of 1 session')).toBeVisible()
  expect(await onSite(agent, site, WHO)).toBe('ann')

  await button(row(dashboard, 'work'), 'Follow sites').click()
  const dialog = dashboard.getByRole('dialog')
  await dialog.getByLabel('127.0.0.1').check()
  await dialog.getByLabel('Other sites').fill('example.com')
  await button(dialog, 'Save').click()
  await expect(row(dashboard, 'work')).toContainText('127.0.0.1, example.com')
  expect(await onSite(agent, site, WHO)).toBe('bob')
  await choose(actions, 'Follow sites')
  for (const name of ['127.0.0.1', 'example.com']) await dialog.getByLabel(name).uncheck()
  await button(dialog, 'Save').click()
  await expect(button(row(dashboard, 'work'), 'Follow sites')).toBeVisible()
})
