import type { ComponentProps, ReactNode } from 'react'
import { useNote } from '../state/notes'

interface NoteInputProps extends ComponentProps<'input'> {
  owner: string | null
  onEnter?(): void
}

/** A field for the person's note to this agent. */
export function NoteInput({ owner, onEnter, ...input }: NoteInputProps): ReactNode {
  const [note, setNote] = useNote(owner)
  return (
    <input
      aria-label="Note for the agent"
      placeholder="Note for the agent (optional)"
      maxLength={4000}
      value={note}
      onChange={(event) => setNote(event.target.value)}
      onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && onEnter?.()}
      {...input}
    />
  )
}
