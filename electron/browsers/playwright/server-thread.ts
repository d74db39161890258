// Playwright's server runs on a thread of its own: its work and its faults stay off the relay's, and its memory goes with it.
import type { Readable, Writable } from 'node:stream'
import type { MessagePort } from 'node:worker_threads'
import type * as Playwright from 'playwright-core'

export type Engine = 'chromium' | 'firefox' | 'webkit'

export interface Order {
  engine: Engine
  options: NonNullable<Parameters<Playwright.BrowserType['launchServer']>[0]>
  /** More options, for an installed browser. They are used where Playwright's own build is missing. */
  installed?: Order['options']
}

export interface Launched {
  wsEndpoint: string
  pid: number | null
  version: string
  isInstalled: boolean
  /** For Chromium, a browser-level CDP session on its pipe that Playwright itself does not read. */
  sessionId: string | undefined
}

/** Bytes are what Chromium wrote to its pipe. */
export type FromThread = Uint8Array | { launched: Launched } | { failure: string } | { gone: true }
/** A string is a CDP message for Chromium; null ends the browser. */
export type ToThread = string | null

/** The thread's whole program. It is sent there as text, so it may use nothing from this module's scope. */
export function serve(playwright: typeof Playwright, port: MessagePort, { engine, options, installed }: Order): void {
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false }
  const launch = (more?: Order['options']): Promise<Playwright.BrowserServer> =>
    playwright[engine].launchServer({ ...options, ...more, ...signals, host: '127.0.0.1' })
  let isInstalled = false
  launch()
    .catch((error: Error) => {
      isInstalled = installed !== undefined && /Executable doesn't exist/.test(error.message)
      return isInstalled ? launch(installed) : Promise.reject(error)
    })
    .then(async (server) => {
      const { stdio, pid = null } = server.process()
      server.on('close', () => void server.close().finally(() => port.postMessage({ gone: true })))
      port.on('message', (message: ToThread) => {
        if (message === null) void server.close()
        else (stdio[3] as Writable).write(`${message}\0`)
      })
      const browser = await playwright[engine].connect(server.wsEndpoint())
      const session = engine === 'chromium' ? await browser.newBrowserCDPSession() : undefined
      const { sessionId } = (await session?.send('Target.attachToBrowserTarget')) ?? {}
      if (session) (stdio[4] as Readable).on('data', (bytes) => port.postMessage(bytes))
      port.postMessage({
        launched: { wsEndpoint: server.wsEndpoint(), pid, version: browser.version(), isInstalled, sessionId },
      })
    })
    .catch((error: Error) => port.postMessage({ failure: error.message }))
}
