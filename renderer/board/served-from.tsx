import { GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TabView } from '../../shared/api'
import type { SettingsView } from '../../shared/settings'
import { attempt } from '../actions/action'
import { Button } from '../controls/button'
import { request } from '../host/api'
import { useResource } from '../host/use-resource'
import { toast } from '../state/toasts'

/** Marks a page that comes from another worktree's server, and offers to give each worktree its own. */
export function ServedFrom({ url, from }: { url: string; from: NonNullable<TabView['servedFrom']> }): ReactNode {
  const ownPorts = useResource<SettingsView>('/api/settings', 60_000).data?.settings.ownPorts
  const address = URL.canParse(url) ? new URL(url) : undefined
  const port = Number(address?.port || (address?.protocol === 'https:' ? 443 : 80))
  const add = async (): Promise<unknown> => {
    const { settings } = await request<SettingsView>('GET', '/api/settings')
    return request('PATCH', '/api/settings', { ownPorts: [...new Set([...settings.ownPorts, port])] })
  }
  const done = (): void =>
    toast({ text: `Port ${port} is now each worktree's own. A browser that needs it restarts once it is idle.` })
  return (
    <div className="row served-from" data-activity="waiting">
      <GitBranch />
      <span className="grow truncate" title={`This page is from the server of another worktree, ${from.worktree}`}>
        Served from <strong>{from.branch}</strong>
      </span>
      {ownPorts?.includes(port) === false && (
        <Button
          title={`In each agent's browser, localhost:${port} then reaches the server of its own worktree`}
          onClick={() => attempt(add(), done)}
        >
          Use own server
        </Button>
      )}
    </div>
  )
}
