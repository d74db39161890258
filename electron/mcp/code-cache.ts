// Compiling Playwright's 7 MB of source is much of a first tool call's time, so V8's compiled code is kept on disk.
// Node 22 has `module.enableCompileCache` for this, and Node 20 has nothing.
import { readFileSync, statSync } from 'node:fs'
import { createRequire, Module } from 'node:module'
import { dirname } from 'node:path'
import { constants, Script } from 'node:vm'
import { FileCache } from '../system/cache'

const CACHE_DAYS = 30

export class CodeCache {
  readonly #files = new FileCache('compiled', CACHE_DAYS)
  readonly #unsavedByKey = new Map<string, Script>()

  /** Loads a CommonJS file as `require` would, so that a later `require` of it finds it loaded. */
  preload(file: string): void {
    const require = createRequire(file)
    if (require.cache[file]) return
    // V8 itself refuses the code of another version of V8, but of the source it checks only the length.
    const key = JSON.stringify([file, statSync(file).mtimeMs, process.versions.v8, process.arch])
    const cachedData = this.#files.getBytes(key)
    const script = new Script(Module.wrap(readFileSync(file, 'utf8')), {
      filename: file,
      cachedData,
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    })
    if (!cachedData || script.cachedDataRejected) this.#unsavedByKey.set(key, script)
    const module = Object.assign(new Module(file), { filename: file })
    const run = script.runInThisContext() as (...args: unknown[]) => void
    run.call(module.exports, module.exports, require, module, file, dirname(file))
    require.cache[file] = Object.assign(module, { loaded: true })
  }

  /** Stores the code that the cache lacked. V8 compiles a function when it first runs, so call this after some use. */
  save(): void {
    if (this.#unsavedByKey.size === 0) return
    this.#files.prune()
    for (const [key, script] of this.#unsavedByKey) this.#files.setBytes(key, script.createCachedData())
    this.#unsavedByKey.clear()
  }
}
