// The agent programs that `tabyard install` knows, and where each keeps the MCP servers for all of a user's projects.
import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { claudeFolder } from '../client/agent'
import { UsageError } from '../system/terminal'
import type { ConfigFormat, Entry } from './config-format'
import { jsonConfig } from './json-config'
import { tomlConfig } from './toml-config'

export interface Agent {
  name: string
  /** For `--agent`. */
  id: string
  path: string
  format: ConfigFormat
  /** Whether it has been used on this machine. */
  isPresent: boolean
  /** What its entries need besides the command. */
  extras: Entry
  /** It tells a server nothing of its chats, so only `--per-project` makes logins last. */
  givesNoChatId?: boolean
  /** Its entries have the whole command line in `command`, and their variables in `environment`. */
  hasCommandList?: boolean
  /** The settings file that takes `tabyard hook`. */
  hooksPath?: string
  /** Where it would find Tabyard's skill. */
  skillPath?: string
  /** What the person should know once the entry is written. */
  advice?: string
}

/** Codex passes a server few variables unless its entry names them. */
const CODEX_VARIABLES = `TABYARD_HEADLESS TABYARD_KEY TABYARD_NAME TABYARD_TEMPLATE TABYARD_FOREGROUND_TABS TABYARD_HOME
  TABYARD_PORT TABYARD_URL TABYARD_TOKEN PLAYWRIGHT_BROWSERS_PATH PW_POOL_HEADLESS PW_POOL_KEY PW_POOL_NAME
  PW_POOL_TEMPLATE PW_MCP_FOREGROUND_TABS HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy
  no_proxy`.split(/\s+/)
const LINUX_VARIABLES = `DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS XDG_CACHE_HOME
  XDG_CONFIG_HOME`.split(/\s+/)

const CODEX_ADVICE =
  '`codex exec` cannot ask you to approve a tool. To use the browser there, add default_tools_approval_mode = "approve" to this entry.'

const SKILLS_BESIDE_CONFIG = ['codex', 'cursor', 'gemini', 'opencode', 'windsurf', 'copilot']
const skillPathIn = (folder: string): string => join(folder, 'skills', 'tabyard', 'SKILL.md')

const xdgConfigFolder = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), '.config')

function userConfigFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support')
  if (process.platform === 'win32') return process.env.APPDATA || join(homedir(), 'AppData', 'Roaming')
  return xdgConfigFolder()
}

/** Windows gives the MSIX package a roaming folder of its own, and the app reads only that. */
function claudeDesktopFolder(): string {
  const packages = join(process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'Packages')
  const names = process.platform === 'win32' && existsSync(packages) ? readdirSync(packages) : []
  const own = names
    .filter((name) => name.startsWith('Claude_'))
    .map((name) => join(packages, name, 'LocalCache', 'Roaming', 'Claude'))
  return own.find((folder) => existsSync(folder)) ?? join(userConfigFolder(), 'Claude')
}

function zedFolder(): string {
  if (process.platform === 'win32') return join(userConfigFolder(), 'Zed')
  return join(process.platform === 'darwin' ? join(homedir(), '.config') : xdgConfigFolder(), 'zed')
}

export function knownAgents(): Agent[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME, GEMINI_CLI_HOME } = process.env
  const agent = (id: string, name: string, path: string, details: Partial<Agent>): Agent => ({
    id,
    name,
    path,
    format: jsonConfig('mcpServers'),
    extras: {},
    isPresent: existsSync(dirname(path)),
    skillPath: SKILLS_BESIDE_CONFIG.includes(id) ? skillPathIn(dirname(path)) : undefined,
    ...details,
  })
  const stdio = { type: 'stdio' }
  const givesNoChatId = true
  const claude = join(CLAUDE_CONFIG_DIR || homedir(), '.claude.json')
  const opencode = join(xdgConfigFolder(), 'opencode', 'opencode.json')
  return [
    agent('claude-code', 'Claude Code', claude, {
      extras: stdio,
      isPresent: existsSync(claudeFolder()) || existsSync(claude),
      hooksPath: join(claudeFolder(), 'settings.json'),
      skillPath: skillPathIn(claudeFolder()),
    }),
    agent('codex', 'Codex', join(CODEX_HOME || join(homedir(), '.codex'), 'config.toml'), {
      format: tomlConfig,
      extras: { env_vars: [...(process.platform === 'linux' ? LINUX_VARIABLES : []), ...CODEX_VARIABLES] },
      advice: CODEX_ADVICE,
    }),
    agent('cursor', 'Cursor', join(homedir(), '.cursor', 'mcp.json'), { extras: stdio, givesNoChatId }),
    agent('vscode', 'VS Code', join(userConfigFolder(), 'Code', 'User', 'mcp.json'), {
      format: jsonConfig('servers'),
      extras: stdio,
    }),
    agent('gemini', 'Gemini CLI', join(GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json'), { givesNoChatId }),
    agent('opencode', 'opencode', existsSync(`${opencode}c`) ? `${opencode}c` : opencode, {
      format: jsonConfig('mcp'),
      extras: { type: 'local' },
      hasCommandList: true,
      givesNoChatId,
    }),
    agent('claude-desktop', 'Claude Desktop', join(claudeDesktopFolder(), 'claude_desktop_config.json'), {
      givesNoChatId,
    }),
    agent('windsurf', 'Windsurf', join(homedir(), '.codeium', 'windsurf', 'mcp_config.json'), { givesNoChatId }),
    agent('zed', 'Zed', join(zedFolder(), 'settings.json'), { format: jsonConfig('context_servers'), givesNoChatId }),
    agent('copilot', 'Copilot CLI', join(COPILOT_HOME || join(homedir(), '.copilot'), 'mcp-config.json'), {
      extras: { type: 'local', tools: ['*'] },
      givesNoChatId,
    }),
  ]
}

/** The programs that `--agent` names, by id or by name in any spelling. With no names, all of them. */
export function chosenAgents(names: string[] | undefined): Agent[] {
  const known = knownAgents()
  if (!names) return known
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '')
  const chosen = names.map((given) => {
    const wanted = plain(given) === 'claude' ? 'claudecode' : plain(given)
    const agent = known.find(({ id, name }) => plain(id) === wanted || plain(name) === wanted)
    if (agent) return agent
    const ids = known.map(({ id }) => id).join(', ')
    throw new UsageError(`Tabyard knows no agent program ${JSON.stringify(given)}. It knows: ${ids}.`)
  })
  // A program that is named is set up even if it has never run.
  return [...new Set(chosen)].map((agent) => ({ ...agent, isPresent: true }))
}
