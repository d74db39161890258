// The server's options, resolved by the server itself. All of this loads Playwright.
import { createHash } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import type { StorageState } from '../../shared/lease'
import { messageOf } from '../../shared/refusal'
import { decodeText } from '../system/text-file'
import {
  contextParams,
  hasOwnJar,
  ignoredOptions,
  isChosen,
  sessionProxy,
  setsUpPages,
  withoutIgnoredVariables,
} from './options'
import { defaultConfig, listTools, playwrightVersion, resolveConfig, settingsIn, type ServerConfig } from './playwright'
import type { ServerFacts, ServerOptions } from './server-facts'
import { sessionOptions } from './session-options'

const STORAGE_STATE_BYTES = 8 << 20
const HEADLESS = { flag: 'headless', setting: 'browser.launchOptions.headless' }

export class ServerSetup {
  #config: Promise<ServerConfig> | undefined

  constructor(private readonly options: ServerOptions) {}

  /** Throws what the bare server would say of a bad option. */
  config(): Promise<ServerConfig> {
    this.#config ??= resolveConfig(this.options.args, withoutIgnoredVariables(process.env)).catch((error: unknown) => {
      throw new Error(messageOf(error).replace(/^error: /, ''), { cause: error })
    })
    // The next call tries again, since a file that an option names may be there by then.
    this.#config.catch(() => (this.#config = undefined))
    return this.#config
  }

  async findFacts(): Promise<ServerFacts> {
    const { args, mode } = this.options
    const config = await this.config()
    const defaults = await defaultConfig()
    contextParams(config, mode)
    const proxy = sessionProxy(config)
    const { storageState } = config.browser.contextOptions
    const choices = [proxy, hasOwnJar(mode) ? storageState : undefined]
    const isInFile = config.configFile ? await settingsIn(config.configFile) : (): boolean => false
    const isElsewhere = Boolean(process.env.TABYARD_URL)
    const given = { args, env: process.env, mode, isElsewhere, config, defaults, isInFile }
    const session = sessionOptions(given)
    return {
      version: playwrightVersion(),
      tools: await listTools(config),
      ignored: [...ignoredOptions(given), ...session.ignored],
      session: session.options,
      http: config.server.port === undefined ? undefined : config.server,
      ignoresRoots: config.ignoreRoots === true,
      headless: isChosen(HEADLESS, given) ? config.browser.launchOptions.headless : undefined,
      proxy,
      variant: choices.some(Boolean)
        ? createHash('sha256').update(JSON.stringify(choices)).digest('hex').slice(0, 8)
        : undefined,
      setsUpPages: setsUpPages(config),
      hasStorageState: Boolean(choices[1]),
    }
  }

  /** A state that stands in the `--config` file has no time of its own, and counts as new. */
  async readStorageState(): Promise<StorageState> {
    const { storageState } = (await this.config()).browser.contextOptions
    if (typeof storageState !== 'string') return { text: JSON.stringify(storageState), ageMs: 0 }
    try {
      const { size, mtimeMs } = await stat(storageState)
      if (size > STORAGE_STATE_BYTES) throw new Error(`it is larger than ${STORAGE_STATE_BYTES >> 20} MB`)
      return { text: decodeText(await readFile(storageState)), ageMs: Math.max(Date.now() - mtimeMs, 0) }
    } catch (error) {
      throw new Error(`Cannot load --storage-state: ${messageOf(error)}`, { cause: error })
    }
  }
}
