import { Notification } from 'electron'
import type { Snapshot } from '../../shared/api'
import type { Destination } from '../../shared/desktop'
import { headlineOf, isWorthNotifying } from '../../shared/waits'
import { clip } from '../../shared/words'
import type { DashboardWindow } from './dashboard-window'
import type { HostLink } from './host-link'
import { iconPath } from './icons'
import { destinationOf, ownerName } from './tray-model'

interface Request {
  id: string
  title: string
  body: string
  to: Destination
}

function requests(state: Snapshot): Request[] {
  return state.waits.filter(isWorthNotifying).map((wait) => ({
    id: wait.id,
    title: headlineOf(wait, ownerName(state, wait.owner)),
    body: wait.text,
    to: destinationOf(wait),
  }))
}

/** Linux desktops read a notification's body as markup. */
function plain(text: string): string {
  return process.platform === 'linux' ? text.replaceAll('<', '‹').replaceAll('>', '›') : text
}

/** Shows one notification for each request that waits for the person, and closes it once the request is answered. */
export function notifyOfRequests(link: HostLink, window: DashboardWindow): void {
  const shown = new Map<string, Notification>()
  link.on('state', (state) => {
    const open = state ? requests(state) : []
    for (const [id, notification] of shown) {
      if (open.some((request) => request.id === id)) continue
      notification.close()
      shown.delete(id)
    }
    for (const { id, title, body, to } of open) {
      if (shown.has(id)) continue
      const notification = new Notification({ title, body: plain(clip(body, 200)), icon: iconPath('icon-128') })
      shown.set(id, notification)
      // macOS refuses notifications from an app that is unsigned, or that the person has not allowed.
      notification.on('failed', () => window.show(to, { focus: false }))
      notification.on('click', () => window.show(to)).show()
    }
  })
}
