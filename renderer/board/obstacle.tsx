import { useState, type ReactNode } from 'react'
import type { Dialog, TabView } from '../../shared/api'
import { answerDialog, unblockAction } from '../actions/tab-actions'
import { ActionButton, Button } from '../controls/button'

interface ObstacleProps {
  tab: TabView
  /** On a tile, where it must not take the focus. */
  compact?: boolean
}

function PageDialog({ tab, dialog, compact }: ObstacleProps & { dialog: Dialog }): ReactNode {
  const [text, setText] = useState(dialog.defaultPrompt)
  const leaving = dialog.type === 'beforeunload'
  const focus = !compact && tab.controlMode === 'person'
  return (
    <form
      className="card"
      aria-label="The page's dialog"
      onSubmit={(event) => {
        event.preventDefault()
        answerDialog(tab, true, dialog.type === 'prompt' ? text : undefined)
      }}
    >
      {!compact && <strong>{leaving ? 'Leave this page?' : 'The page says'}</strong>}
      <p>{leaving ? 'Changes on the page may not be saved.' : dialog.message}</p>
      {dialog.type === 'prompt' && !tab.viewOnly && (
        <input
          aria-label="Your answer"
          autoFocus={focus}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      {!tab.viewOnly && (
        <div className="row">
          {!compact && !leaving && <ActionButton action={unblockAction(tab)} look="quiet" />}
          {dialog.type !== 'alert' && (
            <Button onClick={() => answerDialog(tab, false)}>{leaving ? 'Stay' : 'Cancel'}</Button>
          )}
          <Button type="submit" look="primary" autoFocus={focus && dialog.type !== 'prompt'}>
            {leaving ? 'Leave' : 'OK'}
          </Button>
        </div>
      )}
    </form>
  )
}

/** A card for a tab's dialog, crash or hang, with the buttons that end it. The screencast does not show these. */
export function Obstacle({ tab, compact }: ObstacleProps): ReactNode {
  if (!tab.dialog && tab.status !== 'crashed' && tab.status !== 'unresponsive') return null
  return (
    <div className="obstacle" data-compact={compact}>
      {tab.dialog ? (
        <PageDialog key={JSON.stringify(tab.dialog)} tab={tab} dialog={tab.dialog} compact={compact} />
      ) : (
        <div className="card">
          <p>{tab.status === 'crashed' ? 'This tab crashed.' : 'This tab does not respond.'}</p>
          <div className="row">
            <ActionButton action={unblockAction(tab)} />
          </div>
        </div>
      )}
    </div>
  )
}
