import { keptLogins, addAccounts, sessionIn, stateFile, WHO } from '../sessions/accounts'
import { expect, test } from '../support/mcp'
import { startPlainChrome } from '../support/plain-chrome'
import { startGateway } from './gateway'

test.use({ settings: { holdTimeoutMs: 1500 } })

test('an MCP session on a service gets its logins, waits for room, and comes back after a drop', async ({
  yard,
  home,
  site,
  cli,
  mcp,
}) => {
  addAccounts(site)
  const chromes = []
  const gateway = await startGateway(async () => (chromes.push(await startPlainChrome()), chromes.at(-1)), { room: 1 })
  try {
    const url = `ws://${gateway.origin}/?token=s3cret-token`
    await yard.post('remotes', { name: 'fleet', url, headers: gateway.headers, perOwner: true })
    await yard.post('templates', { name: 'work', from: stateFile(home, site, 'ann') })
    expect(await cli('cdp', 'first', '--ensure', '--remote', 'fleet')).toMatchObject({ code: 0 })
    await yard.post('sessions/first/start')

    const agent = await mcp(['--key', 'k', '--remote', 'fleet', '--template', 'work'])
    await expect(agent.open(site.url)).rejects.toThrow('"fleet" is full. This session is number 1 in line')
    expect((await cli('browser', 'ls')).stdout).toMatch(/per owner +1 +k/)
    await yard.post('sessions/first/stop')
    await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ mode: 'remote', remote: 'fleet', browser: 'fleet/k' })
    expect(await agent.open(`${site.url}/me`)).toContain('Page Title: ann')
    const helper = agent.as({ 'tabyard/agent': 'helper' })
    expect(await helper.open(`${site.url}/me?helper`)).toContain('Page Title: ann')
    expect((await yard.state()).tabs.map(({ owner }) => owner)).toEqual(['k', 'k~helper'])

    await agent.evaluate(`fetch('/sign-in?user=bob').then(() => (localStorage.token += '+'))`)
    const kept = () => keptLogins(yard.home, 'k')
    await expect.poll(() => kept().origins[0].localStorage[0].value).toBe('ann-token+')
    gateway.cut()
    await expect.poll(() => sessionIn(yard, 'k')).toMatchObject({ status: 'stopped', tabs: 2 })
    expect(await agent.call('browser_snapshot')).toContain('The remote "fleet" ended a browser')
    expect([await agent.evaluate(WHO), await agent.evaluate('localStorage.token')]).toEqual(['bob', 'ann-token+'])
    expect(await agent.tabs()).toEqual([`${site.url}/me`])
  } finally {
    gateway.close()
    await Promise.all(chromes.map((chrome) => chrome.close()))
  }
})
