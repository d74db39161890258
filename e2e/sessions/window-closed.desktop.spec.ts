import { mergeTests } from '@playwright/test'
import { expect, test as withMcp } from '../support/mcp'
import { test as withDesk } from './desk'

const test = mergeTests(withMcp, withDesk)

test.skip(process.platform !== 'linux', 'Only Linux has Xvfb.')

test('an agent is told which pages went with its window, and not of a tab that it closed itself', async ({
  desk,
  xvfb,
  yard,
  site,
  mcp,
}) => {
  const agent = await mcp(['--key', 'k', '--headed'], { env: xvfb.display })
  await agent.open(`${site.url}/one`)
  for (const path of ['/two', '/own']) await agent.call('browser_tabs', { action: 'new', url: site.url + path })
  expect(await agent.call('browser_tabs', { action: 'close' })).not.toContain('not by you')
  const { root } = yard.parts.openBrowsers.browsersById.get('session:k')
  const pages = async () => (await root.send('Target.getTargets')).targetInfos.filter(({ type }) => type === 'page')
  const { length: withTwoTabs } = await pages()

  desk.xdotool('windowactivate', '--sync', desk.windows(), 'key', 'alt+F4')
  await expect.poll(pages).toEqual([])
  const told = await agent.call('browser_snapshot')
  const closed = [...told.matchAll(/Your tab "(\S+)" at "\S+" was closed, and not by you/g)].map(([, title]) => title)
  expect(closed.sort()).toEqual(['/one', '/two'])
  // Its new window has a tab in front again, which leaves with its last page.
  await expect.poll(pages).toHaveLength(withTwoTabs - 1)
  await yard.post(`tabs/${(await yard.state()).tabs[0].id}/close`)
  await expect.poll(pages).toEqual([])
})
