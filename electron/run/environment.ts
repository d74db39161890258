// The variables that lead each tool into the session.
import { join } from 'node:path'
import { packageRoot } from '../system/package'
import { hasProxyVariable } from './launch-server'
import type { RunFolder } from './run-folder'

export interface RunAddresses {
  key: string
  cdpUrl: string
  port: number | null
  launchUrl: string
  folder: Pick<RunFolder, 'path' | 'standIn'>
}

const PRELOAD = join(packageRoot, 'out', 'main', 'run-preload.js')

/** These would take a tool to another browser, past the stand-in. */
const OTHER_BROWSERS = [
  'AGENT_BROWSER_AUTO_CONNECT',
  'AGENT_BROWSER_CDP',
  'PLAYWRIGHT_MCP_CDP_ENDPOINT',
  'PW_TEST_CONNECT_WS_ENDPOINT',
]

/** Playwright sends its request for a browser through the proxy of the environment, even on loopback. */
function proxyExceptions({ launchUrl, cdpUrl, port }: RunAddresses): NodeJS.ProcessEnv {
  if (!hasProxyVariable()) return {}
  const own = [new URL(launchUrl).host, new URL(cdpUrl).host, port && `127.0.0.1:${port}`]
  const given = process.env.no_proxy || process.env.NO_PROXY
  const list = given === '*' ? given : [given, ...own].filter(Boolean).join(',')
  return { no_proxy: list, NO_PROXY: list }
}

function standInVariables({ path, standIn }: RunAddresses['folder']): NodeJS.ProcessEnv {
  return {
    CHROME_PATH: standIn,
    PUPPETEER_EXECUTABLE_PATH: standIn,
    PLAYWRIGHT_MCP_EXECUTABLE_PATH: standIn,
    AGENT_BROWSER_EXECUTABLE_PATH: standIn,
    // Both tools would reuse a daemon that is running, with the browser that it has.
    AGENT_BROWSER_SOCKET_DIR: path,
    PLAYWRIGHT_CLI_SESSION: `tabyard-${process.pid}`,
  }
}

export function environmentFor(addresses: RunAddresses, warn: (message: string) => void): NodeJS.ProcessEnv {
  const { key, cdpUrl, port, launchUrl, folder } = addresses
  const others = OTHER_BROWSERS.filter((name) => process.env[name])
  if (others.length > 0) warn(`Unset for this command, as they name another browser: ${others.join(', ')}.`)
  // A tool starts its browser without a shell, and there only a real program can be started so.
  const hasStandIn = process.platform !== 'win32'
  if (!hasStandIn) warn("On Windows only Playwright's launch() is led into the session. Give others TABYARD_CDP_PORT.")
  return {
    ...process.env,
    ...Object.fromEntries(others.map((name) => [name, undefined])),
    ...proxyExceptions(addresses),
    ...(hasStandIn && standInVariables(folder)),
    SELENIUM_REMOTE_URL: launchUrl,
    NODE_OPTIONS: [process.env.NODE_OPTIONS, `--require ${JSON.stringify(PRELOAD)}`].filter(Boolean).join(' '),
    TABYARD_KEY: key,
    TABYARD_CDP_URL: cdpUrl,
    TABYARD_CDP_PORT: port?.toString(),
  }
}
