// What a tab or an owner is doing, in the one word that matters most to the person.
import type { OwnerView, TabStatus, TabView } from '../../shared/api'

export type Activity = TabStatus | 'taken-over' | 'paused' | 'resting' | 'parked' | 'saved'

const BY_URGENCY: Activity[] = [
  'waiting',
  'crashed',
  'dialog',
  'unresponsive',
  'taken-over',
  'paused',
  'working',
  'idle',
  'resting',
  'parked',
  'saved',
]

export const ACTIVITY_LABELS: Record<Activity, string> = {
  waiting: 'Waiting for you',
  crashed: 'Crashed',
  dialog: 'Blocked on a dialog',
  unresponsive: 'Not responding',
  'taken-over': 'You have control',
  paused: 'Paused',
  working: 'Working',
  idle: 'Idle',
  resting: 'Resting',
  parked: 'Parked',
  saved: 'Saved',
}

function mostUrgent(activities: (Activity | false)[]): Activity {
  return BY_URGENCY.find((activity) => activities.includes(activity)) ?? 'idle'
}

export function tabActivity(tab: TabView, paused: boolean): Activity {
  return mostUrgent([
    tab.status === 'idle' && tab.resting ? 'resting' : tab.status,
    tab.help !== null && 'waiting',
    tab.controlMode === 'person' && 'taken-over',
    paused && 'paused',
  ])
}

export function ownerActivity(owner: OwnerView, tabs: TabView[], allPaused: boolean): Activity {
  return mostUrgent([...tabs.map((tab) => tabActivity(tab, false)), (owner.paused || allPaused) && 'paused'])
}

export const isIdle = (activity: Activity): boolean => BY_URGENCY.indexOf(activity) >= BY_URGENCY.indexOf('idle')

/** Whether nothing more will happen there until the person acts. */
export function needsPerson(activity: Activity): boolean {
  return BY_URGENCY.indexOf(activity) <= BY_URGENCY.indexOf('taken-over')
}
