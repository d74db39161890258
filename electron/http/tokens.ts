import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import { z } from 'zod'
import { inHome } from '../system/home'
import { DamagedFileError, readStored, writeStored } from '../system/stored-file'

const tokensFile = z.object({ version: z.literal(1), control: z.string().min(32), agent: z.string().min(32) })
export type Tokens = z.infer<typeof tokensFile>

export function newSecret(): string {
  return randomBytes(24).toString('hex')
}

export function isSameSecret(given: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  return given !== undefined && timingSafeEqual(digest(given), digest(secret))
}

/** The home's tokens, which are made once and kept, so that open dashboards and agents' configs outlast a restart. */
export function loadTokens(home: string): Tokens {
  const path = inHome(home, 'tokens.json')
  try {
    const stored = readStored(path, tokensFile)
    if (stored) return stored
  } catch (error) {
    if (!(error instanceof DamagedFileError)) throw error
  }
  const tokens: Tokens = { version: 1, control: newSecret(), agent: newSecret() }
  writeStored(path, tokens)
  return tokens
}
