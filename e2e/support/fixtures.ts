import { existsSync } from 'node:fs'
import { test as base } from '@playwright/test'
import { startDisplay } from './display'
import { startSite } from './site'
import { makeHome, removeHome, startYard } from './yard'

export { expect } from '@playwright/test'

/** Each test gets its own home, host and site. `test.use({ settings })` writes the home's config.json. */
export const test = base.extend({
  // A display has one clipboard and one focus, so tests that run at once must not share it.
  workerDisplay: [
    async ({}, use) => {
      const display = process.env.DISPLAY && existsSync('/usr/bin/Xvfb') ? await startDisplay('1920x1080') : null
      if (display) process.env.DISPLAY = display.name
      await use(null)
      await display?.stop()
    },
    { scope: 'worker', auto: true },
  ],
  settings: [undefined, { option: true }],
  home: async ({ settings }, use) => {
    const home = makeHome(settings)
    await use(home)
    removeHome(home)
  },
  yard: async ({ home }, use) => {
    const yard = await startYard(home)
    await use(yard)
    await yard.close()
  },
  site: async ({}, use) => {
    const site = await startSite()
    await use(site)
    site.close()
  },
})
