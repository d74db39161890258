import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findFfmpeg } from '../../electron/live-view/recording/ffmpeg'
import { expect, test } from '../support/cli'
import { coloredPage, COLORS, metric, nearestColor, watchTab } from '../support/frames'
import { tabIdOf } from '../support/yard'

function probe(path) {
  const args = ['-v', 'error', '-show_format', '-show_streams', '-of', 'json', path]
  const { format, streams } = JSON.parse(execFileSync('ffprobe', args))
  return { format: format.format_name, ms: format.duration * 1000, width: streams[0].width }
}

const recordings = (yard) => yard.control.request('GET', '/api/recordings')
const runsFor = (yard, ms) => expect.poll(async () => (await recordings(yard))[0].durationMs).toBeGreaterThan(ms)

test('records a tab in real time, as a WebM that ffprobe reads and Chrome plays', async ({ yard, site, cli }) => {
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  await page.setViewportSize({ width: 401, height: 301 })
  await page.goto(site.page(coloredPage(COLORS[0])))
  await page.screenshot()
  const tab = await tabIdOf(page)

  const started = await cli('record', 'start', tab.slice(0, 8))
  expect((await yard.tab(tab)).recording).toBe(true)
  await expect(yard.post(`tabs/${tab}/recording/start`)).rejects.toThrow('already')
  await runsFor(yard, 900)
  await page.setViewportSize({ width: 600, height: 300 })
  await page.goto(site.page(coloredPage(COLORS[5]), { crossSite: true }))
  await page.screenshot()
  await runsFor(yard, (await recordings(yard))[0].durationMs + 1100)
  const stoppingAt = Date.now()
  const recording = await yard.post(`tabs/${tab}/recording/stop`)
  expect(recording).toMatchObject({ tab, owner: 'a', title: COLORS[0], active: false, path: started.stdout.trim() })
  expect((await yard.tab(tab)).recording).toBe(false)
  expect(await metric(yard, 'screencasts')).toBe(0)

  const { format, ms, width } = probe(recording.path)
  expect({ format, width }).toEqual({ format: 'matroska,webm', width: 402 })
  expect(ms).toBeGreaterThan(stoppingAt - recording.startedAt - 500)
  expect(ms).toBeLessThan(Date.now() - recording.startedAt + 500)
  if (process.platform !== 'win32') expect(statSync(recording.path).mode & 0o777).toBe(0o600)

  const headers = { authorization: `Bearer ${yard.token}` }
  const video = await (await fetch(`${yard.url}/api/recordings/${recording.id}`, { headers })).arrayBuffer()
  await page.goto(site.url)
  const pixels = await page.evaluate(
    async (url) => {
      const video = document.createElement('video')
      const next = (type) => new Promise((resolve) => video.addEventListener(type, resolve, { once: true }))
      video.src = URL.createObjectURL(await (await fetch(url)).blob())
      await next('loadeddata')
      const canvas = new OffscreenCanvas(3, 3).getContext('2d')
      const shownAt = () => {
        const frame = new VideoFrame(video)
        const seconds = frame.timestamp / 1e6
        frame.close()
        return seconds
      }
      const pixels = []
      for (const time of [0.5, video.duration - 0.05]) {
        video.currentTime = time
        await next('seeked')
        // The frame that it draws can change a moment after the event.
        while (shownAt() < Math.min(time - 0.5, 0.6)) await new Promise(requestAnimationFrame)
        canvas.drawImage(video, 0, 0, 3, 3)
        pixels.push([...canvas.getImageData(1, 1, 1, 1).data])
      }
      return pixels
    },
    site.file('/video', 'video/webm', Buffer.from(video)),
  )
  expect(pixels.map(nearestColor)).toEqual([COLORS[0], COLORS[5]])

  expect(await cli.json('record', 'ls')).toEqual([recording])
  expect(await cli('record', 'stop', tab)).toMatchObject({ code: 1, stderr: expect.stringContaining('not being') })
  await cli('record', 'rm', recording.id)
  expect(await recordings(yard)).toEqual([])
})

test('what was recorded is kept when the tab, the browser or the host goes', async ({ serve, site }) => {
  const yard = await serve()
  const endings = [
    (tab) => yard.post(`tabs/${tab}/close`),
    async () => process.kill((await yard.state()).browsers[0].pid, 'SIGKILL'),
    () => yard.stop('SIGKILL'),
  ]
  for (const [index, end] of endings.entries()) {
    const { targetId } = await (await yard.raw(`agent-${index}`)).open(site.page(coloredPage(COLORS[index])))
    const { path } = await yard.post(`tabs/${targetId}/recording/start`)
    await runsFor(yard, 900)
    await end(targetId)
    await expect(async () => expect(probe(path).ms).toBeGreaterThan(900)).toPass()
    if (index < 2) await expect.poll(async () => (await recordings(yard))[0]).toMatchObject({ path, active: false })
  }
  const kept = await recordings(await serve())
  expect(kept.map(({ owner, active }) => [owner, active])).toEqual([2, 1, 0].map((index) => [`agent-${index}`, false]))
  expect(kept[0].durationMs).toBeGreaterThan(900)
})

test('opens a recording of format 1, and serves no other file', async ({ yard, home }) => {
  const fixture = join(__dirname, '../formats/recording-v1.json')
  mkdirSync(join(home, 'recordings'))
  copyFileSync(fixture, join(home, 'recordings/old.json'))
  writeFileSync(join(home, 'recordings/old.webm'), 'video')
  const { version, ...label } = JSON.parse(readFileSync(fixture, 'utf8'))
  expect(await recordings(yard)).toMatchObject([{ ...label, id: 'old', bytes: 5 }])
  await expect(yard.control.request('GET', '/api/recordings/..%2Frecordings%2Fold')).rejects.toThrow('no recording')
})

test("says how to get ffmpeg, and finds Playwright's", async ({ home }) => {
  const env = { PATH: home, PLAYWRIGHT_BROWSERS_PATH: home }
  await expect(findFfmpeg(env, [])).rejects.toThrow('playwright-core install ffmpeg')
  const name = { darwin: 'ffmpeg-mac', win32: 'ffmpeg-win64.exe' }[process.platform] ?? 'ffmpeg-linux'
  const installed = execFileSync(process.platform === 'win32' ? 'where' : 'which', ['ffmpeg'], { encoding: 'utf8' })
  mkdirSync(join(home, 'ffmpeg-1013'))
  symlinkSync(installed.split('\n')[0].trim(), join(home, 'ffmpeg-1013', name))
  expect((await findFfmpeg(env, [])).program).toBe(join(home, 'ffmpeg-1013', name))
})

test('a recording and the timeline’s pictures leave a seal out, unless the recording began under it', async ({
  yard,
  site,
}) => {
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  await page.goto(site.page(coloredPage(COLORS[0])))
  const tab = await tabIdOf(page)
  const colorsOf = ({ path }) => {
    const args = ['-v', 'error', '-i', path, '-vf', 'scale=1:1', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-']
    const pixels = execFileSync('ffmpeg', args)
    return [...new Set(Array.from({ length: pixels.length / 3 }, (_, at) => nearestColor(pixels.subarray(at * 3))))]
  }
  const watcher = watchTab(yard, tab)
  async function show(color) {
    await page.goto(site.page(coloredPage(color)))
    await expect.poll(watcher.color).toBe(color)
  }
  const session = await page.context().newCDPSession(page)
  async function sealed(job) {
    const answer = session.send('Tabyard.requestHelp', { reason: 'Sign in' })
    await expect.poll(async () => (await yard.tab(tab)).help).toBeTruthy()
    await job()
    await yard.post(`tabs/${tab}/answer`, { outcome: 'done' })
    await answer
  }

  await expect.poll(watcher.color).toBe(COLORS[0])
  await yard.post(`tabs/${tab}/recording/start`)
  await runsFor(yard, 300)
  await sealed(async () => {
    await show(COLORS[5])
    await show(COLORS[6])
    await show(COLORS[9])
  })
  await runsFor(yard, (await recordings(yard))[0].durationMs + 300)
  expect(colorsOf(await yard.post(`tabs/${tab}/recording/stop`))).toEqual([COLORS[0], COLORS[9]])
  const steps = (await yard.control.request('GET', `/api/timeline?tab=${tab}`)).filter(
    ({ kind }) => kind === 'navigated',
  )
  expect(steps.slice(1).map(({ picture }) => picture)).toEqual([undefined, undefined, undefined])

  await sealed(async () => {
    await yard.post(`tabs/${tab}/recording/start`)
    await runsFor(yard, 300)
    await show(COLORS[5])
    await runsFor(yard, (await recordings(yard))[0].durationMs + 300)
  })
  expect(colorsOf(await yard.post(`tabs/${tab}/recording/stop`))).toEqual([COLORS[9], COLORS[5]])
})
