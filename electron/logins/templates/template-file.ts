// `template.json`, and the migration from its first version. Beside it, `profile/` has the files that are copied as they are.
import { join } from 'node:path'
import { z } from 'zod'
import { writePrivate } from '../../system/private-file'
import { readStored } from '../../system/stored-file'
import { datedBySite, earlierLogins, earlierTimes } from '../login-files'
import {
  entrySchema,
  filtered,
  idOf,
  NO_LOGINS,
  UNREAD_DATABASES,
  withEntries,
  type Entry,
  type Logins,
} from '../logins'
import { storedDatabases } from '../profile-files'

const VERSION = 2

const facts = z.object({
  name: z.string(),
  savedAt: z.number(),
  /** The sites that it was limited to, if any. */
  sites: z.array(z.string()).nullable(),
  /** What every session that it seeds is told. */
  warnings: z.array(z.string()),
  /** The sites for which it and its sessions keep one login. */
  follows: z.array(z.string()).default([]),
})

const templateFile = z.discriminatedUnion('version', [
  facts.extend({
    ...earlierTimes.shape,
    version: z.literal(1),
    logins: earlierLogins,
    originsInFiles: z.array(z.string()),
  }),
  facts.extend({ version: z.literal(VERSION), entries: z.array(entrySchema), inFiles: z.array(z.string()) }),
])

export interface Template extends z.infer<typeof facts> {
  logins: Logins
  /** The ids of the logins that `profile/` has already, and that need no page to set them. */
  inFiles: ReadonlySet<string>
}

export const profileOf = (folder: string): string => join(folder, 'profile', 'Default')

export function emptyTemplate(name: string): Template {
  return { name, savedAt: Date.now(), sites: [], warnings: [], follows: [], logins: NO_LOGINS, inFiles: new Set() }
}

export function readTemplate(folder: string): Template | null {
  const file = readStored(join(folder, 'template.json'), templateFile, VERSION)
  if (!file) return null
  if (file.version === VERSION)
    return { ...facts.parse(file), logins: withEntries(NO_LOGINS, file.entries), inFiles: new Set(file.inFiles) }
  const databases = storedDatabases(profileOf(folder)).map(({ origin }): Entry => {
    return { item: { kind: 'database', origin, ...UNREAD_DATABASES }, changedAt: file.savedAt }
  })
  return {
    ...facts.parse(file),
    logins: withEntries(datedBySite(file.logins, file, file.savedAt), databases),
    inFiles: new Set(file.originsInFiles.map((origin) => idOf({ kind: 'storage', origin, localStorage: [] }))),
  }
}

/** Null also for a version that is damaged. */
export function tryReading(folder: string): Template | null {
  try {
    return readTemplate(folder)
  } catch {
    return null
  }
}

export function writeTemplate(folder: string, { logins, inFiles, ...rest }: Template): void {
  const file = { version: VERSION, ...rest, entries: [...logins.values()], inFiles: [...inFiles] }
  writePrivate(join(folder, 'template.json'), JSON.stringify(file))
}

/** Its logins as a move's target. A database that only its files have can be replaced by data, as those files stay. */
export const asTarget = ({ logins }: Template): Logins =>
  filtered(logins, ({ item }) => item.kind !== 'database' || item.name !== null)

/** The same template if there are no entries. */
export function withChanges(template: Template, entries: Entry[]): Template {
  if (entries.length === 0) return template
  const changed = new Set(entries.map(({ item }) => idOf(item)))
  return {
    ...template,
    // An undo leaves such an entry for an item that the template never had.
    logins: filtered(withEntries(template.logins, entries), ({ isGone, changedAt }) => !isGone || changedAt > 0),
    inFiles: new Set([...template.inFiles].filter((id) => !changed.has(id))),
  }
}
