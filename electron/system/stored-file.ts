// Versioned JSON files in the home.
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { messageOf } from '../../shared/refusal'
import { writePrivate } from './private-file'

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}

/** The file is there, but is not what this release wrote. */
export class DamagedFileError extends Error {}

/** Null if there is no such file. One from a later release is an error, and must be left as it is. */
export function readStored<Data extends { version: number }>(
  path: string,
  schema: z.ZodType<Data>,
  version = 1,
): Data | null {
  let data: unknown
  try {
    data = JSON.parse(readFileSync(path, 'utf8'))
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return null
    // A syntax error's own message quotes the text, which may be a secret.
    if (error instanceof SyntaxError) throw new DamagedFileError(`${path} is not JSON.`)
    throw new Error(`Cannot read ${path}: ${messageOf(error)}`, { cause: error })
  }
  const found = (data as { version?: unknown } | null)?.version
  if (typeof found === 'number' && found > version) {
    throw new Error(`${path} has format ${found}, from a newer Tabyard than this one. Upgrade Tabyard to open it.`)
  }
  const parsed = schema.safeParse(data)
  if (!parsed.success) throw new DamagedFileError(`${path} is damaged: ${z.prettifyError(parsed.error)}`)
  return parsed.data
}

export function writeStored<Data extends { version: number }>(path: string, data: Data): void {
  writePrivate(path, `${JSON.stringify(data, null, 2)}\n`)
}
