import { clip } from '../../shared/words'
import type { Store } from '../state/store'
import type { Log } from '../system/log'

interface Deps {
  store: Store
  log: Log
}

const NAMES_SHOWN = 5
const SESSION_OPTIONS = ['template', 'fresh', 'key', 'session', 'profile']

/** Names the query options that an endpoint ignores, in the log and on the board. Values may be secrets, and are left out. */
export function reportUnknownOptions({ store, log }: Deps, client: string, url: URL, known: string[]): void {
  const unknown = [...new Set(url.searchParams.keys())].filter((name) => name !== 'token' && !known.includes(name))
  if (unknown.length === 0) return
  const options = unknown.slice(0, NAMES_SHOWN).map((name) => clip(name, 40))
  log.warn({ client, options }, 'unknown query options ignored')
  const names = options.map((name) => JSON.stringify(name)).join(', ')
  const remedy = unknown.some((name) => SESSION_OPTIONS.includes(name))
    ? 'A URL cannot choose logins: run the tool with `tabyard run --template <name> -- <command>`.'
    : 'Check the spelling in its URL.'
  const message = `${client} connected with ${names} in its URL, which Tabyard does not know and has ignored. ${remedy}`
  store.dispatch({ type: 'notice-posted', notice: { id: `options:${client}`, message, at: Date.now() } })
}
