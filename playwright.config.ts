import { defineConfig } from '@playwright/test'

// These use signals, shell scripts or `ps`.
const posixOnly =
  /e2e[\\/](faults|sessions[\\/](life|templates|faults)|cli[\\/]commands|live-view[\\/](timeline|recording))/

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    {
      name: 'node',
      testIgnore: [
        '**/*.desktop.spec.ts',
        '**/*.netns.spec.ts',
        '**/differential/*',
        ...(process.platform === 'win32' ? [posixOnly] : []),
      ],
    },
    // These need Electron's binary and a display.
    { name: 'desktop', testMatch: '**/*.desktop.spec.ts' },
    // These make network namespaces, which takes root on Linux.
    { name: 'netns', testMatch: '**/*.netns.spec.ts' },
    // Last, so that it runs alone: a scenario works in five places at once, which keeps two cores busy.
    { name: 'differential', testMatch: '**/differential/*.spec.ts' },
  ],
})
