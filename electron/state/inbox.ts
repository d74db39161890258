// What each owner's agent is still to be told.
import { sessionOf } from '../../shared/names'
import type { AgentMessage, MessageView } from '../../shared/steering'
import { withParts, type InboxEntry, type State, type Transitions } from './model'
import { revise } from './tables'

/** Of each kind, for each owner. The oldest notes and outcomes make way for new ones. */
export const WAITING_ENTRIES = 50
/** The dashboard shows that these messages have arrived. */
const DELIVERED_KEPT = 50

const kindOf = ({ content }: InboxEntry): string =>
  'note' in content ? 'note' : content.approval ? 'approval' : 'message'

/** The person's own words in an entry, if it has any. */
export const wordsOf = ({ content }: InboxEntry): AgentMessage | undefined =>
  'note' in content || !content.text ? undefined : content

/** Oldest first. */
export function waitingFor({ inbox }: State, owner: string): InboxEntry[] {
  return [...inbox.values()].filter((entry) => entry.owner === owner && entry.deliveredAt === null)
}

export const topicOf = ({ content }: InboxEntry): string | undefined => ('note' in content ? content.topic : undefined)

export const inboxTransitions = {
  /** A note replaces the waiting one of its topic. */
  'inbox-posted': (state, { entry }: { entry: InboxEntry }) => {
    const alike = waitingFor(state, entry.owner).filter((other) => kindOf(other) === kindOf(entry))
    const topic = topicOf(entry)
    const replaced = alike.find((other) => topic !== undefined && topicOf(other) === topic)
    const dropped = replaced ?? (kindOf(entry) === 'message' ? undefined : alike.at(-WAITING_ENTRIES))
    const inbox = new Map(state.inbox).set(entry.id, entry)
    if (dropped) inbox.delete(dropped.id)
    return withParts(state, { inbox })
  },

  'inbox-delivered': (state, { ids, at }: { ids: string[]; at: number }) => {
    const delivered = [...state.inbox.values()].filter(({ deliveredAt }) => deliveredAt !== null)
    const old = new Set(delivered.slice(0, -DELIVERED_KEPT))
    const inbox = revise(state.inbox, (entry) => {
      if (!ids.includes(entry.id)) return old.has(entry) ? null : entry
      const words = wordsOf(entry)
      return words ? { ...entry, content: { ...words, element: null }, deliveredAt: at } : null
    })
    return withParts(state, { inbox })
  },

  /**
   * A later session with the key of a deleted one gets nothing of it. The person's words for a subagent go to its
   * session, and those for a plain client wait for it to connect again.
   */
  'inbox-owner-gone': (state, { owner, wasSession }: { owner: string; wasSession: boolean }) => {
    const heir = sessionOf(owner)
    const inbox = revise(state.inbox, (entry) => {
      if (entry.owner !== owner) return entry
      if (wasSession || (heir !== owner && !state.sessions.has(heir))) return null
      if (heir === owner) return kindOf(entry) === 'note' ? null : entry
      return wordsOf(entry) ? { ...entry, owner: heir, wasForSubagent: true } : null
    })
    return withParts(state, { inbox })
  },
} satisfies Transitions

export function messageViews({ inbox }: State): MessageView[] {
  return [...inbox.values()].flatMap((entry) => {
    const { id, owner, at, deliveredAt } = entry
    const words = wordsOf(entry)
    if (!words) return []
    const { tab, text, element } = words
    return { id, owner, tab, text, element: element && { ...element, picture: null }, at, deliveredAt }
  })
}
