// Rules and approvals reach exactly as far as the person meant.
import { chromium } from 'playwright-core'
import { button, goTo, openPage } from './board'
import { expect, test } from './fixtures'

const rulesOf = async (yard) => (await yard.control.request('GET', '/api/settings')).settings.siteRules

test('a rule that is not saved says so and is kept, and a refused host is allowed from the timeline', async ({
  dashboard,
  yard,
  site,
}) => {
  const page = await openPage(await yard.playwright('a'), site.url)
  const reaches = (origin) => page.evaluate((url) => fetch(url, { mode: 'no-cors' }).then(Boolean, () => false), origin)
  await goTo(dashboard, 'Site rules')
  await dashboard.getByLabel('Blocked hosts').fill('ads.localhost')
  await expect(dashboard.getByText('Not saved yet')).toBeVisible()
  await goTo(dashboard, 'Tabs')
  await expect(dashboard.getByText('The rules for All agents are not saved')).toBeVisible()
  await dashboard.reload()
  await goTo(dashboard, 'Site rules')
  await expect(dashboard.getByLabel('Blocked hosts')).toHaveValue('ads.localhost')
  await button(dashboard, 'Save').click()
  await expect(dashboard.getByText('Not saved yet')).toBeHidden()

  await yard.post('site-rules', { owner: 'a', rule: { allow: ['127.0.0.1', '*.localhost'] } })
  const [api, ads] = [site.crossSiteUrl, site.url.replace('127.0.0.1', 'ads.localhost')]
  expect([await reaches(api), await reaches(api), await reaches(ads)]).toEqual([false, false, false])
  await goTo(dashboard, 'Timeline')
  const allow = (origin) =>
    button(
      dashboard.getByRole('listitem').filter({ hasText: `requests to ${new URL(origin).host}` }),
      'Allow this host',
    )
  await allow(api).click()
  await expect(dashboard.getByText('is allowed for a.')).toBeVisible()
  expect(await reaches(api)).toBe(true)
  await allow(ads).click()
  await expect(dashboard.getByText('ads.localhost is no longer blocked for all agents.')).toBeVisible()
  expect((await rulesOf(yard))['*'].block).toEqual(['ads.localhost'])
  await button(dashboard, 'Change the rules').click()
  await expect.poll(() => reaches(ads)).toBe(true)
})

test('"Always allow here" covers one name for one subagent, and a script that goes on withdraws its click', async ({
  dashboard,
  yard,
  site,
}) => {
  await yard.post('site-rules', { owner: '*', rule: { askBeforeClick: ['delete'] } })
  await yard.post('sessions', { key: 'chat' })
  const { path } = await yard.control.request('GET', '/api/sessions/chat/address')
  const buttons = ['draft', 'account'].map(
    (name) => `<button onclick="document.title += ' ${name}'">Delete ${name}</button>`,
  )
  const url = site.page(`<title>Deleted:</title>${buttons.join('')}`)
  const connect = (query) => chromium.connectOverCDP(`${yard.url.replace('http', 'ws')}${path}?offers=none${query}`)
  const helper = await connect('&subagent=helper')
  const [own, main] = [await openPage(helper, url), await openPage(await connect(''), url)]
  const card = dashboard.getByRole('group', { name: 'Click the' })

  const clicked = own.click('text=draft')
  await expect(card).toContainText(/covers “Delete draft” on 127.0.0.1:\d+, for .*helper.* only/)
  await button(card, 'Always allow here').click()
  await clicked
  await own.click('text=draft')
  for (const [page, name] of [
    [own, 'account'],
    [main, 'draft'],
  ]) {
    const late = page.getByText(name).click({ timeout: 3000 }).catch(String)
    await expect(card).toBeVisible()
    const [{ id }] = (await yard.state()).approvals
    expect(await late).toContain('Timeout')
    await page.title()
    await expect(yard.post(`approvals/${id}`, { allow: true })).rejects.toThrow('No approval')
    await expect(card).toBeHidden()
  }
  expect([await own.title(), await main.title()]).toEqual(['Deleted: draft draft', 'Deleted:'])
  await helper.close()
  await expect.poll(async () => Object.keys(await rulesOf(yard))).toEqual(['*'])
})
