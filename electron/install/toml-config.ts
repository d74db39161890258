import { parse, stringify, TomlError } from 'smol-toml'
import { lineEndOf } from '../system/text-file'
import { isEntry, type ConfigFormat } from './config-format'

const TABLE = 'mcp_servers'

/** For a line that is a table's header, whether that table is the server's or one beneath it. */
function isHeaderOf(line: string, name: string): boolean | undefined {
  if (!/^\s*\[/.test(line)) return undefined
  try {
    const servers = parse(line)[TABLE]
    return isEntry(servers) && Object.hasOwn(servers, name)
  } catch {
    // A line of an array or a string that spans several.
    return undefined
  }
}

/** The text before the server's first table, and all the rest but its tables. */
function without(text: string, name: string): [before: string, after: string] {
  const parts: [string, string] = ['', '']
  let isFound = false
  let isInside = false
  // Comments and blank lines at a table's end belong to whatever comes next.
  let gap = ''
  for (const line of text.split(/(?<=\n)/)) {
    isInside = isHeaderOf(line, name) ?? isInside
    isFound ||= isInside
    if (isInside) gap = /^\s*(#|$)/.test(line) ? gap + line : ''
    else [parts[isFound ? 1 : 0], gap] = [parts[isFound ? 1 : 0] + gap + line, '']
  }
  return [parts[0], parts[1] + gap]
}

/** Codex's `config.toml`. */
export const tomlConfig: ConfigFormat = {
  table: TABLE,

  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' })
    } catch (error) {
      // Its own message quotes the lines around, which may hold a token.
      throw error instanceof TomlError ? new Error(`line ${error.line} is not valid TOML`) : error
    }
  },

  edit(text, name, entry) {
    const end = lineEndOf(text)
    const [before, after] = without(text, name)
    if (!entry) return (before.endsWith(end + end) ? before.slice(0, -end.length) : before) + after
    const isNew = before === text && text !== ''
    const gap = isNew ? (text.endsWith('\n') ? end : end + end) : ''
    return before + gap + `${this.show(name, entry)}\n`.replaceAll('\n', end) + after
  },

  show: (name, entry) => stringify({ [TABLE]: { [name]: entry } }).trim(),
}
