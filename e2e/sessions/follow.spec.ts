// Sites that replace their token at each use, and revoke a login whose old token is used again.
import { expect, test } from '../support/mcp'
import { addRotatingLogin, connectTo } from './accounts'

for (const [mode, inStorage] of [
  ['chrome', false],
  ['light', true],
  ['shared', false],
]) {
  test(`a ${mode} session with three tabs on such a site is not signed out by its restore`, async ({ yard, site }) => {
    const login = addRotatingLogin(site, { inStorage })
    const client = await connectTo(yard, 'k', { mode })
    for (const path of ['/enter', '/app', '/app', '/app']) {
      const { targetId, sessionId } = await client.open(site.url + path)
      expect(await client.evaluate('done', sessionId)).toBe('in')
      if (path === '/enter') await client.send('Target.closeTarget', { targetId })
    }
    await yard.post('sessions/k/stop')
    const again = await connectTo(yard, 'k')
    for (const id of await again.pageIds()) expect(await again.evaluate('done', await again.attach(id))).toBe('in')
    expect(login).toEqual({ token: 7, isRevoked: false })
  })
}

for (const inStorage of [false, true]) {
  test(`the sessions of a template that follows the site keep one ${inStorage ? 'token' : 'cookie'}`, async ({
    yard,
    site,
    cli,
    mcp,
  }) => {
    const login = addRotatingLogin(site, { inStorage })
    const source = await connectTo(yard, 'source', { mode: 'light' })
    await source.evaluate('done', (await source.open(`${site.url}/enter`)).sessionId)
    await yard.post('templates', { name: 'work', from: 'source' })
    expect((await cli('template', 'follow', 'work', site.url)).stdout).toContain('keep one login for 127.0.0.1')
    expect((await cli('template', 'ls')).stdout).toMatch(/FOLLOWS[^]*127\.0\.0\.1:\d+/)
    const [own, light] = await Promise.all(
      [['own'], ['light', '--light']].map((args) => mcp(['--template', 'work', '--key', ...args])),
    )
    // In one call, so that the other's call follows at once.
    const code = `async (page) => { await page.goto('${site.url}/app'); return page.evaluate('done') }`
    const use = async (agent) => /### Result\n"(\w+)/.exec(await agent.call('browser_run_code_unsafe', { code }))[1]
    for (const agent of [own, light, own, light]) expect(await use(agent)).toBe('in')
    await yard.post('sessions/own/stop')
    for (const agent of [light, own, light]) expect(await use(agent)).toBe('in')
    await yard.post('sessions/light/stop')
    expect([await use(own), login.isRevoked]).toEqual(['in', false])

    await cli('template', 'unfollow', 'work')
    expect([await use(own), await use(light)]).toEqual(['in', 'out'])
  })
}
