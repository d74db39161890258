// What `doctor` looks at.
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs'
import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { formatBytes } from '../../shared/amounts'
import { messageOf } from '../../shared/refusal'
import type { Settings } from '../../shared/settings'
import { count } from '../../shared/words'
import { linkWarning } from '../browsers/chrome/everyday'
import { withUnlistedChrome } from '../browsers/chrome/launch'
import { findChrome } from '../browsers/chrome/locate'
import { describeFirefox } from '../browsers/playwright/firefox'
import { findHost } from '../client/control-client'
import { Templates } from '../logins/templates/templates'
import { serverVersion } from '../mcp/playwright'
import { cachedFacts, type ServerOptions } from '../mcp/server-facts'
import { ServerSetup } from '../mcp/server-setup'
import { settingWarnings } from '../settings/warnings'
import { findDesktop } from '../system/desktop'
import { hasDisplay } from '../system/display'
import { portFromEnvironment } from '../system/environment'
import { createHome, inHome } from '../system/home'
import { release } from '../system/package'
import { readSettings } from '../system/settings-file'
import { knownAgents } from './agents'
import { ConfigFile } from './config-file'
import type { Entry } from './config-format'
import { hasHook } from './hooks'
import { isOutdated, tabyardFlags } from './mcp-entry'

const ROOM_BYTES = 500e6

export interface Check {
  name: string
  status: 'ok' | 'warning' | 'failed'
  /** What was found, and where something is wrong, the remedy. */
  detail: string
}

/** A plain text is a pass, and a throw a failure. */
type Finding = string | { warning: string }

function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  return major > 20 || (major === 20 && minor >= 19)
    ? process.version
    : { warning: `${process.version} is older than Tabyard is made for. Install Node 20.19 or later.` }
}

function checkHome(home: string): Finding {
  if (!existsSync(home)) createHome(home)
  accessSync(home, constants.W_OK)
  const { bavail, bsize } = statfsSync(home)
  const free = `${formatBytes(bavail * bsize)} free`
  if (bavail * bsize < ROOM_BYTES)
    return { warning: `${home} has only ${free}. \`tabyard stop <key> --rm\` deletes a profile.` }
  if (process.platform !== 'win32' && statSync(home).mode & 0o077)
    return { warning: `${home} holds logins, and other users can read it. Run \`chmod 700\` on it.` }
  return `${home}, ${free}`
}

function checkSettings(home: string): Finding {
  const { settings, problems, path } = readSettings(home)
  // The Chrome and the template have checks of their own.
  const { defaultBrowser, chrome, defaultTemplate, ...others } = settingWarnings(home, settings)
  if (defaultBrowser) problems.push(`${defaultBrowser} Choose one with \`tabyard config set defaultBrowser <name>\`.`)
  if (problems.length > 0) throw new Error(problems.join(' '))
  if (Object.keys(others).length > 0) return { warning: Object.values(others).join(' ') }
  return existsSync(path) ? path : 'the defaults'
}

async function checkChrome(home: string, settings: Settings): Promise<Finding> {
  const program = findChrome(settings)
  // In the home, as sessions' profiles are: a confined Chrome may be able to write elsewhere and not there.
  const folder = inHome(home, 'doctor')
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const profile = await mkdtemp(join(folder, 'profile-'))
  try {
    const launch = { profile, logPath: inHome(home, 'logs', 'doctor chrome.log'), settings }
    const found = await withUnlistedChrome(launch, async ({ version }) => `${version.product}, ${program}`)
    const warning = linkWarning(program, settings)
    return warning ? { warning: `${found}. ${warning}` } : found
  } finally {
    await rm(profile, { recursive: true, force: true, maxRetries: 5 })
  }
}

async function checkHost(home: string, settings: Settings): Promise<Finding> {
  const host = await findHost(home)
  if (host?.release === release) return `running at ${host.url}, pid ${host.pid}`
  if (host) return { warning: `The host is Tabyard ${host.release} and this is ${release}. Run \`tabyard restart\`.` }
  const port = portFromEnvironment() ?? settings.port
  await new Promise<void>((resolve, reject) => {
    const server = createServer().listen(port, '127.0.0.1', () => server.close(() => resolve()))
    server.on('error', () =>
      reject(new Error(`Port ${port} is taken. Choose another with \`tabyard config set port <n>\`.`)),
    )
  })
  return 'not running; it starts when it is needed'
}

/** Loading the server also caches its list of tools, so that an agent's first start is as quick as the later ones. */
async function checkMcp(): Promise<Finding> {
  const options: ServerOptions = { args: [], mode: 'chrome' }
  const facts = await new ServerSetup(options).findFacts()
  await cachedFacts(options, async () => facts)
  return `@playwright/mcp ${serverVersion()}, ${count(facts.tools.length, 'tool')}`
}

function checkAgents(): Finding {
  const gaps: string[] = []
  const names = knownAgents().flatMap((agent) => {
    try {
      const entries = Object.values(new ConfigFile(agent).servers).filter(tabyardFlags)
      if (entries.length > 0 && agent.hooksPath && !hasHook(agent.hooksPath))
        gaps.push(`${agent.name} has no \`tabyard hook\`, so a chat's subagents share one tab.`)
      if (entries[0] && isOutdated(agent, entries[0] as Entry))
        gaps.push(`${agent.name}'s entry is of an earlier release.`)
      return entries.length > 0 ? agent.name : []
    } catch {
      // A config that cannot be read is its own program's to report, and `install` names the line.
      return []
    }
  })
  if (gaps.length > 0) return { warning: `${gaps.join(' ')} Run \`tabyard install\`.` }
  return names.length > 0
    ? `set up in ${names.join(', ')}`
    : 'none has an entry for all projects; `tabyard install` adds one'
}

function checkDesktop(): Finding {
  if (!hasDisplay()) return 'no display: Chromes run headless, and `tabyard open` prints a link to the dashboard'
  return findDesktop()
    ? 'the app can run'
    : { warning: 'There is no Electron binary, so `tabyard open` uses a browser.' }
}

function checkTemplate(home: string, settings: Settings): Finding {
  if (!settings.defaultTemplate) return 'none, so new sessions start signed out; `tabyard login` makes one'
  const { name, warnings } = new Templates(home, () => settings).read(settings.defaultTemplate)
  return warnings.length > 0 ? { warning: warnings.join(' ') } : name
}

export async function runChecks(home: string): Promise<Check[]> {
  const { settings } = readSettings(home)
  const probes: Record<string, () => Finding | Promise<Finding>> = {
    Node: checkNode,
    Home: () => checkHome(home),
    Settings: () => checkSettings(home),
    Chrome: () => checkChrome(home, settings),
    Firefox: describeFirefox,
    Host: () => checkHost(home, settings),
    MCP: checkMcp,
    Agents: checkAgents,
    Desktop: checkDesktop,
    Template: () => checkTemplate(home, settings),
  }
  const checks: Check[] = []
  for (const [name, probe] of Object.entries(probes)) {
    try {
      const finding = await probe()
      checks.push(
        typeof finding === 'string'
          ? { name, status: 'ok', detail: finding }
          : { name, status: 'warning', detail: finding.warning },
      )
    } catch (error) {
      checks.push({ name, status: 'failed', detail: messageOf(error) })
    }
  }
  return checks
}

export function checkLine({ name, status, detail }: Check): string {
  return `${status.padEnd(8)} ${name.padEnd(9)} ${detail}`
}
