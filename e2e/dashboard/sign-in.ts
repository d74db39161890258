// Each kind of sign-in, finished in the real dashboard.
import { once } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { playwrightFolder } from '../../electron/browsers/chrome/locate'
import { connectTo } from '../sessions/accounts'
import { button, clickPicture, expectControl, liveView, tile } from './board'
import { expect, test as base } from './fixtures'

/** The person's home folder, where their downloads go, is the test's home. */
export const test = base.extend({
  home: async ({ home }, use) => {
    // Chrome may have been downloaded into the real home folder.
    const changed = { HOME: home, USERPROFILE: home, PLAYWRIGHT_BROWSERS_PATH: playwrightFolder(process.env) }
    const before = { ...process.env }
    Object.assign(process.env, changed)
    await use(home)
    for (const name of Object.keys(changed)) delete process.env[name]
    Object.assign(process.env, before)
  },
})

const PASSWORD = 's3cret-pw'
const BASIC = `Basic ${btoa(`ann:${PASSWORD}`)}`

/** Each control fills one row of five, and `say` puts a result in the address bar. */
const form = (title, controls) => `<title>${title}</title>
<style>body { margin: 0; display: grid; grid-auto-rows: 20vh; width: 40vw } body > * { width: 100%; height: 100%; box-sizing: border-box }</style>
<script>say = (text) => history.replaceState(null, '', '#' + text)</script>${controls}`

const html = (response, status, headers, body) =>
  response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body)

function protect(site, path) {
  site.route(path, ({ headers }, response) =>
    headers.authorization === BASIC
      ? html(response, 200, {}, `<title>Inside ${path}</title>`)
      : html(response, 401, { 'www-authenticate': `Basic realm="Staff ${path}"` }, '<title>Denied</title>Denied'),
  )
}

/** Everything that the host shows or keeps about what happened. */
export async function recordsOf(yard) {
  const files = ['logs', 'timeline'].flatMap((folder) =>
    readdirSync(join(yard.home, folder), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
  )
  const texts = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'))
  return JSON.stringify([texts, await yard.state(), await yard.control.request('GET', '/api/timeline?limit=1000')])
}

export async function signInEveryWay({ dashboard, yard, site }, { headless }) {
  const view = liveView(dashboard)
  const { keyboard } = dashboard
  const address = view.getByLabel('Address')
  const shows = (title) => expect(view.getByRole('heading', { name: title, exact: true })).toBeVisible()
  const says = (text) =>
    expect.poll(async () => decodeURIComponent((await address.inputValue()).split('#')[1])).toBe(text)
  const clickRow = async (row) => (await expectControl(dashboard), clickPicture(dashboard, 0.2, row * 0.2 + 0.1))
  const go = async (url) => (await address.fill(url), keyboard.press('Enter'))
  const enter = async (password) => {
    await view.getByLabel('Name').fill('ann')
    await view.getByLabel('Password').fill(password)
    await keyboard.press('Enter')
  }
  const agent = await connectTo(yard, 'ann', { headless })
  const takeOver = async (targetId) => {
    if (await view.isVisible()) await button(view, 'All tabs').click()
    await tile(dashboard, (await yard.tab(targetId)).title).click()
    await button(view, 'Take over').click()
  }
  const open = async (url, title) => {
    const tab = await agent.open(url)
    await expect.poll(async () => (await yard.tab(tab.targetId)).title).toMatch(title)
    return tab
  }

  await test.step('HTTP Basic that the agent ran into, and a password in the address', async () => {
    protect(site, '/staff')
    const { targetId, sessionId } = await agent.open()
    await agent.send('Page.navigate', { url: `${site.url}/staff` }, sessionId)
    await expect.poll(async () => (await yard.tab(targetId)).title).toContain('127.0.0.1')
    await takeOver(targetId)
    await expect(view.getByText('Staff /staff')).toBeVisible()
    await keyboard.press('Escape')
    await expectControl(dashboard)
    await button(view, 'Reload').click()
    await enter('wrong')
    await expect(view.getByText('were not accepted')).toBeVisible()
    await enter(PASSWORD)
    await shows('Inside /staff')

    protect(site, '/other')
    await go(`ann:${PASSWORD}@${new URL(site.crossSiteUrl).host}/other`)
    await shows('Inside /other')
    await button(view, 'Hand back').click()
    expect(await agent.evaluate('document.URL', sessionId)).toBe(`${site.crossSiteUrl}/other`)
    await agent.send('Page.navigate', { url: `${site.url.replace('//', `//ann:${PASSWORD}@`)}/staff` }, sessionId)
    await expect(address).toHaveValue(`${site.url}/staff`)
  })

  await test.step("a proxy's password", async () => {
    const proxy = createServer(({ headers }, response) =>
      headers['proxy-authorization'] === BASIC
        ? html(response, 200, {}, '<title>Through the proxy</title>')
        : html(response, 407, { 'proxy-authenticate': 'Basic realm="Office"' }, ''),
    )
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening')
    const proxyServer = `127.0.0.1:${proxy.address().port}`
    const context = await agent.send('Target.createBrowserContext', { proxyServer, proxyBypassList: '<-loopback>' })
    const { targetId } = await agent.send('Target.createTarget', {
      url: 'data:text/html,<title>Proxied</title>',
      ...context,
    })
    await expect(async () => expect((await yard.tab(targetId)).title).toBe('Proxied')).toPass()
    await takeOver(targetId)
    await expectControl(dashboard)
    await go(`${site.url}/far`)
    await shows('The proxy asks you to sign in')
    await enter(PASSWORD)
    await shows('Through the proxy')
    await yard.post(`tabs/${targetId}/close`)
    proxy.close().closeAllConnections()
  })

  await test.step('popups', async () => {
    const provider = site.page(
      form('Provider', `<button onclick="opener.postMessage('ann', '*'); window.close()">Allow</button>`),
      { crossSite: true },
    )
    const shop = site.page(
      form(
        'Shop',
        `<button onclick="window.open('${provider}', '', 'popup')">Sign in</button><script>onmessage = ({ data }) => say(data)</script>`,
      ),
    )
    const { targetId, sessionId } = await open(shop, 'Shop')
    await agent.evaluate(`void open('${site.page('<title>Earlier</title>')}')`, sessionId)
    const modes = async () =>
      (await yard.state()).tabs.filter(({ opener }) => opener === targetId).map((tab) => tab.controlMode)
    await expect.poll(modes).toEqual(['agent'])
    await takeOver(targetId)
    await expect.poll(modes).toEqual(['person'])
    await clickRow(0)
    await shows('Provider')
    await clickRow(0)
    await shows('Shop')
    await says('ann')
    await button(view, 'Popup: Earlier').click()
    await button(view, 'Hand back').click()
    await expect.poll(async () => [await modes(), (await yard.tab(targetId)).controlMode]).toEqual([['agent'], 'agent'])
  })

  await test.step('a passkey request, from before the take-over and during it', async () => {
    const ask = `ask = (mediation) => navigator.credentials.get({ mediation, publicKey: { challenge: new Uint8Array(16) } }).catch(({ name }) => say(name))`
    const url = site.page(form('Passkey', `<button onclick="ask()">Use a passkey</button><script>${ask}</script>`), {
      crossSite: true,
    })
    const { targetId, sessionId } = await open(url, 'Passkey')
    await agent.evaluate('void ask()', sessionId)
    await takeOver(targetId)
    const card = view.getByRole('form', { name: 'The page is waiting for a passkey' })
    await expect(button(card, headless ? 'Reopen with a window' : 'Show window')).toBeVisible()
    // The request ends while the person is typing an address, and the keyboard stays there.
    await address.fill(`${url}?again`)
    await button(card, 'Cancel the request').dispatchEvent('click')
    await expect(card).toBeHidden()
    await expect.poll(async () => (await yard.tab(targetId)).url).toBe(`${url}#AbortError`)
    await expect(address).toBeFocused()
    await keyboard.press('Enter')
    await expect.poll(async () => (await yard.tab(targetId)).url).toBe(`${url}?again`)
    await expect(address).toHaveValue(`${url}?again`)
    await clickRow(0)
    await expect(card).toBeVisible()
    await keyboard.press('Escape')
    await says('NotAllowedError')
    await expectControl(dashboard)
  })

  await test.step('paste and copy', async () => {
    const boxes = site.page(
      `<input maxlength=1 style="width: 100%; height: 100vh" onpaste="event.preventDefault(); parent.postMessage(event.clipboardData.getData('text'), '*')">`,
      { crossSite: true },
    )
    await go(
      site.page(
        form(
          'Code',
          `<iframe src="${boxes}" onload="say('loaded')"></iframe>
      <button onclick="navigator.clipboard.writeText('backup-1').then(() => say('copied'))">Copy</button>
      <button onclick="nextSibling.select(); document.execCommand('copy')">Copy as of old</button><input value=backup-2>
      <button onclick="say(confirm('Trust this device?'))">Trust</button><script>onmessage = ({ data }) => say(data)</script>`,
        ),
      ),
    )
    await says('loaded')
    await dashboard.evaluate(() => navigator.clipboard.writeText('123456'))
    await clickRow(0)
    await keyboard.press('ControlOrMeta+v')
    await says('123456')
    for (const row of [1, 2]) {
      await clickRow(row)
      // Pasting is the only way to read the clipboard that the app's window has.
      await expect(async () => {
        await address.click()
        await keyboard.press('ControlOrMeta+a')
        await keyboard.press('ControlOrMeta+v')
        expect(await address.inputValue()).toBe(`backup-${row}`)
      }).toPass()
      await keyboard.press('Escape')
    }
    await clickRow(4)
    await expect(view.getByText('Trust this device?')).toBeVisible()
    await keyboard.press('Escape')
    await says('false')
  })

  await test.step('date, time, colour and folder pickers', async () => {
    const fields = ['date', 'time', 'color'].map((type) => `<input type=${type} onchange="say(value)">`).join('')
    await go(
      site.page(
        form(
          'Profile',
          `${fields}<input type=file webkitdirectory onchange="say([...files].map((file) => file.webkitRelativePath + ' ' + file.name))">`,
        ),
      ),
    )
    await shows('Profile')
    for (const [row, [label, value]] of [
      ['Date', '1990-12-24'],
      ['Time', '18:30'],
      ['Colour', '#ff8800'],
    ].entries()) {
      await clickRow(row)
      await view.getByLabel(label, { exact: true }).fill(value)
      await button(view, 'Set').click()
      await expect(address).toHaveValue(new RegExp(`#${value}$`))
    }
    await clickRow(3)
    await expect(button(view, 'Choose a folder')).toBeVisible()
    await keyboard.press('Escape')
    await clickRow(3)
    const folder = join(yard.home, 'papers')
    mkdirSync(join(folder, 'id'), { recursive: true })
    writeFileSync(join(folder, 'id', 'front.txt'), 'front')
    const chooser = dashboard.waitForEvent('filechooser')
    await button(view, 'Choose a folder').click()
    await (await chooser).setFiles(folder)
    await says('papers/id/front.txt front.txt')
  })

  await test.step('the loading sign, Stop, Back and Forward', async () => {
    site.route('/slow', () => {})
    await expect(button(view, 'Forward')).toBeDisabled()
    await go(`${site.url}/slow`)
    await expect(view.getByRole('progressbar')).toBeAttached()
    await button(view, 'Stop loading').click()
    await expect(view.getByRole('progressbar')).not.toBeAttached()
    await button(view, 'Back').click()
    await shows('Code')
    await expect(button(view, 'Forward')).toBeEnabled()
  })

  await test.step('a finished download is linked', async () => {
    const name = 'codes.txt'
    site.route('/codes', (_, response) =>
      html(response, 200, { 'content-disposition': `attachment; filename=${name}` }, 'codes'),
    )
    await go(`${site.url}/codes`)
    await expect(dashboard.getByRole('status').getByText(`Downloaded ${name}`)).toBeVisible()
    expect(readFileSync(join(yard.home, 'Downloads', name), 'utf8')).toBe('codes')
    // The app's window would ask where to save it, in a dialog that a test cannot answer.
    await dashboard.evaluate(
      () =>
        (HTMLAnchorElement.prototype.click = function () {
          window.saved = this.download
        }),
    )
    const fetched = dashboard.waitForResponse(/api\/downloads/)
    await button(dashboard, 'Save a copy').click()
    const link = new URL((await fetched).url()).pathname
    await expect.poll(() => dashboard.evaluate('window.saved')).toBe(name)
    const response = await fetch(yard.url + link, { headers: { authorization: `Bearer ${yard.token}` } })
    expect([await response.text(), (await fetch(yard.url + link)).status]).toEqual(['codes', 401])
  })

  expect(await recordsOf(yard)).not.toMatch(new RegExp(`${PASSWORD}|${BASIC.slice(6, 20)}|backup-`))
}
