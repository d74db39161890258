import type { HelpAnswer } from '../../shared/api'
import { CdpError } from '../browsers/connection'
import type { Store } from '../state/store'
import type { Waits } from './waits'

const REASON_LENGTH = 2000

/** Agents' requests for help. Each has its own id and answer. */
export class HelpDesk {
  constructor(
    private readonly store: Store,
    private readonly waits: Waits,
  ) {}

  /** Aborting `signal` withdraws the request. */
  async ask(tab: string, reason: string, signal: AbortSignal): Promise<HelpAnswer> {
    const { tabs } = this.store.state
    const ending = await this.waits.ask<HelpAnswer>(
      { kind: 'help', owner: tabs.get(tab)?.owner ?? null, tab, text: reason },
      { signal, details: ({ id, at }) => ({ help: { id, reason: reason.slice(0, REASON_LENGTH), at } }) },
    )
    if (ending.how === 'answered') return ending.answer
    if (ending.how !== 'moved') throw new CdpError('The request was withdrawn.')
    const now = this.store.state.tabs.get(tab)
    throw new CdpError(`Target ${tab} ${!now ? 'was closed' : now.owner ? `is owned by ${now.owner}` : 'was released'}`)
  }

  answer(id: string, answer: HelpAnswer): void {
    this.waits.end(id, { how: 'answered', answer })
  }
}
