// The desktop app: a host, unless the home has one, with a tray icon and a window for it.
import { app } from 'electron'
import { messageOf } from '../../shared/refusal'
import { TRAY_FLAG } from '../system/desktop'
import { createHome, inHome, resolveHome } from '../system/home'
import { setAppMenu } from './app-menu'
import { DashboardWindow } from './dashboard-window'
import { openDevToolsOnRequest } from './devtools-window'
import { showFailure } from './dialogs'
import { HostLink } from './host-link'
import { followStartAtLogin } from './login-item'
import { notifyOfRequests } from './notifications'
import { passToCli } from './pass-to-cli'
import { handleQuitting } from './quitting'
import { showTray } from './tray'
import { APP_ID, ensureStartMenuLink } from './windows'

const trayOnly = process.argv.includes(TRAY_FLAG)

async function run(): Promise<void> {
  const home = resolveHome()
  createHome(home)
  // The single-instance lock lives with the user data, which makes it one app for each home.
  app.setPath('userData', inHome(home, 'desktop'))
  if (!app.requestSingleInstanceLock()) return app.exit(0)
  app.setAppUserModelId(APP_ID)

  const link = new HostLink(home)
  const window = new DashboardWindow(link)
  const summon = async (tray: boolean): Promise<void> => {
    await link.ensureHost()
    if (!tray) window.show()
  }
  app.on('second-instance', (_event, argv) => void summon(argv.includes(TRAY_FLAG)).catch(showFailure))

  await app.whenReady()
  setAppMenu()
  ensureStartMenuLink()
  handleQuitting(link, window)
  await link.ensureHost()
  showTray(link, window)
  notifyOfRequests(link, window)
  openDevToolsOnRequest(() => link.client?.url)
  followStartAtLogin(link, home)
  void link.follow()

  app.on('activate', () => void summon(false).catch(showFailure))
  const isAtLogin = process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin
  if (!trayOnly && !isAtLogin) window.show()
  else if (window.wasOpen) window.show(undefined, { focus: false })
  else app.dock?.hide()
}

// Electron's own handler opens a blocking dialog, which would stall every agent until someone closes it.
process.on('uncaughtException', (error) => console.error(error))

passToCli()
run().catch(async (error: unknown) => {
  console.error(messageOf(error))
  // A command that starts the app in the tray reports the failure itself.
  if (!trayOnly) await app.whenReady().then(() => showFailure(error))
  app.exit(1)
})
