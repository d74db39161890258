// The one dialog that is open, if any.
import { create } from 'zustand'
import type { SettingsPreview } from '../../shared/previews'
import type { SessionView, TemplateView } from '../../shared/sessions'
import type { RecordingView } from '../../shared/watch'

export interface Confirmation {
  title: string
  /** What will be lost, and what will not. */
  consequence: string
  verb: string
  /** The label of a checkbox whose state `run` gets. */
  option?: string
  /** The route that says what would happen to each tab, given the checkbox's state. */
  tabFates?(option: boolean): string
  /** Other things that would be lost, each with its reason. */
  losses?: SettingsPreview['losses']
  run(option: boolean): Promise<unknown>
}

export type Overlay =
  | ({ type: 'confirm' } & Confirmation)
  | { type: 'palette' | 'connect' | 'shortcuts' | 'reap' | 'add-remote' | 'name-client' }
  | { type: 'save-template'; from: string }
  | { type: 'follow-sites'; template: TemplateView }
  | { type: 'rename'; session: SessionView }
  | { type: 'report'; owner: string }
  | { type: 'inspect'; url: string }
  | { type: 'share-login'; tab: string }
  | { type: 'play'; recording: RecordingView }

export const useOverlay = create<{ overlay: Overlay | null }>(() => ({ overlay: null }))

export const openOverlay = (overlay: Overlay): void => useOverlay.setState({ overlay })
export const closeOverlay = (): void => useOverlay.setState({ overlay: null })
export const confirm = (confirmation: Confirmation): void => openOverlay({ type: 'confirm', ...confirmation })
