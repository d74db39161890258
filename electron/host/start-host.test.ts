// The host's wiring, with no browser.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startHostWithParts } from './start-host'

function newHome() {
  const home = mkdtempSync(join(tmpdir(), 'tabyard-wiring-'))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  return home
}

async function start(home, port = 0) {
  const started = await startHostWithParts({ home, port })
  onTestFinished(started.host.close)
  return started
}

test('each part of a new host answers its listings, and only with the token', async () => {
  const home = newHome()
  const { host, parts } = await start(home)
  const paths = parts.http.routes.flatMap(({ method, path }) =>
    method === 'GET' && /^\/api\/[^:*]+$/.test(path) ? path : [],
  )
  expect(paths).toEqual(expect.arrayContaining(['/api/state', '/api/templates', '/api/settings', '/api/recordings']))
  for (const path of paths) {
    const statusWith = async (headers) => (await fetch(host.url + path, { headers })).status
    expect([path, await statusWith({})]).toEqual([path, 401])
    expect([path, await statusWith({ authorization: `Bearer ${host.token}` })]).toEqual([
      path,
      expect.toBeOneOf([200, 400]),
    ])
  }
  await host.close()
  expect(readFileSync(join(home, 'logs', 'host.log'), 'utf8')).not.toContain('failed')
})

test('a host that cannot listen undoes its start, and one that closes frees its home and its port', async () => {
  const [first, second] = [newHome(), newHome()]
  const { host } = await start(first)
  const port = Number(new URL(host.url).port)
  await expect(start(second, port)).rejects.toThrow(String(port))
  expect(existsSync(join(second, 'host.json'))).toBe(false)
  await host.close()
  expect(existsSync(join(first, 'host.json'))).toBe(false)
  expect((await start(second, port)).host.url).toBe(host.url)
})
