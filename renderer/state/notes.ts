// The person's one note for each agent. It goes with whatever they send that agent next: an answer, a hand-back or a message.
import { draftOf, setDraft, useDraft } from './drafts'

const nameOf = (owner: string | null): string => `note ${owner ?? ''}`

export const useNote = (owner: string | null): ReturnType<typeof useDraft> => useDraft(nameOf(owner))

/** Takes the note out of its field for `send`, and puts it back if that fails. */
export async function withNote<Result>(
  owner: string | null,
  send: (note: string | undefined) => Promise<Result>,
): Promise<Result> {
  const name = nameOf(owner)
  const note = draftOf(name)
  setDraft(name, '')
  try {
    return await send(note.trim() || undefined)
  } catch (error) {
    setDraft(name, note + draftOf(name))
    throw error
  }
}
