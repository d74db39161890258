// Files of logins: Playwright's `storageState`, and the cookie exports of `cookie-files.ts`.
import { readFileSync, statSync } from 'node:fs'
import { z } from 'zod'
import { messageOf, Refusal } from '../../shared/refusal'
import { parseJsonc } from '../system/jsonc'
import { decodeText } from '../system/text-file'
import { exportedCookies, parseNetscapeCookies } from './cookie-files'
import { fromData, storageSchema, toData, type LoginData, type Logins } from './logins'
import { isWebOrigin } from './sites'
import { asStateDatabase, stateDatabase } from './state-databases'

const stateOrigin = z
  .object({
    origin: z
      .string()
      .transform((text) => (URL.canParse(text) ? new URL(text).origin : text))
      .refine(isWebOrigin, 'expected an origin such as https://example.com'),
    localStorage: storageSchema.shape.localStorage.default([]),
    indexedDB: z.array(stateDatabase).optional(),
  })
  .transform(({ indexedDB, ...storage }) => ({ ...storage, ...(indexedDB && { databases: indexedDB }) }))
const storageState = z
  .object({ cookies: exportedCookies.optional(), origins: z.array(stateOrigin).optional() })
  .refine(({ cookies, origins }) => cookies ?? origins, 'expected "cookies" or "origins"')

/** The text says which format it is. `name` is for an error. */
export function parseLogins(name: string, textOf: () => string): LoginData {
  let format = 'a file of logins'
  try {
    const text = textOf()
    if (!/^\s*[[{/]/.test(text)) {
      format = 'a Netscape cookies.txt'
      return { cookies: parseNetscapeCookies(text), origins: [] }
    }
    const { data, fault } = parseJsonc(text)
    if (fault) throw new Error(fault)
    format = Array.isArray(data) ? 'a list of cookies' : 'a storageState file'
    if (Array.isArray(data)) return { cookies: exportedCookies.parse(data), origins: [] }
    const { cookies = [], origins = [] } = storageState.parse(data)
    return { cookies, origins }
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : []
    const cause = issue ? [z.core.toDotPath(issue.path), issue.message].filter(Boolean).join(': ') : messageOf(error)
    const remedy =
      "Export the cookies again, write the file with Playwright's `context.storageState({ path })`, or name a profile's folder."
    throw new Refusal('bad-request', `${name} is not ${format}: ${cause}. ${remedy}`)
  }
}

/** Its logins are as old as the file. */
export function readLoginsFile(path: string): Logins {
  const data = parseLogins(path, () => decodeText(readFileSync(path)))
  const writtenAt = Math.min(statSync(path).mtimeMs, Date.now())
  return fromData(data, () => writtenAt)
}

export function asStorageState(logins: Logins): object {
  const { cookies, origins } = toData(logins)
  return {
    cookies: cookies.map(
      ({ name, value, domain, path, expires, httpOnly, secure, sameSite = 'Lax', partitionKey }) => ({
        ...{ name, value, domain, path, expires, httpOnly, secure, sameSite },
        partitionKey: partitionKey?.topLevelSite,
        _crHasCrossSiteAncestor: partitionKey?.hasCrossSiteAncestor,
      }),
    ),
    origins: origins.map(({ databases, ...storage }) => ({
      ...storage,
      indexedDB: databases?.flatMap((database) => asStateDatabase(database) ?? []),
    })),
  }
}
