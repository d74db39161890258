// One row for each flag of @playwright/mcp. Rows of one `run` share a server, and each must see `expected` in both.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stateFile, WHO } from '../sessions/accounts'

function file({ folder }, name, text) {
  writeFileSync(join(folder, name), text)
  return join(folder, name)
}

const inPage = (expression) => (agent) => agent.evaluate(expression)
const canFetch = (url) => `fetch('${url}', { mode: 'no-cors' }).then(() => true, () => false)`
const fails = async (agent, ...call) => (await agent.attempt(...call)).text
const hasTool = (name) => (agent) => agent.tools.some((tool) => tool.name === name)
const matching = (pattern, probe) => async (agent, setup) => pattern.test(await probe(agent, setup))
const snapshot = (agent) => agent.call('browser_snapshot')

/** `page` marks what a page sees, which is checked in a popup and a reopened tab too. */
export const ROWS = {
  '--user-agent': {
    run: 'pages',
    value: 'Probe/1',
    page: true,
    // The second is the header with which the page itself was asked for.
    probe: inPage('[navigator.userAgent, document.body.dataset.userAgent]'),
    expected: ['Probe/1', 'Probe/1'],
  },
  '--viewport-size': {
    run: 'pages',
    value: '901x501',
    page: true,
    probe: inPage('[innerWidth, innerHeight]'),
    expected: [901, 501],
  },
  '--grant-permissions': {
    run: 'pages',
    value: 'geolocation',
    page: true,
    probe: inPage(`navigator.permissions.query({ name: 'geolocation' }).then(({ state }) => state)`),
    expected: 'granted',
  },
  '--storage-state': {
    run: 'pages',
    value: ({ folder, site }) => stateFile(folder, site, 'ann'),
    page: true,
    probe: inPage(`Promise.all([${WHO}, localStorage.token])`),
    expected: ['ann', 'ann-token'],
  },
  '--init-script': {
    run: 'pages',
    value: (setup) => file(setup, 'init.js', 'window.early = document.readyState'),
    page: true,
    // In a popup it runs in the blank page that comes first, whose window the real page keeps.
    probe: inPage(`early === (opener ? 'complete' : 'loading')`),
    expected: true,
  },
  '--block-service-workers': {
    run: 'pages',
    page: true,
    probe: inPage(`navigator.serviceWorker.register('/none.js').then((made) => typeof made, () => 'tried')`),
    expected: 'undefined',
  },
  '--blocked-origins': {
    run: 'pages',
    value: ({ site }) => site.crossSiteUrl,
    page: true,
    probe: (agent, { site }) => agent.evaluate(canFetch(site.crossSiteUrl)),
    expected: false,
  },
  '--ignore-https-errors': {
    run: 'pages',
    page: true,
    probe: (agent, { secureUrl }) => agent.evaluate(canFetch(secureUrl)),
    expected: true,
  },
  '--config': {
    run: 'pages',
    value(setup) {
      const contextOptions = {
        locale: 'de-DE',
        timezoneId: 'Asia/Tokyo',
        colorScheme: 'dark',
        extraHTTPHeaders: { 'x-probe': 'yes' },
        geolocation: { latitude: 12, longitude: 34 },
      }
      return file(setup, 'config.json', JSON.stringify({ browser: { contextOptions } }))
    },
    page: true,
    probe: inPage(`Promise.all([
      navigator.language,
      Intl.DateTimeFormat().resolvedOptions().timeZone,
      matchMedia('(prefers-color-scheme: dark)').matches,
      fetch('/header').then((response) => response.text()),
      new Promise((...ends) => navigator.geolocation.getCurrentPosition(...ends)).then(({ coords }) => coords.latitude),
    ])`),
    expected: ['de-DE', 'Asia/Tokyo', true, 'yes', 12],
  },
  '--headless': {
    run: 'pages',
    page: true,
    probe: inPage(
      `[navigator.webdriver, matchMedia('(hover: hover) and (pointer: fine)').matches, document.hasFocus()]`,
    ),
    expected: [false, true, true],
  },
  '--init-page': {
    run: 'pages',
    value: (setup) =>
      file(setup, 'page.js', `exports.default = ({ page }) => page.exposeFunction('fromNode', () => 7)`),
    page: true,
    probe: inPage('fromNode()'),
    expected: 7,
  },

  '--device': {
    run: 'device',
    value: 'iPhone 15',
    page: true,
    probe: inPage(`[/iPhone/.test(navigator.userAgent), screen.width, devicePixelRatio, navigator.maxTouchPoints]`),
    expected: [true, 393, 3, 1],
  },
  '--allowed-origins': {
    run: 'device',
    value: ({ site }) => site.url,
    probe: (agent, { site }) => agent.evaluate(`Promise.all([${canFetch(site.url)}, ${canFetch(site.crossSiteUrl)}])`),
    expected: [true, false],
  },
  '--caps': { run: 'device', value: 'pdf', probe: hasTool('browser_pdf_save'), expected: true },
  '--no-webmcp': {
    run: 'device',
    probe: (agent) => agent.tools.filter(({ name }) => /webmcp/.test(name)),
    expected: [],
  },
  '--snapshot-boxes': { run: 'device', probe: matching(/\[box=/, snapshot), expected: true },
  '--codegen': {
    run: 'device',
    value: 'python',
    probe: matching(/```python/, (agent, { url }) => agent.open(url)),
    expected: true,
  },
  '--secrets': {
    run: 'device',
    value: (setup) => file(setup, 'secrets.env', 'LABEL=Press'),
    probe: matching(/<secret>LABEL/, snapshot),
    expected: true,
  },
  '--redact-url-params': {
    run: 'device',
    value: 'code',
    probe: matching(/code=<redacted>/, (agent, { url }) => agent.open(`${url}?code=123`)),
    expected: true,
  },
  '--image-responses': {
    run: 'device',
    value: 'omit',
    probe: async ({ client }) =>
      (await client.callTool({ name: 'browser_take_screenshot', arguments: {} })).content.map(({ type }) => type),
    expected: ['text'],
  },
  '--test-id-attribute': {
    run: 'device',
    value: 'data-qa',
    probe: async (agent) => (await agent.attempt('browser_hover', { target: "getByTestId('press')" })).isError,
    expected: false,
  },
  '--timeout-action': {
    run: 'device',
    value: '2345',
    probe: matching(/2345ms/, (agent) => fails(agent, 'browser_click', { target: 'input[disabled]' })),
    expected: true,
  },
  '--console-level': {
    run: 'device',
    value: 'error',
    async probe(agent, { root, url }) {
      await agent.open(url)
      await agent.evaluate(`void [console.log('quiet'), console.error('loud')]`)
      await snapshot(agent)
      const folder = join(root, '.playwright-mcp')
      const logs = readdirSync(folder).filter((name) => name.startsWith('console'))
      return logs
        .map((name) => readFileSync(join(folder, name), 'utf8'))
        .join()
        .match(/quiet|loud/g)
    },
    expected: ['loud'],
  },

  '--mobile': { run: 'files', page: true, probe: inPage(`/Pixel.*Mobile/.test(navigator.userAgent)`), expected: true },
  '--output-dir': {
    run: 'files',
    value: ({ folder }) => join(folder, 'out'),
    async probe(agent, { folder }) {
      await agent.call('browser_take_screenshot')
      return readdirSync(join(folder, 'out')).some((name) => name.endsWith('.png'))
    },
    expected: true,
  },
  '--output-max-size': {
    run: 'files',
    value: '2000000',
    async probe(agent, setup) {
      const big = file(setup, 'out/big.bin', Buffer.alloc(3e6))
      await agent.call('browser_take_screenshot')
      return existsSync(big)
    },
    expected: false,
  },
  '--save-session': {
    run: 'files',
    probe: (_, { folder }) => readdirSync(join(folder, 'out')).some((name) => name.startsWith('session-')),
    expected: true,
  },
  '--file-paths': {
    run: 'files',
    value: 'absolute',
    probe: async (agent, { folder }) =>
      (await agent.call('browser_take_screenshot')).includes(`(${join(folder, 'out')}`),
    expected: true,
  },
  '--ignore-roots': {
    run: 'files',
    async probe(agent, { cwd }) {
      await agent.call('browser_take_screenshot', { filename: 'named.png' })
      return existsSync(join(cwd, 'named.png'))
    },
    expected: true,
  },
  '--snapshot-mode': {
    run: 'files',
    value: 'none',
    probe: matching(/### Snapshot/, (agent, { url }) => agent.open(url)),
    expected: false,
  },
  '--timeout-settle': {
    run: 'files',
    value: '1500',
    async probe(agent) {
      await agent.evaluate(`void (onclick = () => setTimeout(() => (document.title = 'late'), 1000))`)
      await agent.call('browser_click', { target: 'button' })
      return (await snapshot(agent)).includes('Page Title: late')
    },
    expected: true,
  },
  '--allow-unrestricted-file-access': {
    run: 'files',
    probe: matching(/Title: local/, (agent, setup) =>
      agent.open(`file://${file({ folder: setup.cwd }, 'a.html', '<title>local</title>')}`),
    ),
    expected: true,
  },
  '--timeout-navigation': {
    run: 'files',
    value: '4321',
    probe: matching(/4321ms/, (agent, { site }) => fails(agent, 'browser_navigate', { url: `${site.url}/never` })),
    expected: true,
  },
  '--shared-browser-context': {
    run: 'files',
    probe: matching(/shared between clients/, (agent) => fails(agent, 'browser_close')),
    expected: true,
  },

  '--proxy-server': {
    run: 'proxy',
    value: ({ proxyUrl }) => proxyUrl.replace('//', '//ann:secret@'),
    page: true,
    probe: inPage(`fetch('/header').then((response) => response.text())`),
    expected: 'through the proxy',
  },
  '--proxy-bypass': {
    run: 'proxy',
    value: 'direct.localhost',
    probe: matching(/: direct/, async (agent, { site }) => {
      await agent.open(`${site.url.replace('127.0.0.1', 'direct.localhost')}/header`)
      return snapshot(agent)
    }),
    expected: true,
  },
  '--cdp-timeout': {
    run: 'proxy',
    value: '25000',
    probe: (agent) => agent.stderr.includes('cdp-timeout'),
    expected: false,
  },
}

/** These have no effect with --shared, which Tabyard must say so. The value is one that the server accepts. */
export const NAMED = {
  '--cdp-endpoint': 'ws://127.0.0.1:1',
  '--endpoint': 'ws://127.0.0.1:1',
  '--user-data-dir': 'profile',
  '--browser': 'firefox',
  '--executable-path': 'chrome',
  '--cdp-header': 'a:b',
  '--no-sandbox': null,
  '--background': null,
  '--no-tab-group': null,
  '--session-color': 'mauve',
  '--isolated': null,
  '--profile-dir-name': 'Default',
}

/** Tested elsewhere: in transport.spec.ts, launch-options.spec.ts and e2e/extension. */
export const ELSEWHERE = [
  '--port',
  '--host',
  '--allowed-hosts',
  '--version',
  '--help',
  '--extension',
  '--sandbox',
  '--idle-timeout',
  '--session-name',
]
