import { Cookie, CornerDownRight, TriangleAlert } from 'lucide-react'
import type { CSSProperties, ReactNode } from 'react'
import { isLaunch } from '../../shared/names'
import { available } from '../actions/action'
import { killAction, pauseAction } from '../actions/owner-actions'
import { Avatar, ownerStyle } from '../controls/avatar'
import { ActionButton } from '../controls/button'
import { Status } from '../controls/status'
import { useHost } from '../host/host-state'
import { isIdle } from '../model/activity'
import { bringsLogins, cellsOf, type Group, type Jar } from '../model/groups'
import { OwnerMenu } from './owner-menu'
import { ParkedTile } from './parked-tile'
import { Project } from './project'
import { SessionPort } from './session-port'
import { Tile } from './tile'
import { useDropTarget } from './use-drop-target'

interface OwnerGroupProps {
  group: Group
  jars: Jar[]
  columns: number
}

/** The line above a jar's tiles. In a session's own jar, its project says more than the browser's name. */
function Place({ group: { owner, session }, jar }: { group: Group; jar?: Jar }): ReactNode {
  const foreign = owner !== null && jar?.tabs.some((tab) => bringsLogins(tab, owner))
  const parent = useHost((state) => state.owners.find(({ id }) => id === owner?.parent)?.name)
  if (parent !== undefined && !foreign) {
    return (
      <p className="row place hint">
        <span className="truncate">
          {isLaunch(owner?.id ?? '') ? 'Launched in' : 'Subagent of'} {parent}
        </span>
      </p>
    )
  }
  if (session?.project && !foreign) {
    return (
      <p className="place">
        <Project session={session} />
      </p>
    )
  }
  return (
    <p className="row place hint">
      {jar && <Cookie />}
      <span className="truncate">{jar?.label}</span>
    </p>
  )
}

export function OwnerGroup({ group, jars, columns }: OwnerGroupProps): ReactNode {
  const { owner, session, tabs, paused, activity } = group
  const isEmpty = tabs.length === 0 && !session?.parkedTabs.length
  const byBarePort = useHost(({ clients }) => clients.some(({ id, byBarePort }) => byBarePort && id === owner?.id))
  const drop = useDropTarget(owner)
  // A group is as wide as its tabs, so that ten agents with one tab each fit on one screen.
  const span = (amount: number): CSSProperties => ({ gridColumn: `span ${Math.max(1, Math.min(amount, columns))}` })
  const name = owner?.name ?? 'Unclaimed'

  return (
    <section
      className={owner?.parent ? 'group subagent' : 'group'}
      aria-label={name}
      style={{ ...ownerStyle(owner), ...span(cellsOf(group)) }}
      {...drop.attributes}
    >
      <header className="row group-head">
        <h2 className="row group-name" title={owner ? [...new Set([name, owner.id])].join('\n') : undefined}>
          {!owner && <Avatar owner={null} />}
          {owner?.parent && <CornerDownRight />}
          <span className="truncate">{name}</span>
        </h2>
        {owner && !isIdle(activity) && <Status activity={activity} iconOnly />}
        <span className="grow" />
        {group.session && !owner?.parent && <SessionPort session={group.session} />}
        {owner && (
          <span className="row group-buttons">
            {available(pauseAction(owner), killAction(owner)).map((action, index) => (
              <ActionButton
                key={index}
                action={action}
                look="quiet"
                aria-label={`${action.label} ${name}`}
                title={`${action.label} ${name}`}
              />
            ))}
            <OwnerMenu owner={owner} />
          </span>
        )}
      </header>
      {byBarePort && (
        <p className="bare-port hint">
          <TriangleAlert data-activity="waiting" />
          <span>
            Came by the main port, so it is in no session. For a session's logins, use{' '}
            <code>tabyard cdp &lt;key&gt; --port</code> or <code>tabyard run</code>.
          </span>
        </p>
      )}
      {jars.map((jar) => (
        <div key={jar.id} className="jar" role="group" aria-label={jar.label} style={span(jar.tabs.length)}>
          <Place group={group} jar={jar} />
          {jar.tabs.map((tab) => (
            <Tile key={tab.id} tab={tab} owner={owner} paused={paused} />
          ))}
        </div>
      ))}
      {session && session.parkedTabs.length > 0 && (
        <div className="jar" role="group" aria-label="Parked tabs" style={span(session.parkedTabs.length)}>
          <Place group={group} />
          {session.parkedTabs.map((tab, index) => (
            <ParkedTile key={index} session={session} tab={tab} index={index} />
          ))}
        </div>
      )}
      {isEmpty && <Place group={group} />}
      {isEmpty && (
        <p className="group-empty hint">{owner?.takesTabs ? 'No tabs yet. Drop one here.' : 'No tabs to show.'}</p>
      )}
      {drop.effect && (
        <div className="drop-effect" aria-hidden>
          <span>{drop.effect}</span>
        </div>
      )}
    </section>
  )
}
