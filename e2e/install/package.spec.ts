// The npm package, installed outside the checkout, in a path with spaces and letters beyond ASCII.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { findHost } from '../../electron/client/control-client'
import { findDesktop } from '../../electron/system/desktop'
import { packageRoot } from '../../electron/system/package'
import { startPerson } from '../support/extension'
import { doorsOf } from '../support/yard'
import { expect, run, test } from './user'

/** About a fifth of the package is SQLite, which reads a profile's cookies. */
const MAX_PACKED_BYTES = 2.3e6
const QUIET = ['--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error']
/** Saves npm a fifth of its time. */
const ROOMY_HEAP = { NODE_OPTIONS: '--max-semi-space-size=128' }

const CONSUMER = `import { startHost, type Host, type TabEvent } from 'tabyard'
const host: Host = await startHost({ port: 0, headless: true })
host.on('tab-opened', (event: TabEvent) => event.tab)
// @ts-expect-error: there is no such event
host.on('nonsense', () => {})
console.log(host.url)
await host.close()
`

/** Without the variables of the `npm test` that runs this, which would aim npm at the checkout. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/i.test(name)),
)

async function tarball(folder) {
  const packing = ['pack', '--json', '--ignore-scripts', '--pack-destination', folder]
  const [{ filename, size, files }] = JSON.parse((await run('npm', packing, { cwd: packageRoot })).stdout)
  expect(size).toBeLessThan(MAX_PACKED_BYTES)
  const strays = files.filter(
    ({ path }) => !/^(out\/|resources\/(icons|skill)\/|LICENSE$|README\.md$|package\.json$)/.test(path),
  )
  expect(strays).toEqual([])
  return join(folder, filename)
}

/** A repository of the working tree, so that uncommitted work is what gets tested. */
async function gitUrl(folder) {
  const repository = join(folder, 'repository')
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: packageRoot,
  })
  for (const path of stdout.split('\0'))
    if (path && existsSync(join(packageRoot, path))) cpSync(join(packageRoot, path), join(repository, path))
  const identity = ['-c', 'user.name=test', '-c', 'user.email=', '-c', 'commit.gpgsign=false']
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Snapshot']])
    await run('git', args, { cwd: repository })
  return `git+${decodeURI(pathToFileURL(repository).href)}`
}

for (const [name, makeSource] of Object.entries({ 'a tarball': tarball, 'a git URL': gitUrl })) {
  test(`installed from ${name}, all of it works`, async ({ user, home, site }) => {
    test.setTimeout(600_000)
    const cwd = join(user.folder, 'my project')
    mkdirSync(cwd)
    writeFileSync(join(cwd, 'package.json'), '{"type": "module"}')
    await run('npm', ['install', ...QUIET, await makeSource(user.folder)], { cwd, env: { ...npmEnv, ...ROOMY_HEAP } })
    const bin = join(cwd, 'node_modules', '.bin', process.platform === 'win32' ? 'tabyard.cmd' : 'tabyard')
    const tabyard = async (...args) => (await run(bin, args, { cwd, env: user.env })).stdout.trim()

    writeFileSync(join(cwd, 'consumer.ts'), CONSUMER)
    const tsc = join(packageRoot, 'node_modules', 'typescript', 'bin', 'tsc')
    await run(process.execPath, [tsc, '--strict', '--module', 'nodenext', 'consumer.ts'], { cwd })
    expect((await run(process.execPath, ['consumer.js'], { cwd, env: user.env })).stdout).toContain('http://127.0.0.1:')

    // The entry's `tabyard mcp` starts `tabyard serve`, as there is no Electron binary.
    await tabyard('install', '--yes')
    expect(await user.browseByEntry(`${site.url}/hello`)).toContain('Page Title: /hello')
    const yard = doorsOf(await findHost(home))
    const folder = await tabyard('extension', 'path')
    expect(folder).toContain('my project')
    const person = await startPerson(yard, { folder })
    try {
      const dashboard = await person.openPage(await tabyard('open', '--url'))
      await expect.poll(() => dashboard.evaluate(() => document.body.innerText)).toContain(person.key)
    } finally {
      await person.close()
    }
    await tabyard('quit')
    expect(existsSync(join(cwd, 'node_modules', 'electron', 'install.js'))).toBe(true)
    expect(existsSync(join(cwd, 'node_modules', 'electron', 'dist'))).toBe(false)

    // With the checkout's binary in place of the download, where there is one and a display.
    if (!findDesktop()) return
    const {
      DISPLAY,
      WAYLAND_DISPLAY,
      ELECTRON_OVERRIDE_DIST_PATH = join(packageRoot, 'node_modules', 'electron', 'dist'),
    } = process.env
    await run(bin, [], { cwd, env: { ...user.env, DISPLAY, WAYLAND_DISPLAY, ELECTRON_OVERRIDE_DIST_PATH } })
    await expect.poll(async () => (await (await findHost(home))?.request('GET', '/api/host'))?.kind).toBe('app')
    await tabyard('quit')
  })
}
