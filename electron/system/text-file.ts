// Text files that people save: config.json, agent programs' configs, exported logins.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'

/** UTF-8, or what a byte order mark names. The mark is no part of the text. */
export function decodeText(bytes: Uint8Array): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes)
    if (!text.includes('\0')) return text
  } catch {
    // Refused below.
  }
  throw new Error('it is not UTF-8 text. Save it as UTF-8')
}

export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n'
}
