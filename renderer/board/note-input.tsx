import type { ReactNode } from 'react'

interface NoteInputProps {
  value: string
  onChange(value: string): void
  onEnter?(): void
}

/** What the person may say to an agent along with an answer. */
export function NoteInput({ value, onChange, onEnter }: NoteInputProps): ReactNode {
  return (
    <input
      aria-label="Note for the agent"
      placeholder="Note for the agent (optional)"
      maxLength={4000}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && onEnter?.()}
    />
  )
}
