import type { SessionRequest } from '../../../shared/sessions'
import type { Settings } from '../../../shared/settings'
import type { Browser } from '../../browsers/browser'
import { Directory } from '../../browsers/directory'
import type { ScriptedBrowser } from '../../browsers/testing/scripted-browser'
import { contextIdOf } from '../../logins/origin-pages'
import { addStorage, type ScriptedStorage } from '../../logins/testing/scripted-storage'
import { createRig, type Rig } from '../../relay/testing/rig'
import { Leases } from '../leases'
import { Pool } from '../pool'
import { Reaper } from '../reaper'

export interface PoolRig extends Rig {
  pool: Pool
  leases: Leases
  reaper: Reaper
  /** Every browser that the pool has started, oldest first. Its storage outlives it, as a profile does. */
  launches: { id: string; chrome: ScriptedBrowser; storage: ScriptedStorage }[]
  /** Runs before each launch, to delay or fail it. */
  beforeLaunch: (id: string) => unknown
  /** Leases a session as a `tabyard mcp` in this process does, and returns the lease's id. */
  lease(request: SessionRequest, options?: { temporary?: boolean; stamp?: string | null }): Promise<string>
  /** Leases and starts a session, and opens these tabs in it. */
  run(request: SessionRequest, ...urls: string[]): Promise<{ lease: string; chrome: ScriptedBrowser; tabs: string[] }>
}

let lastLease = 0x10000000

/** A pool, its leases and its reaper, whose Chromes are scripted. */
export function createPoolRig(settings: Partial<Settings> = {}): PoolRig {
  const base = createRig(settings)
  const launch: Rig['addBrowser'] = async (facts) => {
    await rig.beforeLaunch(facts?.id ?? 'shared')
    const added = await base.addBrowser(facts)
    const { id } = added.browser
    const storage: ScriptedStorage = rig.launches.find((earlier) => earlier.id === id)?.storage ?? new Map()
    addStorage(added.chrome, storage)
    rig.launches.push({ id, chrome: added.chrome, storage })
    return added
  }
  const directory = new Directory()
  const openLocal = async (id: string): Promise<Browser> => {
    const kind = id === 'shared' ? id : 'extension'
    return (
      base.openBrowsers.browsersById.get(id) ?? (await launch({ id, kind, personal: kind === 'extension' })).browser
    )
  }
  directory.add((id) => (base.store.state.remotes.has(id) ? null : openLocal(id)))
  const pool = new Pool({
    ...base,
    directory,
    mayVisit: () => true,
    isHeadless: (requested = true) => requested,
    launchChrome: async ({ id, kind, owner, headless }) => (await launch({ id, kind, owner, headless })).browser,
  })
  const leases = new Leases(pool)
  const reaper = new Reaper(pool, leases)
  const rig: PoolRig = {
    ...base,
    pool,
    leases,
    reaper,
    launches: [],
    beforeLaunch: () => {},
    async lease(session, { temporary = false, stamp = null } = {}) {
      const holder = { id: `mcp-${(++lastLease).toString(16)}`, pid: process.pid, parent: 1, stamp }
      await leases.take({ session, temporary, holder }, false)
      return holder.id
    },
    async run(request, ...urls) {
      const lease = await rig.lease(request)
      const { browser, placement } = await pool.start(request.key)
      const browserContextId = contextIdOf({ browser, context: placement.context })
      const tabs: string[] = []
      for (const url of urls) tabs.push((await browser.openTab({ url, browserContextId }, request.key)).id)
      return { lease, tabs, chrome: rig.launches.findLast(({ id }) => id === browser.id)?.chrome as ScriptedBrowser }
    },
    async close() {
      reaper.close()
      leases.close()
      await pool.close()
      await base.close()
    },
  }
  return rig
}
