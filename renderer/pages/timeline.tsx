import { History } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { colorOf } from '../../shared/colors'
import { sessionOf } from '../../shared/names'
import { route } from '../../shared/route'
import type { TimelineEntry, TimelineRow } from '../../shared/watch'
import { clip, titleOf } from '../../shared/words'
import { replayAction } from '../actions/review-actions'
import { OwnerName } from '../controls/avatar'
import { ActionButton, Button } from '../controls/button'
import { Checkbox, SearchBox } from '../controls/fields'
import { Empty, Page } from '../controls/page'
import { Problem } from '../controls/problem'
import { TimelineList } from '../controls/timeline-list'
import { useHost } from '../host/host-state'
import { useResource } from '../host/use-resource'
import { ownerChoices } from '../model/groups'
import { openPage, useView, viewTab } from '../state/view'

const PAGE_SIZE = 300

/** Whose entry it is, and on which tab. */
function Source({ owner, ownerName, tab, title }: TimelineEntry): ReactNode {
  const known = useHost(({ owners }) => owners.find(({ id }) => id === sessionOf(owner ?? '')))
  const name = useHost(({ tabs }) => {
    const open = title === undefined && tabs.find(({ id }) => id === tab)
    return open ? clip(titleOf(open), 80) : (title ?? 'A closed tab')
  })
  return (
    <span className="row timeline-source">
      {owner === null ? (
        <span />
      ) : (
        <OwnerName owner={{ name: ownerName ?? owner, color: known?.color ?? colorOf(sessionOf(owner)) }} />
      )}
      {tab === null ? (
        <span />
      ) : (
        <button type="button" className="truncate" title={`Open ${name}`} onClick={() => viewTab(tab)}>
          {name}
        </button>
      )}
    </span>
  )
}

export function Timeline(): ReactNode {
  const subject = useView((view) => view.subject)
  const owners = useHost((state) => state.owners)
  const [search, setSearch] = useState('')
  const [errors, setErrors] = useState(false)
  const query = route`/api/timeline?owner=${subject ?? ''}&search=${search}&errors=${String(errors)}`
  // The cursors of the pages that the person has gone back through. A new query starts at the latest page again.
  const [paging, setPaging] = useState({ query, cursors: [] as string[] })
  if (paging.query !== query) setPaging({ query, cursors: [] })
  const { cursors } = paging
  const before = cursors.at(-1)
  // One entry more than is shown says whether there is an earlier page.
  const path = query + route`&limit=${PAGE_SIZE + 1}` + (before ? route`&before=${before}` : '')
  const { data, error } = useResource<TimelineRow[]>(path, before ? 60_000 : 2000)
  const entries = data?.slice(-PAGE_SIZE)
  const earlier = data && data.length > PAGE_SIZE ? entries?.[0]?.cursor : undefined
  const logged = new Map(useResource<[string, string][]>('/api/timeline/names', 10_000).data)
  const others = [subject, ...logged.keys(), ...(data ?? []).map(({ owner }) => owner)].filter((id) => id !== null)

  const turnTo = (next: string[]): void => {
    setPaging({ query, cursors: next })
    document.querySelector('.page-body')?.scrollTo(0, 0)
  }

  return (
    <Page
      title="Timeline"
      tools={
        <>
          <select
            aria-label="Agent"
            value={subject ?? ''}
            onChange={(event) => openPage('timeline', event.target.value || null)}
          >
            <option value="">All agents</option>
            {ownerChoices(owners, others, logged).map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
          <Checkbox label="Errors only" checked={errors} onChange={(event) => setErrors(event.target.checked)} />
          <span className="grow" />
          {subject !== null && <ActionButton action={replayAction(subject)} />}
          {before && <Button onClick={() => turnTo([])}>Latest</Button>}
          {before && <Button onClick={() => turnTo(cursors.slice(0, -1))}>Later</Button>}
          <SearchBox label="Search the timeline" value={search} onChange={setSearch} />
        </>
      }
    >
      <Problem text={error} />
      {entries?.length === 0 && (
        <Empty icon={History} title={search || errors ? 'Nothing matches' : 'Nothing has happened yet'}>
          <p>What agents do is kept here for a week. What they type is never kept, only its length.</p>
        </Empty>
      )}
      {entries && entries.length > 0 && (
        <div className="card timeline-page">
          <TimelineList entries={entries} source={(entry) => <Source {...entry} />} />
        </div>
      )}
      {earlier && (
        <p>
          <Button disabled={earlier === before} onClick={() => turnTo([...cursors, earlier])}>
            Show earlier
          </Button>
        </p>
      )}
    </Page>
  )
}
