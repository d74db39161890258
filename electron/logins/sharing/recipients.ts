// Who gets a shared login.
import { DEFAULT_CONTEXT } from '../../../shared/api'
import { helpRequestsOf } from '../../../shared/help'
import { sessionOf } from '../../../shared/names'
import { Refusal } from '../../../shared/refusal'
import type { SharePlan } from '../../../shared/share-login'
import { SHARED } from '../../browsers/chrome/shared'
import type { Session, State, Tab } from '../../state/model'
import { isInPersonsChrome, remoteOf, usesSharedJar } from '../../state/session-kind'
import { isOriginOfSites, webOriginOf } from '../sites'

type Recipient = SharePlan['sessions'][number]

const isInSharedJar = ({ browser, context }: Tab): boolean => browser === SHARED && context === DEFAULT_CONTEXT

function usesJarOf(session: Session, tab: Tab): boolean {
  const { placement } = session
  return placement
    ? placement.browser === tab.browser && placement.context === tab.context
    : usesSharedJar(session) && isInSharedJar(tab)
}

/** The session whose logins the tab has. After a handoff that is not its owner. */
export function sourceSession(state: State, tab: Tab): Session | undefined {
  const users = [...state.sessions.values()].filter((session) => usesJarOf(session, tab))
  return users.find(({ key }) => key === sessionOf(tab.owner ?? '')) ?? (isInSharedJar(tab) ? undefined : users[0])
}

/** Why a session gets a login only when it is named. */
function cautionFor(session: Session): string | null {
  if (usesSharedJar(session)) return 'uses the shared jar, with every plain client'
  if (session.madeWithAgentToken) return 'belongs to a container or another machine'
  if (remoteOf(session)) return 'runs on a remote browser'
  return session.fresh ? 'was started with --fresh' : null
}

/** Everyone who could get the tab's login. */
export function recipientsFor(state: State, tab: Tab): Recipient[] {
  const template = sourceSession(state, tab)?.template
  const sessions = [...state.sessions.values()]
    .filter((session) => !isInPersonsChrome(session) && session.goal !== 'deleted' && !usesJarOf(session, tab))
    .map((session) => {
      const caution = cautionFor(session)
      const isDefault = !!template && session.template === template && caution === null
      return { key: session.key, name: session.name, isDefault, caution }
    })
  if (isInSharedJar(tab) || state.sessions.has(SHARED)) return sessions
  return [...sessions, { key: SHARED, name: 'The shared jar', isDefault: false, caution: 'every plain client uses it' }]
}

/** The keys among `named` that lack the login. Refuses one that cannot take it. */
export function checkedRecipients(state: State, tab: Tab, named: string[]): string[] {
  for (const key of named) {
    const session = state.sessions.get(key)
    if (!session && key !== SHARED)
      throw new Refusal('not-found', `There is no session ${JSON.stringify(key)}. \`tabyard ls\` lists them.`)
    if (session && isInPersonsChrome(session))
      throw new Refusal('conflict', `${key} runs in your own Chrome, whose logins Tabyard does not change.`)
  }
  const possible = new Set(recipientsFor(state, tab).map(({ key }) => key))
  return [...new Set(named)].filter((key) => possible.has(key))
}

/** The other tabs on these sites whose agents wait for help, each with the recipients that would sign it in. */
export function waitingOn(state: State, source: Tab, sites: string[] | null): SharePlan['waiting'] {
  return [...state.tabs.values()].flatMap((tab) => {
    const origin = webOriginOf(tab.url)
    const hostname = origin && new URL(origin).hostname
    if (tab.id === source.id || tab.controlMode === 'person' || !origin || !hostname || !isOriginOfSites(origin, sites))
      return []
    const keys = [...state.sessions.values()].filter((session) => usesJarOf(session, tab)).map(({ key }) => key)
    const hasLogin = tab.browser === source.browser && tab.context === source.context
    const needs = hasLogin ? null : [...keys, ...(isInSharedJar(tab) ? [SHARED] : [])]
    return helpRequestsOf(tab).map(({ id, reason }) => ({ id, reason, tab: tab.id, owner: tab.owner, hostname, needs }))
  })
}
