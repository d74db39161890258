// Has a scripted agent do the same tasks with Tabyard and with its peers. It installs agent-browser and Gitea for that.
import { fail, run, setUp } from './setup/index.mjs'
import { installFromConda, installPinned } from './setup/pinned.mjs'

if (process.platform !== 'linux') fail('This needs Linux.')
await setUp({ useSettings: false })
const env = {
  ...process.env,
  PEERS_FOLDER: installPinned('peers', { 'agent-browser': '0.41.2' }),
  GITEA_FOLDER: installFromConda('gitea=1.25.5'),
}
const args = ['--import', 'tsx', 'e2e/bench/tasks/index.ts', ...process.argv.slice(2)]
process.exit(run(process.execPath, args, { env }) ? 0 : 1)
