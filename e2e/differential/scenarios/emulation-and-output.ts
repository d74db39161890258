import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { NEW_CONTEXT, playwright, puppeteer, raw } from '../scenario'
import { recordVideo } from '../video'

const POSITION =
  'new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude), ({ code }) => done(`error ${code}`)))'
const STRIPES =
  '<body style="margin:0"><div style="height:900px;background:#f00"></div><div id=blue style="height:100px;width:50px;background:#00f"></div>'

function picture(bytes) {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes))
  return [width, height, [...data.subarray(0, 3)], createHash('sha1').update(data).digest('hex')]
}

export const emulationAndOutput = [
  playwright(
    'a context is granted geolocation',
    async ({ browser, site }) => {
      const page = await browser.newPage({ permissions: ['geolocation'], geolocation: { latitude: 12, longitude: 34 } })
      await page.goto(site.url)
      const position = await page.evaluate(POSITION)
      await page.context().clearPermissions()
      return [
        position,
        await page.evaluate('navigator.permissions.query({ name: "geolocation" }).then(({ state }) => state)'),
      ]
    },
    NEW_CONTEXT,
  ),
  playwright(
    'the default context is granted geolocation',
    async ({ page, context, site }) => {
      await context.grantPermissions(['geolocation'], { origin: site.url })
      await context.setGeolocation({ latitude: 56, longitude: 7 })
      await page.goto(site.url)
      return page.evaluate(POSITION)
    },
    { except: ['shared', 'extension'] },
  ),
  playwright(
    'a phone, a locale and a time zone are emulated',
    async ({ browser, site }) => {
      const device = {
        viewport: { width: 390, height: 700 },
        deviceScaleFactor: 3,
        isMobile: true,
        hasTouch: true,
        userAgent: 'Phone',
      }
      const page = await browser.newPage({ ...device, locale: 'de-DE', timezoneId: 'Asia/Tokyo' })
      await page.goto(site.page('<meta name=viewport content="width=device-width">'))
      return page.evaluate(
        '[innerWidth, devicePixelRatio, navigator.maxTouchPoints, navigator.userAgent, (1.5).toLocaleString(), new Date(0).getHours()]',
      )
    },
    NEW_CONTEXT,
  ),
  playwright('the viewport, media and the clock are emulated', async ({ page, site }) => {
    await page.setViewportSize({ width: 640, height: 480 })
    await page.emulateMedia({ colorScheme: 'dark' })
    await page.clock.setFixedTime(1000)
    await page.goto(site.url)
    return page.evaluate('[innerWidth, innerHeight, matchMedia("(prefers-color-scheme: dark)").matches, Date.now()]')
  }),
  puppeteer('a viewport, a user agent and a time zone are emulated', async ({ page, site }) => {
    await page.setViewport({ width: 500, height: 300, deviceScaleFactor: 2 })
    await page.setUserAgent({ userAgent: 'Agent' })
    await page.emulateTimezone('America/Lima')
    await page.goto(site.url)
    return page.evaluate('[innerWidth, devicePixelRatio, navigator.userAgent, new Date(0).getHours()]')
  }),
  playwright('screenshots of the viewport, the page and an element', async ({ page, site }) => {
    await page.setViewportSize({ width: 300, height: 200 })
    await page.goto(site.page(`<style>html { scrollbar-width: none }</style>${STRIPES}`))
    return [
      await page.screenshot(),
      await page.screenshot({ fullPage: true }),
      await page.locator('#blue').screenshot(),
    ].map(picture)
  }),
  puppeteer('a screenshot of a tab that another has covered', async ({ browser, page, site }) => {
    await page.goto(site.page(STRIPES))
    await browser.newPage()
    await page.bringToFront()
    return picture(await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 40 } }))
  }),
  playwright('a PDF', async ({ page, site }) => {
    await page.goto(site.page('<p style="break-after:page">one</p><p>two</p>'))
    const pdf = (await page.pdf()).toString('latin1')
    return [pdf.slice(0, 5), pdf.match(/\/Type \/Page\b/g).length]
  }),
  puppeteer('a screencast', async ({ page, site }) => {
    await page.goto(site.page(STRIPES))
    await page.bringToFront()
    const session = await page.createCDPSession()
    // A page can load before it first paints. Until then, its frames are white.
    const painted = new Promise((resolve) =>
      session.on('Page.screencastFrame', ({ data, sessionId }) => {
        const color = picture(Buffer.from(data, 'base64'))[2]
        if (color.some((part) => part < 255)) resolve(color)
        else session.send('Page.screencastFrameAck', { sessionId }).catch(resolve)
      }),
    )
    await session.send('Page.startScreencast', { format: 'png' })
    return painted
  }),
  raw(
    'a video is recorded',
    ({ site, folder, url }) => recordVideo(url.replace('/cdp/scenario', '/cdp/camera'), site.page(STRIPES), folder),
    NEW_CONTEXT,
  ),
  playwright('a trace with snapshots', async ({ page, context, site, folder }) => {
    await context.tracing.start({ snapshots: true, screenshots: true })
    await page.goto(site.page('<button>x</button>'))
    await page.click('button')
    await context.tracing.stop({ path: join(folder, 'trace.zip') })
    const zip = readFileSync(join(folder, 'trace.zip'), 'latin1')
    return ['trace.trace', 'trace.network', '.html'].map((name) => zip.includes(name))
  }),
  puppeteer(
    'code coverage and the accessibility tree',
    async ({ page, site }) => {
      await page.coverage.startJSCoverage()
      site.file('/code.js', 'text/javascript', 'function unused() { return 1 }; window.ran = true')
      await page.goto(site.page('<script src=/code.js></script><button>Press</button>'))
      const [{ ranges }] = await page.coverage.stopJSCoverage()
      return [ranges, (await page.accessibility.snapshot()).children.map(({ role, name }) => [role, name])]
    },
    { except: ['extension'] },
  ),
]
