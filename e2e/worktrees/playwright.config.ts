import { defineConfig } from '@playwright/test'

// Run by `npm run test:worktrees`, which installs Vite and the frameworks.
export default defineConfig({
  testMatch: '*.vite.ts',
  timeout: 180_000,
  expect: { timeout: 20_000 },
  workers: 1,
  reporter: 'list',
})
