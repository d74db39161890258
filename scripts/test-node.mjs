// Packs the package, installs it, and runs its main job on each Node that is in use. `npm run test:node 24` runs one.
import { delimiter, join } from 'node:path'
import { root, run, say, setUp } from './setup/index.mjs'
import { installFromConda } from './setup/pinned.mjs'

const majors = process.argv.length > 2 ? process.argv.slice(2) : ['22', '24']
const playwright = join(root, 'node_modules', '@playwright', 'test', 'cli.js')

await setUp({ useSettings: false })
const failed = majors.filter((major) => {
  const bin = join(installFromConda(`nodejs=${major}`), 'bin')
  const [node, env] = [join(bin, 'node'), { ...process.env, PATH: bin + delimiter + process.env.PATH }]
  const test = [playwright, 'test', '--project=node', 'e2e/install/package.spec.ts', '--grep', 'a tarball']
  return !run(node, ['--version']) || !run(node, test, { env })
})
if (failed.length > 0) say(`FAILED on Node ${failed.join(', ')}.`)
process.exit(failed.length > 0 ? 1 : 0)
