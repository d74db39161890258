import { AppWindow, CircleDot, CircleStop, Hand, KeyRound, LifeBuoy, Link, Play, Undo2, Unlink, X } from 'lucide-react'
import type { Snapshot, TabView } from '../../shared/api'
import { route } from '../../shared/route'
import { isShortened } from '../../shared/state-feed'
import type { RecordingView } from '../../shared/watch'
import { fullNameIn, clip, titleOf } from '../../shared/words'
import { post, request } from '../host/api'
import { useHost } from '../host/host-state'
import { withNote } from '../state/notes'
import { confirm, openOverlay } from '../state/overlay'
import { pointedIn, stopPointing } from '../state/pointing'
import { toast } from '../state/toasts'
import { viewTab } from '../state/view'
import { attempt, available, copyText, type Action } from './action'
import { releaseTab, undoMoves } from './handoff'
import { inspectAction } from './review-actions'
import { reopenAction } from './session-actions'

const command = <T>(tab: TabView, name: string, body?: object): Promise<T> =>
  post<T>(`${route`/api/tabs/${tab.id}`}/${name}`, body)

export function ownerName(id: string | null): string {
  return id === null ? 'Unclaimed' : fullNameIn(useHost.getState().owners, id)
}

/** The state feed shortens a very long address. */
async function wholeUrl(tab: TabView): Promise<string> {
  if (!isShortened(tab.url)) return tab.url
  const url = (await request<Snapshot>('GET', '/api/state')).tabs.find(({ id }) => id === tab.id)?.url
  if (url === undefined) throw new Error('The tab has closed.')
  return url
}

export function answerDialog(tab: TabView, accept: boolean, promptText?: string): void {
  attempt(command(tab, 'dialog', { accept, promptText }))
}

/** The note for its agent goes with it, and so does the element that was pointed at in the tab `shown`. */
function handBack(tab: TabView, shown: string): void {
  const send = async (note?: string): Promise<void> => {
    await command(tab, 'hand-back', { note, element: note && pointedIn(shown)?.element })
    if (note) stopPointing()
  }
  attempt(tab.owner === null ? send() : withNote(tab.owner, send))
}

/** `shown` is the popup that the live view shows in place of the tab, if any. */
export function controlAction(tab: TabView, shown = tab.id): Action | null {
  if (tab.viewOnly) return null
  if (tab.controlMode === 'person') {
    return { label: 'Hand back', icon: Play, key: 't', run: () => handBack(tab, shown) }
  }
  return {
    label: 'Take over',
    icon: Hand,
    key: 't',
    run: () => attempt(command(tab, 'take-over'), () => viewTab(tab.id)),
  }
}

export function recordAction(tab: TabView): Action {
  if (!tab.recording) {
    return { label: 'Record', icon: CircleDot, key: 'r', run: () => attempt(command(tab, 'recording/start')) }
  }
  const saved = (recording: RecordingView): void =>
    toast({ text: 'Recording saved', action: { label: 'Play', run: () => openOverlay({ type: 'play', recording }) } })
  const run = (): void => attempt(command<RecordingView>(tab, 'recording/stop'), saved)
  return { label: 'Stop recording', icon: CircleStop, key: 'r', run }
}

export function windowAction(tab: TabView): Action | null {
  const { browsers, sessions } = useHost.getState()
  const browser = browsers.find(({ id }) => id === tab.browser)
  if (!browser || tab.viewOnly || browser.kind === 'remote') return null
  if (!browser.headless) return { label: 'Show window', icon: AppWindow, run: () => attempt(command(tab, 'show')) }
  const session = sessions.find(({ key }) => key === browser.owner)
  return session ? reopenAction(session) : null
}

export function unblockAction(tab: TabView): Action | null {
  const labels: Partial<Record<TabView['status'], string>> = {
    crashed: 'Reload the tab',
    unresponsive: 'Stop its script',
  }
  const label = tab.dialog ? 'Stop its dialogs' : labels[tab.status]
  if (tab.viewOnly || !label) return null
  return { label, icon: LifeBuoy, run: () => attempt(command(tab, 'unblock')) }
}

export function shareLoginAction(tab: TabView): Action | null {
  const browser = useHost.getState().browsers.find(({ id }) => id === tab.browser)
  if (tab.viewOnly || browser?.kind === 'extension' || !(tab.loginOffer || /^https?:/.test(tab.url))) return null
  return { label: 'Share this login', icon: KeyRound, run: () => openOverlay({ type: 'share-login', tab: tab.id }) }
}

export function releaseAction(tab: TabView): Action | null {
  if (tab.owner === null || tab.viewOnly) return null
  return { label: 'Release', icon: Unlink, key: 'u', run: () => releaseTab(tab, ownerName(tab.owner)) }
}

function undoAction({ id, owner, lastMove }: TabView): Action | null {
  if (!lastMove) return null
  const label = owner === null ? 'Undo release' : 'Undo handoff'
  return { label, icon: Undo2, key: 'z', run: () => undoMoves([{ tab: id, move: lastMove.id }]) }
}

export function closeAction(tab: TabView): Action | null {
  if (tab.viewOnly) return null
  const loser = tab.owner === null ? '' : `, and ${ownerName(tab.owner)} loses the page`
  return {
    label: 'Close tab',
    icon: X,
    key: 'Delete',
    danger: true,
    run: () =>
      confirm({
        title: `Close “${clip(titleOf(tab), 60)}”?`,
        consequence: `Whatever is typed or unsaved in it is lost${loser}. Its timeline is kept.`,
        verb: 'Close tab',
        run: () => command(tab, 'close'),
      }),
  }
}

export function tabActions(tab: TabView): Action[] {
  return available(
    controlAction(tab),
    unblockAction(tab),
    windowAction(tab),
    recordAction(tab),
    shareLoginAction(tab),
    { label: 'Copy address', icon: Link, run: () => attempt(wholeUrl(tab), (url) => copyText(url, 'the address')) },
    inspectAction(tab),
    undoAction(tab),
    releaseAction(tab),
    closeAction(tab),
  )
}
