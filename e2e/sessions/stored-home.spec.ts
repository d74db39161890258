// A home that commit 973399b wrote, without Chrome's caches and logs. Two agents had each signed in at shop.test, gone
// from /first to /cart and typed a note there.
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../electron/system/package'
import { expect, test } from '../support/mcp'

const STORED = join(packageRoot, 'e2e', 'formats', 'home-973399b')
const LOGINS = '[document.cookie, localStorage.token]'
const PAGE = '[location.href, document.querySelector("textarea").value, sessionStorage.step]'

test('a home of commit 973399b opens whole', async ({ home, cli, serve, mcp, site }) => {
  cpSync(STORED, home, { recursive: true })
  site.file('/cart', 'text/html', '<title>/cart</title><textarea name="note"></textarea>')
  const toSite = `--host-resolver-rules=MAP *.test ${new URL(site.url).host}`
  await cli('config', 'set', 'extraChromeArgs', JSON.stringify([toSite]))
  await serve()

  expect(await cli.json('ls')).toMatchObject([
    { key: 'own', name: 'Checkout', mode: 'chrome', color: '#d4366d', tabs: 1 },
    { key: 'light', name: 'light', mode: 'light', color: '#36d49c', tabs: 1 },
  ])
  expect((await cli('cdp', 'own')).stdout).toContain('b96f13a1de3a2626596bf743b43eaa85816f57343db623a7')
  expect((await cli('resume', 'light')).code).toBe(0)

  for (const [key, ...flags] of [['own'], ['light', '--light']]) {
    const agent = await mcp(['--key', key, ...flags])
    await expect.poll(() => agent.evaluate(PAGE)).toEqual(['http://shop.test/cart', `Draft of ${key}`, '2'])
    expect(await agent.evaluate(LOGINS)).toEqual([`user=${key}`, `token of ${key}`])
    expect(await agent.call('browser_navigate_back')).toContain('http://shop.test/first')
    expect((await agent.attempt('browser_navigate', { url: 'http://bank.test/' })).isError).toBe(key === 'own')
  }

  const seeded = await mcp(['--key', 'seeded', '--template', 'work'])
  await seeded.open('http://shop.test/')
  expect(await seeded.evaluate(LOGINS)).toEqual(['user=own', 'token of own'])
})
