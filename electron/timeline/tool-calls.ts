import { formatSpan } from '../../shared/amounts'
import { clip } from '../../shared/words'
import type { ToolEnd, ToolFacts } from '../relay/events'
import { tabsOf } from '../state/owners'
import type { Store } from '../state/store'
import { Redactor } from '../system/redactor'
import type { TabReporter } from './tab-reporter'
import type { Draft, Timeline } from './timeline'

/** How long a call's entry waits for its outcome. It is longer than the 5 s after which the server gives up on a click. */
const OPEN_MS = 10_000

interface ToolStart extends ToolFacts {
  tool: string
}

interface ToolCall extends ToolStart {
  draft: Draft
  /** How many commands each tab has been sent during the call. */
  countsByTab: Map<string, number>
}

/**
 * Logs each MCP tool call on the tab that it acted on. The call does not say which that is, and the owner's last command
 * does not either, because the MCP server reads every tab's title after each call. So it is the tab that gets the most commands.
 */
export class ToolCalls {
  /** The calls that have not ended, oldest first. */
  readonly #callsByOwner = new Map<string, ToolCall[]>()
  readonly #lastTabsByOwner = new Map<string, string | null>()

  constructor(
    private readonly timeline: Timeline,
    private readonly store: Store,
    private readonly reporterOf: (tab: string) => Pick<TabReporter, 'redactor' | 'camera'> | undefined,
  ) {}

  started(owner: string, start: ToolStart): void {
    // A tool that sends no command of its own is on the same tab as the call before it.
    const tabs = tabsOf(this.store.state, owner)
    const tab =
      (tabs.length === 1 ? tabs[0] : tabs.find(({ id }) => id === this.#lastTabsByOwner.get(owner)))?.id ?? null
    const draft = this.timeline.note({ kind: 'tool', tab, owner, text: `Called ${this.#words(start, tab)}` }, OPEN_MS)
    this.#callsByOwner.set(owner, [
      ...(this.#callsByOwner.get(owner) ?? []),
      { ...start, draft, countsByTab: new Map() },
    ])
  }

  ended(owner: string, { call: id, outcome, error }: ToolEnd): void {
    const calls = this.#callsByOwner.get(owner) ?? []
    const call = calls.find((each) => each.call === id)
    if (!call) return
    this.#callsByOwner.set(
      owner,
      calls.filter((each) => each !== call),
    )
    const { tab, at } = call.draft.entry
    this.#lastTabsByOwner.set(owner, tab)
    const what = this.#words(call, tab)
    const verb = outcome === 'ok' ? 'finished' : outcome === 'cancelled' ? 'was cancelled' : 'failed'
    const cause = error ? `: ${this.#redactor(tab).text(error)}` : ''
    let { entry } = call.draft
    if (call.draft.flushesLeft > 0) {
      if (outcome !== 'ok') entry.text = `Called ${what}, which ${verb}${cause}`
      call.draft.flushesLeft = 0
    } else {
      // Its entry is on disk by now.
      const text = `${what} ${verb} after ${formatSpan(Date.now() - at)}${cause}`
      entry = this.timeline.note({ kind: 'tool', tab, owner, text }).entry
    }
    entry.outcome = outcome
    this.reporterOf(tab ?? '')?.camera.picture(entry)
  }

  /** Notes a command on the tab. Opening, selecting or closing a tab is `decisive`: it outweighs any number of others. */
  used(owner: string, tab: string, decisive = false): void {
    const call = this.#callsByOwner.get(owner)?.at(-1)
    if (!call || call.draft.flushesLeft <= 0) return
    const { draft, countsByTab } = call
    const count = decisive ? Infinity : (countsByTab.get(tab) ?? 0) + 1
    countsByTab.set(tab, count)
    // Reading a title takes up to two commands, so a lead of two or less says nothing.
    const leader = draft.entry.tab
    if (tab !== leader && count > (countsByTab.get(leader ?? '') ?? 0) + 2) this.timeline.moveToTab(draft, tab)
  }

  /** Drops what is remembered of the owners that have gone. */
  forget(isGone: (owner: string) => boolean): void {
    for (const table of [this.#callsByOwner, this.#lastTabsByOwner])
      for (const owner of table.keys()) if (isGone(owner)) table.delete(owner)
  }

  #redactor(tab: string | null): Redactor {
    return this.reporterOf(tab ?? '')?.redactor ?? new Redactor()
  }

  #words({ tool, target }: ToolStart, tab: string | null): string {
    if (!target) return clip(tool, 80)
    const redactor = this.#redactor(tab)
    const isUrl = tool === 'browser_navigate' || /^https?:\S+$/.test(target)
    return `${clip(tool, 80)} on ${isUrl ? redactor.url(target) : `"${redactor.text(target, 80)}"`}`
  }
}
