import { randomUUID } from 'node:crypto'
import { Refusal } from '../../shared/refusal'
import type { AgentMessage } from '../../shared/steering'
import { topicOf, WAITING_ENTRIES, waitingFor, wordsOf } from '../state/inbox'
import type { InboxEntry } from '../state/model'
import type { Change, Store } from '../state/store'
import { diff } from '../state/tables'
import { settlesWithin } from '../system/deadline'

/** Each owner's one inbox. A tool's result or `Tabyard.takeMessages` drains it, and `calls/inbox-file.ts` stores it. */
export class Inbox {
  readonly #expected = new Map<Promise<unknown>, string>()

  constructor(private readonly store: Store) {}

  /** Tells the owner's agent a sentence of Tabyard's own. Quote any text of a page in it with `JSON.stringify`. */
  note(owner: string, note: string, topic = note): void {
    this.#add(owner, { note, topic })
  }

  /** Announces a look-up that may end in a note, so that a tool's result can wait for it. It must not reject. */
  expect(owner: string, lookUp: Promise<unknown>): void {
    this.#expected.set(lookUp, owner)
    void lookUp.then(() => this.#expected.delete(lookUp))
  }

  async awaitExpected(owner: string, ms: number): Promise<void> {
    const lookUps = [...this.#expected].flatMap(([lookUp, each]) => (each === owner ? lookUp : []))
    if (lookUps.length > 0) await settlesWithin(Promise.all(lookUps), ms)
  }

  /** Passes on the person's words, or how an approval ended. Returns the entry's id. */
  post(owner: string, message: AgentMessage): string {
    if (!message.approval && waitingFor(this.store.state, owner).filter(wordsOf).length >= WAITING_ENTRIES) {
      const how = 'An MCP agent gets them with its next tool result, and a script with Tabyard.takeMessages.'
      throw new Refusal('too-many', `${WAITING_ENTRIES} messages wait for ${owner} already. ${how}`)
    }
    return this.#add(owner, message)
  }

  hasTopic(owner: string, topic: string): boolean {
    return waitingFor(this.store.state, owner).some((entry) => topicOf(entry) === topic)
  }

  /** Each entry is given once. */
  take(owner: string, isWanted: (entry: InboxEntry) => boolean = () => true): InboxEntry[] {
    const entries = waitingFor(this.store.state, owner).filter(isWanted)
    if (entries.length > 0)
      this.store.dispatch({ type: 'inbox-delivered', ids: entries.map(({ id }) => id), at: Date.now() })
    return entries
  }

  react({ before, after, clients }: Change): void {
    if (after.inbox.size === 0) return
    const plainClients = clients.filter(({ key, before: client }) => client?.owner === key)
    const owners = [
      ...plainClients,
      ...diff(before.subagents, after.subagents),
      ...diff(before.sessions, after.sessions),
    ]
    for (const { key: owner, after: row } of owners)
      if (!row) this.store.dispatch({ type: 'inbox-owner-gone', owner, wasSession: before.sessions.has(owner) })
  }

  #add(owner: string, content: InboxEntry['content']): string {
    const entry = { id: randomUUID(), owner, content, at: Date.now(), deliveredAt: null }
    this.store.dispatch({ type: 'inbox-posted', entry })
    return entry.id
  }
}
