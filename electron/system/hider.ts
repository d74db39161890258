// Replaces secrets in text, however a page, a URL, JSON or HTML spells them.
import { isUtf8 } from 'node:buffer'

export const HIDDEN = '<hidden>'

/** A longer secret is matched in pieces of this length, since a regular expression has a limited size. */
const PIECE_LENGTH = 200

/** Secrets up to these lengths occur by chance, so they are replaced only as a field's whole value, or as a whole word. */
const LONGEST = { asValue: 2, asWord: 5 }

/** Of a secret that an ellipsis has cut short, fewer characters than this occur by chance. */
const SHORTEST_PART = 4

const NUMBER = /^\d[\d -]*$/

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')

const hex = (number: number, digits: number): string =>
  number
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)

/** A character as itself, escaped for JSON or YAML, percent-encoded once or twice, quoted-printable, as an entity, or as its UTF-8 bytes. */
function spellingsOf(character: string): string {
  if (/^[A-Za-z\d]$/.test(character)) return character
  if (/^\s/.test(character)) return String.raw`(?:\s|\+|[%=](?:25)?(?:20|0[9ADad])|\\{1,4}[nrt]|&nbsp;){1,32}`
  if (character.startsWith('\\')) return String.raw`(?:\\|%(?:25)?5[Cc]){1,64}`
  const bytes = Buffer.from(character)
  const forms = [
    String.raw`\\{0,7}${escaped(character)}${character === "'" ? '{1,2}' : ''}`,
    [...bytes].map((byte) => `[%=](?:25)?${hex(byte, 2)}`).join(''),
    character
      .split('')
      .map((unit) => String.raw`\\{1,4}u${hex(unit.charCodeAt(0), 4)}`)
      .join(''),
    String.raw`&#?\w{2,8};`,
    ...(bytes.length > 1 ? [escaped(bytes.toString('latin1'))] : []),
  ]
  return `(?:${forms.join('|')})`
}

/** A run of spaces or of backslashes counts as one character, so that no text makes the pattern backtrack far. */
const spellings = (text: string): string[] => (text.match(/\s+|\\+|./gsu) ?? []).map(spellingsOf)

const spelt = (text: string): string => spellings(text).join('')

/** A page may group a number's digits in its own way. */
const digitsOf = (number: string): string[] =>
  [...number.replace(/\D/g, '')].map((digit, at) => (at === 0 ? digit : `(?:[ +-]|%20)?${digit}`))

/** Not straight after one of these characters, unless that ends an escape such as `%3D` or `\n`. */
const notAfter = (characters: string): string => String.raw`(?:(?<!${characters})|(?<=%[\dA-Fa-f]{2}|\\[nrt]))`

function patternOf(secret: string): string {
  if (secret.length <= LONGEST.asValue) {
    const value = spelt(secret)
    const inSnapshot = String.raw`(?<=- '?(?:textbox|spinbutton|combobox)\b.{0,300}: "?${value})(?="?(?:\n|$))`
    return `^${value}$|${value}(?:${inSnapshot}|(?<=value="${value})(?="))`
  }
  const isWord = secret.length <= LONGEST.asWord
  if (!NUMBER.test(secret))
    return isWord ? String.raw`${notAfter('[A-Za-z\\d]')}${spelt(secret)}(?![A-Za-z\d])` : spelt(secret)
  // A part of a longer number, or of a dotted one, is another number.
  const neighbour = isWord ? '[A-Za-z\\d]' : '\\d'
  const number = isWord ? spelt(secret) : digitsOf(secret).join('')
  return String.raw`${notAfter(`${neighbour}|\\d\\.`)}${number}(?!${neighbour}|\.\d)`
}

/** A secret's start before an ellipsis, or its end after one. Chrome and Playwright cut long values short in that way. */
function patternOfCut(secret: string): RegExp {
  const characters = NUMBER.test(secret) ? digitsOf(secret) : spellings(secret)
  const cut = String.raw`(?=(?:%\w?|\\)?…)`
  const start = characters.map((each, at) => (at < SHORTEST_PART ? each : `(?:${each}|${cut})`))
  const end = characters.map((each, at) => (at < characters.length - SHORTEST_PART ? `(?:${each}|(?<=…))` : each))
  return new RegExp(`${start.join('')}${cut}|(?<=…)${end.join('')}`, 'g')
}

/** Whether a match is in the host or port of an address. That stays, as an agent's library goes by it. */
function isInHost(text: string, start: number): boolean {
  return (
    /:\/\/([^\s/?#]*@)?[\w.:[\]-]*$/.test(text.slice(Math.max(0, start - 260), start)) &&
    /^[\w.:\]-]*(?![^\s/?#"]*@)(?:[\s/?#"')]|$)/.test(text.slice(start, start + 1000))
  )
}

function piecesOf(secret: string): string[] {
  const count = Math.ceil(secret.length / PIECE_LENGTH)
  return secret.match(new RegExp(`.{1,${Math.ceil(secret.length / count)}}`, 'gsu')) ?? []
}

export class Hider {
  readonly #patterns: RegExp[]
  /** For bytes that are no text, where a short secret would match by chance. */
  readonly #longPatterns: RegExp[]
  readonly #cutPatterns: RegExp[]

  /** `readable` is the person's ordinary text. A short secret stays inside that, as a card's 123 does in "123 Main St". */
  constructor(secrets: Iterable<string>, readable: string[] = []) {
    const values = new Set([...secrets].map((secret) => secret.trim()).filter(Boolean))
    const pieces = [...values].flatMap(piecesOf).sort((a, b) => b.length - a.length)
    this.#patterns = pieces.map((piece) => {
      const around =
        piece.length > LONGEST.asWord ? [] : readable.filter((text) => text !== piece && text.includes(piece))
      const kept = [HIDDEN, ...around].map((text, index) => (index === 0 ? text : spelt(text)))
      return new RegExp(`(${kept.join('|')})|${patternOf(piece)}`, 'g')
    })
    const long = pieces.filter(({ length }) => length > LONGEST.asWord)
    this.#longPatterns = this.#patterns.slice(0, long.length)
    this.#cutPatterns = long.map(patternOfCut)
  }

  text(text: string, patterns = this.#patterns): string {
    const replace = (match: string, kept: string | undefined, start: number, whole: string): string =>
      kept !== undefined || isInHost(whole, start) ? match : HIDDEN
    const hidden = patterns.reduce((rest, pattern) => rest.replace(pattern, replace), text)
    return text.includes('…') ? this.#cutPatterns.reduce((rest, cut) => rest.replace(cut, HIDDEN), hidden) : hidden
  }

  /** A page saved as MHTML, whose lines may break inside a secret. */
  quotedPrintable(text: string): string {
    const joined = text.replaceAll('=\r\n', '')
    const hidden = this.text(joined)
    return hidden === joined ? text : hidden
  }

  base64(data: string): string {
    const bytes = Buffer.from(data, 'base64')
    const text = bytes.toString('latin1')
    const hidden = this.text(text, isUtf8(bytes) ? this.#patterns : this.#longPatterns)
    return hidden === text ? data : Buffer.from(hidden, 'latin1').toString('base64')
  }
}
