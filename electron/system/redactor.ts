// Removes secrets from the text of timeline entries.
import { clip } from '../../shared/words'

const LENGTH = 200
const LONGEST_READ = 4000
const URL_IN_TEXT = /\b(?:(?:https?|wss?|file):\/\/|data:\w+\/)[^\s"'<>]+/gi
/** A long run of letters and digits together is a key or a signature more often than a word. */
const TOKEN = /(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]*[a-z\d]{20}[\w-]*/gi
const SHORTEST_SECRET = 4
const SECRETS_KEPT = 16

/** A URL without its credentials, query, fragment or inline content. `mask` gets its path. */
export function plainUrl(text: string, mask = (path: string): string => path): string {
  if (!URL.canParse(text)) return 'an address'
  const { protocol, host, pathname, href } = new URL(text)
  if (protocol === 'about:') return `about:${clip(pathname, 40)}`
  if (!href.startsWith(`${protocol}//`)) return `a ${protocol} address`
  const path = clip(mask(pathname.slice(0, LONGEST_READ).replace(/;.*/, '')).replace(TOKEN, '…'), LENGTH)
  return `${protocol}//${host}${path === '/' ? '' : path}`
}

/** Masks one tab's secrets. It keeps the last typed text, in memory only, because the page may repeat it in an error or a label. */
export class Redactor {
  readonly #typed: string[] = []
  #isInField = false

  /** `hide` knows the secrets that the person entered, and those of `--secrets`. */
  constructor(private readonly hide = (text: string): string => text) {}

  /** Single keys add up to one secret; a text that is filled in at once is one by itself. */
  typed(text: string): void {
    const isKey = text.length <= 2
    const before = (isKey && this.#isInField && this.#typed.pop()) || ''
    if (this.#typed.push(before + text.slice(0, LONGEST_READ - before.length)) > SECRETS_KEPT) this.#typed.shift()
    this.#isInField = isKey
  }

  leftField(): void {
    this.#isInField = false
  }

  url(text: string): string {
    return plainUrl(text, (path) => this.#mask(path))
  }

  /** A tab's title, or else its host. Chrome gives a page with no title its URL as one, query and all. */
  title(title: string, url: string): string | undefined {
    const host = URL.canParse(url) ? new URL(url).host : ''
    const isUrl =
      url.endsWith(title) || /^\S*([/?#]|^data:)\S*$/.test(title) || (host !== '' && title.startsWith(`${host}/`))
    return (isUrl ? host : this.text(title, 80)) || undefined
  }

  /** A page's text as one short line, with typed text, tokens and URL queries masked. */
  text(text: string, length = LENGTH): string {
    const start = text.slice(0, LONGEST_READ).replace(URL_IN_TEXT, (url) => plainUrl(url))
    if (start.length >= SHORTEST_SECRET && this.#typed.some((typed) => typed.includes(start))) return '…'
    return clip(this.#mask(start).replace(TOKEN, '…'), length)
  }

  #mask(text: string): string {
    return this.#typed
      .flatMap((typed) => [typed, ...typed.split('\n')])
      .map((typed) => typed.trim())
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .flatMap((typed) => [typed, new URLSearchParams({ '': typed }).toString().slice(1).replaceAll('+', '%20')])
      .sort((a, b) => b.length - a.length)
      .reduce((masked, secret) => masked.replaceAll(secret, '…'), this.hide(text))
  }
}
