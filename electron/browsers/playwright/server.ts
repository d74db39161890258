import { createRequire } from 'node:module'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import type * as Playwright from 'playwright-core'
import { ignore, settlesWithin } from '../../system/deadline'
import { Emitter } from '../../system/emitter'
import { packageRoot } from '../../system/package'
import { serve, type Engine, type FromThread, type Launched, type Order, type ToThread } from './server-thread'

const ASK_MS = 8000

const installed = (): NodeJS.Require => createRequire(join(packageRoot, 'package.json'))

export function playwrightVersion(): string {
  return (installed()('playwright-core/package.json') as { version: string }).version
}

/** Where Playwright's own build of the browser is, if it is installed. It loads Playwright, so the host never asks. */
export function playwrightBuildOf(engine: Engine): string {
  return (installed()('playwright-core') as typeof Playwright)[engine].executablePath()
}

/** One `launchServer` browser. Playwright drives it over a pipe, so it exits when the host dies. */
export class PlaywrightServer extends Emitter<{ bytes: [Buffer] }> {
  /** Rejects with Playwright's own words. */
  readonly launched: Promise<Launched>
  readonly gone: Promise<void>
  readonly #worker: Worker
  #pid: number | null = null
  #closing: Promise<void> | undefined

  /** Its profile and downloads go in `folder`, where the next host can clear what a killed one left. */
  constructor(order: Order, folder: string) {
    super()
    const program = `const { parentPort, workerData } = require('node:worker_threads')
      ;(${String(serve)})(require(workerData.module), parentPort, workerData.order)`
    const workerData = { order, module: installed().resolve('playwright-core') }
    // A host that was started under `tabyard run` must not ask that command for its browsers.
    const env = { ...process.env, TMPDIR: folder, TEMP: folder, SELENIUM_REMOTE_URL: '' }
    const worker = (this.#worker = new Worker(program, { eval: true, execArgv: [], workerData, env }))
    this.gone = new Promise((resolve) => worker.on('exit', () => (this.#killBrowser(), resolve())))
    this.launched = new Promise((resolve, reject) => {
      worker.on('error', reject).on('exit', () => reject(new Error('It was stopped as it started.')))
      worker.on('message', (message: FromThread) => {
        if (message instanceof Uint8Array)
          return this.emit('bytes', Buffer.from(message.buffer, message.byteOffset, message.byteLength))
        if ('launched' in message) return resolve(((this.#pid = message.launched.pid), message.launched))
        if ('failure' in message) reject(new Error(message.failure))
        // A stand-in that was killed leaves its Firefox behind, in its process group.
        if (process.platform !== 'win32') this.#killBrowser()
        this.#pid = null
        void worker.terminate()
      })
    })
  }

  post(message: ToThread): void {
    this.#worker.postMessage(message)
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#stop())
  }

  async #stop(): Promise<void> {
    await this.launched.catch(ignore)
    this.post(null)
    if (await settlesWithin(this.gone, ASK_MS)) return
    // Playwright then sees it exit, and deletes its profile.
    this.#killBrowser()
    if (!(await settlesWithin(this.gone, ASK_MS))) await this.#worker.terminate()
  }

  /** Playwright gives the browser a process group of its own, except on Windows. */
  #killBrowser(): void {
    try {
      if (this.#pid !== null) process.kill(process.platform === 'win32' ? this.#pid : -this.#pid, 'SIGKILL')
    } catch {
      // The browser has gone already.
    }
  }
}
