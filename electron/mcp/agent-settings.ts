// What an agent has set or started on its connection, such as a mock or a viewport. All of it ends with the connection.
import type { EventEmitter } from 'node:events'
import type { BrowserContext, Page } from 'playwright-core'

type Method = (...args: unknown[]) => unknown

interface Kind {
  /** For the agent. */
  name: string
  /** Paths of methods, from a page or from its context. */
  sets: string
  clears?: string
  /** Whether a call that sets it takes it back with these arguments. */
  isReset?(value: unknown): boolean
}

const isEmpty = (value: unknown): boolean => !value || Object.values(value).every((each) => each === null)

const KINDS: Kind[] = [
  { name: 'routes', sets: 'route routeFromHAR', clears: 'unroute unrouteAll' },
  { name: 'WebSocket routes', sets: 'routeWebSocket' },
  { name: 'viewport size', sets: 'setViewportSize' },
  { name: 'media emulation', sets: 'emulateMedia' },
  { name: 'extra headers', sets: 'setExtraHTTPHeaders', isReset: isEmpty },
  { name: 'offline mode', sets: 'setOffline', isReset: (isOffline) => !isOffline },
  { name: 'geolocation', sets: 'setGeolocation', isReset: isEmpty },
  { name: 'HTTP credentials', sets: 'setHTTPCredentials', isReset: isEmpty },
  { name: 'permissions', sets: 'grantPermissions', clears: 'clearPermissions' },
  { name: 'init scripts', sets: 'addInitScript' },
  { name: 'exposed functions', sets: 'exposeFunction exposeBinding' },
  { name: 'locator handlers', sets: 'addLocatorHandler' },
  { name: 'timeouts', sets: 'setDefaultTimeout setDefaultNavigationTimeout' },
  { name: 'fake clock', sets: 'clock.install clock.setFixedTime clock.setSystemTime clock.pauseAt' },
  { name: 'trace', sets: 'tracing.start', clears: 'tracing.stop' },
  { name: 'video', sets: 'screencast.start', clears: 'screencast.stop' },
  { name: 'coverage', sets: 'coverage.startJSCoverage', clears: 'coverage.stopJSCoverage' },
  { name: 'coverage', sets: 'coverage.startCSSCoverage', clears: 'coverage.stopCSSCoverage' },
]

interface Setting {
  name: string
  isActive(): boolean
  /** Where a call can take it back: on what it was set, and for a route with which pattern and handler. */
  source?: { kind: Kind; root: object; args: unknown[] }
}

/** Has each successful call of the method reported. A method that the object lacks is skipped. */
function afterEachCall(root: object, path: string, report: (args: unknown[], result: unknown) => void): void {
  const [first = '', second] = path.split('.')
  const object = (second ? (root as Record<string, unknown>)[first] : root) as
    Record<string, Method | undefined> | undefined
  const name = second ?? first
  const method = object?.[name]
  if (!method) return
  object[name] = function (...args) {
    const result = method.apply(this, args)
    if (!(result instanceof Promise)) return (report(args, result), result)
    return result.then((value: unknown) => (report(args, value), value))
  }
}

/** It watches Playwright's public methods, so it sees a tool's calls and those of an agent's own code alike. */
export class AgentSettings {
  /** Only an agent's own code is known to add no listener on the server's behalf. */
  isRunningCode = false
  #settings: Setting[] = []
  #pagesBeingSetUp = 0

  constructor(context: BrowserContext) {
    this.#watch(context, () => true)
    afterEachCall(context, 'newCDPSession', (_, session) => {
      let isOpen = true
      ;(session as EventEmitter).on('close', () => (isOpen = false))
      if (this.isRunningCode) this.#add({ name: 'CDP sessions', isActive: () => isOpen })
    })
  }

  /** What the server's own options do to a page until `setUp` settles is done again on the next connection. */
  watchPage(page: Page, setUp: Promise<unknown>): void {
    this.#pagesBeingSetUp++
    this.#watch(page, () => !page.isClosed())
    const done = (): void => void this.#pagesBeingSetUp--
    setUp.then(done, done)
  }

  get names(): string[] {
    this.#settings = this.#settings.filter((setting) => setting.isActive())
    return [...new Set(this.#settings.map(({ name }) => name))]
  }

  #add(setting: Setting): void {
    if (this.#pagesBeingSetUp === 0) this.#settings.push(setting)
  }

  #watch(root: Page | BrowserContext, isOpen: () => boolean): void {
    for (const kind of KINDS) {
      const clear = (given: unknown[] = []): void => {
        const isMeant = ({ source }: Setting): boolean =>
          source?.kind === kind &&
          source.root === root &&
          given.every((arg, index) => arg === undefined || String(arg) === String(source.args[index]))
        this.#settings = this.#settings.filter((setting) => !isMeant(setting))
      }
      for (const path of kind.sets.split(' '))
        afterEachCall(root, path, (args) =>
          kind.isReset?.(args[0])
            ? clear()
            : this.#add({ name: kind.name, isActive: isOpen, source: { kind, root, args } }),
        )
      for (const path of kind.clears?.split(' ') ?? [])
        afterEachCall(root, path, (args) => clear(path === 'unroute' ? args : []))
    }
    const emitter = root as unknown as EventEmitter
    for (const path of ['on', 'addListener', 'once']) {
      afterEachCall(root, path, ([event, listener]) => {
        const isActive = (): boolean => isOpen() && emitter.listeners(event as string).includes(listener as Method)
        if (this.isRunningCode) this.#add({ name: 'event listeners', isActive })
      })
    }
  }
}
