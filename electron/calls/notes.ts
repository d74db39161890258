// Tells a session's agents what has happened to their tabs and their browser while they were not looking.
import { isLaunch, sessionOf } from '../../shared/names'
import { clip, count, titleOf } from '../../shared/words'
import type { Inbox } from '../relay/inbox'
import type { Relay } from '../relay/relay'
import { topicOf } from '../state/inbox'
import type { Placement, State, Tab } from '../state/model'
import { isOwner, tabsOf } from '../state/owners'
import { asSavedTab, isBlank } from '../state/saved-tabs'
import { leaseOfClient } from '../state/session-usage'
import type { Change, Store } from '../state/store'
import { diff } from '../state/tables'

/** Of the notes on why an agent's connection is a new one, only the latest holds. */
const CONNECTION = 'connection'
export const TAKE_OVER = 'take-over'
const URL_LENGTH = 200

/** For a new connection that no other note explains. */
export function noteReconnection(inbox: Inbox, owner: string): void {
  const note =
    'The connection to the browser was renewed, so element refs are gone, and your pages may have been closed or reloaded. List the tabs.'
  if (!inbox.hasTopic(owner, CONNECTION)) inbox.note(owner, note, CONNECTION)
}

export function noteDroppedSettings(inbox: Inbox, owner: string, names: string[]): void {
  const note = `What you had set or started ended with the earlier connection: ${names.join(', ')}. This call ran without it. Set again what you need.`
  if (names.length > 0) inbox.note(owner, note)
}

function restartNote({ restored, wasParked }: Placement, tabs: number, problems: string[]): string {
  const cause = wasParked ? 'The browser was stopped while idle. It was started again' : 'The browser was restarted'
  const effect =
    problems.length > 0
      ? `Not all of them came back as they were. ${problems.join(' ')} Scripts on the pages restarted and element refs are gone`
      : restored
        ? 'The pages were reloaded, with their scroll positions and form text. Scripts on the pages restarted and element refs are gone'
        : 'The pages were reloaded: scripts on the pages restarted, and typed input and element refs are gone'
  return `${cause} and your ${count(tabs, 'tab')} reopened. ${effect}, so take a new snapshot.`
}

const ownersIn = ({ subagents }: State, key: string): string[] => [
  key,
  ...[...subagents.keys()].filter((owner) => sessionOf(owner) === key),
]

function noteSessions(inbox: Inbox, { before, after }: Change): void {
  for (const { key, before: was, after: session } of diff(before.sessions, after.sessions)) {
    if (!session && [...before.leases.values()].some((lease) => lease.session === key && lease.kind === 'mcp')) {
      const note = 'A person deleted your session. Its tabs and logins are gone, and you go on in a new one.'
      for (const owner of ownersIn(before, key)) inbox.note(owner, note, CONNECTION)
    }
    const placement = session?.placement
    if (!placement || placement === was?.placement) continue
    const known = placement.id === was?.placement?.id ? was.placement.problems : undefined
    for (const owner of ownersIn(after, key)) {
      const { length } = tabsOf(after, owner)
      // A Chrome that quits closes its tabs one by one first, and those are back.
      const reopened = known ? [] : session.savedTabs.map(({ url }) => closedTopic(url))
      inbox.take(owner, (entry) => reopened.includes(topicOf(entry) ?? ''))
      const problems = placement.problems.filter((problem) => problem.owner === owner)
      const news = problems.filter((problem) => !known?.includes(problem))
      const note = restartNote(
        placement,
        length,
        problems.map(({ words }) => words),
      )
      // A page that fails late corrects the note on the restart, if that has not been given yet.
      if (known && !inbox.hasTopic(owner, CONNECTION)) for (const { words } of news) inbox.note(owner, words)
      else if (news.length > 0 || (!known && placement.reopened > 0 && length > 0)) inbox.note(owner, note, CONNECTION)
    }
  }
}

/** A script hears of a change of owner from CDP itself, so only sessions and their subagents are told. */
function noteMove(inbox: Inbox, state: State, before: Tab, after: Tab): void {
  const isTold = (owner: string | null): owner is string =>
    owner !== null && isOwner(state, owner) && state.sessions.has(sessionOf(owner))
  const tab = JSON.stringify(clip(titleOf(after), 80))
  const topic = `tab ${after.id}`
  if (isTold(after.owner) && after.selection === 'inherited') {
    const tabs = count(tabsOf(state, after.owner).filter(({ selection }) => selection === 'inherited').length, 'tab')
    return inbox.note(after.owner, `You now have ${tabs} from a subagent that ended. See browser_tabs.`, 'inherited')
  }
  if (isTold(before.owner)) {
    const fate = after.owner === null ? 'was taken from you by a person' : 'was handed to another agent'
    inbox.note(before.owner, `Your tab ${tab} ${fate}. It is no longer yours.`, topic)
  }
  if (isTold(after.owner) && (after.handoff || after.lastMove))
    inbox.note(after.owner, `The tab ${tab} was handed to you. See browser_tabs.`, topic)
}

const closedTopic = (url: string): string => `closed ${clip(url, URL_LENGTH)}`

/** `tools` are those that the tab's owner is running. They close tabs themselves, and a popup may close at a click. */
function noteClosing(inbox: Inbox, state: State, tab: Tab, tools: string[]): void {
  const { owner, url, opener, controlMode } = tab
  const key = sessionOf(owner ?? '')
  const hasAgent = [...state.leases.values()].some(({ session, kind }) => session === key && kind === 'mcp')
  const isRunning = state.sessions.get(key)?.phase === 'running' && state.browsers.has(tab.browser)
  const isOwnDoing = tools.some((tool) => opener !== null || /^browser_(tabs|close|run_code)/.test(tool))
  if (
    owner === null ||
    !hasAgent ||
    !isRunning ||
    isOwnDoing ||
    controlMode === 'person' ||
    isBlank(url) ||
    isLaunch(owner)
  )
    return
  const page = `${JSON.stringify(clip(titleOf(tab), 80))} at ${JSON.stringify(clip(url, URL_LENGTH))}`
  inbox.note(
    owner,
    `Your tab ${page} was closed, and not by you. A person may have closed it or its window.`,
    closedTopic(url),
  )
}

interface OpenCalls {
  /** The person has handed back an owner's tab on another page, or has closed it. */
  onPageChanged(owner: string): void
  runningTools(owner: string | null): string[]
}

export function followOwners(store: Store, relay: Relay, { onPageChanged, runningTools }: OpenCalls): void {
  const { inbox } = relay
  /** Where each taken-over tab was when the person got it. */
  const urlsByTakenTab = new Map<string, string>()
  /** Those whose tabs a kill has closed, until their next tool. */
  const killed = new Set<string>()

  function followTakeOver(state: State, { key, before, after }: Change['tabs'][number]): void {
    const url = urlsByTakenTab.get(key)
    if (after?.controlMode === 'person') return void urlsByTakenTab.set(key, url ?? asSavedTab(after).url)
    urlsByTakenTab.delete(key)
    // A tab that goes with its browser is still the person's when it reopens.
    if (url === undefined || !before?.owner || !state.browsers.has(before.browser)) return
    const isChanged = !after || asSavedTab(after).url !== url
    const change = isChanged ? 'went to another page' : 'may have changed the page'
    if (isChanged || !inbox.hasTopic(before.owner, TAKE_OVER))
      inbox.note(before.owner, `A person had your tab, and ${change}. Take a new snapshot before you act.`, TAKE_OVER)
    if (isChanged) onPageChanged(before.owner)
  }

  store.react((change) => {
    noteSessions(inbox, change)
    for (const tab of change.tabs) {
      if (tab.before && tab.after && tab.before.owner !== tab.after.owner)
        noteMove(inbox, change.after, tab.before, tab.after)
      if (tab.before && !tab.after && !killed.has(tab.before.owner ?? ''))
        noteClosing(inbox, change.after, tab.before, runningTools(tab.before.owner))
      followTakeOver(change.after, tab)
    }
  })
  relay.on('tool', (owner) => void killed.delete(owner))
  relay.on('killed', (owner, closeTabs, client) => {
    if (store.state.leases.get(leaseOfClient(client))?.kind !== 'mcp') return
    if (closeTabs) killed.add(owner)
    const what = `A person disconnected you in Tabyard${closeTabs ? ' and closed your tabs' : ''}`
    inbox.note(owner, `${what}, so element refs are gone. Make sure that they want you to go on.`, CONNECTION)
  })
}
