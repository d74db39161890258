// What a tool call's steps do to sessions and to `tabyard mcp`. `calls.ts` decides when.
import type { Assignment, McpSide, ToolCall, ToolReport } from '../../shared/lease'
import { sessionOf, subagentOwner } from '../../shared/names'
import { clip, count } from '../../shared/words'
import type { BrowserTab } from '../browsers/browser-tab'
import type { Metrics } from '../http/metrics'
import { fromData } from '../logins/logins'
import { parseLogins } from '../logins/storage-state'
import type { Pool } from '../sessions/pool'
import { tabsOf, tabsWithin } from '../state/owners'
import { isBlank } from '../state/saved-tabs'
import { hasOwnChrome, remoteOf } from '../state/session-kind'
import { leaseOfClient } from '../state/session-usage'
import { ignore } from '../system/deadline'
import { KeyedMutex } from '../system/keyed-mutex'
import { PersonAsker, type Reply } from './ask-person'
import type { Call, Outcome } from './call-life'
import { noteDroppedSettings, noteReconnection, TAKE_OVER } from './notes'

const NAME_LENGTH = 80
/** How long a result waits for a note that is being looked up. A note on a failure may be its explanation. */
const NOTE_WAIT_MS = 45
const FAILURE_NOTE_WAIT_MS = 1000
/** A subagent whose program does not report its end has ended once it has made no call for this long. */
export const SILENT_SUBAGENT_MS = 5 * 60_000

/** One `tabyard mcp` with a lease. */
export interface Caller extends Pick<McpSide, 'run' | 'progress' | 'storageState'> {
  lease: string
  session: string
  /** The path of the session's CDP URL. */
  path: string
  /** It runs on another machine, or in a container. */
  isElsewhere: boolean
  /** Its session's key is a chat's id. */
  isOfChat: boolean
  /** It runs as a subagent if another such caller drives the session's own tabs. */
  keepsApart: boolean
  /** `browser_close` signs it out. */
  isIsolated: boolean
  /** The placement whose warnings its agent has been given. */
  warnedOf?: string
}

export interface Job {
  caller: Caller
  request: ToolCall
  owner: string
}

export class CallSteps {
  readonly #asker: PersonAsker
  /** Keeps an owner's tools in order while one of them waits for its tabs. */
  readonly #turns = new KeyedMutex()
  readonly #endingsBySubagent = new Map<string, NodeJS.Timeout>()

  constructor(
    private readonly pool: Pool,
    private readonly metrics: Pick<Metrics, 'allocation'>,
  ) {
    this.#asker = new PersonAsker(pool)
  }

  /** Whose call it is. A subagent begins with its first call. */
  ownerOf(caller: Caller, request: ToolCall): string {
    const { lease, session: key } = caller
    this.#label(caller, request)
    const subagent =
      request.subagent ?? (caller.keepsApart && !this.#claimMain(caller) ? { id: lease, name: request.program } : null)
    if (!subagent) return key
    const owner = subagentOwner(key, subagent.id)
    const name = subagent.name && clip(subagent.name, NAME_LENGTH)
    this.pool.deps.store.dispatch({ type: 'subagent-started', owner, name, lease })
    clearTimeout(this.#endingsBySubagent.get(owner))
    return owner
  }

  /** Returns the id of the session's placement. */
  async startBrowser(job: Job): Promise<string> {
    const { pool, metrics } = this
    const { caller, request, owner } = job
    if (pool.session(caller.session).isToBeErased) await pool.settled(caller.session)
    const isNewToIt = caller.warnedOf === undefined || caller.warnedOf !== pool.session(caller.session).placement?.id
    if (request.hasStorageState && isNewToIt) await this.#loadStorageState(job)
    const start = (): ReturnType<Pool['start']> => pool.start(caller.session)
    const starting = request.setsUpPages && !request.help ? pool.delayedLoads.during(caller.session, start) : start()
    const { placement } = await starting.catch((error: unknown) => metrics.allocation(Promise.reject(error)))
    if (caller.warnedOf !== placement.id)
      for (const warning of placement.warnings) pool.deps.relay.inbox.note(owner, warning)
    caller.warnedOf = placement.id
    return placement.id
  }

  /** `signal` aborts when the call has ended. A request for help is waited on for `waitMs`. */
  async runTool(job: Job, signal: AbortSignal, waitMs: number): Promise<NonNullable<Call['report']>> {
    const { caller, request, owner } = job
    if (request.help) return this.#withChanges(job, await this.#asker.ask(job, request.help.reason, signal, waitMs))
    const { running, opened } = await this.#turns.run(owner, async () => {
      for (const warning of await this.pool.following.catchUp(caller.session))
        this.pool.deps.relay.inbox.note(owner, warning)
      const opened = await this.#prepareTabs(job)
      signal.throwIfAborted()
      return { opened, running: caller.run(request.id, { ...this.#assignment(job), openedTab: opened?.id }, false) }
    })
    const report = await running
    this.#noteSettings(job, report)
    // The tool did not get it in time, and opened another.
    if (opened && isBlank(opened.url) && (report.currentTab ?? opened.id) !== opened.id)
      await opened.close().catch(ignore)
    await this.pool.deps.relay.inbox.awaitExpected(
      owner,
      report.error === undefined ? NOTE_WAIT_MS : FAILURE_NOTE_WAIT_MS,
    )
    // Over CDP the server only disconnects, though it says that the tabs are closed.
    if (request.tool === 'browser_close' && report.error === undefined && !signal.aborted)
      await this.pool.closeTabs(owner)
    return report
  }

  finish({ caller, request, owner }: Job, report: ToolReport | undefined, { isError }: Outcome): void {
    const { store, relay } = this.pool.deps
    if (report?.currentTab) store.dispatch({ type: 'tab-selected', tab: report.currentTab, owner })
    if (report?.hasReconnected) noteReconnection(relay.inbox, owner)
    // The agent is told that its call failed, so nothing of that call may run when the person is done.
    if (isError)
      for (const client of store.state.clients.values())
        if (client.owner === owner && leaseOfClient(client.id) === caller.lease) relay.gate.expireCommandsOf(client.id)
    if (request.subagent?.endsUnannounced) this.#endWhenSilent(owner, caller.lease)
    if (caller.isIsolated && request.tool === 'browser_close' && !isError) this.#signOut(caller, owner)
    else this.pool.keepSoon(caller.session)
  }

  /** The caller's socket has closed, so nobody would get the answers to its requests for help. */
  forget(caller: Caller): void {
    this.#asker.withdrawAll(caller)
  }

  /** Before the start, so that reopened tabs load with those logins. */
  async #loadStorageState({ caller, owner }: Job): Promise<void> {
    const { pool } = this
    const { text, ageMs } = await caller.storageState()
    const writtenAt = Date.now() - ageMs
    const logins = fromData(
      parseLogins('--storage-state', () => text),
      () => writtenAt,
    )
    const load = (): Promise<string[]> => pool.logins.loadState(pool.session(caller.session), logins)
    for (const warning of await pool.withProfile(caller.session, load)) pool.deps.relay.inbox.note(owner, warning)
  }

  #noteSettings({ caller: { lease: id }, owner }: Job, { settings = [], droppedSettings = [] }: ToolReport): void {
    const { store, relay } = this.pool.deps
    noteDroppedSettings(relay.inbox, owner, droppedSettings)
    const { ownersWithSettings: owners = [] } = store.state.leases.get(id) ?? {}
    if (owners.includes(owner) === settings.length > 0) return
    const ownersWithSettings = settings.length > 0 ? [...owners, owner] : owners.filter((other) => other !== owner)
    store.dispatch({ type: 'lease-changed', id, values: { ownersWithSettings } })
  }

  /** Has the owner's server add to the person's answer what they changed, which saves the agent a snapshot. */
  async #withChanges(job: Job, reply: Reply): Promise<Reply | ToolReport> {
    if (!reply.isDone || !job.request.hasBrowsed) return reply
    const assignment = { ...this.#assignment(job), reply: reply.text, isStale: true }
    const report = await job.caller.run(job.request.id, assignment, false).catch(ignore)
    return report && report.error === undefined ? report : reply
  }

  #signOut({ session: key }: Caller, owner: string): void {
    const { store, relay, log } = this.pool.deps
    const { length } = tabsWithin(store.state, key)
    if (length > 0) {
      const note = `You are still signed in: this session has ${count(length, 'tab')} of another agent or of the person.`
      return relay.inbox.note(owner, note)
    }
    this.pool.erase(key).catch((error: unknown) => log.error({ err: error, session: key }, 'not erased'))
  }

  /** Returns the tab that it has opened, if any. */
  async #prepareTabs(job: Job): Promise<BrowserTab | void> {
    const { caller, request, owner } = job
    const { store, openBrowsers } = this.pool.deps
    const tabs = tabsOf(store.state, owner)
    if (tabs.some((tab) => this.pool.delayedLoads.has(tab))) {
      await caller.run(request.id, this.#assignment(job), true)
      await this.pool.delayedLoads.load(tabs)
    }
    const { placement } = this.pool.session(caller.session)
    const isFirst = !request.hasBrowsed && request.tool === 'browser_navigate' && tabs.length === 0
    // Chrome builds the first window while Playwright loads. If that fails, the tool opens a tab itself.
    if (isFirst && placement && hasOwnChrome(placement) && !request.setsUpPages && !request.foreground)
      return openBrowsers.browsersById
        .get(placement.browser)
        ?.openTab({ url: 'about:blank', background: true }, owner)
        .catch(ignore)
  }

  #assignment({ caller, request, owner }: Job): Assignment {
    const session = this.pool.session(caller.session)
    const subagent = owner === sessionOf(owner) ? undefined : owner.slice(caller.session.length + 1)
    const query = new URLSearchParams({ offers: 'none', lease: caller.lease })
    if (subagent) query.set('subagent', subagent)
    if (request.foreground) query.set('foreground', '1')
    const tabs = tabsOf(this.pool.deps.store.state, owner)
    const inheritedTabs = tabs.filter(({ selection }) => selection === 'inherited').map(({ id }) => id)
    // A resumed chat remembers where it was. A new agent under a chosen key does not, and starts on the first tab.
    const remembers = request.hasBrowsed || caller.isOfChat || subagent !== undefined || inheritedTabs.length > 0
    return {
      path: `${caller.path}?${query}`,
      placement: session.placement?.id ?? '',
      subagent,
      isElsewhere: caller.isElsewhere || remoteOf(session) !== undefined,
      currentTab: remembers ? tabs.find(({ selection }) => selection === 'current')?.id : undefined,
      inheritedTabs,
      isStale: this.pool.deps.relay.inbox.hasTopic(owner, TAKE_OVER),
    }
  }

  #endWhenSilent(owner: string, lease: string): void {
    const { store } = this.pool.deps
    const end = (): void => {
      this.#endingsBySubagent.delete(owner)
      const isBusy =
        store.state.calls.has(lease) ||
        tabsOf(store.state, owner).some((tab) => tab.help || tab.controlMode === 'person')
      if (isBusy || store.state.paused.has(owner)) this.#endWhenSilent(owner, lease)
      else store.dispatch({ type: 'subagent-ended', owner })
    }
    clearTimeout(this.#endingsBySubagent.get(owner))
    this.#endingsBySubagent.set(owner, setTimeout(end, SILENT_SUBAGENT_MS).unref())
  }

  #label({ lease, session: key }: Caller, { program, branch, chatName }: ToolCall): void {
    const { store } = this.pool.deps
    const holder = program && clip(program, NAME_LENGTH)
    if (holder) store.dispatch({ type: 'lease-changed', id: lease, values: { holder } })
    if (branch) store.dispatch({ type: 'session-changed', key, values: { branch } })
    if (chatName) store.dispatch({ type: 'session-changed', key, values: { chatName } })
  }

  /** Whether this lease drives the session's own tabs. The first to ask does, for as long as it lasts. */
  #claimMain({ lease, session: key }: Caller): boolean {
    const { store } = this.pool.deps
    if (!store.state.leases.has(this.pool.session(key).mainLease ?? ''))
      store.dispatch({ type: 'session-changed', key, values: { mainLease: lease } })
    return this.pool.session(key).mainLease === lease
  }
}
