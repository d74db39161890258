// The "Ask first" lists of a site rule: how their entries may be written, and what they match.
import { matchesGlob } from './glob'

export const ASK_LISTS = ['askBeforeClick', 'askBeforeRequest', 'alwaysAllow'] as const
export type AskList = (typeof ASK_LISTS)[number]

/** The ready-made words that the dashboard offers for `askBeforeClick`. */
export const RISKY_WORDS = ['delete', 'remove', 'pay', 'buy', 'purchase', 'place order', 'send', 'publish', 'transfer']

const ENTRY_LENGTH = 300
const METHODS = /^(\*|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/i
/** A letter or digit of a script that puts spaces between words. */
const WORD_PART = /(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}])[\p{L}\p{N}]/u

const folded = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .trim()

/** The entries in a piece of text: one a line, and words also between commas. */
export function splitEntries(list: AskList, text: string): string[] {
  return text
    .split(list === 'askBeforeClick' ? /[\n,;]/ : /\n/)
    .map((entry) => entry.trim().replace(/^["'“‘`](.*)["'”’`]$/, '$1'))
    .filter(Boolean)
}

function parseRequestPattern(entry: string): { method: string; address: string } | null {
  const [method = '', address, ...rest] = entry.split(/\s+/)
  if (!METHODS.test(method) || !address || rest.length > 0 || address.startsWith('/')) return null
  return { method: method.toUpperCase(), address: address.toLowerCase().replace(/^(https?|\*):\/\//, '') }
}

/** Why the entry would never match, if it would not. */
export function entryFault(list: AskList, entry: string): string | undefined {
  const quoted = `“${entry.slice(0, 100)}”`
  if (entry.length > ENTRY_LENGTH) return `${quoted} is longer than ${ENTRY_LENGTH} characters.`
  if (list === 'askBeforeClick')
    return entry.includes('*') || !folded(entry) ? `${quoted} is not a word. Words take no wildcard.` : undefined
  if (list === 'alwaysAllow')
    return /^\S+ \S/.test(entry) ? undefined : `${quoted} is not a host and an entry, such as shop.example delete.`
  if (parseRequestPattern(entry)) return undefined
  return `${quoted} is not a method and an address, such as DELETE * or POST shop.example/checkout*.`
}

/** Whether a control's name has these whole words, in any letter case. */
export function hasWords(name: string, words: string): boolean {
  const [text, wanted] = [folded(name), folded(words)]
  const runsOn = (inside = '', outside = ''): boolean => WORD_PART.test(inside) && WORD_PART.test(outside)
  for (let at = wanted ? text.indexOf(wanted) : -1; at >= 0; at = text.indexOf(wanted, at + 1))
    if (!runsOn(wanted[0], text[at - 1]) && !runsOn(wanted.at(-1), text[at + wanted.length])) return true
  return false
}

/** A pattern may leave out the subdomain, the port, the query or the whole path. */
export function matchesRequest(entry: string, method: string, url: URL): boolean {
  const pattern = parseRequestPattern(entry)
  // A preflight is the browser's own question, and the request that it is for follows it.
  if (!pattern || (pattern.method === '*' ? method === 'OPTIONS' : pattern.method !== method.toUpperCase()))
    return false
  const labels = url.hostname.split('.')
  const names = labels.map((_, index) => labels.slice(index).join('.'))
  const hosts = names.flatMap((name) => [name, `${name}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`])
  const paths = ['', url.pathname, url.pathname + url.search].map((path) => path.toLowerCase())
  const encoded = pattern.address.replace(/[^ -~]+/gu, (text) => new URLSearchParams({ '': text }).toString().slice(1))
  // Here `?` starts a query, and is no wildcard.
  const glob = encoded.toLowerCase().replace(/[?\\]/g, '\\$&')
  return hosts.some((host) => paths.some((path) => matchesGlob(glob, host + path)))
}
