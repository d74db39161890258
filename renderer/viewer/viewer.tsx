import { BellRing, ChevronLeft, Hand, MonitorOff, PanelRight } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { TabView } from '../../shared/api'
import { helpRequestsOf } from '../../shared/help'
import { clip, titleOf } from '../../shared/words'
import { answerHelp } from '../actions/answer-actions'
import { startAction } from '../actions/session-actions'
import { answerDialog, controlAction, recordAction, windowAction } from '../actions/tab-actions'
import { ApprovalAnswer } from '../board/approval-card'
import { HelpAnswer } from '../board/help-answer'
import { LoginOffer } from '../board/login-offer'
import { TabMenus, type TabMenu } from '../board/tab-menus'
import { OwnerName, ownerStyle } from '../controls/avatar'
import { ActionButton, Button, IconButton } from '../controls/button'
import { Keys } from '../controls/keys'
import { Empty } from '../controls/page'
import { Status } from '../controls/status'
import { useHost } from '../host/host-state'
import { tabActivity } from '../model/activity'
import { jarLabel } from '../model/groups'
import { useShortcuts } from '../shell/use-shortcuts'
import { stopPointing, usePointing } from '../state/pointing'
import { usePreferences } from '../state/preferences'
import { viewTab } from '../state/view'
import { AddressBar } from './address-bar'
import { RelatedTabs, takenOverRoot, useFollowPopups } from './popups'
import { Stage } from './stage'
import { TabTimeline } from './tab-timeline'
import { TellBar } from './tell-bar'
import { useInput } from './use-input'

const close = (): void => viewTab(null)

function LiveTab({ tab }: { tab: TabView }): ReactNode {
  const state = useHost()
  const owner = state.owners.find(({ id }) => id === tab.owner)
  const isTakenOver = tab.controlMode === 'person'
  const input = useInput(tab.id, isTakenOver)
  const root = takenOverRoot(state.tabs, tab)
  const asking = tab.help ? tab : root
  const requests = helpRequestsOf(asking)
  const afterAnswer = requests.length === 1 ? close : undefined
  const finishHelp = requests[0] && answerHelp.bind(null, asking, requests[0].id, 'done', afterAnswer)
  const timeline = usePreferences((preferences) => preferences.timeline)
  const [menu, setMenu] = useState<TabMenu>(null)
  const sink = useRef<HTMLTextAreaElement>(null)
  const address = useRef<HTMLInputElement>(null)

  // A tile's other keys are off here: someone who types at the page before taking it over must not release it.
  useShortcuts(isTakenOver ? {} : { t: () => controlAction(tab)?.run() })

  const escape = (): void => {
    const isInDialog = isTakenOver || document.activeElement?.closest('.obstacle')
    if (tab.dialog && !tab.viewOnly && isInDialog) answerDialog(tab, false)
    else if (usePointing.getState().tab === tab.id) stopPointing()
    else if (input.prompt) input.cancelPrompt()
    else close()
  }
  useShortcuts({ Escape: escape }, { inFields: true })

  return (
    <>
      <header className="row viewer-head" style={ownerStyle(owner)}>
        <Button icon={ChevronLeft} look="quiet" onClick={close}>
          All tabs
        </Button>
        <OwnerName owner={owner} />
        <h1 className="truncate">{clip(titleOf(tab), 200)}</h1>
        <Status activity={tabActivity(tab, owner !== undefined && (owner.paused || state.allPaused))} />
        <span className="grow" />
        <ActionButton action={windowAction(tab)} look="quiet" />
        <ActionButton action={recordAction(tab)} look={tab.recording ? 'danger' : 'quiet'} />
        <TabMenus tab={tab} open={menu} setOpen={setMenu} keyless />
        <IconButton
          icon={PanelRight}
          label="Timeline"
          aria-pressed={timeline}
          onClick={() => usePreferences.setState({ timeline: !timeline })}
        />
        <ActionButton action={controlAction(root, tab.id)} look={isTakenOver && asking.help ? 'plain' : 'primary'} />
      </header>
      {requests.map(({ id, reason }) => (
        <div key={id} className="row banner" data-activity="waiting">
          <BellRing />
          <p className="grow help-reason">
            <strong>{owner?.name ?? 'The agent'} asks:</strong> {reason}
          </p>
          <HelpAnswer tab={asking} id={id} onAnswer={afterAnswer} />
        </div>
      ))}
      {state.approvals.map(
        (approval) =>
          approval.tab === tab.id && (
            <div key={approval.id} className="row banner" data-activity="waiting">
              <BellRing />
              <p className="grow help-reason">
                <strong>{owner?.name ?? 'The agent'} asks first:</strong> {approval.what}
              </p>
              <ApprovalAnswer approval={approval} />
            </div>
          ),
      )}
      <LoginOffer tab={tab} />
      <div className="viewer-body">
        <div className="viewer-page">
          <AddressBar url={tab.url} input={input} field={address} leave={() => sink.current?.focus()} />
          <RelatedTabs tab={tab} />
          <Stage tab={tab} input={input} sink={sink} address={address} />
          {owner?.takesTabs && <TellBar tab={tab} owner={owner} finishHelp={finishHelp} />}
          <p className="row viewer-foot hint">
            {isTakenOver && <Hand />}
            <span className="truncate">
              {isTakenOver &&
                (owner
                  ? `${owner.name} waits until you hand this tab back, and cannot see passwords or codes that you enter.`
                  : 'No agent can use this tab until you hand it back.')}
              {!isTakenOver &&
                (tab.viewOnly ? 'This tab can only be watched.' : 'Watching changes nothing for the agent.')}
            </span>
            {isTakenOver && <Keys keys="F6" />}
            {isTakenOver && 'leaves the page'}
            <span className="grow" />
            <span className="truncate">{jarLabel(state, tab)}</span>
          </p>
        </div>
        {timeline && <TabTimeline tab={tab.id} />}
      </div>
    </>
  )
}

/** One tab, filling the window. */
export function Viewer({ id }: { id: string }): ReactNode {
  const tab = useHost((state) => state.tabs.find((each) => each.id === id))
  const frame = useRef<HTMLElement>(null)
  useEffect(() => frame.current?.focus(), [])
  useShortcuts(tab ? {} : { Escape: close })
  useFollowPopups(id)
  // A tab gets a new id when its session starts again.
  const reopened = useHost(({ tabs }) => tabs.find(({ earlierId }) => earlierId === id)?.id)
  const keeper = useHost(({ sessions }) => sessions.find(({ parkedTabs }) => parkedTabs.some((each) => each.id === id)))
  useEffect(() => void (reopened && viewTab(reopened)), [reopened])

  return (
    <main ref={frame} className="viewer" aria-label="Live view" tabIndex={-1}>
      {tab ? (
        <LiveTab tab={tab} />
      ) : (
        <div className="viewer-body">
          <Empty icon={MonitorOff} title={keeper ? 'This tab is saved' : 'This tab is gone'}>
            <p>
              {keeper
                ? `It comes back here when ${keeper.name} starts again.`
                : 'It was closed, or its browser stopped. Its timeline is kept.'}
            </p>
            {keeper && <ActionButton action={startAction(keeper)} look="primary" />}
            <Button onClick={close}>All tabs</Button>
          </Empty>
          <TabTimeline tab={id} />
        </div>
      )}
    </main>
  )
}
