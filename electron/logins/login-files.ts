// The file in which a jar's logins are kept, and the migration from its first version.
import { join } from 'node:path'
import { z } from 'zod'
import type { Log } from '../system/log'
import { DamagedFileError, readStored } from '../system/stored-file'
import { cookieSchema, entrySchema, fromData, hostOf, idOf, storageSchema, withEntries, type Logins } from './logins'
import { loginsInFiles } from './profile-files'
import { siteOf } from './sites'

export const LOGINS_VERSION = 2
const currentFile = z.object({
  version: z.literal(LOGINS_VERSION),
  savedAt: z.number(),
  /** It was written by a stop. */
  isFinal: z.boolean(),
  entries: z.array(entrySchema),
  /** The ids of the entries that Chrome is still to be given. */
  unwritten: z.array(z.string()),
  /** When each origin's local storage last changed in Chrome's memory, since Chrome's files were last checked. */
  touchedAt: z.record(z.string(), z.number()),
  /** A digest of each item that `--storage-state` loaded last. */
  loaded: z.array(z.string()),
})
export type LoginsFile = z.infer<typeof currentFile>

/** Logins as the first version of this file and of a template had them: with a time for each site's cookies, or none. */
export const earlierLogins = z.object({ cookies: z.array(cookieSchema), origins: z.array(storageSchema) })
export const earlierTimes = z.object({ savedAt: z.number(), changedAt: z.record(z.string(), z.number()).optional() })
const earlierFile = z.object({
  ...earlierLogins.shape,
  ...earlierTimes.shape,
  version: z.literal(1),
  isFinal: z.boolean().optional(),
})

/** A site that has no time among others was given its login, and had not changed it. */
export function datedBySite(
  data: z.infer<typeof earlierLogins>,
  { savedAt, changedAt }: z.infer<typeof earlierTimes>,
  otherwise = 0,
): Logins {
  const sites = new Set(data.cookies.map(({ domain }) => siteOf(domain)))
  return fromData(data, (item) => {
    const site = siteOf(hostOf(item))
    return changedAt && sites.has(site) ? (changedAt[site] ?? otherwise) : savedAt
  })
}

/** Where a jar's logins are kept. `profile` is Chrome's own folder for it, unless it lives in memory alone. */
export interface JarFolder {
  folder: string
  profile?: string
  /** Plain clients use it too, also while Tabyard does not follow it. So no write waits, and no save is the last word. */
  isShared?: boolean
}

export const loginsPath = ({ folder, profile }: JarFolder): string =>
  join(folder, profile ? 'logins-backup.json' : 'logins-jar.json')

/** The first version kept what Chrome was still to be given in a file of its own. */
export const earlierPendingPath = ({ folder }: JarFolder): string => join(folder, 'logins-pending.json')

/** A file that is missing or damaged gives what Chrome's own files show. */
export async function readLoginsOf(jar: JarFolder, log: Log): Promise<LoginsFile> {
  const read = <Data extends { version: number }>(path: string, schema: z.ZodType<Data>): Data | null => {
    try {
      return readStored(path, schema, LOGINS_VERSION)
    } catch (error) {
      if (!(error instanceof DamagedFileError)) throw error
      log.warn({ path }, 'saved logins are damaged')
      return null
    }
  }
  const file = read(loginsPath(jar), z.discriminatedUnion('version', [earlierFile, currentFile]))
  if (file?.version === LOGINS_VERSION) return file
  const pendingFile = jar.profile ? read(earlierPendingPath(jar), earlierFile) : null
  const pending = pendingFile ? [...datedBySite(pendingFile, { savedAt: pendingFile.savedAt }).values()] : []
  const inFiles = jar.profile ? await loginsInFiles(jar.profile) : new Map()
  const logins = withEntries(inFiles, [...(file ? datedBySite(file, file).values() : []), ...pending])
  return {
    version: LOGINS_VERSION,
    savedAt: file?.savedAt ?? 0,
    isFinal: file?.isFinal ?? false,
    entries: [...logins.values()],
    unwritten: pending.map(({ item }) => idOf(item)),
    touchedAt: {},
    loaded: [],
  }
}
