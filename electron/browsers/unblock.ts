// Frees a page that spins or keeps showing dialogs, doing it as little harm as will work.
import { ignore, settlesWithin } from '../system/deadline'
import type { BrowserTab } from './browser-tab'
import type { CdpSession } from './connection'
import { runInPage } from './page-script'

const ANSWER_MS = 3000
/** V8 notices that a loop of dialogs is to end only after about 400 of them. */
const DIALOG_LOOP_MS = 40_000
/** A page that is stuck again this soon was not freed. */
const RELAPSE_MS = 1100
/** A second request this soon means that it came back later, as from a slow timer. */
const REPEAT_MS = 120_000

const lastTriesByTab = new WeakMap<BrowserTab, { at: number; url: string }>()

/** A timer's id is a count, so the newest gives all the others. */
function clearTimers(): void {
  const clear = (frame: Window): void => {
    try {
      const newest = frame.setTimeout(() => {})
      for (let id = newest; id > Math.max(0, newest - 100_000); id--) frame.clearTimeout(id)
      const latest = frame.requestAnimationFrame(() => {})
      for (let id = latest; id > Math.max(0, latest - 1000); id--) frame.cancelAnimationFrame(id)
    } catch {
      // A frame of another origin is out of reach. If it has a process of its own, it gets its own call.
    }
    for (let index = 0; index < frame.length; index++) clear(frame[index] as Window)
  }
  clear(window)
}

const sessionsOf = (tab: BrowserTab): CdpSession[] => [tab.session, ...tab.parts.frames]
const terminate = (session: CdpSession): Promise<unknown> => session.call('Runtime.terminateExecution').catch(ignore)
const dismiss = (tab: BrowserTab): Promise<unknown> =>
  tab.session.send('Page.handleJavaScriptDialog', { accept: false }).catch(ignore)

const answersAfter = (tab: BrowserTab, cure: Promise<unknown>, ms = ANSWER_MS): Promise<boolean> =>
  settlesWithin(
    cure.then(() => tab.probeWithFrames()),
    ms,
  )

async function staysFree(tab: BrowserTab, cure: Promise<unknown>): Promise<boolean> {
  if (!(await settlesWithin(cure, ANSWER_MS))) return false
  await new Promise((resolve) => setTimeout(resolve, RELAPSE_MS))
  return !tab.dialog && settlesWithin(tab.probeWithFrames(), ANSWER_MS - RELAPSE_MS)
}

/** Scripts are off meanwhile, or the next timer would start before it could be cleared. */
async function stopScriptsAndTimers(tab: BrowserTab): Promise<boolean> {
  const sessions = sessionsOf(tab)
  const disable = (session: CdpSession, value: boolean): Promise<unknown> =>
    session.send('Emulation.setScriptExecutionDisabled', { value }).catch(ignore)
  const stop = async (session: CdpSession): Promise<void> => {
    await Promise.all([disable(session, true), terminate(session)])
    await runInPage(session, clearTimers, []).catch(ignore)
  }
  const ms = tab.dialog ? DIALOG_LOOP_MS : ANSWER_MS
  tab.isDismissingDialogs = true
  const isFree = await answersAfter(tab, Promise.all([...sessions.map(stop), dismiss(tab)]), ms)
  tab.isDismissingDialogs = false
  await settlesWithin(Promise.all(sessions.map((session) => disable(session, false))), ANSWER_MS)
  return isFree
}

/** Dismisses a dialog, reloads a crashed page, stops scripts that spin, or stops an endless load. Says whether it answers now. */
export async function unblock(tab: BrowserTab): Promise<boolean> {
  if (tab.record()?.health === 'crashed') return answersAfter(tab, tab.session.call('Page.reload').catch(ignore))
  const last = lastTriesByTab.get(tab)
  const isRepeat = !tab.dialog && last?.url === tab.url && performance.now() - last.at < REPEAT_MS
  lastTriesByTab.set(tab, { at: performance.now(), url: tab.url })
  const gently = (): Promise<unknown> => (tab.dialog ? dismiss(tab) : Promise.all(sessionsOf(tab).map(terminate)))
  if ((!isRepeat || tab.liveness.isNavigating) && (await staysFree(tab, gently()))) return true
  // Before any script is sent: Chrome would keep that until the next document, and run it there.
  if (tab.liveness.isNavigating && (await answersAfter(tab, tab.session.call('Page.stopLoading').catch(ignore))))
    return true
  return stopScriptsAndTimers(tab)
}
