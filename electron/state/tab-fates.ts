// What a kill or a stop would do to each tab. The tests run the real actions, and check that they agree with this.
import { isWithin, sessionOf } from '../../shared/names'
import type { TabFate } from '../../shared/previews'
import { clip, count, titleOf } from '../../shared/words'
import type { Placement, State, Tab } from './model'
import { isPersonal } from './owners'
import { canReopen, endsWithLaunch, SAVED_URL_LENGTH, tabsOfPlacement } from './saved-tabs'
import { hasOwnChrome, isInPersonsChrome } from './session-kind'
import { isDeletedOnStop, hostOf } from './session-usage'

type Fate = [TabFate['fate'], words: string]

const IN_MADE_CONTEXT: Fate = ['closed', 'Closes for good, because it is in a context that the agent made']
const PERSONAL: Fate = ['kept', 'Stays open, because you opened it in your own browser']

/** Whether the tab closes with its context. One that another owner has had, or that the person has now, outlasts it. */
export function endsWithContext(tab: Tab, contextOwner: string): boolean {
  const owners = [tab.owner ?? contextOwner, ...tab.pastOwners]
  return tab.controlMode === 'agent' && owners.every((owner) => owner === contextOwner)
}

/** The fate of a tab in a context that one of these clients made. Undefined for any other tab, and for one that outlasts it. */
function fateInMadeContext(state: State, tab: Tab, clients: string[]): Fate | undefined {
  const context = state.contexts.get(tab.context)
  if (!context?.maker || !clients.includes(context.maker)) return undefined
  if (endsWithContext(tab, context.owner)) return IN_MADE_CONTEXT
  if (!endsWithContext({ ...tab, controlMode: 'agent' }, context.owner)) return undefined
  return ['kept', 'Stays open while you have control, and closes when you hand it back']
}

function listFates(state: State, fateOf: (tab: Tab) => Fate | undefined): TabFate[] {
  return [...state.tabs.values()].flatMap((tab) => {
    const [fate, words = ''] = fateOf(tab) ?? []
    return fate ? [{ tab: tab.id, title: titleOf(tab).slice(0, 200), fate, words }] : []
  })
}

export function clientsOf(state: State, owner: string): string[] {
  return [...state.clients.values()].filter((client) => isWithin(client.owner, owner)).map(({ id }) => id)
}

/** `clients` are those of the owner's that are disconnected. */
export function fatesOnKill(state: State, owner: string, clients: string[], closeTabs: boolean): TabFate[] {
  return listFates(state, (tab) => {
    const inContext = fateInMadeContext(state, tab, clients)
    if (inContext || !isWithin(tab.owner, owner)) return inContext
    if (tab.viewOnly) return ['closed', 'Closes with its browser']
    // A kill closes the tabs of the owners that it disconnects, and a subagent may have no connection.
    const isConnected = clients.some((id) => state.clients.get(id)?.owner === tab.owner)
    if (!closeTabs || !isConnected)
      return ['kept', state.clients.has(owner) ? 'Stays open, unclaimed' : 'Stays open in its session']
    if (tab.controlMode === 'person') return ['kept', 'Stays open, because you have control of it']
    return isPersonal(state, tab) ? PERSONAL : ['closed', 'Closes']
  })
}

export function fatesOnStop(state: State, key: string): TabFate[] {
  const placement = state.sessions.get(key)?.placement
  const inPlacement = new Set(placement ? tabsOfPlacement(state, key, placement) : [])
  const clients = clientsOf(state, key)
  const nameOf = (owner: string): string => state.sessions.get(sessionOf(owner))?.name ?? owner
  return listFates(state, (tab): Fate | undefined => {
    const host = hostOf(state, tab)
    const isInOwnChrome = host === key && !!placement && hasOwnChrome(placement)
    const otherOwner = tab.owner === null || isWithin(tab.owner, key) ? undefined : nameOf(tab.owner)
    if (!inPlacement.has(tab)) {
      const inContext = isInOwnChrome ? IN_MADE_CONTEXT : fateInMadeContext(state, tab, clients)
      if (inContext || !isWithin(tab.owner, key)) return inContext
      return ['kept', host === null ? 'Stays open, unclaimed' : `Goes back to ${nameOf(host)}`]
    }
    if (isPersonal(state, tab)) return PERSONAL
    if (otherOwner && !isInOwnChrome) return ['kept', `Stays open with ${otherOwner}`]
    if ((placement && isInPersonsChrome(placement)) || endsWithLaunch(tab)) return ['closed', 'Closes for good']
    if (isDeletedOnStop(state, key)) return ['closed', 'Closes for good, because the session is deleted']
    if (!canReopen(tab)) return ['closed', 'Closes for good, because its address cannot be saved']
    return ['saved', `Closes${otherOwner ? ` although ${otherOwner} has it` : ''}, and reopens at the next start`]
  })
}

/** The tabs that a stop cannot save, as warnings. */
export function lossesOnStop(state: State, key: string, placement: Placement): string[] {
  const unsavable = isInPersonsChrome(placement)
    ? []
    : tabsOfPlacement(state, key, placement).filter((tab) => !canReopen(tab))
  const inMadeContexts = fatesOnStop(state, key).filter(({ words }) => words === IN_MADE_CONTEXT[1])
  const warning = (titles: string[], why: string): string[] => {
    const quoted = titles.map((title) => JSON.stringify(clip(title, 60))).join(', ')
    return titles.length === 0 ? [] : [`${count(titles.length, 'tab')} will not reopen (${quoted}): ${why}.`]
  }
  return [
    ...warning(
      unsavable.map(titleOf),
      `an address over ${SAVED_URL_LENGTH >> 10} KB, or one that dies with its page (blob:), is not saved`,
    ),
    ...warning(
      inMadeContexts.map(({ title }) => title),
      'a context that the agent made is not saved',
    ),
  ]
}
