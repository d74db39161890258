// The state as the control API shows it.
import { DEFAULT_CONTEXT, type OwnerView, type Snapshot, type TabStatus, type TabView } from '../../shared/api'
import { colorOf } from '../../shared/colors'
import { sessionOf } from '../../shared/names'
import type { SessionView } from '../../shared/sessions'
import { activityOf } from './activity'
import { ownerColor } from './colors'
import { messageViews } from './inbox'
import type { State, Tab } from './model'
import { shortNameOf } from './owner-names'
import { isPaused } from './owners'
import { pairingViews } from './pairings'
import { remoteViews } from './remotes'
import { sessionViews } from './sessions'
import { approvalsIn, isAskingOn } from './waits'

function statusOf(state: State, tab: Tab, working: boolean): TabStatus {
  if (tab.health === 'crashed') return 'crashed'
  if (isAskingOn(state, tab.id)) return 'waiting'
  if (tab.dialog) return 'dialog'
  if (tab.health === 'unresponsive') return 'unresponsive'
  return working ? 'working' : 'idle'
}

function tabView(state: State, tab: Tab): TabView {
  const { pastOwners, barred, selection, health, loadingUrl, lastMove: move, ...facts } = tab
  const { working, lastAction, recording, rest } = activityOf(state, tab.id)
  const lastMove = move && !move.isUndone ? { id: move.id, from: move.from } : null
  return {
    ...facts,
    lastMove,
    status: statusOf(state, tab, working),
    lastAction,
    recording,
    resting: rest === 'hidden',
  }
}

function ownerViews(state: State, sessions: SessionView[]): OwnerView[] {
  const jars = new Map(
    [...state.contexts.values()].filter(({ kind }) => kind === 'jar').map((jar) => [jar.owner, jar.id]),
  )
  const plain = [...state.clients.values()].filter((client) => client.id === client.owner)
  return [
    ...sessions.flatMap(({ key, name, color, browser }) => {
      const place = {
        color,
        takesTabs: true,
        browser,
        context: jars.get(key) ?? DEFAULT_CONTEXT,
      }
      const subagents = [...state.subagents.values()].filter(({ owner }) => sessionOf(owner) === key)
      return [
        { id: key, name, kind: 'session' as const, ...place },
        ...subagents.map(({ owner }) => ({
          id: owner,
          name: shortNameOf(state, owner),
          kind: 'subagent' as const,
          parent: key,
          ...place,
        })),
      ]
    }),
    ...plain.map(({ id, protocol, browser, context }) => ({
      id,
      name: id,
      kind: 'client' as const,
      color: colorOf(id),
      takesTabs: protocol === 'cdp',
      browser,
      context,
    })),
  ].map((owner) => ({ ...owner, paused: isPaused(state, owner.id) }))
}

export function snapshot(state: State): Snapshot {
  const sessions = sessionViews(state)
  return {
    browsers: [...state.browsers.values()].map(({ personal, ...browser }) =>
      browser.kind === 'session' && browser.owner !== null
        ? { ...browser, name: shortNameOf(state, browser.owner) }
        : browser,
    ),
    clients: [...state.clients.values()].map(({ context, ...client }) => ({
      ...client,
      color: ownerColor(state, client.owner),
    })),
    owners: ownerViews(state, sessions),
    contexts: [...state.contexts.values()].map(({ maker, abandoned, ...context }) => context),
    tabs: [...state.tabs.values()].map((tab) => tabView(state, tab)),
    sessions,
    extensions: pairingViews(state),
    remotes: remoteViews(state),
    notices: [...state.notices],
    approvals: approvalsIn(state),
    waits: [...state.waits.values()].map(({ help, approval, ...wait }) => wait),
    messages: messageViews(state),
    allPaused: state.allPaused,
  }
}
