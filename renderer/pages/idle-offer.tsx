import type { ReactNode } from 'react'
import { formatBytes } from '../../shared/amounts'
import type { Usage } from '../../shared/api'
import { SUGGESTED_PARK_MINUTES } from '../../shared/literals'
import type { SettingsView } from '../../shared/settings'
import { count } from '../../shared/words'
import { attempt } from '../actions/action'
import { Button } from '../controls/button'
import { request } from '../host/api'
import { useHost } from '../host/host-state'
import { refreshResources, useResource } from '../host/use-resource'

const park = (): void =>
  attempt(request('PATCH', '/api/settings', { parkAfterMinutes: SUGGESTED_PARK_MINUTES }).then(refreshResources))

/** Offers parking while that is off, beside what the idle sessions' own Chromes use now. */
export function IdleOffer({ usage }: { usage: Usage | undefined }): ReactNode {
  const { sessions, tabs } = useHost()
  const settings = useResource<SettingsView>('/api/settings').data?.settings
  const idle = sessions.filter(
    ({ mode, browser, leases }) =>
      mode === 'chrome' &&
      browser !== null &&
      leases.length > 0 &&
      leases.every(({ kind }) => kind === 'mcp') &&
      tabs.every((tab) => tab.browser !== browser || tab.status === 'idle'),
  )
  if (!usage || idle.length === 0 || settings?.parkAfterMinutes !== 0) return null
  const bytes = idle.reduce((sum, { browser }) => sum + (usage[browser ?? '']?.memoryBytes ?? 0), 0)

  return (
    <section className="card note idle-offer" aria-label="Save on idle sessions">
      <h3>Save on {count(idle.length, 'idle session')}</h3>
      <p className="row">
        <span className="grow">
          <strong>{formatBytes(bytes)} of memory now.</strong> A parked session's Chrome stops. Its tabs come back at
          the next call.
        </span>
        <Button onClick={park}>Park after {SUGGESTED_PARK_MINUTES} min</Button>
      </p>
    </section>
  )
}
