// `installed.json`: what `install` did to each agent's config, for `uninstall` to undo.
import { createHash } from 'node:crypto'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import { createHome, inHome } from '../system/home'
import { DamagedFileError, readStored, writeStored } from '../system/stored-file'
import { readBytes, writeBytes } from './config-file'

const receipt = z.object({
  /** The agent's name, and the config file that it had then. */
  agent: z.string(),
  path: z.string(),
  /** The server's name in it, or `hooks` or `skill`. */
  name: z.string(),
  /** The entry that ours took the place of. */
  replaced: z.record(z.string(), z.unknown()).nullable(),
  /** The copy of the file from before; null if there was no file. */
  backup: z.string().nullable(),
  /** The SHA-256 of the file as it was left. While the file is unchanged, the backup undoes the install exactly. */
  written: z.string(),
})
export type Receipt = z.infer<typeof receipt>

const receiptFile = z.object({ version: z.literal(1), receipts: z.array(receipt) })
const pathIn = (home: string): string => inHome(home, 'installed.json')

export function readReceipts(home: string): Receipt[] {
  try {
    return readStored(pathIn(home), receiptFile)?.receipts ?? []
  } catch (error) {
    // Our entries can be recognised without receipts, and each backup lies beside its file.
    if (error instanceof DamagedFileError) return []
    throw error
  }
}

/** Replaces the receipt for this file, or with none drops it. */
function setReceipt(home: string, path: string, next?: Receipt): void {
  const receipts = [...readReceipts(home).filter((each) => each.path !== path), ...(next ? [next] : [])]
  writeStored(pathIn(home), { version: 1, receipts })
}

const hashOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex')

export function backUp(path: string, bytes: Buffer): string {
  let backup = `${path}.tabyard-backup`
  for (let number = 2; existsSync(backup); number++) backup = `${path}.tabyard-backup-${number}`
  writeFileSync(backup, bytes, { mode: 0o600, flag: 'wx' })
  return backup
}

/** Backs the file up and replaces it. Returns the backup's path, or null if the file is new. */
export function writeWithReceipt(
  home: string,
  facts: Omit<Receipt, 'backup' | 'written'>,
  before: Buffer | null,
  after: Buffer,
  isUpdate: boolean,
): string | null {
  const { path } = facts
  const backup = before && backUp(path, before)
  const next = { ...facts, backup, written: hashOf(after) }
  createHome(home)
  if (isUpdate) {
    // After an update of our own entry, undoing still means going back to before the first install.
    const first = readReceipts(home).find((each) => each.path === path)
    const isUntouched = first !== undefined && before !== null && first.written === hashOf(before)
    Object.assign(next, { replaced: first?.replaced ?? null }, isUntouched ? { backup: first.backup } : { written: '' })
  }
  setReceipt(home, path, next)
  writeBytes(path, after)
  return backup
}

/** Drops the file's receipt. If nobody has changed the file since the install, it puts the old one back and is true. */
export function restoreIfUntouched(home: string, path: string, bytes: Buffer | null): boolean {
  const found = readReceipts(home).find((each) => each.path === path)
  if (!found) return false
  const isUntouched = bytes !== null && found.written === hashOf(bytes)
  const original = isUntouched && found.backup !== null ? readBytes(found.backup) : null
  if (isUntouched && found.backup === null) rmSync(path)
  if (original) {
    writeBytes(path, original)
    rmSync(found.backup as string)
  }
  setReceipt(home, path)
  return original !== null || (isUntouched && found.backup === null)
}
