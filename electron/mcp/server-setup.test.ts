import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, afterEach, expect, test, vi } from 'vitest'
import { ServerSetup } from './server-setup'

const folder = mkdtempSync(join(tmpdir(), 'tabyard-config-'))
afterAll(() => rmSync(folder, { recursive: true }))
afterEach(() => vi.unstubAllEnvs())

const launching = (launchOptions) => JSON.stringify({ browser: { browserName: 'chromium', launchOptions } })

test.each([
  ['a comment', '; browser.launchOptions.chromiumSandbox = false\nbrowser.browserName = chromium', {}],
  ['other text', '{ "outputDir": "channel/chromiumSandbox/headless" }', {}],
  ['a key that the server ignores', '{ "browser.launchOptions.chromiumSandbox": true }', {}],
  ['JSON', `\uFEFF${launching({ chromiumSandbox: false, channel: 'chrome' })}`, { sandbox: false, channel: 'chrome' }],
  ['INI', 'browser.launchOptions.chromiumSandbox = false\r\n', { sandbox: false }],
  ['an INI section', '[browser.launchOptions]\nchromiumSandbox = false', { sandbox: false }],
  ['a window that the server would have guessed', launching({ headless: false }), { headless: false }],
])('a --config file chooses only what it sets: %s', async (_, text, { headless, ...settings }) => {
  vi.stubEnv('DISPLAY', ':0')
  const path = join(folder, 'config')
  writeFileSync(path, text)
  const facts = await new ServerSetup({ args: ['--config', path], mode: 'chrome' }).findFacts()
  expect([facts.session.settings, facts.headless]).toEqual([settings, headless])
})
