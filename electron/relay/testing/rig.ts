import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pino } from 'pino'
import type { Settings } from '../../../shared/settings'
import type { Browser } from '../../browsers/browser'
import { OpenBrowsers, type BrowserFacts } from '../../browsers/open-browsers'
import { ScriptedBrowser } from '../../browsers/testing/scripted-browser'
import { createHostStore, type Store } from '../../state/store'
import { inHome } from '../../system/home'
import { LiveSettings } from '../../system/live-settings'
import type { Log } from '../../system/log'
import { settingsPath } from '../../system/settings-file'
import { Relay, type Admission } from '../relay'
import { ScriptedClient } from './scripted-client'

/** Taken before a test can fake the timers. */
const nextTurn = setImmediate

/** Lets every message that is not delayed arrive, and everything that follows from those. No timer runs. */
export function settle(): Promise<void> {
  return new Promise((resolve) => nextTurn(resolve))
}

/** Numbers from 0 to 1 for `Outbox.shuffle`, the same for the same seed. */
export function seededRandom(seed: number): () => number {
  let state = seed >>> 0
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
}

export interface Rig {
  /** A throwaway folder. */
  home: string
  store: Store
  settings: LiveSettings
  log: Log
  openBrowsers: OpenBrowsers
  relay: Relay
  /** Adds a scripted browser: by default, as the shared Chrome. */
  addBrowser(facts?: Partial<BrowserFacts>): Promise<{ chrome: ScriptedBrowser; browser: Browser }>
  /** Connects a client: by default, a plain one in the shared Chrome. */
  connect(id: string, admission?: Partial<Admission>): Promise<ScriptedClient>
  /** Throws the first error of any effect or message handler. */
  close(): Promise<void>
}

/**
 * A store, `OpenBrowsers` and a Relay, for unit tests with scripted browsers.
 *
 *     const rig = createRig()
 *     const { chrome } = await rig.addBrowser()
 *     const { targetId } = await (await rig.connect('agent')).open()
 *     chrome.tabs.get(targetId).crash()
 *     await settle()
 */
export function createRig(values: Partial<Settings> = {}): Rig {
  const home = mkdtempSync(join(tmpdir(), 'tabyard-rig-'))
  writeFileSync(settingsPath(home), JSON.stringify(values))
  const errors: unknown[] = []
  const store = createHostStore((error) => errors.push(error))
  const settings = new LiveSettings(home)
  const log = pino({ level: 'silent' })
  const openBrowsers = new OpenBrowsers(store, log)
  const relay = new Relay(store, openBrowsers, settings, inHome(home, 'downloads'))
  openBrowsers.on('browser-started', ({ connection }) => connection.on('fault', (error) => errors.push(error)))
  return {
    home,
    store,
    settings,
    log,
    openBrowsers,
    relay,
    async addBrowser(facts) {
      const chrome = new ScriptedBrowser()
      const shared = { id: 'shared', kind: 'shared', name: 'Scripted', owner: null, pid: null } as const
      return {
        chrome,
        browser: await openBrowsers.add({ ...shared, headless: true, personal: false, ...facts }, chrome),
      }
    },
    async connect(id, admission) {
      const client = new ScriptedClient()
      const browser = async (): Promise<Browser> => openBrowsers.browsersById.get('shared') as Browser
      const plain = { id, owner: id, isolate: false, offers: true, foreground: false, browser }
      await relay.connect({ ...plain, ...admission }, () => client.upgraded)
      return client
    },
    async close() {
      relay.close()
      await openBrowsers.close()
      settings.close()
      rmSync(home, { recursive: true, force: true })
      if (errors.length > 0) throw errors[0]
    },
  }
}
