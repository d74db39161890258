// What a page has in it comes back after a stop.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { profileFolder } from '../../electron/sessions/folders'
import { expect, test } from '../support/fixtures'
import { startYard } from '../support/yard'
import { sessionUrl } from './accounts'

const FORM = `<title>Form</title><script>window.tokenAtStart = sessionStorage.token</script>
<input name=title><textarea></textarea><input type=checkbox><select><option>a<option>b</select>
<input name=untouched value=server><div contenteditable></div>
<input type=password><input name=cardNumber><input name=totp><label>Verification code <input name=digits></label><input name=x autocomplete=cc-csc><input name=memo>
<div id=host></div><div id=box style="height: 50px; overflow: auto"><p style="height: 500px"></div><p style="height: 5000px">
<script>host.attachShadow({ mode: 'open' }).innerHTML = '<input name=inner>'
onload = () => setTimeout(() => host.insertAdjacentHTML('afterend', '<input name=late oninput="window.heard = value">'), 150)</script>`
const TEXTS = { '[name=title]': 'Hello', textarea: 'one\ntwo', '[name=inner]': 'shadow', '[name=late]': 'drawn late' }
const SECRETS = {
  '[type=password]': 'hunter2-secret',
  '[name=cardNumber]': '1111 2222 7777',
  '[name=x]': '98765',
  '[name=totp]': 'code-11',
  '[name=digits]': 'code-22',
  '[name=memo]': 'pay with 4242 4242 4242 4242',
}

const contextOf = async (yard, options = {}) =>
  (await chromium.connectOverCDP(await sessionUrl(yard, 'k', options))).contexts()[0]

for (const mode of ['chrome', 'light', 'shared']) {
  test(`a ${mode} session gets its storage, text, scroll position and history back, and no secret is stored`, async ({
    home,
    site,
  }) => {
    const requests = []
    site.server.on('request', ({ url }) => url !== '/favicon.ico' && requests.push(url))
    const form = site.page(FORM)
    const first = await startYard(home)
    const before = await (await contextOf(first, { mode })).newPage()
    for (const url of [`${site.crossSiteUrl}/earlier`, form, `${site.url}/later`]) await before.goto(url)
    await before.goBack()
    await before.check('[type=checkbox]')
    await before.selectOption('select', 'b')
    for (const [field, text] of Object.entries({ ...SECRETS, '[contenteditable]': 'rich', ...TEXTS }))
      await before.fill(field, text)
    await before.evaluate(`sessionStorage.token = 'abc'; scrollTo(0, 1200); box.scrollTop = 80`)
    if (mode === 'light') await first.post('sessions/k/stop')
    await first.close()
    const stored = readFileSync(join(profileFolder(home, 'k'), 'pages.json'), 'utf8')
    for (const secret of Object.values(SECRETS)) expect(stored).not.toContain(secret)

    requests.length = 0
    const second = await startYard(home)
    try {
      const [page] = (await contextOf(second)).pages()
      for (const [field, text] of Object.entries(TEXTS)) await expect(page.locator(field)).toHaveValue(text)
      for (const field of Object.keys(SECRETS)) await expect(page.locator(field)).toHaveValue('')
      await expect(page.locator('[type=checkbox]')).toBeChecked()
      await expect(page.locator('select')).toHaveValue('b')
      await expect(page.locator('[contenteditable]')).toHaveText('rich')
      expect(await page.evaluate('[tokenAtStart, heard, scrollY, box.scrollTop]')).toEqual([
        'abc',
        'drawn late',
        1200,
        80,
      ])
      expect(requests).toEqual([new URL(form).pathname])
      const visits = async () =>
        (await second.control.request('GET', `/api/timeline?tab=${(await second.state()).tabs[0].id}`))
          .filter(({ kind }) => kind === 'navigated')
          .map(({ text }) => text)
      await expect.poll(visits).toEqual([`Went to ${form}`])

      await page.goBack()
      expect(await page.title()).toBe('/earlier')
      await page.goForward()
      await page.goForward()
      expect(await page.title()).toBe('/later')
    } finally {
      await second.close()
    }
  })
}

test('a restored page repeats no POST, and obeys a site rule made since', async ({ yard, site }) => {
  const requests = []
  site.server.on('request', ({ method, url }) => url !== '/favicon.ico' && requests.push(`${method} ${url}`))
  const context = await contextOf(yard)
  const [posted, blocked] = [await context.newPage(), await context.newPage()]
  await posted.goto(site.page('<form method=post action=/order><button>Buy</button></form>'))
  await Promise.all([posted.waitForURL('**/order'), posted.click('button')])
  await blocked.goto(`${site.crossSiteUrl}/blocked`)
  await blocked.evaluate(`sessionStorage.token = 'abc'`)
  await yard.post('sessions/k/stop')

  requests.length = 0
  await yard.control.request('PATCH', '/api/settings', { siteRules: { k: { block: ['localhost'] } } })
  await yard.post('sessions/k/start')
  expect(requests).toEqual(['GET /order'])
})
