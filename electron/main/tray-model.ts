// What the tray shows for a state, as plain data.
import type { Snapshot, TabView } from '../../shared/api'
import type { Destination } from '../../shared/desktop'
import { route } from '../../shared/route'
import type { SessionView } from '../../shared/sessions'
import { headlineOf, type Wait } from '../../shared/waits'
import { fullNameIn, clip, costOfStopping, count, titleOf } from '../../shared/words'

const MAX_LISTED = 12

export interface Question {
  message: string
  detail: string
  verb: string
}

/** `fates` is the route that says what the action does to each tab, for the question to list. */
export type TrayAction =
  | { show: Destination | null }
  | { post: string; ask?: Question; fates?: string }
  | 'start-host'
  | 'set-up-agents'
  | 'quit'

/** An item with neither an action nor items is a heading. */
export type TrayItem = 'separator' | { label: string; action?: TrayAction; items?: TrayItem[] }

export interface TrayModel {
  icon: 'tray' | 'tray-badge' | 'tray-paused'
  summary: string
  /** Text beside the icon, on systems that show one. */
  title: string
  /** How many things wait for the person. */
  badge: number
  items: TrayItem[]
}

export const connectedAgents = (state: Snapshot): number => new Set(state.clients.map(({ owner }) => owner)).size

export function ownerName(state: Snapshot, id: string | null): string {
  return id === null ? 'An agent' : clip(fullNameIn(state.owners, id), 80)
}

export const destinationOf = ({ kind, tab }: Wait): Destination =>
  tab === null ? { page: kind === 'pairing' ? 'browsers' : 'tabs' } : { tab }

const section = (items: TrayItem[]): TrayItem[] => (items.length > 0 ? [...items, 'separator'] : [])

function takenOverItem(tab: TabView): TrayItem {
  return {
    label: `You have control of ${clip(titleOf(tab), 40)}`,
    items: [
      { label: 'Continue', action: { show: { tab: tab.id } } },
      { label: 'Hand back', action: { post: route`/api/tabs/${tab.id}/hand-back` } },
    ],
  }
}

function sessionItem(state: Snapshot, session: SessionView): TrayItem {
  const { key, status } = session
  const name = clip(session.name, 80)
  const paused = state.owners.some((owner) => owner.id === key && owner.paused)
  const headed = state.tabs.find(
    (tab) => tab.owner === key && state.browsers.some(({ id, headless }) => id === tab.browser && !headless),
  )
  const ask = { message: `Stop ${name}?`, detail: costOfStopping(session), verb: 'Stop session' }
  return {
    label: `${name}: ${paused ? 'paused' : status}, ${count(session.tabs, 'tab')}`,
    items: [
      { label: 'Show its tabs', action: { show: { owner: key } } },
      ...(headed ? [{ label: 'Show window', action: { post: route`/api/tabs/${headed.id}/show` } }] : []),
      {
        label: paused ? 'Resume' : 'Pause',
        action: { post: route`/api/owners/${key}/${paused ? 'resume' : 'pause'}` },
      },
      {
        label: 'Stop…',
        action: { post: route`/api/sessions/${key}/stop`, ask, fates: route`/api/owners/${key}/tab-fates?action=stop` },
      },
    ],
  }
}

function sessionItems(state: Snapshot): TrayItem[] {
  const listed = state.sessions.filter(({ status }) => status !== 'stopped').slice(0, MAX_LISTED)
  const items = listed.map((session) => sessionItem(state, session))
  if (listed.length === state.sessions.length) return items
  return [...items, { label: `All sessions (${state.sessions.length})…`, action: { show: { page: 'sessions' } } }]
}

export function trayModel(state: Snapshot | null, ownsHost: boolean): TrayModel {
  if (!state) {
    const summary = 'The host is not running'
    const items: TrayItem[] = [
      { label: summary },
      { label: 'Start the host', action: 'start-host' },
      { label: 'Quit', action: 'quit' },
    ]
    return { icon: 'tray', summary, title: '', badge: 0, items }
  }
  const waiting = state.waits.map((wait): TrayItem => {
    const name = ownerName(state, wait.owner)
    const label = `${wait.kind === 'help' ? `${name} asks` : headlineOf(wait, name)}: ${clip(wait.text, 48)}`
    return { label, action: { show: destinationOf(wait) } }
  })
  const takenOver = state.tabs.filter((tab) => tab.controlMode === 'person')
  const agents = connectedAgents(state)
  const summary = [
    count(agents, 'agent'),
    count(state.tabs.length, 'tab'),
    waiting.length > 0 && `${waiting.length} waiting for you`,
    takenOver.length > 0 && `you have ${count(takenOver.length, 'tab')}`,
    state.allPaused && 'all paused',
  ]
    .filter(Boolean)
    .join(', ')

  // A request that the person is already working on needs no more attention.
  const unattended = state.waits.some(({ tab }) => !takenOver.some(({ id }) => id === tab))
  return {
    icon: unattended ? 'tray-badge' : takenOver.length > 0 || state.allPaused ? 'tray-paused' : 'tray',
    summary,
    title: agents + state.tabs.length > 0 ? `${agents} · ${state.tabs.length}` : '',
    badge: waiting.length,
    items: [
      { label: summary },
      { label: 'Open Tabyard', action: { show: null } },
      'separator',
      ...section([...waiting.slice(0, MAX_LISTED), ...takenOver.slice(0, MAX_LISTED).map(takenOverItem)]),
      ...section(sessionItems(state)),
      state.allPaused
        ? { label: 'Resume all', action: { post: '/api/resume-all' } }
        : { label: 'Pause all', action: { post: '/api/pause-all' } },
      { label: 'Set up agents…', action: 'set-up-agents' },
      { label: 'Settings…', action: { show: { page: 'settings' } } },
      'separator',
      { label: ownsHost ? 'Quit Tabyard' : 'Quit (the host keeps running)', action: 'quit' },
    ],
  }
}

/** Null if a quit would cost nothing. `unsaved` says what cannot be written to disk. */
export function quitQuestion(agents: number, unsaved: string[]): Question | null {
  const cost = "Agents are disconnected and Tabyard's browsers close, so whatever is unsaved in their tabs is lost."
  if (unsaved.length > 0)
    return { message: 'Quit Tabyard without saving?', detail: [...unsaved, cost].join('\n\n'), verb: 'Quit anyway' }
  if (agents === 0) return null
  return {
    message: `Quit Tabyard while ${count(agents, 'agent')} ${agents === 1 ? 'is' : 'are'} connected?`,
    detail: `${cost} Sessions keep their logins and reopen their tabs next time.`,
    verb: 'Quit',
  }
}
