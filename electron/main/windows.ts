// What only Windows needs of the app.
import { app, BaseWindow, shell } from 'electron'
import { startMenuLink } from '../system/autostart'
import { findDesktop } from '../system/desktop'

export const APP_ID = 'dev.tabyard.app'

/** Windows shows an app's notifications only if a Start-menu link has its id. The packaged app's installer makes one. */
export function ensureStartMenuLink(): void {
  const desktop = process.platform === 'win32' && !app.isPackaged && findDesktop()
  if (!desktop) return
  const args = desktop.args.map((word) => `"${word}"`).join(' ')
  shell.writeShortcutLink(startMenuLink(), { target: desktop.command, args, appUserModelId: APP_ID })
}

/**
 * Windows tells only windows of a shutdown, and a tray app may have none. Once `session-end` has come there is no time
 * left to save, so the shutdown is held at the question before it. It goes on when the app has left.
 */
export function onWindowsShutdown(leave: () => void): void {
  if (process.platform !== 'win32') return
  const listener = new BaseWindow({ show: false, skipTaskbar: true })
  listener.on('query-session-end', (event) => (event.preventDefault(), leave()))
  listener.on('session-end', leave)
}
