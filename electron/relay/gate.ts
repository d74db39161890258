import type { BrowserTab } from '../browsers/browser-tab'
import { CdpError } from '../browsers/connection'
import { isPaused } from '../state/owners'
import { leaseOfClient } from '../state/session-usage'
import type { Store } from '../state/store'
import type { Command } from './command'
import { goesOn } from './rules/page-methods'

export const PERSON_HAS_TAB = 'A person has taken over this tab. Try again after they hand it back.'

export interface Waiter {
  owner: string
  tab: string | undefined
  /** False once nothing needs it any more, as when its client has gone. */
  isWanted(): boolean
  proceed(): void
}

/** An `Input` command, which may need the person's approval. */
export interface HeldInput extends Waiter {
  client: string
  page: BrowserTab
  command: Command
  refuse(error: unknown): void
}

export interface InputCheck {
  appliesTo(owner: string): boolean
  /**
   * Resolves if the input may reach the page, and rejects with its client's error. `signal` aborts if it is given up, and
   * `movedOn` if its client goes on to something else in that tab.
   */
  check(input: HeldInput, signal: AbortSignal, untilOpen: () => Promise<void>, movedOn: AbortSignal): Promise<void>
}

/** Decides whether an agent's commands wait for the person, and lets them proceed in order. */
export class Gate {
  inputCheck: InputCheck | undefined
  /** The last held input of each tab. Libraries send a press and its release together, so each waits for the one before. */
  readonly #lastInputsByTab = new Map<BrowserTab, Promise<void>>()
  readonly #holdsByInput = new Map<HeldInput, { aborter: AbortController; movedOn: AbortController; since: number }>()
  readonly #listeners = new Set<Waiter>()
  readonly #waitsByCommand = new Map<Waiter, { client: string; timer: NodeJS.Timeout; end(): void }>()

  constructor(
    private readonly store: Store,
    private readonly timeoutMs: () => number,
  ) {}

  /** Why the owner's commands to this tab must wait now. This is the one place that decides it. */
  reasonToWait(owner: string, tab: string | undefined): string | undefined {
    const { state } = this.store
    if (tab !== undefined && state.tabs.get(tab)?.controlMode === 'person') return PERSON_HAS_TAB
    return isPaused(state, owner) ? `A person has paused ${owner}. Try again after they resume it.` : undefined
  }

  /** Keeps a command until it has no reason to wait. If that takes too long, `expire` is called in place of `proceed`. */
  enqueue(client: string, command: Waiter, expire: (reason: string) => void): void {
    const end = (): void => {
      clearTimeout(timer)
      this.#waitsByCommand.delete(command)
      if (command.isWanted()) expire(this.reasonToWait(command.owner, command.tab) ?? PERSON_HAS_TAB)
    }
    const timer = setTimeout(end, this.timeoutMs())
    this.#waitsByCommand.set(command, { client, timer, end })
  }

  /** True if the input is kept for `inputCheck`, or behind one that is. It then proceeds or is refused later. */
  holdsInput(input: HeldInput): boolean {
    const { inputCheck } = this
    const earlier = this.#lastInputsByTab.get(input.page)
    if (!inputCheck || !(earlier || inputCheck.appliesTo(input.owner))) return false
    const [aborter, movedOn] = [new AbortController(), new AbortController()]
    const untilOpen = (): Promise<void> => this.#untilOpen(input, aborter.signal)
    const pass = async (): Promise<void> => {
      await earlier
      // A person who took the tab during the check may have changed what the input would meet.
      do await untilOpen().then(() => inputCheck.check(input, aborter.signal, untilOpen, movedOn.signal))
      while (this.reasonToWait(input.owner, input.tab))
      aborter.signal.throwIfAborted()
      if (input.isWanted()) input.proceed()
    }
    const passed: Promise<void> = pass()
      .catch(input.refuse)
      .finally(() => {
        this.#holdsByInput.delete(input)
        if (this.#lastInputsByTab.get(input.page) === passed) this.#lastInputsByTab.delete(input.page)
      })
    this.#holdsByInput.set(input, { aborter, movedOn, since: performance.now() })
    this.#lastInputsByTab.set(input.page, passed)
    return true
  }

  /**
   * A script that has timed out tells nobody, so its next command in the tab is the only sign that it no longer waits.
   * An MCP's call says so itself, and outlasts its Playwright's time limit.
   */
  noteCommand(client: string, page: BrowserTab, command: Command): void {
    if (this.#holdsByInput.size === 0 || this.store.state.leases.get(leaseOfClient(client))?.kind === 'mcp') return
    for (const [input, { movedOn, since }] of this.#holdsByInput)
      if (input.client === client && input.page === page && goesOn(command, performance.now() - since)) movedOn.abort()
  }

  /** Ends the wait of this client's commands now, as if their time had run out. */
  expireCommandsOf(client: string): void {
    for (const wait of [...this.#waitsByCommand.values()]) if (wait.client === client) wait.end()
    this.#giveUpInputs((input) => input.client === client)
  }

  /** Like `enqueue` with no time limit. These proceed before any command does. */
  whenOpen(listener: Waiter): void {
    this.#listeners.add(listener)
  }

  /** Call this after each change of the state. */
  release(): void {
    this.#giveUpInputs((input) => !input.isWanted())
    for (const waiter of [...this.#listeners, ...this.#waitsByCommand.keys()]) {
      const isWanted = waiter.isWanted()
      if (isWanted && this.reasonToWait(waiter.owner, waiter.tab)) continue
      clearTimeout(this.#waitsByCommand.get(waiter)?.timer)
      if ((this.#listeners.delete(waiter) || this.#waitsByCommand.delete(waiter)) && isWanted) waiter.proceed()
    }
  }

  #giveUpInputs(matches: (input: HeldInput) => boolean): void {
    for (const [input, { aborter }] of this.#holdsByInput)
      if (matches(input)) aborter.abort(new CdpError('This input was given up while it waited for the person.'))
  }

  async #untilOpen({ client, owner, tab }: HeldInput, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    if (!this.reasonToWait(owner, tab)) return
    await new Promise<void>((proceed, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error))
      const waiter = { owner, tab, isWanted: () => !signal.aborted, proceed }
      this.enqueue(client, waiter, (reason) => reject(new CdpError(reason)))
    })
  }
}
