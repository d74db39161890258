import { Command, CornerDownRight, Plus } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import logo from '../../resources/icons/icon.svg'
import { count } from '../../shared/words'
import { useDropTarget } from '../board/use-drop-target'
import { Avatar, ownerStyle } from '../controls/avatar'
import { IconButton } from '../controls/button'
import { Keys } from '../controls/keys'
import { Status } from '../controls/status'
import { useHost } from '../host/host-state'
import { groupTabs, NO_FILTER, type Group } from '../model/groups'
import { openOverlay } from '../state/overlay'
import { openPage, setFilter, useView } from '../state/view'
import { PAGES } from './page-list'

function Agent({ group: { owner, tabs, activity } }: { group: Group }): ReactNode {
  const drop = useDropTarget(owner)
  const chosen = useView(
    ({ page, filter }) => page === 'tabs' && (owner ? filter.owner === owner.id : filter.show === 'unclaimed'),
  )
  const only = owner ? { owner: owner.id } : { show: 'unclaimed' as const }
  const name = owner?.name ?? 'Unclaimed'
  return (
    <li className={owner?.parent ? 'subagent' : undefined} style={ownerStyle(owner)} {...drop.attributes}>
      <button
        type="button"
        className="nav-item"
        title={name}
        aria-pressed={chosen}
        onClick={() => setFilter({ ...NO_FILTER, ...(chosen ? {} : only) })}
      >
        {owner?.parent ? <CornerDownRight /> : <Avatar owner={owner} />}
        <span className="grow agent-name">
          {name.split(/(?<=[/:@_])/).map((part, index) => (
            <Fragment key={index}>
              {part}
              <wbr />
            </Fragment>
          ))}
        </span>
        {owner && <Status activity={activity} iconOnly />}
        <span className="tally" aria-hidden>
          {tabs.length}
        </span>
        <span className="unseen">{count(tabs.length, 'tab')}</span>
      </button>
    </li>
  )
}

const NOBODY: Group = { owner: null, session: null, activity: 'idle', paused: false, tabs: [] }

export function Sidebar(): ReactNode {
  const state = useHost()
  const current = useView(({ page }) => (page === 'replay' ? 'timeline' : page))
  const groups = groupTabs(state)
  const tallies = { tabs: state.tabs.length, sessions: state.sessions.length, browsers: state.browsers.length }
  const asking = state.waits.length > 0

  return (
    <aside className="sidebar" aria-label="Sidebar">
      <div className="row brand">
        <img src={logo} alt="" width={24} height={24} />
        <span>Tabyard</span>
      </div>
      <nav aria-label="Pages">
        {PAGES.map(({ page, label, icon: Icon }) => (
          <button
            key={page}
            type="button"
            className="nav-item"
            title={label}
            aria-current={page === current ? 'page' : undefined}
            onClick={() => openPage(page)}
          >
            <Icon />
            <span className="grow">{label}</span>
            {page === 'tabs' && asking && <Status activity="waiting" iconOnly />}
            <span className="tally">{tallies[page as keyof typeof tallies] || ''}</span>
          </button>
        ))}
      </nav>
      <div className="row agents-head">
        <span className="grow">Agents</span>
        <IconButton icon={Plus} label="Connect an agent" onClick={() => openOverlay({ type: 'connect' })} />
      </div>
      <ul className="agents" aria-label="Agents">
        {groups.map((group) => (
          <Agent key={group.owner?.id ?? ''} group={group} />
        ))}
        {groups.at(-1)?.owner && <Agent group={NOBODY} />}
        {groups.length === 0 && <li className="hint agents-none">None connected</li>}
      </ul>
      <button type="button" className="nav-item" title="Commands" onClick={() => openOverlay({ type: 'palette' })}>
        <Command />
        <span className="grow">Commands</span>
        <Keys keys="Mod K" decorative />
      </button>
    </aside>
  )
}
