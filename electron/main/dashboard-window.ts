import { existsSync, rmSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { app, BrowserWindow, nativeTheme } from 'electron'
import { DESKTOP_CHANNEL, type DesktopMessage, type Destination } from '../../shared/desktop'
import { Reconnector } from '../../shared/reconnector'
import type { ControlClient } from '../client/control-client'
import { packageRoot } from '../system/package'
import type { HostLink } from './host-link'
import { iconPath } from './icons'

const PERMISSIONS = ['clipboard-sanitized-write', 'fullscreen']

/** An empty file, which is there while the window is open. */
const openMark = (): string => join(app.getPath('userData'), 'window-is-open')

function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    name: 'dashboard',
    windowStatePersistence: true,
    title: 'Tabyard',
    icon: iconPath('icon-128'),
    width: 1320,
    height: 860,
    minWidth: 720,
    minHeight: 480,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e0f13' : '#f1f2f4',
    webPreferences: {
      preload: join(packageRoot, 'out', 'preload', 'index.js'),
      contextIsolation: true,
      sandbox: true,
      spellcheck: false,
    },
  })
  // The menu bar is not auto-hidden, because Alt would show it. Alt must reach a page that the person has taken over.
  window.setMenuBarVisibility(false)
  const { webContents } = window
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  webContents.on('will-navigate', (event) => {
    if (event.url !== webContents.getURL()) event.preventDefault()
  })
  webContents.session.setPermissionRequestHandler((_contents, name, grant) => grant(PERMISSIONS.includes(name)))
  return window
}

/** The one window. It is made when first shown, and closing it only hides it. */
export class DashboardWindow {
  private window: BrowserWindow | null = null
  /** The host whose dashboard the window has, or is loading. */
  private loadedFrom: ControlClient | null = null
  private destination: Destination | null = null
  private readonly reloader = new Reconnector(() => this.load())

  constructor(private readonly link: HostLink) {
    link.on('connected', () => this.load())
  }

  get visible(): boolean {
    return this.window !== null && (this.window.isVisible() || this.window.isMinimized())
  }

  /** Whether it was open when the app last ended for any reason but the person's Quit. */
  get wasOpen(): boolean {
    return existsSync(openMark())
  }

  /** The next start in the tray leaves it closed. */
  forgetOpen(): void {
    rmSync(openMark(), { force: true })
  }

  show(destination?: Destination, { focus = true } = {}): void {
    const window = (this.window ??= this.open())
    this.destination = destination ?? null
    this.load()
    if (window.isMinimized()) window.restore()
    if (focus) window.show()
    else window.showInactive()
    void app.dock?.show()
    writeFile(openMark(), '').catch(() => {})
    this.syncPage()
  }

  private open(): BrowserWindow {
    const window = createWindow()
    window.on('close', (event) => {
      event.preventDefault()
      window.hide()
      this.forgetOpen()
      app.dock?.hide()
    })
    const syncPage = (): void => this.syncPage()
    window.on('show', syncPage).on('hide', syncPage).on('minimize', syncPage).on('restore', syncPage)
    window.webContents.on('did-stop-loading', syncPage)
    window.webContents.on('render-process-gone', () => {
      this.loadedFrom = null
      if (this.visible) this.load()
    })
    return window
  }

  /** The page reconnects by itself to a host that returns at the same address with the same token. */
  private load(): void {
    const { window, loadedFrom } = this
    const { client } = this.link
    if (!window || !client || (loadedFrom?.url === client.url && loadedFrom.token === client.token)) return
    this.loadedFrom = client
    client
      .dashboardUrl()
      .then((url) => window.loadURL(url))
      .catch(() => {
        if (this.loadedFrom !== client) return
        this.loadedFrom = null
        this.reloader.retry()
      })
  }

  /** Tells the page whether it can be seen, and where to go. */
  private syncPage(): void {
    const { window, destination } = this
    if (!window || window.isDestroyed()) return
    const send = (message: DesktopMessage): void => window.webContents.send(DESKTOP_CHANNEL, message)
    send({ type: 'shown', shown: window.isVisible() && !window.isMinimized() })
    if (!destination || !window.webContents.getURL() || window.webContents.isLoading()) return
    this.destination = null
    send({ type: 'go', to: destination })
  }
}
