import { addAccounts, connectTo, onSite, sessionIn, stateFile, WHO } from '../sessions/accounts'
import { spawnCli } from '../support/cli'
import { button, clickPicture, expectControl, liveView } from './board'
import { expect, test } from './fixtures'
import { recordsOf } from './sign-in'

const USER = 'c00kievalue'

const database = (use) => `new Promise((resolve) => {
  const request = indexedDB.open('auth', 3)
  request.onupgradeneeded = () => request.result.createObjectStore('keys').createIndex('at', 'at')
  request.onsuccess = () => {
    const transaction = request.result.transaction('keys', 'readwrite')
    const step = transaction.objectStore('keys').${use}
    transaction.oncomplete = () => (request.result.close(), resolve(step.result))
  }
})`
const STORED = `${database("get('key')")}.then((row) => row ? [row.at.getTime(), ...row.bytes, row.roles.has('admin')].join() : null)`
const EVERYTHING = `Promise.all([${WHO}, localStorage.token ?? null, ${STORED}])`
const SIGNED_IN = [USER, `${USER}-token`, '7,1,2,true']

/** A page whose button signs in through an identity provider on another site, which only redirects. */
function addSignIn(site) {
  addAccounts(site)
  // Unlike `/me`, it keeps the cookie's value out of its title, which the state shows.
  site.route('/home', ({ headers }, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' })
      .end(`<title>Home</title>${headers.cookie}`),
  )
  const redirect = (path, cookie, location) =>
    site.route(path, (_, response) => response.writeHead(302, { 'set-cookie': cookie, location }).end())
  const row = `{ at: new Date(7), bytes: new Uint8Array([1, 2]), roles: new Set(['admin']) }`
  const welcome = site.page(
    `<script>localStorage.token = '${USER}-token'; ${database(`put(${row}, 'key')`)}.then(() => (location = '/welcome'))</script>`,
  )
  redirect('/provider', `user=${USER}; HttpOnly`, `${site.url}/callback`)
  redirect('/callback', `user=${USER}; HttpOnly`, welcome)
  return site.page(
    `<title>Signed out</title><a href="${site.crossSiteUrl}/provider" style="position: fixed; inset: 0">Sign in</a>`,
  )
}

test('five sessions are signed out, one sign-in is shared, and all five go on', async ({ dashboard, yard, site }) => {
  // It starts eight Chromes.
  test.slow()
  const signedOut = addSignIn(site)
  await yard.post('templates', { name: 'work', from: stateFile(yard.home, site, 'expired') })
  const light = { mode: 'light' }
  const requests = { ann: {}, bob: light, cat: light, dan: {}, eve: light, apart: { ...light, fresh: true } }
  const connect = (key) => connectTo(yard, key, { template: key === 'apart' ? undefined : 'work', ...requests[key] })
  const agents = {}
  for (const key of Object.keys(requests)) agents[key] = await connect(key)
  for (const key of ['dan', 'eve']) await yard.post(`sessions/${key}/stop`)
  const ask = async (key, url, reason = 'Please sign in') => {
    const { targetId, sessionId } = await agents[key].open(url)
    return { targetId, sessionId, answer: agents[key].send('Tabyard.requestHelp', { reason }, sessionId) }
  }
  const [ann, bob, cat] = [
    await ask('ann', signedOut),
    await ask('bob', `${site.url}/home`),
    await ask('cat', `${site.url}/home`),
  ]
  const cards = dashboard.locator('.help-request')

  await test.step('a double click answers one of two requests on a tab, and a note outlives the take-over', async () => {
    const { sessionId, answer } = await ask('apart', `${site.url}/other`, 'First')
    const second = agents.apart.send('Tabyard.requestHelp', { reason: 'Second' }, sessionId)
    await expect(cards).toHaveCount(5)
    await button(cards.filter({ hasText: 'First' }), 'Done').dblclick({ delay: 150 })
    expect(await answer).toEqual({ outcome: 'done' })
    await cards.filter({ hasText: 'Second' }).getByLabel('Note for the agent').fill('by Enter')
    await dashboard.keyboard.press('Enter')
    expect(await second).toEqual({ outcome: 'done', note: 'by Enter' })

    await cards.first().getByLabel('Note for the agent').fill('as admin')
    await button(cards.first(), 'Take over').click()
    await expectControl(dashboard)
    await clickPicture(dashboard, 0.5, 0.5)
    await expect(liveView(dashboard).getByLabel('Address')).toHaveValue(`${site.url}/welcome`)
    await button(liveView(dashboard), 'Done').click()
    expect(await ann.answer).toEqual({ outcome: 'done', note: 'as admin' })
  })

  await test.step('the offer, and the share', async () => {
    await expect(liveView(dashboard)).toBeHidden()
    await expect(dashboard.getByText('Did you sign in to 127.0.0.1, localhost?')).toBeVisible()
    await button(dashboard, 'Share this login').click()
    const dialog = dashboard.getByRole('dialog')
    await expect(dialog.locator('label:has(:checked)')).toHaveText([
      ...['127.0.0.1', 'localhost', 'bob', 'cat', 'dan', 'eve', 'work, for new sessions'],
      ...['bob: Please sign in', 'cat: Please sign in'],
    ])
    await button(dialog, 'Share').click()
    await expect(dashboard.getByText('Shared the login with 4 sessions and the template work')).toBeVisible()
    for (const [key, { answer, sessionId }] of Object.entries({ bob, cat })) {
      expect(await answer).toMatchObject({ outcome: 'done', note: expect.stringContaining('shared that login') })
      expect(await agents[key].evaluate('document.body.innerText', sessionId)).toBe(`user=${USER}`)
      expect(await agents[key].evaluate(EVERYTHING, sessionId)).toEqual(SIGNED_IN)
    }
    expect(await sessionIn(yard, 'dan')).toMatchObject({ status: 'stopped' })
    agents.dan = await connect('dan')
    expect(await onSite(agents.dan, site, EVERYTHING)).toEqual(SIGNED_IN)
    expect(await onSite(agents.dan, { url: site.crossSiteUrl }, WHO)).toBe(USER)
    expect(await onSite(await connect('eve'), site, EVERYTHING)).toEqual(SIGNED_IN)
    expect(await onSite(agents.apart, site, WHO)).toBe('nobody')
    expect(JSON.stringify(await yard.control.request('GET', '/api/templates/work/storage-state'))).toContain(USER)
  })

  await test.step('undo, and a share with those who are named', async () => {
    const cli = (...args) => spawnCli(yard.home, args).ended
    expect((await cli('share-login', '--undo')).stdout).toContain('in 4 sessions (bob, cat, dan, eve) and the template')
    for (const key of ['bob', 'dan'])
      expect(await onSite(agents[key], site, EVERYTHING)).toEqual(['expired', 'expired-token', null])
    expect(await onSite(agents.dan, { url: site.crossSiteUrl }, WHO)).toBe('nobody')
    expect(JSON.stringify(await yard.control.request('GET', '/api/templates/work/storage-state'))).not.toContain(USER)

    const { stdout } = await cli('share-login', ann.targetId, '--to', 'apart', 'shared', '--sites', '127.0.0.1')
    expect(stdout).toContain('Shared the login for 127.0.0.1 with 2 sessions (apart, shared).')
    for (const agent of [agents.apart, await yard.raw('plain')]) {
      expect(await onSite(agent, site, EVERYTHING)).toEqual(SIGNED_IN)
      expect(await onSite(agent, { url: site.crossSiteUrl }, WHO)).toBe('nobody')
    }
  })

  expect(await recordsOf(yard)).not.toContain(USER)
})
