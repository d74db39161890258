// The members of Playwright that electron/mcp/playwright.ts uses, and that are not public.
import { createRequire } from 'node:module'
import { expect, test } from '../support/fixtures'

const MEMBERS = {
  core: `getPlaywrightVersion inprocess.playwright._connection.toImpl tools.BrowserBackend
    tools.createConnection tools.decorateMCPCommand tools.filteredTools tools.outputDir tools.resolveCLIConfigForMCP`,
  libraries: 'ini.parse program SSEServerTransport StreamableHTTPServerTransport',
  playwright: 'allBrowsers',
  browser:
    'options.persistent options.noDefaults options.downloadsPath _connection._transport _isBrowserCollocatedWithServer',
  page: 'delegate._targetId',
  backend: `callTool dispose dynamicTools _context.ensureBrowserContext _context.tabs _context.currentTab
    _context._setCurrentTab _context.redactSecrets`,
  tab: 'page clearModalState modalStates waitForInitialized',
}

test("Playwright's private members are where the adapter looks for them", async ({ yard, home }) => {
  const require = createRequire(createRequire(__filename).resolve('@playwright/mcp/package.json'))
  const check = (name, object) => {
    const missing = MEMBERS[name]
      .split(/\s+/)
      .filter((path) => path.split('.').reduce((value, key) => value?.[key], object) === undefined)
    expect(missing, `missing from Playwright's ${name}`).toEqual([])
    return object
  }
  const { tools, inprocess } = check('core', require('playwright-core/lib/coreBundle'))
  check('libraries', require('playwright-core/lib/utilsBundle'))
  const { toImpl } = inprocess.playwright._connection
  const browser = await inprocess.playwright.chromium.connectOverCDP(yard.cdp('adapter'), { noDefaults: true })
  const [context] = browser.contexts()
  const page = await context.newPage()
  for (const [name, object] of Object.entries({ playwright: inprocess.playwright, browser, page }))
    check(name, toImpl(object))

  const config = await tools.resolveCLIConfigForMCP({}, {})
  const backend = new tools.BrowserBackend(config, context, tools.filteredTools(config), {
    dispose: () => browser.close(),
  })
  await backend.initialize({ cwd: home, clientName: 'test' })
  await check('backend', backend)._context.ensureBrowserContext()
  check('tab', backend._context.tabs()[0])
  await backend.dispose()
})
