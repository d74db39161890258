// What the person sees of each agent on their desktop.
import { randomUUID } from 'node:crypto'
import { chromium } from 'playwright-core'
import { expect } from '../support/fixtures'
import { nearestColor } from '../support/frames'
import { tabIdOf } from '../support/yard'
import { sessionUrl } from './accounts'
import { worktreesFor } from './branches'
import { test } from './desk'

test.skip(process.platform !== 'linux', 'Only Linux has Xvfb.')

const painted = (title, color) => `<title>${title}</title><body style="background: ${color}"><button>Go</button>`
const snap = (desk, name) => desk.run('import', '-window', 'root', test.info().outputPath(`${name}.png`))

test("a window mirrors the agent's page, and the focus stays with the person", async ({ desk, xvfb, yard, site }) => {
  const connect = async (key, headless) =>
    chromium.connectOverCDP(await sessionUrl(yard, key, { headless, display: xvfb.display }))
  const browser = await connect('shop', false)
  const page = await browser.contexts()[0].newPage()
  await page.goto(site.page(painted('Cart', '#00ff00')))
  const id = await tabIdOf(page)
  const colorOnScreen = () => nearestColor(xvfb.pixel(700, 400))
  const screencasts = async () => {
    const metrics = await fetch(`${yard.url}/metrics`, { headers: { authorization: `Bearer ${yard.token}` } })
    return Number(/^\w*screencasts (\d+)/m.exec(await metrics.text())[1])
  }
  /** Watches for longer than the host takes to give a focus back, so that it would not hide a theft. */
  const expectClicksLeaveFocus = async (target = page) => {
    await expect.poll(desk.focused).toBe('editor')
    for (let click = 0; click < 8; click++) {
      await target.click('button', { delay: 120 })
      expect(desk.focused()).toBe('editor')
    }
  }
  await expect.poll(desk.onScreen).toEqual([expect.stringMatching(/^shop · Cart/), 'editor'])
  await expect.poll(colorOnScreen).toBe('#00ff00')
  await expectClicksLeaveFocus()
  snap(desk, 'mirror')

  await test.step('the viewport is the same with no window', async () => {
    const unseen = await (await connect('unseen', true)).contexts()[0].newPage()
    for (const each of [page, unseen]) expect(await each.evaluate('[innerWidth, innerHeight]')).toEqual([1280, 720])
    await yard.post('sessions/unseen/stop')
  })

  await test.step('after Show window', async () => {
    await yard.post(`tabs/${id}/show`)
    await expect.poll(desk.focused).toMatch(/^Cart/)
    desk.goToEditor()
    await expect.poll(desk.onScreen).toEqual([expect.stringMatching(/^shop · Cart/), 'editor'])
    await expectClicksLeaveFocus()
  })

  await test.step('after a popup, in a tab or in a window', async () => {
    for (const features of ['', 'width=400,height=300']) {
      const url = site.page(painted('Pay', '#0000ff'))
      const [popup] = await Promise.all([
        page.waitForEvent('popup'),
        page.evaluate(`void open('${url}', '', '${features}')`),
      ])
      await expect.poll(desk.onScreen).toEqual([expect.stringMatching(/^shop · Pay/), 'editor'])
      await expect.poll(colorOnScreen).toBe('#0000ff')
      await expectClicksLeaveFocus(popup)
      // Each time, the window's appearing races the move of the focus.
      for (let times = 0; times < 3; times++) {
        await yard.post(`tabs/${await tabIdOf(popup)}/show`)
        await expect.poll(desk.focused).toMatch(/^Pay/)
        desk.goToEditor()
        await expect.poll(desk.onScreen).toEqual([expect.stringMatching(/^shop · Pay/), 'editor'])
      }
      await popup.close()
    }
  })

  await test.step('more contexts bring no more windows', async () => {
    for (let count = 0; count < 3; count++) {
      const other = await (await browser.newContext()).newPage()
      await other.goto(site.page(painted('Test', '#ff0000')))
      await other.click('button')
    }
    await expect.poll(colorOnScreen).toBe('#ff0000')
    await expect.poll(desk.onScreen).toEqual([expect.stringMatching(/^shop · Test/), 'editor'])
    await expect.poll(desk.inTaskBar).toEqual(desk.onScreen())
    expect(desk.focused()).toBe('editor')
    for (const context of browser.contexts().slice(1)) await context.close()
  })

  await test.step('Take over in the window', async () => {
    await expect.poll(colorOnScreen).toBe('#00ff00')
    // The closed contexts' windows have the session's title too, until they have gone.
    const windows = (title) => desk.xdotool('search', '--name', title)
    await expect.poll(() => windows('^shop · ')).toMatch(/^\d+$/)
    await expect.poll(() => windows('^shop · Cart')).toMatch(/^\d+$/)
    desk.xdotool('mousemove', '--window', windows('^shop · Cart'), '1032', '772', 'click', '1')
    await expect.poll(() => yard.tab(id)).toMatchObject({ controlMode: 'person' })
    await expect.poll(desk.focused).toMatch(/^Cart/)
    desk.goToEditor()
    await yard.post(`tabs/${id}/hand-back`)
    await expect.poll(desk.onScreen).toEqual([expect.stringMatching(/^shop · Cart/), 'editor'])
    await expectClicksLeaveFocus()
  })

  await test.step('a hidden window watches nothing', async () => {
    await expect.poll(screencasts).toBe(1)
    desk.xdotool('search', '--name', '^editor$', 'windowsize', '1590', '960')
    await expect.poll(screencasts).toBe(0)
    desk.xdotool('search', '--name', '^editor$', 'windowsize', '100', '60')
    await expect.poll(screencasts).toBe(1)
    desk.xdotool('search', '--name', '^shop · Cart', 'windowminimize')
    await expect.poll(screencasts).toBe(0)
  })
})

test.describe('side by side', () => {
  test.use({ settings: { windowSize: '560x400', windowCascade: [330, 180] } })

  test('three chats in three worktrees have three windows, and a headless launch has none', async ({
    desk,
    xvfb,
    home,
    yard,
    site,
    mcp,
    cli,
  }) => {
    const colorsByBranch = { 'feat/checkout': '#ff0000', 'fix/login': '#00ff00', 'docs/api': '#0000ff' }
    const folders = worktreesFor(home, Object.keys(colorsByBranch))
    for (const [slot, color] of Object.values(colorsByBranch).entries()) {
      const agent = await mcp(['--headed'], {
        cwd: folders[slot],
        env: { ...xvfb.display, CLAUDE_CODE_SESSION_ID: randomUUID() },
      })
      await agent.open(site.page(painted('Shop', color)))
      await agent.call('browser_click', { element: 'Go', target: 'button' })
      expect(desk.focused()).toBe('editor')
    }
    const titles = [
      ...Object.keys(colorsByBranch).map((branch) => expect.stringMatching(`^${branch} · Shop`)),
      'editor',
    ]
    await expect.poll(desk.onScreen).toEqual([...titles.slice(0, 3).map(() => expect.anything()), 'editor'])
    const shown = desk.onScreen()
    expect(shown).toEqual(expect.arrayContaining(titles))
    await expect
      .poll(() => [1, 2, 3].map((step) => nearestColor(xvfb.pixel(330 * step + 280, 180 * step + 150))))
      .toEqual(Object.values(colorsByBranch))
    expect((await yard.state()).sessions).toMatchObject(folders.map((worktree) => ({ worktree, repository: 'shop' })))
    snap(desk, 'three')

    const seen = []
    site.route('/look', (_, response) => (seen.push(desk.onScreen()), response.end()))
    const script = `const browser = await (await import('playwright-core')).chromium.launch()
      for (let count = 0; count < 2; count++) {
        const page = await browser.newPage()
        await page.goto('${site.page(painted('Suite', '#ffff00'))}')
        await page.click('button')
        await page.goto('${site.url}/look')
      }
      await browser.close()`
    const command = ['run', '--key', 'suite', '--headed', '--', process.execPath, '--input-type=module', '-e', script]
    expect(await cli.with({ env: xvfb.display })(...command)).toMatchObject({ code: 0 })
    expect(seen).toEqual([shown, shown])
    expect(desk.focused()).toBe('editor')
  })
})
