// Each server as the scripted agent drives it, in the way that its own docs advise.
import { execFile } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { sandboxFlags } from '../../../electron/browsers/chrome/flags'
import { findChrome } from '../../../electron/browsers/chrome/locate'
import { CLI, cliEnv } from '../../support/cli'
import { startMcp } from '../../support/mcp'

const VIEWPORT = '1280x720'
const kindOf = (role) =>
  /combobox/.test(role) && !/textbox/.test(role) ? 'combobox' : role === 'checkbox' ? role : 'textbox'

/** With `searches`, it looks with `browser_find` first, for the text that it expects. */
async function playwrightTools(home, server, flags, searches) {
  const agent = await startMcp(home, [...flags, '--viewport-size', VIEWPORT], { server, env: { HOME: home } })
  const search = ({ text, target }) => (text ? { regex: text.source } : { text: target[2] ?? target[1] })
  return {
    open: agent.open,
    look: (lack, looks) =>
      searches && looks === 0 ? agent.call('browser_find', search(lack)) : agent.call('browser_snapshot'),
    click: (target) => agent.call('browser_click', { target }),
    fill: (fields) =>
      agent.call('browser_fill_form', {
        fields: fields.map(({ ref, role, name, value }) => ({ target: ref, type: kindOf(role), name, value })),
      }),
    close: agent.close,
  }
}

const tabyard = (searches) => (home) => playwrightTools(home, [CLI, 'mcp'], ['--key', `bench-${searches}`], searches)

const bare = (searches) => (home) =>
  playwrightTools(
    home,
    [resolve('node_modules/@playwright/mcp/cli.js')],
    [
      '--headless',
      '--executable-path',
      findChrome({}),
      '--user-data-dir',
      join(home, `bare-${searches}`),
      ...sandboxFlags({}),
    ],
    searches,
  )

/** An action brings the snapshot that the next step needs, by `includeSnapshot`. */
async function devTools(home) {
  const server = [resolve('node_modules/chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js')]
  const flags = [
    ...[
      '--headless',
      '--executablePath',
      findChrome({}),
      '--userDataDir',
      join(home, 'devtools'),
      '--viewport',
      VIEWPORT,
    ],
    ...['--no-usage-statistics', '--no-performance-crux', ...sandboxFlags({}).map((flag) => `--chromeArg=${flag}`)],
  ]
  const agent = await startMcp(home, flags, { server, env: { HOME: home, CI: '1' } })
  const pageId = Number(/^(\d+): /m.exec(await agent.call('list_pages'))[1])
  const act = (name, input, lack) => agent.call(name, { pageId, ...input, includeSnapshot: Boolean(lack) })
  return {
    open: (url) => agent.call('navigate_page', { pageId, type: 'url', url }),
    look: () => agent.call('take_snapshot', { pageId }),
    click: (uid, lack) => act('click', { uid }, lack),
    fill: (fields, lack) => act('fill_form', { elements: fields.map(({ ref, value }) => ({ uid: ref, value })) }, lack),
    close: agent.close,
  }
}

/**
 * One shell line is one call, so an action is chained to the look that the next step needs. That is `snapshot -i` for a
 * control and `read` for a text. With `deltas` it is `snapshot -c --delta` for both.
 */
const agentBrowser = (deltas) => async (home) => {
  const program = join(process.env.PEERS_FOLDER, `node_modules/agent-browser/bin/agent-browser-linux-${process.arch}`)
  chmodSync(program, 0o755)
  const env = cliEnv(home, {
    HOME: home,
    AGENT_BROWSER_SESSION: `bench-${deltas}`,
    AGENT_BROWSER_EXECUTABLE_PATH: findChrome({}),
    AGENT_BROWSER_ARGS: sandboxFlags({}).join(','),
  })
  const run = async (...commands) => {
    let output = ''
    for (const args of commands.filter(Boolean)) output += (await promisify(execFile)(program, args, { env })).stdout
    return output
  }
  const look = (lack, looks = 0) =>
    lack &&
    (looks > 0
      ? ['snapshot', '-c']
      : deltas
        ? ['snapshot', '-c', '--delta']
        : lack.text
          ? ['read']
          : ['snapshot', '-i'])
  const settle = ['wait', '--load', 'networkidle']
  const fill = ({ ref, role, value }) =>
    kindOf(role) === 'checkbox'
      ? ['check', `@${ref}`]
      : [kindOf(role) === 'combobox' ? 'select' : 'fill', `@${ref}`, value]
  await run(['open', 'about:blank'], ['set', 'viewport', ...VIEWPORT.split('x')])
  return {
    open: (url, lack) => run(['open', url], look(lack)),
    look: (lack, looks) => run(look(lack, looks + 1)),
    click: (ref, lack) => run(['click', `@${ref}`], settle, look(lack)),
    fill: (fields, lack) => run(...fields.map(fill), look(lack)),
    close: () => run(['close']),
  }
}

export const SERVERS = {
  Tabyard: tabyard(false),
  '`@playwright/mcp`': bare(false),
  'chrome-devtools-mcp': devTools,
  'agent-browser, `snapshot -i`': agentBrowser(false),
  'agent-browser, `--delta`': agentBrowser(true),
  'Tabyard, with `browser_find`': tabyard(true),
  '`@playwright/mcp`, with `browser_find`': bare(true),
}
