// Agents' tabs stay out of the home, which has the control token.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { chromium } from 'playwright-core'
import { expect, test as base } from '../support/mcp'
import { RawClient } from '../support/raw-client'
import { tabIdOf } from '../support/yard'

const CLOSED = 'home is closed to agents'
const NOT_LOCAL = 'reaches no file'

/** A folder beside the home, with a page and a link to the home. */
const test = base.extend({
  folder: async ({ home }, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'tabyard-files-'))
    mkdirSync(join(folder, 'links'))
    symlinkSync(home, join(folder, 'links', 'home'))
    writeFileSync(
      join(folder, 'page.html'),
      '<title>Local</title><input type="file"><a href="links/home/tokens.json">link</a>',
    )
    await use(folder)
    rmSync(folder, { recursive: true })
  },
})

test('no spelling of the home loads in a tab, and other files do', async ({ yard, home, folder }) => {
  const context = (await yard.playwright('a')).contexts()[0]
  const page = await context.newPage()
  const tokens = `file://${home}/tokens.json`
  const spellings = [
    tokens,
    `view-source:${tokens}`,
    ` FILE://localhost${home}/%74okens.json`,
    `file://${folder}/../${basename(home)}/`,
    `file://${folder}/links/home/tokens.json`,
    ...(process.platform === 'linux' ? [`file:///proc/self/root${home}/tokens.json`] : []),
  ]
  const raw = await yard.raw('raw')
  for (const url of spellings) {
    await expect(page.goto(url), url).rejects.toThrow(CLOSED)
    await expect(raw.send('Target.createTarget', { url }), url).rejects.toThrow(CLOSED)
  }
  expect((await fetch(`${yard.url}/json/new?${tokens}`, { method: 'PUT' })).status).toBe(403)

  await test.step('nor from a page that is a file itself', async () => {
    const refused = []
    context.on('requestfailed', (request) => refused.push(request.failure().errorText))
    const parts = `<iframe src="${tokens}"></iframe><iframe src="page.html"></iframe><script src="${tokens}"></script>`
    writeFileSync(join(folder, 'frames.html'), parts)
    await page.goto(`file://${folder}/frames.html`)
    expect(await page.frames()[2].title()).toBe('Local')
    await page.goto(`file://${folder}/page.html`)
    await page.evaluate((url) => void open(url), tokens)
    await expect.poll(() => context.pages()[1]?.url()).toMatch(/^chrome-error:/)
    await page.click('a')
    await expect.poll(() => page.url()).toMatch(/^chrome-error:/)
    expect(new Set(refused)).toEqual(new Set(['net::ERR_ACCESS_DENIED']))
  })

  await test.step('the person may look, and the page is left when they hand back', async () => {
    const tab = await tabIdOf(page)
    await yard.post(`tabs/${tab}/take-over`)
    await yard.parts.openBrowsers.tab(tab).session.send('Page.navigate', { url: tokens })
    await expect.poll(() => page.url()).toBe(tokens)
    await yard.post(`tabs/${tab}/hand-back`)
    expect(await page.content().catch(() => '')).not.toContain(yard.token)
    await expect.poll(() => page.url()).toBe('about:blank')
  })

  await test.step("over Playwright's own protocol", async () => {
    const browser = await chromium.connect(`${yard.url.replace('http', 'ws')}/playwright/native`)
    const native = await browser.newPage({ baseURL: `file://${folder}/` })
    await expect(native.goto(tokens)).rejects.toThrow(CLOSED)
    await native.goto('page.html')
    await expect(native.goto('links/home/tokens.json')).rejects.toThrow('ERR_ACCESS_DENIED')
    await expect(browser.bind('other')).rejects.toThrow('around Tabyard')
    await browser.close()
  })
})

test('nothing of the home is uploaded, and nothing is downloaded into it', async ({ yard, home, site, folder }) => {
  const page = await (await yard.puppeteer('a')).newPage()
  await page.goto(site.page('<input type="file" webkitdirectory id="folder"><input type="file" id="file">'))
  const [file, directory] = [await page.$('#file'), await page.$('#folder')]
  const session = await page.createCDPSession()
  for (const path of [join(home, 'tokens.json'), join(folder, 'links', 'home', 'tokens.json')]) {
    await expect(file.uploadFile(path)).rejects.toThrow(CLOSED)
    const data = { items: [], files: [path], dragOperationsMask: 1 }
    await expect(session.send('Input.dispatchDragEvent', { type: 'drop', x: 1, y: 1, data })).rejects.toThrow(CLOSED)
  }
  for (const path of [dirname(home), folder]) await expect(directory.uploadFile(path)).rejects.toThrow(CLOSED)
  await file.uploadFile(join(folder, 'page.html'))
  expect(await file.evaluate(({ files }) => files[0].text())).toContain('Local')

  const downloadTo = (downloadPath) => session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath })
  for (const path of [home, join(folder, 'links', 'home', 'templates')])
    await expect(downloadTo(path)).rejects.toThrow(CLOSED)
  await downloadTo(folder)
  site.route('/get', (_, response) =>
    response.writeHead(200, { 'content-disposition': 'attachment; filename=a.txt' }).end('a'),
  )
  await page.evaluate(() => void (location.href = '/get'))
  await expect.poll(() => existsSync(join(folder, 'a.txt'))).toBe(true)
})

test('an MCP agent whose workspace holds the home reaches neither its pages nor its files', async ({
  yard,
  home,
  site,
  mcp,
}) => {
  const agent = await mcp(['--key', 'k', '--allow-unrestricted-file-access'])
  await expect(agent.open(`file://${home}/tokens.json`)).rejects.toThrow(CLOSED)
  await agent.open(site.page('<input type="file">'))
  const paths = [join(yard.home, 'tokens.json')]
  await expect(agent.call('browser_drop', { target: 'input', paths })).rejects.toThrow(CLOSED)
  await agent.call('browser_click', { target: 'input' })
  await expect(agent.call('browser_file_upload', { paths })).rejects.toThrow(CLOSED)
})

test('a client that is no local program reaches no file at all', async ({ yard, home, folder }) => {
  const { agent } = JSON.parse(readFileSync(join(home, 'tokens.json')))
  // What a page in one of the host's own browsers sends. Another user's process is in other-user.spec.ts.
  const client = await RawClient.connect(yard.cdp(`far?token=${agent}`), {
    headers: { origin: yard.url, pragma: 'no-cache' },
  })
  const { sessionId } = await client.open()
  const url = `file://${folder}/page.html`
  await expect(client.send('Page.navigate', { url }, sessionId)).rejects.toThrow(NOT_LOCAL)
  await expect(client.send('DOM.setFileInputFiles', { files: [join(folder, 'page.html')] }, sessionId)).rejects.toThrow(
    NOT_LOCAL,
  )
  const download = { behavior: 'allow', downloadPath: folder }
  await expect(client.send('Browser.setDownloadBehavior', download)).rejects.toThrow('can download only into')

  const { targetId } = await (await yard.raw('near')).open(url)
  await yard.post(`tabs/${targetId}/assign`, { owner: 'far' })
  await expect.poll(async () => (await yard.tab(targetId)).url).toBe('about:blank')
})
