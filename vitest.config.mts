import { readdirSync, readFileSync } from 'node:fs'
import { defineConfig } from 'vitest/config'

const FOLDERS = ['electron', 'renderer', 'shared', 'resources']
const ALL = `{${FOLDERS.join()}}/**/*.test.{ts,tsx}`
/** These replace modules with `vi.mock`, so each needs its modules loaded afresh. */
const MOCKING = FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
).filter((path) => /\.test\.tsx?$/.test(path) && readFileSync(path, 'utf8').includes('vi.mock('))

export default defineConfig({
  test: {
    testTimeout: 30_000,
    unstubEnvs: true,
    unstubGlobals: true,
    // Loading the modules once for each file would take as long as the tests.
    projects: [
      { extends: true, test: { name: 'unit', include: [ALL], exclude: MOCKING, isolate: false } },
      { extends: true, test: { name: 'mocking', include: MOCKING } },
    ],
  },
})
