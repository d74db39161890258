import { defineConfig } from '@playwright/test'

// Apart from the main suite, since these need the earlier release that `npm run test:upgrade` builds.
export default defineConfig({
  testMatch: '*.upgrade.ts',
  outputDir: '../../test-results/upgrade',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 1,
  reporter: 'list',
})
