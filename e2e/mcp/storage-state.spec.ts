import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { addAccounts, inDatabase, stateFile, WHO } from '../sessions/accounts'
import { expect, test } from '../support/mcp'

for (const flags of [[], ['--light']]) {
  test(`--storage-state loads what is new in its file, and nothing over a newer login (${flags[0] ?? 'own Chrome'})`, async ({
    yard,
    home,
    site,
    mcp,
  }) => {
    addAccounts(site)
    const path = join(home, 'state.json')
    const write = (user, key) => {
      const stores = [{ name: 'keys', records: [{ key: 'user', value: key }] }]
      const origins = [{ origin: site.url, indexedDB: [{ name: 'auth', version: 1, stores }] }]
      writeFileSync(
        path,
        JSON.stringify({ cookies: [{ name: 'user', value: user, domain: '127.0.0.1', httpOnly: true }], origins }),
      )
    }
    write('ann', 'first')
    // The file is older than the template, and wins in a new session all the same.
    await yard.post('templates', { name: 'work', from: stateFile(home, site, 'seeded') })
    const resume = () => mcp(['--key', 'k', '--template', 'work', '--storage-state', path, ...flags])
    const state = `Promise.all([${WHO}, ${inDatabase("get('user')", { staysOpen: true })}])`
    let agent = await resume()
    await agent.open(site.url)
    expect(await agent.evaluate(state)).toEqual(['ann', 'first'])
    await agent.evaluate(`fetch('/sign-in?user=bob').then(() => 1)`)
    await agent.close()

    rmSync(join(home, 'cache'), { recursive: true })
    write('ann', 'second')
    agent = await resume()
    expect(await agent.evaluate(state)).toEqual(['bob', 'second'])
    await yard.post('sessions/k/stop')
    writeFileSync(path, '{"cookies": [{"name": "user", "value": "s3cret"')
    const { text, isError } = await agent.attempt('browser_snapshot')
    expect([isError, text.includes('s3cret'), text]).toEqual([
      true,
      false,
      expect.stringMatching(/--storage-state.*not valid JSON/),
    ])
    write('cat', 'second')
    expect(await agent.evaluate(state)).toEqual(['cat', 'second'])
  })
}
