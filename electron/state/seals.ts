// Which tabs are sealed: what passes through them is the person's, and is kept from agents.
import type { State, Tab } from './model'

/** The tab and the tabs that opened it, as far as they have its owner. */
function withOpeners({ tabs }: Pick<State, 'tabs'>, tab: Tab): Tab[] {
  const opener = tabs.get(tab.opener ?? '')
  return opener?.owner === tab.owner ? [tab, ...withOpeners({ tabs }, opener)] : [tab]
}

/** The tabs that the person has or is asked to help on, with their popups and their openers: a sign-in passes between those. */
export function sealedTabs(state: Pick<State, 'tabs'>): Set<string> {
  const tabs = [...state.tabs.values()]
  const held = tabs.filter(({ controlMode, help }) => controlMode === 'person' || help !== null)
  if (held.length === 0) return new Set()
  const popups = tabs.filter((tab) => withOpeners(state, tab).some((each) => held.includes(each)))
  return new Set([...popups, ...held.flatMap((tab) => withOpeners(state, tab))].map(({ id }) => id))
}
