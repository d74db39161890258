// `doctor --report`. It includes only listed fields, so that a new field cannot leak a secret.
import { readFileSync } from 'node:fs'
import { homedir, release as systemRelease } from 'node:os'
import type { Snapshot } from '../../shared/api'
import type { SettingName, Settings } from '../../shared/settings'
import { liveState } from '../client/reach-host'
import { inHome } from '../system/home'
import { release } from '../system/package'
import { readSettings } from '../system/settings-file'
import { checkLine, type Check } from './checks'

const LOG_LINES = 200
const LOG_FIELDS = ['time', 'level', 'msg', 'client', 'owner', 'session', 'tab', 'browser', 'method', 'kind', 'mode']
const TEXT_SETTINGS: SettingName[] = ['channel', 'chrome', 'profileTheme', 'windowSize', 'windowCascade']

function settingsIn(settings: Settings): object {
  const shown = Object.entries(settings).map(([name, value]) => {
    if (name === 'extraChromeArgs')
      return [name, settings.extraChromeArgs.map((flag) => /^--[\w-]+/.exec(flag)?.[0] ?? '…')]
    if (name === 'siteRules') return [name, Object.keys(settings.siteRules).length]
    const isPlain =
      typeof value === 'number' || typeof value === 'boolean' || TEXT_SETTINGS.includes(name as SettingName)
    return [name, isPlain ? value : '(set)']
  })
  return Object.fromEntries(shown) as object
}

function stateIn({ browsers, clients, tabs, sessions }: Snapshot): object {
  return {
    browsers: browsers.map(({ kind, product, headless }) => ({ kind, product, headless })),
    clients: clients.length,
    tabs: tabs.map(({ status, owner }) => (owner === null ? `${status}, unclaimed` : status)),
    sessions: sessions.map(({ key, mode, status, leases }) => ({
      key,
      mode,
      status,
      leases: leases.map(({ kind }) => kind),
    })),
  }
}

/** An error's message may quote a page or a URL; its type and its stack's frames cannot. */
function logLine(line: string): string[] {
  try {
    const entry = JSON.parse(line) as Record<string, unknown> & { err?: { type?: string; stack?: string } }
    const frames = entry.err?.stack?.match(/^ {4}at .*:\d+:\d+\)?$/gm)?.slice(0, 5)
    return [
      JSON.stringify({
        ...Object.fromEntries(LOG_FIELDS.map((name) => [name, entry[name]])),
        error: entry.err?.type,
        frames,
      }),
    ]
  } catch {
    return []
  }
}

function logIn(home: string): string {
  try {
    return readFileSync(inHome(home, 'logs', 'host.log'), 'utf8')
      .split('\n')
      .slice(-LOG_LINES)
      .flatMap(logLine)
      .join('\n')
  } catch {
    return 'There is none.'
  }
}

export async function bugReport(home: string, checks: Check[]): Promise<string> {
  const state = await liveState()
  // A failure may quote a wrong setting's value or Chrome's own output, and a warning may name sites.
  const summary = ({ name, status, detail }: Check): string => {
    const isPrivate = name === 'Template' || (name === 'Settings' && status !== 'ok')
    return checkLine({ name, status, detail: isPrivate ? '' : (detail.split('\n')[0] ?? '') })
  }
  const sections = {
    Checks: checks.map(summary).join('\n'),
    Settings: JSON.stringify(settingsIn(readSettings(home).settings), null, 2),
    State: state ? JSON.stringify(stateIn(state), null, 2) : 'No host is running.',
    Log: logIn(home),
  }
  const text = [
    `# Tabyard ${release} on ${process.platform} ${systemRelease()} (${process.arch}), Node ${process.version}`,
    ...Object.entries(sections).map(([title, body]) => `## ${title}\n\n\`\`\`\n${body}\n\`\`\``),
  ].join('\n\n')
  return `${homedir().length > 1 ? text.replaceAll(homedir(), '~') : text}\n`
}
