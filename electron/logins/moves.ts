// Applies a plan to sessions, the shared jar and templates, and stores what it replaced, so that it can be undone.
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { messageOf } from '../../shared/refusal'
import type { FileSaver } from '../sessions/file-saver'
import type { Store } from '../state/store'
import { diff } from '../state/tables'
import { inHome } from '../system/home'
import { KeyedMutex } from '../system/keyed-mutex'
import { DamagedFileError, readStored } from '../system/stored-file'
import type { KeptLogins } from './kept-logins'
import { filtered, itemsOf, NO_LOGINS, originsOf, sitesOf, withEntries, type Entry, type Logins } from './logins'
import { changeSchema, isInScope, plan, planUndo, resultsOf, type Plan, type Scope } from './plan'
import { opaqueWarnings, type SessionLogins } from './session-logins'
import { asTarget, withChanges } from './templates/template-file'
import type { Templates } from './templates/templates'

const holderSchema = z.union([
  z.object({ session: z.string() }),
  z.object({ template: z.string() }),
  z.object({ sharedJar: z.literal(true) }),
])
/** Whatever has logins that a move can change. */
export type Holder = z.infer<typeof holderSchema>

const moveSchema = z.object({
  /** A move takes the place of the last one in its slot. */
  slot: z.string(),
  id: z.string(),
  sites: z.array(z.string()),
  steps: z.array(z.object({ holder: holderSchema, changes: z.array(changeSchema), isNew: z.boolean().optional() })),
})
type Move = z.infer<typeof moveSchema>
const undoFile = z.object({ version: z.literal(1), moves: z.array(moveSchema) })

export interface Outcome extends Plan {
  holder: Holder
  /** What could not be done, in words. */
  problems: string[]
  /** Nothing is known to have been changed. */
  hasFailed: boolean
}

export const newerSites = ({ newer }: Plan): string[] => sitesOf(newer.map(({ item }) => item))

export const nameOf = (holder: Holder): string =>
  'session' in holder ? holder.session : 'template' in holder ? `The template "${holder.template}"` : 'shared'

export const problemsOf = (outcomes: Outcome[]): string[] =>
  outcomes.flatMap(({ holder, problems }) => problems.map((problem) => `${nameOf(holder)}: ${problem}`))

export const undoWarnings = (outcomes: Outcome[]): string[] => [
  ...outcomes.flatMap((outcome) =>
    outcome.newer.length > 0
      ? `${nameOf(outcome.holder)} keeps what has changed there since for ${newerSites(outcome).join(', ')}.`
      : [],
  ),
  ...problemsOf(outcomes),
]

interface Deps {
  home: string
  store: Store
  files: FileSaver
  templates: Templates
  logins: SessionLogins
  withProfile<Result>(key: string, job: () => Promise<Result>): Promise<Result>
}

export class Moves {
  readonly #mutex = new KeyedMutex()
  #loaded: Move[] | undefined

  constructor(private readonly deps: Deps) {
    deps.store.react(({ before, after }) => {
      for (const change of diff(before.sessions, after.sessions))
        if (!change.after) void this.forget({ session: change.key })
    })
  }

  last(slot: string): Pick<Move, 'id' | 'sites'> | undefined {
    const move = this.#moves.find((each) => each.slot === slot)
    return move && { id: move.id, sites: move.sites }
  }

  /** A move that changes nothing leaves the slot's last one to be undone. */
  move(
    slot: string,
    source: Logins,
    targets: { holder: Holder; scope: Scope }[],
  ): Promise<{ id: string; outcomes: Outcome[] }> {
    return this.#mutex.run('', async () => {
      const move: Move = { slot, id: randomUUID(), sites: [...(targets[0]?.scope.sites ?? [])], steps: [] }
      const outcomes = targets.map(({ holder, scope }) => {
        const isNew = 'template' in holder && !this.deps.templates.has(holder.template)
        const origins = originsOf(filtered(source, ({ item }) => isInScope(item, scope)))
        return this.#change(holder, origins, async (target) => {
          const planned = plan(source, target, scope)
          if (planned.changes.length === 0) return planned
          // Stored first, so that no change is made that could not be undone.
          move.steps.push({ holder, changes: planned.changes, isNew })
          const problem = await this.#store([...this.#moves.filter((each) => each.slot !== slot), move])
          if (problem !== null) throw new Error(problem)
          return planned
        })
      })
      return { id: move.id, outcomes: await Promise.all(outcomes) }
    })
  }

  /** Takes back the slot's last move, if there is one with that id. A holder that fails stays, for another try. */
  undo(slot: string, id?: string): Promise<{ id: string; sites: string[]; outcomes: Outcome[] } | undefined> {
    return this.#mutex.run('', async () => {
      const { templates } = this.deps
      const move = this.#moves.find((each) => each.slot === slot && (id ?? each.id) === each.id)
      if (!move) return undefined
      const undoStep = async ({ holder, changes, isNew }: Move['steps'][number]): Promise<Outcome> => {
        const origins = originsOf(withEntries(NO_LOGINS, resultsOf({ changes })))
        const outcome = await this.#change(holder, origins, (target) => planUndo(changes, target))
        if (!('template' in holder) || outcome.hasFailed || !templates.has(holder.template)) return outcome
        await templates.editPrevious(holder.template, (old) =>
          withChanges(old, resultsOf(planUndo(changes, old.logins))),
        )
        if (isNew && itemsOf(templates.read(holder.template).logins).length === 0)
          await templates.remove(holder.template)
        return outcome
      }
      const outcomes = await Promise.all(move.steps.map(undoStep))
      const failed = outcomes.filter(({ problems }) => problems.length > 0).map(({ holder }) => holder)
      const steps = move.steps.filter(({ holder }) => failed.includes(holder))
      await this.#store(this.#moves.map((each) => (each.id === move.id ? { ...move, steps } : each)))
      return { id: move.id, sites: move.sites, outcomes }
    })
  }

  /** Drops the logins that were stored for one that has been deleted. */
  forget(gone: Holder): Promise<void> {
    return this.#mutex.run('', async () => {
      const isGone = ({ holder }: { holder: Holder }): boolean => isDeepStrictEqual(holder, gone)
      if (!this.#moves.some(({ steps }) => steps.some(isGone))) return
      await this.#store(this.#moves.map((move) => ({ ...move, steps: move.steps.filter((step) => !isGone(step)) })))
    })
  }

  get #path(): string {
    return inHome(this.deps.home, 'logins-undo.json')
  }

  get #moves(): Move[] {
    try {
      return (this.#loaded ??= readStored(this.#path, undoFile)?.moves ?? [])
    } catch (error) {
      if (!(error instanceof DamagedFileError)) throw error
      return (this.#loaded = [])
    }
  }

  #store(moves: Move[]): Promise<string | null> {
    this.#loaded = moves.filter(({ steps }) => steps.length > 0)
    const text = JSON.stringify({ version: 1, moves: this.#loaded })
    return this.deps.files.save(this.#path, text, 'The logins that an undo puts back')
  }

  async #change(
    holder: Holder,
    origins: string[],
    planFor: (target: Logins) => Plan | Promise<Plan>,
  ): Promise<Outcome> {
    const { store, templates, logins, withProfile } = this.deps
    const outcome: Outcome = { holder, changes: [], newer: [], opaque: [], problems: [], hasFailed: false }
    const entriesFor = async (target: Logins): Promise<Entry[]> =>
      resultsOf(Object.assign(outcome, await planFor(target)))
    const change = async (kept: KeptLogins): Promise<void> => {
      outcome.problems = await kept.apply(await entriesFor(kept.logins))
    }
    try {
      if ('template' in holder)
        await templates.edit(holder.template, async (template) =>
          withChanges(template, await entriesFor(asTarget(template))),
        )
      else if ('sharedJar' in holder) await change(await logins.currentShared(origins))
      else {
        await withProfile(holder.session, async () => {
          const session = store.state.sessions.get(holder.session)
          if (!session) throw new Error('It has been deleted.')
          await change(await logins.current(session, origins))
        })
      }
      return { ...outcome, problems: [...outcome.problems, ...opaqueWarnings(outcome.opaque)] }
    } catch (error) {
      return { ...outcome, hasFailed: true, problems: [`It was not changed. ${messageOf(error)}`] }
    }
  }
}
