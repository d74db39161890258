import { Undo2 } from 'lucide-react'
import { route } from '../../shared/route'
import type { SharedLogin, ShareRequest } from '../../shared/share-login'
import { count } from '../../shared/words'
import { post } from '../host/api'
import { toast, type Toast } from '../state/toasts'
import { attempt, type Action } from './action'

function report(verb: string, { sessions, template, warnings }: SharedLogin, action?: Toast['action']): void {
  const places = [sessions.length > 0 && count(sessions.length, 'session'), template && `the template ${template}`]
  toast({ text: `${verb} ${places.filter(Boolean).join(' and ') || 'no session'}`, action })
  if (warnings.length > 0) toast({ text: warnings.join(' '), failed: true })
}

export type LastShare = Pick<SharedLogin, 'id' | 'sites'>

const undo = ({ id }: LastShare): void =>
  attempt(post<SharedLogin>('/api/share-login/undo', { id }), (undone) =>
    report('Put back the earlier logins of', undone),
  )

export async function shareLogin(tab: string, request: ShareRequest): Promise<void> {
  const shared = await post<SharedLogin>(route`/api/tabs/${tab}/share-login`, request)
  report('Shared the login with', shared, { label: 'Undo', run: () => undo(shared) })
}

export function undoShareAction(shared: LastShare | null): Action | null {
  return shared
    ? { label: `Undo sharing the login for ${shared.sites.join(', ')}`, icon: Undo2, run: () => undo(shared) }
    : null
}
