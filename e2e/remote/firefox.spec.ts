// `/playwright` with the installed Firefox, where Playwright's own build is missing.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { firefox } from 'playwright-core'
import { PNG } from 'pngjs'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { findFirefox } from '../../electron/browsers/playwright/firefox'
import { expect, test } from '../support/cli'
import { processesNaming } from '../support/processes'

test.skip(process.platform === 'win32', 'An installed Firefox is not used on Windows.')
test.use({ settings: { chrome: findChrome({}), launchTimeoutMs: 90_000 } })
test.slow()

const envOf = (home) => ({ HOME: home, PLAYWRIGHT_BROWSERS_PATH: join(home, 'none') })
const connect = (yard, id) => firefox.connect(`${yard.url.replace('http', 'ws')}/playwright/${id}?browser=firefox`)

test('a client works in it, is refused by name what it cannot follow, and is killed', async ({
  serve,
  home,
  site,
  cli,
}) => {
  const yard = await serve(undefined, { env: envOf(home) })
  const browser = await connect(yard, 'fox')
  const context = await browser.newContext({
    colorScheme: 'light',
    locale: 'de-DE',
    viewport: { width: 400, height: 300 },
  })
  await context.addCookies([{ name: 'user', value: 'ada', url: site.url }])
  await context.route('**/routed', (route) =>
    route.fulfill({ contentType: 'text/html', body: '<title>routed</title>' }),
  )
  const page = await context.newPage()
  await page.goto(site.page(`<body style="background:#00f"><button onclick="window.open('/popup')">Open</button>`))
  const seen = `[document.cookie, navigator.language, matchMedia('(prefers-color-scheme: light)').matches]`
  expect(await page.evaluate(seen)).toEqual(['user=ada', 'de-DE', true])
  const { width, height, data } = PNG.sync.read(await page.screenshot())
  expect([width, height, ...data.subarray(0, 3)]).toEqual([400, 300, 0, 0, 255])
  const [popup] = await Promise.all([context.waitForEvent('page'), page.getByRole('button').click()])
  await expect.poll(() => popup.title().catch(() => '')).toBe('/popup')
  await page.goto(`${site.url}/routed`)
  expect(await page.title()).toBe('routed')
  expect(await (await browser.newContext()).cookies()).toEqual([])

  await expect(browser.newContext({ colorScheme: 'dark' })).rejects.toThrow('cannot follow colorScheme')
  await expect(browser.newContext({ hasTouch: true, javaScriptEnabled: false })).rejects.toThrow(
    'cannot follow hasTouch, javaScriptEnabled',
  )
  await expect(page.emulateMedia({ reducedMotion: 'reduce' })).rejects.toThrow('cannot follow reducedMotion')

  expect(await yard.state()).toMatchObject({
    browsers: [{ name: 'Firefox for fox', owner: 'fox', product: `Firefox/${browser.version()}` }],
    owners: [{ id: 'fox' }],
  })
  const { stdout } = await cli.with({ env: envOf(home) })('doctor')
  expect(stdout).toMatch(new RegExp(`Firefox +Mozilla Firefox ${browser.version().split('.')[0]}.*, ${findFirefox()}`))
  await yard.post('clients/fox/kill')
  await expect.poll(yard.state).toMatchObject({ browsers: [], clients: [] })
  await expect.poll(() => processesNaming(join(home, 'playwright'))).toEqual([])
})

test('two clients are apart, and no Firefox outlives its stand-in or a killed host', async ({ serve, home, site }) => {
  const yard = await serve(undefined, { env: envOf(home) })
  const first = await connect(yard, 'a')
  await (await first.newPage()).goto(site.page('<script>document.cookie = "user=a"</script>'))
  const second = await connect(yard, 'b')
  expect(second.contexts()).toEqual([])
  const page = await second.newPage()
  await page.goto(site.url)
  expect(await page.evaluate('document.cookie')).toBe('')

  const running = () => processesNaming(join(home, 'playwright')).length
  const both = running()
  expect(both).toBeGreaterThanOrEqual(4)
  process.kill((await yard.state()).browsers[0].pid, 'SIGKILL')
  await expect.poll(running).toBe(both / 2)
  await yard.stop('SIGKILL')
  await expect.poll(running).toBe(0)
})

test('a local page opens, and cannot lead it into the home', async ({ serve, home }) => {
  const yard = await serve(undefined, { env: envOf(home) })
  const file = test.info().outputPath('local.html')
  writeFileSync(file, '<title>Local</title>')
  const tokens = pathToFileURL(join(home, 'tokens.json')).href
  const open = async () => {
    const page = await (await connect(yard, 'fox')).newPage()
    await page.goto(pathToFileURL(file).href)
    expect(await page.title()).toBe('Local')
    return page
  }
  const ways = [
    (url) => void (location.href = url),
    (src) => void document.body.append(Object.assign(document.createElement('iframe'), { src })),
    (url) => void window.open(url),
  ]
  for (const way of ways) {
    const page = await open()
    await expect(page.goto(tokens)).rejects.toThrow('home is closed')
    await expect(page.evaluate((url) => fetch(url).then((reply) => reply.text()), tokens)).rejects.toThrow()
    await page.evaluate(way, tokens).catch(() => {})
    await expect(page.waitForFunction('false')).rejects.toThrow('closed')
    expect(page.frames().map((frame) => frame.url())).not.toContain(tokens)
    await expect.poll(yard.state).toMatchObject({ clients: [] })
  }
})
