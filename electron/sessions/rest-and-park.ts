import type { Settings } from '../../shared/settings'
import type { BrowserTab } from '../browsers/browser-tab'
import { unkeptWarnings } from '../logins/session-logins'
import { activityOf } from '../state/activity'
import type { Activity, State } from '../state/model'
import { tabsThatMayRest } from '../state/rest'
import { tabsOfPlacement } from '../state/saved-tabs'
import { ignore } from '../system/deadline'
import { guardsEdits, hadInput, playsMedia, turnsHidden } from './pages/read-page'
import type { Pool } from './pool'
import type { Reaper } from './reaper'

const MINUTE_MS = 60_000
/** A window counts as in use for at most this long after the person's last input. */
const INPUT_MS = 5 * MINUTE_MS

const restOf = (state: State, tab: string): Activity['rest'] => activityOf(state, tab).rest

/** Rests idle tabs and parks idle sessions when the reaper says that their time has come, and wakes tabs that are needed. */
export function restAndPark(pool: Pool, reaper: Reaper): void {
  const { store, settings, openBrowsers, relay } = pool.deps
  const parkAfterMs = ({ parkAfterMinutes }: Settings, key: string): number =>
    (store.state.sessions.get(key)?.settings?.parkAfterMinutes ?? parkAfterMinutes) * MINUTE_MS || Infinity
  const setRest = (tabs: { id: string }[], rest: Activity['rest']): void =>
    store.dispatch({ type: 'activity-noted', changes: new Map(tabs.map(({ id }) => [id, { rest }])) })

  /** Stops keeping the tab drawing. Chrome then hides it, unless it is at the front of a window on the screen. */
  async function rest(tab: BrowserTab): Promise<void> {
    if (restOf(store.state, tab.id) !== 'awake') return
    setRest([tab], 'released')
    // Libraries emulate focus on their own CDP sessions. The host's emulation replaces theirs when the tab wakes.
    await tab.probe()
    for (const virtual of relay.virtualBrowsersByClient.values())
      for (const { native, target } of virtual.sessionsOn(tab.id))
        if (target === tab.page && restOf(store.state, tab.id) !== 'awake')
          native.send('Emulation.setFocusEmulationEnabled', { enabled: false }).catch(ignore)
    if ((await turnsHidden(tab)) && restOf(store.state, tab.id) === 'released') setRest([tab], 'hidden')
  }

  function wakeNeeded(): void {
    const { state } = store
    const resting = [...state.activity].filter(([, activity]) => activity.rest !== 'awake')
    if (resting.length === 0) return
    const allowed = new Set(tabsThatMayRest(state).map(({ id }) => id))
    setRest(
      resting.flatMap(([id]) => (allowed.has(id) ? [] : { id })),
      'awake',
    )
  }

  /** A page that does not answer cannot be saved, so it counts as in use. */
  function isPageInUse(tab: BrowserTab, key: string, hasWindow: boolean): Promise<boolean> {
    const inputMs = Math.min(parkAfterMs(settings.current, key), INPUT_MS)
    return Promise.all([playsMedia(tab), guardsEdits(tab), hasWindow && hadInput(tab, inputMs)]).then(
      (answers) => answers.includes(true) || relay.downloads.isRunningIn(tab.id),
      () => true,
    )
  }

  store.react(wakeNeeded)
  settings.on('changed', () => {
    if (settings.current.restAfterSeconds === 0) setRest([...store.state.tabs.values()], 'awake')
  })

  reaper.idleRules.byKind.set('awake', {
    afterMs: ({ restAfterSeconds }) => restAfterSeconds * 1000 || Infinity,
    async act(id, isStillIdle) {
      const tab = openBrowsers.tab(id)
      if (tab && !(await playsMedia(tab).catch(ignore)) && isStillIdle()) await rest(tab)
    },
  })

  reaper.idleRules.byKind.set('quiet', {
    afterMs: parkAfterMs,
    async act(key, isStillIdle) {
      const { placement } = pool.session(key)
      const kept = pool.logins.running(key)
      if (!placement || (kept && unkeptWarnings(kept).length > 0)) return
      const tabs = tabsOfPlacement(store.state, key, placement).flatMap(({ id }) => openBrowsers.tab(id) ?? [])
      const hasWindow = store.state.browsers.get(placement.browser)?.headless === false
      const answers = await Promise.all(tabs.map((tab) => isPageInUse(tab, key, hasWindow)))
      if (!answers.includes(true) && isStillIdle()) await pool.park(key)
    },
  })
}
