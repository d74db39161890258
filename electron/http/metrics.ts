import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Relay } from '../relay/relay'
import type { Store } from '../state/store'

export interface Metrics {
  registry: Registry
  /** Adds a gauge that is read when `/metrics` is asked for. */
  gauge(name: string, help: string, read: () => number): void
  /** Counts an attempt to give an agent a browser. */
  allocation<Result>(attempt: Promise<Result>): Promise<Result>
}

export function createMetrics(store: Store, openBrowsers: OpenBrowsers, relay: Relay): Metrics {
  const registry = new Registry()
  const named = (name: string, help: string) => ({ name: `tabyard_${name}`, help, registers: [registry] })
  const gauge: Metrics['gauge'] = (name, help, read) => {
    const metric: Gauge = new Gauge({ ...named(name, help), collect: () => metric.set(read()) })
  }
  gauge('clients', 'Connected clients.', () => store.state.clients.size)
  gauge('tabs', 'Open tabs.', () => store.state.tabs.size)
  gauge('sessions', 'Sessions, stopped ones too.', () => store.state.sessions.size)
  gauge('browsers', 'Running browsers.', () => store.state.browsers.size)
  gauge('resident_memory_bytes', "The host's resident memory.", () => process.memoryUsage.rss())

  const allocations = new Counter({
    ...named('allocations_total', 'Attempts to give an agent a browser.'),
    labelNames: ['outcome'],
  })
  for (const outcome of ['succeeded', 'failed']) allocations.inc({ outcome }, 0)
  const denied = new Counter(named('denied_commands_total', 'CDP commands that a rule refused.'))
  relay.on('denied', () => denied.inc())
  const orphans = new Counter(named('orphaned_mappings_total', 'Mappings to vanished targets that a sweep dropped.'))
  openBrowsers.on('orphans', (count) => orphans.inc(count))
  const delay = new Histogram({
    ...named('relay_delay_seconds', "From a command's arrival until it is passed on, for one command in 64."),
    buckets: [0.00001, 0.00003, 0.0001, 0.0003, 0.001, 0.01, 0.1],
  })
  relay.on('delay', (ms) => delay.observe(ms / 1000))
  const lifetime = new Histogram({
    ...named('tab_lifetime_seconds', 'How long closed tabs were open.'),
    buckets: [1, 10, 60, 600, 3600, 86_400],
  })
  store.react(({ tabs }) => {
    for (const { before, after } of tabs)
      if (before && !after) lifetime.observe(Math.max(0, Date.now() - before.openedAt) / 1000)
  })

  return {
    registry,
    gauge,
    allocation(attempt) {
      const count = (outcome: string) => (): void => allocations.inc({ outcome })
      attempt.then(count('succeeded'), count('failed'))
      return attempt
    },
  }
}
