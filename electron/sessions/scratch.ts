import { randomUUID } from 'node:crypto'
import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { ignore } from '../system/deadline'
import { errorCode } from '../system/stored-file'
import { scratchFolder } from './folders'

const erase = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 }).catch(ignore)

/** Runs `work` with a new empty folder, and removes whatever it leaves there. */
export async function withScratch<Result>(home: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = join(scratchFolder(home), randomUUID())
  await mkdir(folder, { recursive: true, mode: 0o700 })
  try {
    return await work(folder)
  } finally {
    await erase(folder)
  }
}

/** Takes the folder out of its place before it returns; the promise is for its removal from the disk. */
export function discard(home: string, folder: string): Promise<void> {
  const moved = join(scratchFolder(home), randomUUID())
  try {
    mkdirSync(scratchFolder(home), { recursive: true, mode: 0o700 })
    renameSync(folder, moved)
  } catch (error) {
    // Deleting is how a full disk is cured, so it must not need room.
    if (errorCode(error) !== 'ENOENT') rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  }
  return erase(moved)
}

/** Removes what a host that was killed left behind. */
export async function emptyScratch(home: string): Promise<void> {
  try {
    await Promise.all(readdirSync(scratchFolder(home)).map((name) => erase(join(scratchFolder(home), name))))
  } catch {
    // Nothing has been made there yet.
  }
}
