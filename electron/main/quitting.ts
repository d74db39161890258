import { app, powerMonitor } from 'electron'
import { messageOf } from '../../shared/refusal'
import type { DashboardWindow } from './dashboard-window'
import { ask, showFailure } from './dialogs'
import type { HostLink } from './host-link'
import { connectedAgents, quitQuestion } from './tray-model'
import { onWindowsShutdown } from './windows'

/** Every quit closes the host first, so that sessions are saved. Only a quit that the person starts asks for confirmation. */
export function handleQuitting(link: HostLink, window: DashboardWindow): void {
  let asking = false
  let failure: unknown
  let leaving: Promise<void> | undefined

  function leave(): void {
    leaving ??= link.close().finally(async () => {
      // `tabyard restart`, or an agent, may be starting the next app already.
      app.releaseSingleInstanceLock()
      if (failure) await showFailure(`Tabyard has quit after an unexpected error: ${messageOf(failure)}`)
      app.exit(failure ? 1 : 0)
    })
  }

  function quit(): void {
    window.forgetOpen()
    leave()
  }

  async function askThenLeave(): Promise<void> {
    if (!link.ownsHost) return quit()
    asking = true
    const unsaved = await link.request<{ warnings: string[] }>('POST', '/api/quit/preview').then(
      ({ warnings }) => warnings,
      () => [],
    )
    const question = quitQuestion(link.state ? connectedAgents(link.state) : 0, unsaved)
    const agreed = !question || (await ask(question))
    asking = false
    if (agreed) quit()
  }

  app.on('before-quit', (event) => {
    event.preventDefault()
    if (!asking) void askThenLeave()
  })
  // The app's own host logs the error and closes, and the app then leaves.
  process.on('uncaughtException', (error) => void (link.ownsHost && (failure ??= error)))
  link.on('ended', leave)
  link.on('abandoned', () => {
    if (!window.visible) leave()
  })
  powerMonitor.on('shutdown', quit)
  onWindowsShutdown(quit)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, leave)
}
