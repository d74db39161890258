import { Pencil, AppWindow, BookmarkPlus, Play, Square, Trash2 } from 'lucide-react'
import { Refusal } from '../../shared/refusal'
import { route } from '../../shared/route'
import type { SessionView, StopResult } from '../../shared/sessions'
import { costOfStopping, count, inUseBy } from '../../shared/words'
import { post, request } from '../host/api'
import { useHost } from '../host/host-state'
import { confirm, openOverlay } from '../state/overlay'
import { toast } from '../state/toasts'
import { viewTab } from '../state/view'
import { attempt, available, type Action } from './action'

const ownsLogins = ({ mode }: SessionView): boolean => ['chrome', 'light', 'remote'].includes(mode)

const fatesOnStop = ({ key }: SessionView): string => route`/api/owners/${key}/tab-fates?action=stop`

/** The host refuses a stop while it cannot save. The person may then force it. */
async function stop(session: SessionView, force = false): Promise<void> {
  try {
    const { warnings } = await post<StopResult>(route`/api/sessions/${session.key}/stop`, { force })
    toast({
      text: `Stopped ${session.isDeletedOnStop ? 'and deleted ' : ''}${session.name}`,
      detail: warnings.join(' ') || undefined,
    })
  } catch (error) {
    if (force || !(error instanceof Refusal) || !error.message.includes('--force')) throw error
    const title = `Stop ${session.name} without saving?`
    confirm({ title, consequence: error.message, verb: 'Stop anyway', run: () => stop(session, true) })
  }
}

export function startAction({ key, name, status, mode }: SessionView): Action | null {
  if (status !== 'stopped' || mode === 'extension') return null
  const run = (): void => attempt(post(route`/api/sessions/${key}/start`), () => toast({ text: `Started ${name}` }))
  return { label: 'Start', icon: Play, run }
}

export function stopAction(session: SessionView): Action | null {
  if (session.status === 'stopped') return null
  return {
    label: 'Stop',
    icon: Square,
    run: () =>
      confirm({
        title: `Stop ${session.name}?`,
        consequence: costOfStopping(session),
        verb: session.isDeletedOnStop ? 'Stop and delete' : 'Stop session',
        tabFates: () => fatesOnStop(session),
        run: () => stop(session),
      }),
  }
}

export function reopenAction(session: SessionView): Action | null {
  const browser = useHost.getState().browsers.find(({ id }) => id === session.browser)
  if (session.mode !== 'chrome' || !browser?.headless) return null
  return {
    label: 'Reopen with a window',
    icon: AppWindow,
    run: () =>
      confirm({
        title: `Reopen ${session.name} with a window?`,
        consequence:
          'Its Chrome restarts with its tabs and logins. The pages reload with their form text, but not passwords, and their scripts start again.',
        verb: 'Reopen',
        tabFates: session.isDeletedOnStop ? undefined : () => fatesOnStop(session),
        run: () => post(route`/api/sessions/${session.key}/reopen-headed`).then(() => viewTab(null)),
      }),
  }
}

function deleteAction(session: SessionView): Action {
  const lost = `${count(session.tabs, 'tab')}${ownsLogins(session) ? ', its logins and its site data' : ''}`
  return {
    label: 'Delete session',
    icon: Trash2,
    danger: true,
    run: () =>
      confirm({
        title: `Delete ${session.name}?`,
        consequence: `Its ${lost} will be lost for good, with the pictures in its timeline. Its CDP URL stops working.${inUseBy(session)}`,
        verb: 'Delete session',
        run: () => request('DELETE', route`/api/sessions/${session.key}`),
      }),
  }
}

export function sessionActions(session: SessionView): Action[] {
  return available(
    { label: 'Rename', icon: Pencil, run: () => openOverlay({ type: 'rename', session }) },
    reopenAction(session),
    ownsLogins(session) && {
      label: 'Save as a template',
      icon: BookmarkPlus,
      run: () => openOverlay({ type: 'save-template', from: session.key }),
    },
    startAction(session) ?? stopAction(session),
    deleteAction(session),
  )
}
