// The host's side of each tool call of `tabyard mcp`: whose it is, whether it must wait, and what its agent has missed.
import type { Started, Wait } from '../../../shared/lease'
import { sessionOf, subagentOwner } from '../../../shared/names'
import { Refusal } from '../../../shared/refusal'
import type { LeaseMessage } from '../../../shared/sessions'
import { clip } from '../../../shared/words'
import { PERSON_HAS_TAB } from '../../relay/gate'
import type { Lease } from '../../state/model'
import { isOwner, tabsOf } from '../../state/owners'
import { reasonToQueue } from '../../state/remote-sessions'
import { asSavedTab } from '../../state/saved-tabs'
import { until, type Change } from '../../state/store'
import { ignore } from '../../system/deadline'
import { asksFirst } from '../../watch/ask-first/entries'
import type { Parts } from '../parts'

const NAME_LENGTH = 80

export type Of<Type extends LeaseMessage['type']> = Extract<LeaseMessage, { type: Type }>

export const ownerUnder = ({ session }: Lease, subagent: string | undefined): string =>
  subagent === undefined ? session : subagentOwner(session, subagent)

export class LeaseCalls {
  /** Where each taken-over tab was when the person got it. */
  readonly #urlsByTakenTab = new Map<string, string>()
  /** The take-overs that have ended since each owner's last call. */
  readonly #takeOversByOwner = new Map<string, { pageChanged: boolean }>()

  constructor(private readonly parts: Pick<Parts, 'store' | 'settings' | 'relay' | 'metrics' | 'pool'>) {
    parts.store.react((change) => this.#followTakeOvers(change))
  }

  /** `keepsApart` makes each agent after the first a subagent, so that agents that share a key do not share tabs. */
  async start(lease: Lease, message: Of<'start'>, keepsApart: boolean): Promise<Started> {
    const { store, settings, relay, metrics, pool } = this.parts
    const { session: key } = lease
    const { tool, agent, canWait } = message
    this.#label(lease, message)
    const subagent = message.subagent ?? (keepsApart && !this.#claimMain(lease) ? { id: lease.id, name: agent } : null)
    const owner = ownerUnder(lease, subagent?.id)
    const name = subagent?.name && clip(subagent.name, NAME_LENGTH)
    if (subagent) store.dispatch({ type: 'subagent-started', owner, name, lease: lease.id })

    const starting = message.delaysLoads ? pool.delayedLoads.during(key, () => pool.start(key)) : pool.start(key)
    const queueWait = canWait && (await this.#queuesBefore(key, starting)) && this.#waitOf(owner)
    if (queueWait) return { run: '', reopened: null, warnings: [], isQueued: true, wait: queueWait }
    const { run, browser, isNew } = await starting.catch((error: unknown) => metrics.allocation(Promise.reject(error)))
    // An MCP of release 0.1.0 that connected now would miss the person's tab, and carry on in another.
    const isHandedBack = (): boolean => !tabsOf(store.state, key).some((tab) => tab.isEarlierTakeOver)
    if (!canWait && !(await until(store, isHandedBack, settings.current.holdTimeoutMs)))
      throw new Refusal('conflict', PERSON_HAS_TAB)
    const wait = (canWait && this.#waitOf(owner)) || undefined
    if (tool && !wait)
      relay.emit('tool', owner, clip(tool, NAME_LENGTH), { call: message.call, target: message.target })
    // Chrome builds the first window while the MCP's Playwright loads. If that fails, the tool opens a tab itself.
    if (message.needsTab && isNew && !wait && run.mode === 'chrome' && tabsOf(store.state, owner).length === 0)
      await browser.openTab({ url: 'about:blank', background: true }, owner).catch(ignore)

    const tabs = tabsOf(store.state, owner)
    const takeOver = this.#takeOversByOwner.get(owner)
    this.#takeOversByOwner.delete(owner)
    return {
      run: run.id,
      reopened: isNew ? run.reopened : null,
      restored: run.restored,
      remote: pool.session(key).remoteName,
      wasParked: run.wasParked,
      warnings: [...run.warnings],
      subagent: subagent?.id,
      currentTab: tabs.find(({ selection }) => selection === 'current')?.id,
      inheritedTabs: tabs.filter(({ selection }) => selection === 'inherited').map(({ id }) => id),
      hasDelayedTabs: tabs.some((tab) => pool.delayedLoads.has(tab)),
      takeOver,
      mailbox: relay.mailbox.has(owner) ? 'full' : 'empty',
      asksFirst: asksFirst(settings.current.siteRules, store.state, owner)
        ? { isLimitChosen: settings.isChosen('holdTimeoutMs') }
        : undefined,
      wait,
    }
  }

  async wait(lease: Lease, { subagent, ms }: Of<'wait'>): Promise<Wait | null> {
    const owner = ownerUnder(lease, subagent)
    await until(this.parts.store, () => this.#reasonToWait(owner) === undefined, ms)
    return this.#waitOf(owner)
  }

  async approvals(lease: Lease, { subagent, ms, expire }: Of<'approvals'>): Promise<string[]> {
    const { approvals } = this.parts.relay
    const owner = ownerUnder(lease, subagent)
    if (expire) approvals.expire(owner)
    return (await approvals.openAfter(owner, ms)).map(({ what }) => what)
  }

  finish(lease: Lease, { subagent, currentTab, hasFailed }: Of<'tool-done'>): void {
    const { store, relay, pool } = this.parts
    const owner = ownerUnder(lease, subagent)
    // An MCP of release 0.1.0 sends no outcome, and its calls have no id.
    relay.emit('tool-ended', owner, {})
    if (currentTab) store.dispatch({ type: 'tab-selected', tab: currentTab, owner })
    // The agent is told that its call failed, so nothing of that call may run when the person is done.
    if (hasFailed)
      for (const client of store.state.clients.values())
        if (client.owner === owner && client.id.startsWith(`${lease.id}.`)) relay.gate.expireCommandsOf(client.id)
    pool.logins.keepSoon(lease.session)
  }

  noteOutcome(lease: Lease, { subagent, call, outcome, error, waitedTooLong }: Of<'tool-outcome'>): void {
    const owner = ownerUnder(lease, subagent)
    if (waitedTooLong) this.parts.relay.emit('waited-too-long', owner, undefined, waitedTooLong)
    else this.parts.relay.emit('tool-ended', owner, { call, outcome, error })
  }

  loadTabs(lease: Lease, { subagent }: Of<'load-tabs'>): Promise<void> {
    const { store, pool } = this.parts
    return pool.delayedLoads.load(tabsOf(store.state, ownerUnder(lease, subagent)))
  }

  #label({ id, session: key }: Lease, { agent, branch }: Of<'start'>): void {
    const { store, pool } = this.parts
    if (agent) store.dispatch({ type: 'lease-changed', id, values: { holder: clip(agent, NAME_LENGTH) } })
    if (branch) store.dispatch({ type: 'session-changed', key, values: { branch } })
    const { name, madeFor } = pool.session(key)
    // A pid says less than the program's name.
    if (agent && name === key && madeFor !== null)
      store.dispatch({ type: 'session-changed', key, values: { name: `${clip(agent, NAME_LENGTH)} (${key})` } })
  }

  /** Whether this lease drives the session's own tabs. The first to ask does, for as long as it lasts. */
  #claimMain({ id, session: key }: Lease): boolean {
    const { store, pool } = this.parts
    if (!store.state.leases.has(pool.session(key).mainLease ?? ''))
      store.dispatch({ type: 'session-changed', key, values: { mainLease: id } })
    return pool.session(key).mainLease === id
  }

  /** Whether the session gets a place in a remote's line before its start has ended. The start goes on meanwhile. */
  #queuesBefore(key: string, starting: Promise<unknown>): Promise<boolean> {
    const { store } = this.parts
    return new Promise((resolve) => {
      const check = (): void => void (reasonToQueue(store.state, key) && resolve(true))
      const stop = store.react(check)
      const end = (): void => (stop(), resolve(false))
      starting.then(end, end)
      check()
    })
  }

  /** Any of its tabs counts, since the server reads the title of each one in every call. */
  #reasonToWait(owner: string): string | undefined {
    const { state } = this.parts.store
    const tabs = [undefined, ...tabsOf(state, owner).map(({ id }) => id)]
    const reasons = tabs.map((tab) => this.parts.relay.gate.reasonToWait(owner, tab))
    return reasons.find((reason) => reason !== undefined) ?? reasonToQueue(state, sessionOf(owner))
  }

  #waitOf(owner: string): Wait | null {
    const reason = this.#reasonToWait(owner)
    if (reason === undefined) return null
    const { settings } = this.parts
    return { reason, limitMs: settings.current.holdTimeoutMs, isLimitChosen: settings.isChosen('holdTimeoutMs') }
  }

  #followTakeOvers({ tabs, after: state }: Change): void {
    for (const { key, before, after } of tabs) {
      const url = this.#urlsByTakenTab.get(key)
      if (after?.controlMode === 'person') this.#urlsByTakenTab.set(key, url ?? asSavedTab(after).url)
      else this.#urlsByTakenTab.delete(key)
      // A tab that goes with its browser is still the person's when it reopens.
      if (url === undefined || after?.controlMode === 'person' || !before?.owner) continue
      if (!after && !state.browsers.has(before.browser)) continue
      const pageChanged =
        !after || asSavedTab(after).url !== url || this.#takeOversByOwner.get(before.owner)?.pageChanged
      this.#takeOversByOwner.set(before.owner, { pageChanged: pageChanged === true })
    }
    for (const owner of this.#takeOversByOwner.keys()) if (!isOwner(state, owner)) this.#takeOversByOwner.delete(owner)
  }
}
