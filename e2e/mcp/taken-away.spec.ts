import { expect, test } from '../support/mcp'

test('a tab that the person released or took back stays away from an MCP agent, also after a restart', async ({
  yard,
  site,
  mcp,
}) => {
  const [agent, wrong] = await Promise.all([mcp(['--key', 'k']), mcp(['--key', 'wrong'])])
  const url = site.page('<title>Private</title>')
  await agent.open(url)
  await wrong.open(site.url)
  const tab = async () => (await yard.state()).tabs.find((each) => each.url === url)
  const { id } = await tab()
  await yard.post(`tabs/${id}/assign`, { owner: 'wrong' })
  await wrong.call('browser_snapshot')
  await yard.post(`tabs/${id}/undo`)
  await agent.call('browser_snapshot')
  await yard.post(`tabs/${id}/release`)
  for (const each of [agent, wrong]) {
    await each.attempt('browser_snapshot')
    expect(await each.tabs()).not.toContain(url)
  }
  expect((await tab()).owner).toBeNull()

  await yard.post('sessions/k/stop')
  await agent.attempt('browser_snapshot')
  await expect.poll(tab).toMatchObject({ owner: null })
  expect(await agent.tabs()).not.toContain(url)
})
