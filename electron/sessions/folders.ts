// Where sessions and templates live in the home.
import { createHash } from 'node:crypto'
import { lstat, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { inHome } from '../system/home'

/** Readable, and yet unique on a disk that ignores case, and never `..` or a name that Windows reserves. */
function folderName(name: string): string {
  const readable = name.toLowerCase().replace(/[^a-z0-9-]/g, '_')
  return `${readable.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`
}

export const profilesFolder = (home: string): string => inHome(home, 'profiles')
export const profileFolder = (home: string, key: string): string => join(profilesFolder(home), folderName(key))
export const templatesFolder = (home: string): string => inHome(home, 'templates')
export const templateFolder = (home: string, name: string): string => join(templatesFolder(home), folderName(name))

/** The profile of `tabyard login`, until it has been saved. */
export const signInFolder = (home: string, name: string): string => inHome(home, 'sign-in', folderName(name))

/** For what is being made or deleted, so that no half of it is ever in its real place. A host empties it as it starts. */
export const scratchFolder = (home: string): string => inHome(home, 'scratch')

export function chromeLogPath(home: string, key: string): string {
  return inHome(home, 'logs', `${process.platform === 'win32' ? key.replaceAll(':', '%3A') : key}.chrome.log`)
}

/** Files may come and go meanwhile. */
export async function bytesUnder(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => null)
  if (!stats?.isDirectory()) return stats?.size ?? 0
  const names = await readdir(path).catch(() => [])
  const sizes = await Promise.all(names.map((name) => bytesUnder(join(path, name))))
  return sizes.reduce((sum, size) => sum + size, 0)
}
