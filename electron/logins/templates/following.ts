// `template follow`: a template and its sessions keep one login for a site that replaces its token at each use.
import { Refusal } from '../../../shared/refusal'
import type { Followed } from '../../../shared/sessions'
import type { Session } from '../../state/model'
import { hasOwnLogins, mayGetLogins } from '../../state/session-kind'
import type { Store } from '../../state/store'
import { ignore, settlesWithin } from '../../system/deadline'
import { KeyedMutex } from '../../system/keyed-mutex'
import type { Log } from '../../system/log'
import type { KeptLogins } from '../kept-logins'
import { isItemOfSites, type Logins } from '../logins'
import { plan, resultsOf } from '../plan'
import { opaqueWarnings, type SessionLogins } from '../session-logins'
import { asTarget, withChanges } from './template-file'
import type { Templates } from './templates'

/** One session's browser that hangs must not hold up the calls of the others. */
const OTHERS_MS = 3000

interface Deps {
  store: Store
  log: Log
  templates: Templates
  logins: SessionLogins
  withProfile<Result>(key: string, job: () => Promise<Result>): Promise<Result>
}

/** The template is the hub: each change goes to it, and from there to the running sessions. A stopped one asks as it starts. */
export class Following {
  readonly #mutex = new KeyedMutex()
  readonly #passing = new Set<Promise<unknown>>()

  constructor(private readonly deps: Deps) {
    deps.logins.on('changed', (key, kept, before) => {
      const { name, sites } = this.#followedBy(deps.store.state.sessions.get(key)) ?? {}
      if (!name || !sites) return
      if (![...kept.logins].some(([id, entry]) => entry !== before.get(id) && isItemOfSites(entry.item, sites))) return
      const passing = this.#exchange(name, kept)
        .catch((error: unknown) => deps.log.error({ err: error, template: name }, 'a followed login was not passed on'))
        .finally(() => this.#passing.delete(passing))
      this.#passing.add(passing)
    })
  }

  /** Gives a session the newest login of its followed sites: before its tool call, or as it starts. Returns what could not be set. */
  async catchUp(key: string, kept = this.deps.logins.running(key)): Promise<string[]> {
    const { name } = this.#followedBy(this.deps.store.state.sessions.get(key)) ?? {}
    if (!name || !kept) return []
    const reads = this.#running(name).map((member) => member.keep({ isThorough: true }))
    await settlesWithin(Promise.allSettled(reads), OTHERS_MS)
    return this.#exchange(name, kept)
  }

  async follow(name: string, sites: string[]): Promise<Followed> {
    const { templates, logins, withProfile, store } = this.deps
    templates.read(name)
    await templates.edit(name, (template) => ({ ...template, follows: [...new Set([...template.follows, ...sites])] }))
    // The newest login may be in a session that is stopped.
    const loginsOf = (key: string): Promise<Logins[]> =>
      withProfile(key, async () => {
        const session = store.state.sessions.get(key)
        return session && logins.isSeeded(key) ? [(await logins.current(session)).logins] : []
      })
    const sources = await Promise.all(this.#members(name).map(({ key }) => loginsOf(key)))
    const warnings = await this.#exchange(name, undefined, sources.flat())
    return { follows: templates.read(name).follows, warnings }
  }

  async unfollow(name: string, sites?: string[]): Promise<Followed> {
    const { templates } = this.deps
    const { follows: before } = templates.read(name)
    const unknown = sites?.find((site) => !before.includes(site))
    if (unknown !== undefined)
      throw new Refusal(
        'not-found',
        `"${name}" does not follow ${unknown}. It follows ${before.join(', ') || 'no site'}.`,
      )
    const follows = before.filter((site) => sites?.includes(site) === false)
    await templates.edit(name, (template) => ({ ...template, follows }))
    return { follows, warnings: [] }
  }

  /** Settles once the changes so far are in their templates. */
  async settled(): Promise<void> {
    await Promise.all(this.#passing)
  }

  #followedBy(session: Session | undefined): { name: string; sites: string[] } | undefined {
    const { store, templates } = this.deps
    const name = session?.template
    if (!name || !hasOwnLogins(session) || !mayGetLogins(store.state, session)) return undefined
    try {
      const { follows: sites } = templates.read(name)
      return sites.length > 0 ? { name, sites } : undefined
    } catch {
      // Its sessions outlive a template.
      return undefined
    }
  }

  #members(name: string): Session[] {
    return [...this.deps.store.state.sessions.values()].filter(
      (session) => session.template === name && this.#followedBy(session),
    )
  }

  #running(name: string): KeptLogins[] {
    return this.#members(name).flatMap(({ key }) => this.deps.logins.running(key) ?? [])
  }

  /** Waits for the write to `own`, or else to all. */
  async #exchange(name: string, own: KeptLogins | undefined, sources: Logins[] = []): Promise<string[]> {
    const { templates } = this.deps
    const members = [...new Set([...(own ? [own] : []), ...this.#running(name)])]
    const warnings: string[] = []
    const writes = await this.#mutex.run(name, async () => {
      const scope = { sites: templates.read(name).follows }
      await templates.edit(name, (template) =>
        [...members.map(({ logins }) => logins), ...sources].reduce((next, source) => {
          const planned = plan(source, asTarget(next), scope)
          if (!own) warnings.push(...opaqueWarnings(planned.opaque))
          return withChanges(next, resultsOf(planned))
        }, template),
      )
      const { logins } = templates.read(name)
      return members.map((member) => member.apply(resultsOf(plan(logins, member.logins, scope))))
    })
    for (const write of writes) write.catch(ignore)
    return [...new Set([...warnings, ...(await Promise.all(own ? writes.slice(0, 1) : writes)).flat()])]
  }
}
