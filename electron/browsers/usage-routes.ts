import type { Usage } from '../../shared/api'
import type { App } from '../http/app'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import type { OpenBrowsers } from './open-browsers'
import { usageOf } from './usage'

interface Deps {
  store: Store
  openBrowsers: OpenBrowsers
  http: App
}

export function serveUsage({ store, openBrowsers, http }: Deps): void {
  /**
   * `{memoryBytes, cpuPercent}` by browser id: PSS on Linux and resident memory elsewhere, and a share of one core
   * since the last request.
   */
  http.get('/api/usage', async (context) => {
    const usage: Usage = {}
    const measuring = [...store.state.browsers.values()].map(async ({ id, pid, startedAt }) => {
      const browser = openBrowsers.browsersById.get(id)
      if (browser && pid !== null) usage[id] = await usageOf(browser, startedAt)
    })
    await Promise.all(measuring.map((measured) => measured.catch(ignore)))
    return context.json(usage)
  })
}
