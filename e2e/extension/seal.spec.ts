import { expect, test } from '../support/extension'
import { addSignIn, ENTERED, personAt } from '../support/sign-in-site'

test('through the extension a take-over is sealed, and rules cover requests and sockets', async ({
  yard,
  person,
  site,
}) => {
  const { url, posts } = addSignIn(site)
  const [context] = (await yard.playwright('ann')).contexts()
  const [page] = await Promise.all([context.waitForEvent('page'), person.share(url, 'ann')])
  await page.waitForSelector('#said', { state: 'attached' })
  const heard = []
  page.on('console', (message) => heard.push(message.text())).on('request', (request) => heard.push(request.postData()))
  const [{ id }] = (await yard.state()).tabs
  await yard.post(`tabs/${id}/take-over`)
  await personAt(yard, id).signIn()
  await yard.post(`tabs/${id}/hand-back`)
  expect(await page.evaluate('values()')).toEqual({
    address: ENTERED.address,
    password: '<hidden>',
    code: '<hidden>',
    cvc: '<hidden>',
  })
  expect([posts, heard.filter(Boolean).filter((text) => /sealed|address=/.test(text))]).toMatchObject([[ENTERED], []])

  const reaches = (origin) =>
    Promise.all([
      fetch(origin, { mode: 'no-cors' }).then(Boolean, () => false),
      new Promise((resolve) =>
        Object.assign(new WebSocket(origin.replace('http', 'ws')), {
          onopen: () => resolve(true),
          onerror: () => resolve(false),
        }),
      ),
    ])
  expect(await page.evaluate(reaches, site.crossSiteUrl)).toEqual([true, true])
  await yard.post('site-rules', { owner: 'ann', rule: { block: ['localhost'] } })
  await expect.poll(() => page.evaluate(reaches, site.crossSiteUrl)).toEqual([false, false])
})
