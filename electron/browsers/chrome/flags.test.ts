import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { AUTOMATION_FLAGS, mergeFeatureLists, PORTABLE_LOGIN_FLAGS } from './flags'

const PLAYWRIGHT_ONLY = {
  '--disable-dev-shm-usage': 'A laptop has a full-sized /dev/shm, which is faster than /tmp.',
  '--disable-extensions': 'A person may load one with extraChromeArgs.',
  '--disable-ipc-flooding-protection': "One page could stall every owner's tabs.",
  '--disable-infobars': 'Only Chrome for Testing reads it, for a bar that is true.',
  '--enable-unsafe-swiftshader': 'Agents open pages that nobody has vetted, and Chrome calls it unsafe for those.',
  '--optimization-guide-performance-class=8':
    'It makes up a figure for the machine. Component updates are off, so no model comes.',
  '--unsafely-disable-devtools-self-xss-warnings': 'The person may open DevTools in a signed-in session.',
  'disable LensOverlay': "It is only a button in Chrome's own window.",
  'disable SuppressFullscreenFromUnfocusedView': "A background tab must not take over the person's screen.",
  'disable ThirdPartyStoragePartitioning':
    "Profiles last, and share logins with the person's Chrome, which partitions.",
}

const TABYARD_ONLY = {
  '--hide-crash-restore-bubble': 'Profiles last, so a killed Chrome starts again on one.',
  '--disable-blink-features=AutomationControlled': '@playwright/mcp passes it.',
  '--profile-directory=Default': 'A copied folder could open another profile, or the picker.',
  'disable RenderDocument': 'A spinning page could not be stopped after a reload.',
  'disable Translate': 'Its bubble would cover the page.',
  'disable WebUIOmniboxPopup': 'Each window would start one more renderer.',
  'disable WebUIOmniboxAimPopup': 'Each window would start one more renderer.',
}

/** A feature list counts as one entry for each feature. */
const entriesOf = (args) =>
  args.flatMap((arg) => {
    const [, verb, features] = /^--(enable|disable)-features=(.*)/.exec(arg) ?? []
    return verb ? features.split(',').map((feature) => `${verb} ${feature}`) : arg
  })

/** Playwright does not export its list, so it launches a script that notes its arguments. */
async function playwrightArgs() {
  const folder = mkdtempSync(join(tmpdir(), 'tabyard-flags-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const executablePath = join(folder, 'chrome')
  writeFileSync(executablePath, `#!/bin/sh\nprintf '%s\\n' "$@" > "$0.args"\n`, { mode: 0o755 })
  await chromium.launch({ executablePath, headless: false, chromiumSandbox: true }).catch(() => {})
  const args = readFileSync(`${executablePath}.args`, 'utf8').trim().split('\n')
  return args.filter((arg) => !/^--(user-data-dir|remote-debugging-pipe|no-startup-window)/.test(arg))
}

test.skipIf(process.platform === 'win32')(
  "each difference from the pinned Playwright's launch flags has a reason",
  async () => {
    const theirs = entriesOf(await playwrightArgs())
    const ours = entriesOf([...AUTOMATION_FLAGS, ...PORTABLE_LOGIN_FLAGS])
    expect(theirs.filter((entry) => !ours.includes(entry)).sort()).toEqual(Object.keys(PLAYWRIGHT_ONLY).sort())
    expect(ours.filter((entry) => !theirs.includes(entry)).sort()).toEqual(Object.keys(TABYARD_ONLY).sort())
  },
  30_000,
)

test('feature lists are joined, and the last mention of a feature decides', () => {
  const args = ['--disable-features=A,B', '--enable-features=C', '--x', '--disable-features=D', '--enable-features=B']
  expect(mergeFeatureLists(args)).toEqual(['--x', '--disable-features=A,D', '--enable-features=B,C'])
})
