// What an action would do, as the host tells it before the person confirms.
import { clip, count } from './words'

export const TAB_ENDINGS = ['kill', 'kill-and-close', 'stop'] as const

/** `GET /api/owners/<name>/tab-fates?action=` gives one for each tab that the action touches. */
export interface TabFate {
  tab: string
  title: string
  /** A `saved` tab closes now, and its address reopens at the session's next start. */
  fate: 'closed' | 'saved' | 'kept'
  /** Such as "Closes: it is in a context that the agent made". */
  words: string
}

/** Tabs with the same fate, as one line each: the words, then the titles. */
export function groupFates(fates: TabFate[]): { words: string; fate: TabFate['fate']; tabs: string }[] {
  const firsts = fates.filter(({ words }, index) => fates.findIndex((other) => other.words === words) === index)
  return firsts.map(({ words, fate }) => {
    const titles = fates.filter((other) => other.words === words).map(({ title }) => `“${clip(title, 40)}”`)
    const more = titles.length > 5 ? ` and ${count(titles.length - 5, 'other')}` : ''
    return { words, fate, tabs: titles.slice(0, 5).join(', ') + more }
  })
}

/** `POST /api/settings/preview` takes what `PATCH /api/settings` does, and saves nothing. */
export interface SettingsPreview {
  /** What saving would stop or delete. */
  losses: { name: string; reason: string }[]
}

export const NO_PROFILE_IS_KEPT = {
  name: 'Every session from now on',
  reason: 'delete it with its logins as soon as it stops',
}
