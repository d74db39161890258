import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { version } from '../../package.json'

export const release: string = version

/** This file runs from `electron/system/` in tests and from `out/main/` when built: two levels down either way. */
export const packageRoot: string = join(__dirname, '..', '..')

/** It differs from `release` once Tabyard has been upgraded under this process. */
export const releaseOnDisk = (): string =>
  (JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string }).version
