import { watch } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { app } from 'electron'
import { messageOf } from '../../shared/refusal'
import type { SettingsView } from '../../shared/settings'
import { setAutostart } from '../system/autostart'
import { ignore } from '../system/deadline'
import { findDesktop, TRAY_FLAG } from '../system/desktop'
import { showFailure } from './dialogs'
import type { HostLink } from './host-link'

function setLoginItem(home: string, wanted: boolean): void {
  const desktop = findDesktop()
  if (!desktop) return
  const args = [...desktop.args, TRAY_FLAG]
  if (process.platform === 'linux') return setAutostart(home, wanted ? [desktop.command, ...args] : null)
  // On macOS and Windows a login item carries no environment, and on macOS no arguments either.
  if (home !== join(homedir(), '.tabyard') || (process.platform === 'darwin' && !app.isPackaged)) {
    if (wanted) throw new Error('this system can do that only for the installed app and the default home')
    return
  }
  // Electron quotes the path and each argument.
  const item = { path: desktop.command, args }
  if (app.getLoginItemSettings(item).openAtLogin !== wanted) app.setLoginItemSettings({ ...item, openAtLogin: wanted })
}

/** Keeps the system's login item in step with the setting `startAtLogin`. */
export function followStartAtLogin(link: HostLink, home: string): void {
  let applied: boolean | undefined
  let applying = Promise.resolve()

  async function apply(): Promise<void> {
    const wanted = (await link.request<SettingsView>('GET', '/api/settings').catch(() => null))?.settings.startAtLogin
    if (wanted === undefined || wanted === applied) return
    applied = wanted
    try {
      setLoginItem(home, wanted)
    } catch (error) {
      await showFailure(`Cannot change whether Tabyard starts at login: ${messageOf(error)}.`)
    }
  }

  const applyInOrder = (): void => void (applying = applying.then(apply))
  link.on('connected', applyInOrder)
  watch(home, (_change, name) => name === 'config.json' && applyInOrder()).on('error', ignore)
}
