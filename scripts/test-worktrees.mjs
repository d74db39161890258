// Runs real Vite servers with React, Vue and Svelte in git worktrees. They are no dependencies of the project.
import { fail, run, runTool, setUp } from './setup/index.mjs'
import { installPinned } from './setup/pinned.mjs'

const PINNED = {
  '@sveltejs/vite-plugin-svelte': '7.4.0',
  '@vitejs/plugin-react': '6.4.0',
  '@vitejs/plugin-vue': '6.1.2',
  react: '19.3.1',
  'react-dom': '19.3.1',
  svelte: '5.63.1',
  vite: '8.4.6',
  vue: '3.5.48',
}

if (process.platform === 'win32' || !run('git', ['--version'], { stdio: 'ignore' }))
  fail('This needs git, on Linux or macOS.')
await setUp({ useSettings: false })
const options = { bin: 'playwright', env: { ...process.env, VITE_FOLDER: installPinned('vite', PINNED) } }
process.exit(
  runTool('@playwright/test', ['test', '--config', 'e2e/worktrees', ...process.argv.slice(2)], options) ? 0 : 1,
)
