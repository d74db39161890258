import { CircleDot, Eye } from 'lucide-react'
import { memo, useRef, useState, type DragEvent, type KeyboardEvent, type ReactNode } from 'react'
import type { OwnerView, TabView } from '../../shared/api'
import { clip, titleOf } from '../../shared/words'
import { closeAction, controlAction, releaseAction, tabActions } from '../actions/tab-actions'
import { Avatar, ownerStyle } from '../controls/avatar'
import { ActionButton } from '../controls/button'
import { Ago, Status } from '../controls/status'
import { tabActivity } from '../model/activity'
import { shortUrl, withoutSchemes } from '../model/format'
import { useView, viewTab } from '../state/view'
import { LivePicture } from '../stream/live-picture'
import { Delivery } from './delivery'
import { Obstacle } from './obstacle'
import { ServedFrom } from './served-from'
import { TabMenus, type TabMenu } from './tab-menus'
import { DRAG_TYPE } from './use-drop-target'

interface TileProps {
  tab: TabView
  owner: OwnerView | null
  paused: boolean
}

/** One tab. The same markup is a card in the grid and a row in the list. */
export const Tile = memo(function Tile({ tab, owner, paused }: TileProps): ReactNode {
  const [menu, setMenu] = useState<TabMenu>(null)
  const opener = useRef<HTMLButtonElement>(null)
  const dragged = useView((view) => view.dragging === tab.id)
  const activity = tabActivity(tab, paused)
  const title = clip(titleOf(tab), 200)

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return
    const key = event.key === 'Backspace' ? 'Delete' : event.key
    const action = tabActions(tab).find((each) => each.key === key)
    if (action) action.run()
    else if (key === 'h' && !tab.viewOnly) setMenu('handoff')
    else if (key === 'm') setMenu('more')
    else return
    event.preventDefault()
  }

  const onDragStart = (event: DragEvent): void => {
    event.dataTransfer.setData(DRAG_TYPE, tab.id)
    event.dataTransfer.effectAllowed = 'move'
    useView.setState({ dragging: tab.id })
  }

  return (
    <article
      className="tile"
      aria-label={title}
      style={ownerStyle(owner)}
      data-tab={tab.id}
      data-activity={activity}
      data-dragged={dragged}
      draggable={!tab.viewOnly}
      onDragStart={onDragStart}
      onContextMenu={(event) => {
        event.preventDefault()
        setMenu('more')
      }}
    >
      <button
        ref={opener}
        type="button"
        className="tile-open"
        aria-label={`Open ${title}`}
        onClick={() => viewTab(tab.id)}
        onKeyDown={onKeyDown}
      />
      <div className="tile-picture">
        <LivePicture tab={tab.id} />
        <Delivery tab={tab} />
        <div className="row tile-quick">
          <ActionButton action={controlAction(tab)} tabIndex={-1} />
          <span className="grow" />
          <ActionButton action={releaseAction(tab)} tabIndex={-1} />
          <ActionButton action={closeAction(tab)} iconFor={`“${title}”`} tabIndex={-1} />
        </div>
      </div>
      <Obstacle tab={tab} compact />
      <div className="row tile-name">
        <Avatar owner={owner} />
        <div className="grow">
          <h3 className="truncate">{title}</h3>
          <p className="truncate hint">{shortUrl(tab.url)}</p>
          <span className="unseen">{owner ? `Owned by ${owner.name}` : 'Unclaimed'}</span>
        </div>
      </div>
      <div className="row tile-menus">
        <TabMenus tab={tab} open={menu} setOpen={setMenu} returnFocus={() => opener.current?.focus()} />
      </div>
      <div className="row tile-status">
        <Status activity={activity} />
        {tab.recording && (
          <span className="status pill" data-activity="crashed">
            <CircleDot />
            Rec
          </span>
        )}
        {tab.viewOnly && <Eye role="img" aria-label="View only" className="muted" />}
        <span className="grow truncate hint">{withoutSchemes(tab.lastAction?.text ?? '')}</span>
        <span className="hint">{tab.lastAction && <Ago at={tab.lastAction.at} />}</span>
      </div>
      {tab.servedFrom && <ServedFrom url={tab.url} from={tab.servedFrom} />}
    </article>
  )
})
