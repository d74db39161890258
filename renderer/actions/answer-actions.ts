// The person's answers to what an agent asks.
import { Ban, Check, CheckCheck } from 'lucide-react'
import type { HelpAnswer, TabView } from '../../shared/api'
import { route } from '../../shared/route'
import type { Approval, ApprovalAnswer } from '../../shared/steering'
import { post } from '../host/api'
import { withNote } from '../state/notes'
import { toast } from '../state/toasts'
import { attempt, type Action } from './action'
import { ownerName } from './tab-actions'

/** Requests that an answer is on its way to. */
const answering = new Set<string>()

function answer(request: string, owner: string | null, path: string, body: object, done?: () => void): void {
  if (answering.has(request)) return
  answering.add(request)
  attempt(
    withNote(owner, (note) => post(path, { ...body, note })).finally(() => answering.delete(request)),
    done,
  )
}

export function answerHelp(tab: TabView, id: string, outcome: HelpAnswer['outcome'], done?: () => void): void {
  answer(id, tab.owner, route`/api/tabs/${tab.id}/answer`, { id, outcome }, () => {
    toast({ text: `Told ${ownerName(tab.owner)} that ${outcome === 'done' ? 'it is done' : 'you declined'}` })
    done?.()
  })
}

export function approvalActions({ id, owner }: Approval): { allow: Action; always: Action | null; deny: Action } {
  const run = (reply: ApprovalAnswer) => () => answer(id, owner, route`/api/approvals/${id}`, reply)
  return {
    allow: { label: 'Allow once', icon: Check, run: run({ allow: true }) },
    always:
      owner === null ? null : { label: 'Always allow here', icon: CheckCheck, run: run({ allow: true, always: true }) },
    deny: { label: 'Deny', icon: Ban, run: run({ allow: false }) },
  }
}
