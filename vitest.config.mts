import { defineConfig } from 'vitest/config'

const ALL = '{electron,renderer,shared,resources}/**/*.test.{ts,tsx}'
/** These replace modules with `vi.mock`, so each needs its modules loaded afresh. */
const MOCKING = ['electron/logins/templates/templates.test.ts', 'electron/main/notifications.test.ts']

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
