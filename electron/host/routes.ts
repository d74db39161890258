// The host itself in the control API: its facts, its state, its metrics and its end.
import type { HostView } from '../../shared/api'
import type { StopResult } from '../../shared/sessions'
import { OK, type App } from '../http/app'
import type { Guard } from '../http/guard'
import type { Metrics } from '../http/metrics'
import type { Pool } from '../sessions/pool'
import { snapshot } from '../state/snapshot'
import type { Store } from '../state/store'
import { extensionFolder } from '../system/extension-folder'
import { release } from '../system/package'

interface Deps {
  home: string
  store: Store
  metrics: Metrics
  guard: Guard
  http: App
  pool: Pool
  listening: Promise<number>
}

export function serveHost(deps: Deps, kind: HostView['kind'] | undefined, quit: () => Promise<void>): void {
  const { home, store, metrics, guard, http, pool } = deps
  /** Ends the host, and answers `{warnings}`: what could not be saved. */
  http.post('/api/quit', async (context) => {
    context.env.outgoing.on('close', () => void quit())
    return context.json({ ...OK, warnings: await pool.saveAll() } satisfies StopResult)
  })
  /**
   * The [state](../api.md#state).
   * @stable
   */
  http.get('/api/state', (context) => context.json(snapshot(store.state)))
  /** The host's release, port and home. */
  http.get('/api/host', async (context) => {
    const port = await deps.listening
    return context.json({
      release,
      kind: kind ?? 'serve',
      pid: process.pid,
      port,
      home,
      extensionPath: extensionFolder(home),
      agentToken: guard.agentToken,
    } satisfies HostView)
  })
  /** Dismisses a notice. */
  http.delete('/api/notices/:id', (context) => {
    store.dispatch({ type: 'notice-dismissed', id: context.req.param('id') })
    return context.json(OK)
  })
  /**
   * Prometheus text.
   * @stable
   */
  http.get('/metrics', async (context) =>
    context.text(await metrics.registry.metrics(), 200, { 'Content-Type': metrics.registry.contentType }),
  )
}
