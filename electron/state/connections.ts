// Transitions for browsers, clients and contexts coming and going, and for pausing owners.
import type { Notice } from '../../shared/api'
import { isWithin, sessionOf } from '../../shared/names'
import {
  withParts,
  type BrowserRecord,
  type ClientRecord,
  type ContextRecord,
  type State,
  type Transitions,
} from './model'
import { remoteTakeOvers, withoutGoneOwners } from './owners'
import { withoutPlacementsIn } from './session-life'
import { withoutUnusedSubagents } from './subagents'
import { drop, patch, put, revise } from './tables'

const NOTICES_KEPT = 20

function withoutClients(state: State, isGone: (client: ClientRecord) => boolean): State {
  const clients = revise(state.clients, (client) => (isGone(client) ? null : client))
  const contexts = revise(state.contexts, (context) =>
    context.maker === null || clients.has(context.maker) ? context : { ...context, maker: null, abandoned: true },
  )
  const next = withoutUnusedSubagents(withParts(state, { clients, contexts }))
  return withParts(next, { tabs: withoutGoneOwners(next) })
}

/** The subagents, with no exception from their session's pause for those within this owner, or for any. */
function noLongerResumed({ subagents }: State, owner: string | undefined): State['subagents'] {
  return revise(subagents, (subagent) =>
    subagent.isResumed && isWithin(subagent.owner, owner ?? subagent.owner)
      ? { ...subagent, isResumed: undefined }
      : subagent,
  )
}

export const connectionTransitions = {
  'browser-started': (state, { browser }: { browser: BrowserRecord }) =>
    withParts(state, { browsers: put(state.browsers, browser.id, browser) }),

  'browser-gone': (state, { browser }: { browser: string }) => {
    const elsewhere = <Row extends { browser: string }>(row: Row): Row | null => (row.browser === browser ? null : row)
    const next = withParts(state, {
      browsers: drop(state.browsers, browser),
      tabs: revise(state.tabs, elsewhere),
      contexts: revise(state.contexts, elsewhere),
      sessions: withoutPlacementsIn(state, browser),
      absentTakeOvers: remoteTakeOvers(state, browser),
    })
    return withoutClients(next, (client) => client.browser === browser)
  },

  'client-connected': (state, { client }: { client: ClientRecord }) =>
    state.browsers.has(client.browser) && !state.clients.has(client.id)
      ? withParts(state, { clients: put(state.clients, client.id, client) })
      : state,

  'client-gone': (state, { client }: { client: string }) => withoutClients(state, ({ id }) => id === client),

  'context-created': (state, { context }: { context: Omit<ContextRecord, 'abandoned'> }) => {
    if (!state.browsers.has(context.browser)) return state
    const abandoned = context.maker !== null && !state.clients.has(context.maker)
    const record = { ...context, abandoned, maker: abandoned ? null : context.maker }
    return withParts(state, { contexts: put(state.contexts, context.id, record) })
  },

  'context-abandoned': (state, { context }: { context: string }) =>
    withParts(state, { contexts: patch(state.contexts, context, { maker: null, abandoned: true }) }),

  'context-disposed': (state, { context }: { context: string }) =>
    withParts(state, { contexts: drop(state.contexts, context) }),

  'owner-paused': (state, { owner }: { owner: string }) =>
    withParts(state, { paused: new Set(state.paused).add(owner), subagents: noLongerResumed(state, owner) }),

  'owner-resumed': (state, { owner }: { owner: string }) => {
    // Letting one go during "pause all" keeps the others who are here now paused.
    const everyone = state.allPaused
      ? [...state.sessions.keys(), ...[...state.clients.values()].map((client) => sessionOf(client.owner))]
      : []
    const paused = new Set([...state.paused, ...everyone])
    paused.delete(owner)
    const others = noLongerResumed(state, state.allPaused ? undefined : owner)
    const subagents = paused.has(sessionOf(owner)) ? patch(others, owner, { isResumed: true }) : others
    return withParts(state, { paused, subagents, allPaused: false })
  },

  'all-paused': (state) => withParts(state, { allPaused: true }),

  /** Ends "pause all", and leaves those who were paused one by one. With no "pause all" in force, it resumes those. */
  'all-resumed': (state) => withParts(state, state.allPaused ? { allPaused: false } : { paused: new Set() }),

  'notice-posted': (state, { notice }: { notice: Notice }) =>
    withParts(state, { notices: [...state.notices.filter(({ id }) => id !== notice.id), notice].slice(-NOTICES_KEPT) }),

  'notice-dismissed': (state, event: { id: string }) =>
    withParts(state, { notices: state.notices.filter(({ id }) => id !== event.id) }),
} satisfies Transitions
