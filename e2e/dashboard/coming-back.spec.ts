// The person comes back to the board, and learns who did what.
import { randomUUID } from 'node:crypto'
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { mergeTests } from '@playwright/test'
import jpeg from 'jpeg-js'
import { worktreesFor } from '../sessions/branches'
import { nearestColor } from '../support/frames'
import { test as withMcp } from '../support/mcp'
import { button, choose, expectColor, goTo, group, liveView, painted, tile } from './board'
import { expect, openDashboard, test as withDashboard } from './fixtures'

const test = mergeTests(withMcp, withDashboard)
const asChat = (cwd) => ({ cwd, env: { CLAUDE_CODE_SESSION_ID: randomUUID() } })

test('chats go by their branches, and a summary says what each ran into', async ({
  dashboard,
  yard,
  home,
  site,
  mcp,
  cli,
}) => {
  await yard.post('site-rules', { owner: '*', rule: { block: ['localhost'] } })
  for (const id of [1, 2, 3]) site.route(`/api/items/${id}`, (_, response) => response.writeHead(500).end())
  const faults = `<script>for (const id of [1, 2, 3]) fetch('/api/items/' + id).then(() => setTimeout(() => { throw new Error('No item ' + id) }))</script>`
  const [folder] = worktreesFor(home, ['feat/checkout'])
  const agent = await mcp(['--light'], asChat(folder))
  const twin = await mcp(['--light'], asChat(folder))
  await agent.attempt('browser_navigate', { url: `${site.crossSiteUrl}/bank` })
  await agent.open(site.page(painted('green', 'Cart @team <b>', faults)))
  const helper = twin.as({ 'tabyard/agent': 'a1' })
  await helper.open(site.page(painted('blue', 'Docs')))
  await helper.call('ask_person', { reason: 'Which plan?', waitSeconds: 1 })
  await helper.call('browser_close')
  await agent.call('ask_person', { reason: 'Please sign in', waitSeconds: 1 })
  const name = 'feat/checkout:light'

  await test.step('names', async () => {
    expect((await cli.json('ls')).map((session) => session.name)).toEqual([name, `${name}-2`])
    await expect(group(dashboard, name)).toContainText('shop')
    expect((await cli('log', name)).stdout).toContain('Went to')
    expect((await cli('tabs')).stdout).toContain(name)
    await choose(button(dashboard, `Actions for ${name}-2`), 'Rename')
    const dialog = dashboard.getByRole('dialog')
    await dialog.getByLabel('Name').fill(name)
    await button(dialog, 'Rename').click()
    await expect(dialog).toContainText('Another agent is called')
    await dialog.getByLabel('Name').fill('the docs')
    await button(dialog, 'Rename').click()
    await expect(group(dashboard, 'the docs')).toBeVisible()
    expect((await cli('rename', 'the docs', 'my', 'docs')).stdout).toBe('the docs is now called my docs.\n')
    await twin.call('browser_tabs', { action: 'list' })
    expect((await yard.state()).sessions[1].name).toBe('my docs')
    expect((await cli('log', '--search', 'my docs')).stdout).toContain('Subagent a1 (my docs)')
  })

  await test.step('the summary, on the board and in a terminal', async () => {
    mkdirSync(join(home, 'timeline'), { recursive: true })
    copyFileSync('e2e/formats/last-look-v1.json', join(home, 'timeline', 'last-look.json'))
    await dashboard.reload()
    const summary = dashboard.getByRole('region', { name: 'Since you last looked' })
    const { stdout } = await cli('summary')
    const lines = [
      /Waits for you\s*Please sign in/,
      /Uncaught Error: No item \d ×3/,
      /\(500\): GET \S+items\/\d ×3/,
      /Refused\s*A site rule blocked/,
      /Ended on\s*Cart @team <b>/,
      /Went unanswered\s*Subagent a1: Asked for help: Which plan/,
    ]
    for (const line of lines) {
      await expect(summary).toContainText(line)
      expect(stdout).toMatch(line)
    }
    await dashboard.screenshot({ path: test.info().outputPath('summary.png') })
    await summary.getByRole('button', { name: /Uncaught/ }).click()
    const step = dashboard.getByRole('region', { name: 'This step' })
    await expect(step).toContainText('Uncaught Error')
    await dashboard.reload()
    await expect(step).toContainText('Uncaught Error')
    await goTo(dashboard, 'Tabs')
    await button(summary, 'Got it').click()
    await expect
      .poll(async () => (await cli.json('summary')).owners.flatMap((owner) => owner.lines))
      .toMatchObject([{ kind: 'waiting' }])
  })

  await test.step('a report for a pull request, with a picture that can be read beside a tile', async () => {
    await expectColor(tile(dashboard, 'Cart @team <b>'), 'green')
    await agent.call('browser_snapshot')
    const read = async () => {
      await cli('report', name, '--out', join(home, 'proof.md'))
      return jpeg.decode(readFileSync(join(home, 'proof-1.jpg')))
    }
    const { width, data } = await read()
    expect([width, nearestColor([...data.subarray(0, 3)])]).toEqual([960, '#00ff00'])
    expect(readFileSync(join(home, 'proof.md'), 'utf8')).toMatch(
      /## Page errors[^]*- `Cart @team <b> [^]*\]\(<proof-1.jpg>\)/,
    )
  })
})

const FILLING = 'position: fixed; inset: 0; width: 100%; height: 100%; background: #0f0'
const PLACES = {
  'the page': `<div id="part" style="${FILLING}"></div><script>find = () => part</script>`,
  'a shadow tree in a frame': `<iframe style="${FILLING}" srcdoc="<p id=host><template shadowrootmode=open><a style='${FILLING}'></a></template>"></iframe>
    <script>find = () => frames[0].host.shadowRoot.firstChild</script>`,
}

for (const [place, html] of Object.entries(PLACES))
  test(`a resting tile follows a hot reload of ${place}, and stays at rest`, async ({ dashboard, yard, site, mcp }) => {
    const waiting = []
    site.route('/next', (_, response) => waiting.push(response))
    const reload = `<script>fetch('/next').then(() => (find().style.background = 'blue'))</script>`
    await (await mcp(['--key', 'k'])).open(site.page(`<title>App</title>${html}${reload}`))
    await yard.control.request('PATCH', '/api/settings', { restAfterSeconds: 0.1 })
    const app = tile(dashboard, 'App')
    await expect(app).toContainText('Resting')
    await expectColor(app, 'green')
    waiting[0].end()
    await expectColor(app, 'blue')
    await expect(app).toContainText('Resting')
  })

withMcp(
  'after a restart the board shows saved tabs, and an open view follows its tab',
  async ({ home, site, serve, mcp, cli }) => {
    const { url } = await serve()
    const { page: dashboard, close } = await openDashboard(home)
    try {
      const agent = await mcp(['--key', 'k'])
      await agent.open(site.page(painted('green', 'Orders')))
      await button(dashboard, 'Open Orders').click()
      await expect.poll(async () => (await cli.json('log')).some((step) => step.picture)).toBe(true)
      expect((await cli('restart')).stdout).toContain(url)
      await expect(liveView(dashboard)).toContainText('This tab is saved')
      await button(dashboard, 'All tabs').click()
      await expect(tile(dashboard, 'Orders')).toContainText('Saved')
      await expect(tile(dashboard, 'Orders').locator('img')).toBeVisible()
      await dashboard.screenshot({ path: withMcp.info().outputPath('saved.png') })
      await dashboard.goBack()
      await agent.call('browser_snapshot')
      await expect(liveView(dashboard).getByRole('heading', { name: 'Orders' })).toBeVisible()
      await expectColor(liveView(dashboard), 'green')
    } finally {
      await close()
    }
  },
)
