import { formatSpan } from '../../shared/amounts'

export function formatAgo(at: number, now: number): string {
  return now - at < 5000 ? 'now' : `${formatSpan(now - at)} ago`
}

/** `1:05`, as a player shows it. */
export function formatLength(ms: number): string {
  const seconds = Math.round(ms / 1000)
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' })
const day = new Intl.DateTimeFormat(undefined, { weekday: 'long', day: 'numeric', month: 'long' })

export const formatClock = (at: number): string => clock.format(at)
export const formatDay = (at: number): string => day.format(at)

/** A URL for display: without its scheme, credentials, `www.` or a lone final slash. */
export function shortUrl(url: string): string {
  return url
    .replace(/^https?:\/\/([^/]*@)?(www\.)?/, '')
    .replace(/^([^/]+)\/$/, '$1')
    .slice(0, 300)
}

/** A timeline entry's text, with `http://` and `https://` removed from its URLs. */
export const withoutSchemes = (text: string): string => text.replace(/(?<= )https?:\/\//g, '')

/** Two characters that tell owners apart without their colours: `client-12` is `C2`, `checkout` is `Ch`. */
export function monogram(name: string): string {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ['?']
  const [first = '', second = ''] = words[0]
  const digit = /\d$/.exec(name)?.[0]
  const [initial] = words[1] ?? ''
  return first.toUpperCase() + (name.length > 1 ? (digit ?? initial?.toUpperCase() ?? second) : '')
}

/** The items of a list that a person typed, with commas, semicolons, spaces or line breaks between them. */
export function splitList(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean)
}
