import { LayoutGrid, List, SearchX, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { pauseAllAction } from '../actions/owner-actions'
import { ownerName } from '../actions/tab-actions'
import { ActionButton, Button } from '../controls/button'
import { SearchBox } from '../controls/fields'
import { Empty, Page } from '../controls/page'
import { Segments } from '../controls/segments'
import { useHost } from '../host/host-state'
import { filterGroups, groupTabs, NO_FILTER, type Group, type Show } from '../model/groups'
import { usePreferences } from '../state/preferences'
import { setFilter, useView } from '../state/view'
import { Groups } from './groups'
import { HelpRequests } from './help-requests'
import { SinceLastLook } from './since-last-look'
import { Welcome } from './welcome'

const SHOWS: [Show, string][] = [
  ['all', 'All'],
  ['needs-you', 'Needs you'],
  ['working', 'Working'],
  ['idle', 'Idle'],
  ['unclaimed', 'Unclaimed'],
]

function Tools({ groups }: { groups: Group[] }): ReactNode {
  const filter = useView((view) => view.filter)
  const layout = usePreferences((preferences) => preferences.layout)
  const allPaused = useHost((state) => state.allPaused)
  const waiting = useHost((state) => state.waits.length)
  // The same count as the tray's and the title's. The filter also shows the tabs that are stuck, or that the person has.
  const total = (show: Show): number =>
    show === 'needs-you' ? waiting : filterGroups(groups, { ...filter, show }).flatMap(({ tabs }) => tabs).length
  return (
    <>
      <Segments
        label="Show"
        value={filter.show}
        onChange={(show) => setFilter({ show })}
        segments={SHOWS.map(([value, label]) => ({
          value,
          label: (
            <>
              {label}{' '}
              <span className="tally" data-urgent={value === 'needs-you' && total(value) > 0}>
                {total(value)}
              </span>
            </>
          ),
        }))}
      />
      <span className="grow" />
      <SearchBox label="Search tabs" value={filter.query} onChange={(query) => setFilter({ query })} />
      <Segments
        label="Layout"
        value={layout}
        onChange={(chosen) => usePreferences.setState({ layout: chosen })}
        segments={[
          { value: 'grid', name: 'Grid', label: <LayoutGrid /> },
          { value: 'list', name: 'List', label: <List /> },
        ]}
      />
      <ActionButton action={pauseAllAction(allPaused)} />
    </>
  )
}

export function Board(): ReactNode {
  const groups = groupTabs(useHost())
  const filter = useView((view) => view.filter)
  const shown = filterGroups(groups, filter)

  if (groups.length === 0) {
    return (
      <Page title="Tabs">
        <SinceLastLook />
        <Welcome />
      </Page>
    )
  }
  return (
    <Page title="Tabs" tools={<Tools groups={groups} />}>
      <HelpRequests />
      <SinceLastLook />
      {filter.owner !== null && (
        <p className="row muted">
          Only the tabs of {ownerName(filter.owner)}
          <Button icon={X} onClick={() => setFilter({ owner: null })}>
            Show everyone
          </Button>
        </p>
      )}
      {shown.length > 0 ? (
        <Groups groups={shown} />
      ) : (
        <Empty icon={SearchX} title="No tab matches">
          <p>Search looks at titles, addresses, agents, projects and branches.</p>
          <Button onClick={() => setFilter(NO_FILTER)}>Show all tabs</Button>
        </Empty>
      )}
    </Page>
  )
}
