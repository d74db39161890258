// Every check of the project. With TABYARD_REQUIRE_DESKTOP=1 it fails where the desktop tests cannot run.
import { existsSync } from 'node:fs'
import { exitWith, runStaticChecks, runUnitTests, timed } from './setup/checks.mjs'
import { ensureDesktop, fail, run, say, setUp } from './setup/index.mjs'
import { showTool } from './setup/run.mjs'

const succeeds = (command, args) => run(command, args, { stdio: 'ignore' })

/** Why network namespaces cannot be made here, if they cannot. */
function netnsObstacle() {
  if (process.platform !== 'linux' || process.getuid() !== 0) return 'they need root on Linux'
  if (!succeeds('ip', ['-V'])) return 'they need `ip` (iproute2)'
  return succeeds('unshare', ['--net', '--mount', 'true']) ? null : 'this system does not allow network namespaces'
}

// A Linux machine with no screen can still run the desktop tests on a virtual one.
const hasNoScreen = process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY
if (hasNoScreen && existsSync('/usr/bin/xvfb-run') && existsSync('/usr/bin/xauth')) {
  process.exit(
    run('xvfb-run', ['-a', '-s', '-screen 0 1920x1080x24 -noreset', process.execPath, ...process.argv.slice(1)])
      ? 0
      : 1,
  )
}

await setUp({ useSettings: false })
const { missing } = await ensureDesktop()
if (missing && process.env.TABYARD_REQUIRE_DESKTOP === '1') fail(`The desktop tests cannot run: ${missing}.`)

const obstaclesByProject = { node: null, desktop: missing, netns: netnsObstacle(), differential: null }
const projects = Object.keys(obstaclesByProject).filter((name) => !obstaclesByProject[name])

const e2eArgs = ['test', ...process.argv.slice(2), ...projects.map((name) => `--project=${name}`)]

const unitTests = await runUnitTests()
// The end-to-end tests often wait, and the static checks use that time.
const others = await Promise.all([
  runStaticChecks({ isLowPriority: true }),
  timed('end-to-end tests', () => showTool('@playwright/test', e2eArgs, { bin: 'playwright' })),
])

for (const [name, obstacle] of Object.entries(obstaclesByProject))
  if (obstacle) say(`The ${name} tests did not run: ${obstacle}.`)
exitWith([unitTests, ...others.flat()])
