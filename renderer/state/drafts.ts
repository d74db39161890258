// What the person has typed and not yet sent. It outlives the field that it was typed in, and a reload.
import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'

const useDrafts = create<Record<string, string>>()(
  persist(() => ({}), { name: 'tabyard.drafts', version: 1, storage: createJSONStorage(() => sessionStorage) }),
)

export const draftOf = (name: string): string => useDrafts.getState()[name] ?? ''
export const setDraft = (name: string, text: string): void => void useDrafts.setState({ [name]: text })

/** Like `useState`, for the text that is kept under a name. */
export function useDraft(name: string): [text: string, setText: (text: string) => void] {
  return [useDrafts((drafts) => drafts[name] ?? ''), (text) => setDraft(name, text)]
}

/** The names that start so and have a text, without that start. */
export function useDraftNames(start: string): string[] {
  return Object.entries(useDrafts()).flatMap(([name, text]) =>
    text && name.startsWith(start) ? name.slice(start.length) : [],
  )
}
