// Separates Tabyard's flags from those for @playwright/mcp. Commander is not used: loading it would delay every start.
import type { SessionFlags } from '../client/agent'
import { UsageError } from '../system/terminal'
import { DROPPED, ignoredNote } from './options'

const OURS = ['key', 'per-project', 'template', 'fresh', 'light', 'shared', 'extension', 'remote', 'headless', 'headed']

const WITH_VALUE = ['key', 'template', 'remote', 'cdp-endpoint', 'endpoint', 'user-data-dir']

const EITHER = [
  ['key', 'per-project'],
  ['template', 'fresh', 'shared', 'extension'],
  ['light', 'shared', 'extension', 'remote'],
  ['headed', 'remote'],
  ['headless', 'headed'],
]

export interface McpFlags extends SessionFlags {
  key?: string
  perProject: boolean
  /** For @playwright/mcp. */
  rest: string[]
  warnings: string[]
}

export function parseMcpFlags(args: string[]): McpFlags {
  const valuesByName = new Map<string, string | undefined>()
  const rest: string[] = []
  const warnings: string[] = []
  const queue = args.filter((arg) => arg !== '--')
  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    const [, name = '', attached] = /^--([\w-]+)(?:=(.*))?$/s.exec(arg) ?? []
    const dropped = DROPPED.find(({ flag }) => flag === name)
    if (!OURS.includes(name) && !dropped) {
      rest.push(arg)
      continue
    }
    const takesValue = WITH_VALUE.includes(name)
    const value = attached ?? (takesValue && !queue[0]?.startsWith('--') ? queue.shift() : undefined)
    if (dropped) warnings.push(ignoredNote(`--${name}`, dropped.reason))
    else if (takesValue && !value) throw new UsageError(`--${name} needs a value.`)
    else if (!takesValue && value !== undefined) throw new UsageError(`--${name} takes no value.`)
    else valuesByName.set(name, value)
  }
  const has = (name: string): boolean => valuesByName.has(name)
  for (const names of EITHER) {
    const [first, second] = names.filter(has)
    if (second) throw new UsageError(`--${first} cannot be used with --${second}.`)
  }
  return {
    key: valuesByName.get('key'),
    perProject: has('per-project'),
    template: valuesByName.get('template'),
    fresh: has('fresh'),
    mode: (['light', 'shared', 'extension', 'remote'] as const).find(has) ?? 'chrome',
    remote: valuesByName.get('remote'),
    headless: has('headless') || (has('headed') ? false : undefined),
    rest,
    warnings,
  }
}
