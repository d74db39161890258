// The table of what waits for the person. `relay/waits.ts` adds and ends its rows.
import type { Approval } from '../../shared/steering'
import { withParts, type State, type Transitions, type WaitRecord } from './model'
import { drop, patch, put, type Table } from './tables'

/** A tab's `help` and `laterHelp` show its rows of that kind. */
function withWaits(state: State, waits: Table<WaitRecord>, { tab, kind }: WaitRecord): State {
  if (kind !== 'help' || tab === null) return withParts(state, { waits })
  const [help = null, ...laterHelp] = [...waits.values()].flatMap((wait) => (wait.tab === tab && wait.help) || [])
  return withParts(state, { waits, tabs: patch(state.tabs, tab, { help, laterHelp }) })
}

export const waitTransitions = {
  'wait-began': (state, { wait }: { wait: WaitRecord }) => withWaits(state, put(state.waits, wait.id, wait), wait),

  'wait-ended': (state, { id }: { id: string }) => {
    const wait = state.waits.get(id)
    return wait ? withWaits(state, drop(state.waits, id), wait) : state
  },
} satisfies Transitions

export const approvalsIn = ({ waits }: State): Approval[] =>
  [...waits.values()].flatMap(({ approval }) => approval ?? [])

/** Whether the tab's agent waits for help or for an approval. */
export const isAskingOn = ({ waits }: State, tab: string): boolean =>
  [...waits.values()].some((wait) => wait.tab === tab && (wait.kind === 'help' || wait.kind === 'approval'))
