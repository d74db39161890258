// Idle sessions rest, and then park.
import { expect, test } from '../support/mcp'
import { connectTo, sessionIn } from './accounts'

const ANIMATED = `<title>Busy</title><input><script>
window.frames_ = window.ticks = 0
setInterval(() => ticks++, 10)
;(function draw() { frames_++; requestAnimationFrame(draw) })()
</script>`
const FRAMES_IN_HALF_A_SECOND = `new Promise((done) => { const start = frames_; setTimeout(() => done(frames_ - start), 500) })`
const PLAY = `(async () => {
  const canvas = document.createElement('canvas')
  setInterval(() => canvas.getContext('2d').fillRect(0, 0, Math.random() * 9, 9), 50)
  window.video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() })
  await video.play()
})()`

/** Asks the page as the host, which wakes nothing. */
async function peek(yard, id, expression) {
  const params = { expression, awaitPromise: true, returnByValue: true }
  return (await yard.parts.openBrowsers.tab(id).session.send('Runtime.evaluate', params)).result.value
}
const restingOf = async (yard) => (await yard.state()).tabs.map(({ resting }) => resting)
const firstFrame = (stream) => new Promise((resolve) => stream.on('message', (_, isFrame) => isFrame && resolve()))

test.describe('rest', () => {
  test.use({ settings: { restAfterSeconds: 0.2 } })

  test('hides idle pages while their timers go on, and the next call finds them drawing', async ({
    yard,
    site,
    mcp,
  }) => {
    const agent = await mcp(['--key', 'k'])
    await agent.open(site.page(ANIMATED))
    await agent.call('browser_tabs', { action: 'new', url: site.page(ANIMATED) })
    const plain = await yard.raw('plain')
    await plain.open(site.page(ANIMATED))
    await expect.poll(() => restingOf(yard)).toEqual([true, true, false])
    await plain.close()
    await expect.poll(() => restingOf(yard)).toEqual([true, true, true])
    for (const { id } of (await yard.state()).tabs) {
      const ticks = await peek(yard, id, 'ticks')
      expect(await peek(yard, id, `Promise.all([document.visibilityState, ${FRAMES_IN_HALF_A_SECOND}])`)).toEqual([
        'hidden',
        0,
      ])
      expect(await peek(yard, id, 'ticks')).toBeGreaterThan(ticks)
    }

    // This call outlasts the idle time. A tab that is only half awake draws once a second.
    const frames =
      'new Promise((done) => { let left = 40; (function draw() { left-- ? requestAnimationFrame(draw) : done(true) })() })'
    expect(await agent.evaluate(`Promise.all([document.visibilityState, document.hasFocus(), ${frames}])`)).toEqual([
      'visible',
      true,
      true,
    ])
  })

  test('a script, a take-over, the large view and playing media keep a tab awake, and a tile does not', async ({
    yard,
    site,
    mcp,
  }) => {
    const agent = await mcp(['--key', 'k'])
    await agent.open(site.page(ANIMATED))
    const [{ id }] = (await yard.state()).tabs
    const uses = [
      async () => (await connectTo(yard, 'k')).ws,
      async () => (await yard.post(`tabs/${id}/take-over`), { close: () => yard.post(`tabs/${id}/hand-back`) }),
      async () => yard.control.socket(`/api/tabs/${id}/stream`),
    ]
    for (const begin of uses) {
      await expect.poll(() => restingOf(yard)).toEqual([true])
      const use = await begin()
      await expect.poll(() => peek(yard, id, 'document.visibilityState')).toBe('visible')
      await use.close()
    }
    await expect.poll(() => restingOf(yard)).toEqual([true])
    const tile = yard.control.socket(`/api/tabs/${id}/stream?maxFps=6&maxWidth=400`)
    await firstFrame(tile)
    // Its picture is a screenshot, for which the page draws a few frames.
    await expect
      .poll(() => peek(yard, id, `Promise.all([document.visibilityState, ${FRAMES_IN_HALF_A_SECOND}])`))
      .toEqual(['hidden', 0])
    tile.close()

    await agent.evaluate(PLAY)
    await agent.call('browser_tabs', { action: 'new' })
    await expect.poll(() => restingOf(yard)).toEqual([false, true])
    await peek(yard, id, 'video.pause()')
    await expect.poll(() => restingOf(yard)).toEqual([true, true])
  })
})

test('a parked session keeps its lease and its pictures, and the next call finds its page as it was', async ({
  yard,
  site,
  mcp,
}) => {
  const [agent, editor] = await Promise.all([mcp(['--key', 'k']), mcp(['--key', 'editor'])])
  await editor.open(
    site.page(`<input><script>addEventListener('beforeunload', (event) => event.preventDefault())</script>`),
  )
  await agent.open(`${site.url}/first`)
  await agent.call('browser_tabs', { action: 'new', url: site.page(ANIMATED) })
  for (const each of [editor, agent])
    await each.call('browser_type', { element: 'the field', target: 'input', text: 'draft' })
  await yard.control.request('PATCH', '/api/settings', { parkAfterMinutes: 0.01 })
  await expect
    .poll(() => sessionIn(yard, 'k'))
    .toMatchObject({
      status: 'stopped',
      parked: true,
      pid: null,
      leases: [{ kind: 'mcp' }],
      parkedTabs: [{ title: '/first' }, { title: 'Busy' }],
    })
  const picture = await fetch(`${yard.url}/api/sessions/k/saved-tabs/1/picture`, {
    headers: { authorization: `Bearer ${yard.token}` },
  })
  expect(Buffer.from(await picture.arrayBuffer()).toString('latin1', 6, 10)).toBe('JFIF')

  const result = await agent.call('browser_evaluate', { function: `() => document.querySelector('input').value` })
  expect(result).toMatch(/scripts[^]*restarted[^]*"draft"/i)
  await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ parked: true })
  expect(await sessionIn(yard, 'editor')).toMatchObject({ status: 'running', parked: false })
})
