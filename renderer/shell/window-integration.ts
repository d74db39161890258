// Connects the dashboard to its window: visibility, theme, notifications and global keys.
import { headlineOf, isWorthNotifying } from '../../shared/waits'
import { clip } from '../../shared/words'
import { ownerName } from '../actions/tab-actions'
import { IS_MAC } from '../controls/keys'
import { desktop } from '../host/desktop'
import { useHost } from '../host/host-state'
import { closeOverlay, openOverlay, useOverlay } from '../state/overlay'
import { usePreferences } from '../state/preferences'
import { goTo, useView, viewTab } from '../state/view'

function followVisibility(): void {
  // A window that is hidden to the tray does not count as a hidden page on every system.
  let windowShown = true
  const update = (): void => useView.setState({ shown: windowShown && !document.hidden })
  document.addEventListener('visibilitychange', update)
  desktop?.listen((message) => {
    if (message.type === 'go') return goTo(message.to)
    windowShown = message.shown
    update()
  })
}

function followTheme(): void {
  const apply = (): void => void (document.documentElement.dataset.theme = usePreferences.getState().theme)
  usePreferences.subscribe(apply)
  apply()
}

/** A browser's tab has no tray, so it counts what waits for the person in its title, and notifies if it may. */
function announceRequests(): void {
  useHost.subscribe((state, before) => {
    const { waits } = state
    if (waits === before.waits) return
    document.title = waits.length > 0 ? `(${waits.length}) Tabyard` : 'Tabyard'
    if (desktop || window.Notification?.permission !== 'granted' || document.hasFocus()) return
    for (const wait of waits.filter(isWorthNotifying)) {
      if (before.waits.some(({ id }) => id === wait.id)) continue
      new Notification(headlineOf(wait, ownerName(wait.owner)), { body: clip(wait.text, 200), tag: wait.id }).onclick =
        () => {
          window.focus()
          viewTab(wait.tab)
        }
    }
  })
}

function togglePalette(event: KeyboardEvent): void {
  if (event.key !== 'k' || !(IS_MAC ? event.metaKey : event.ctrlKey)) return
  event.preventDefault()
  const { overlay } = useOverlay.getState()
  if (!overlay) openOverlay({ type: 'palette' })
  else if (overlay.type === 'palette') closeOverlay()
}

/** The desktop app has no browser around it to give Back and Forward their keys. */
function goBackOrForward(event: KeyboardEvent): void {
  const steps: Record<string, number> = IS_MAC ? { '[': -1, ']': 1 } : { ArrowLeft: -1, ArrowRight: 1 }
  const step = (IS_MAC ? event.metaKey : event.altKey) && !event.defaultPrevented && steps[event.key]
  if (step) history.go(step)
}

/** A tile that is drawn anew during its drag gets no `dragend`, so any sign that the drag is over ends it. */
function endDrags(): void {
  const end = (): void => void (useView.getState().dragging !== null && useView.setState({ dragging: null }))
  for (const type of ['dragend', 'drop', 'pointerup']) window.addEventListener(type, end)
  window.addEventListener('pointermove', ({ buttons }) => buttons === 0 && end())
}

export function integrateWithWindow(): void {
  followVisibility()
  followTheme()
  announceRequests()
  window.addEventListener('keydown', togglePalette)
  if (desktop) window.addEventListener('keydown', goBackOrForward)
  endDrags()
}
