import { useEffect, useState, type ReactNode } from 'react'
import { messageOf } from '../../shared/refusal'
import type { GcResult, Reaped } from '../../shared/sessions'
import { clip, count, titleOf } from '../../shared/words'
import { Checkbox } from '../controls/fields'
import { Modal, ModalForm } from '../controls/modal'
import { Problem } from '../controls/problem'
import { post } from '../host/api'
import { useHost } from '../host/host-state'
import { toast } from '../state/toasts'

function nameOf({ id }: Reaped): string {
  const { tabs, owners, contexts } = useHost.getState()
  const jar = contexts.find((each) => each.id === id)
  if (jar) return `Private jar of ${jar.owner}`
  const tab = tabs.find((each) => each.id === id)
  return tab ? clip(titleOf(tab), 60) : (owners.find((owner) => owner.id === id)?.name ?? id)
}

export function Reap(): ReactNode {
  const [force, setForce] = useState(false)
  const [preview, setPreview] = useState<{ force: boolean; reaped?: Reaped[]; problem?: string }>()

  useEffect(() => {
    let current = true
    post<GcResult>('/api/gc', { dryRun: true, force }).then(
      ({ reaped }) => current && setPreview({ force, reaped }),
      (error: unknown) => current && setPreview({ force, problem: messageOf(error) }),
    )
    return () => void (current = false)
  }, [force])

  const reap = async (): Promise<void> => {
    const only = preview?.reaped?.map(({ id }) => id) ?? []
    const { reaped } = await post<GcResult>('/api/gc', { force, only })
    const left = only.length - reaped.length
    const detail = left > 0 ? `Skipped ${left}: in use again, gone already, or could not be ended.` : undefined
    toast({ text: `Reaped ${count(reaped.length, 'item')}`, detail })
  }

  return (
    <Modal
      title="Reap now"
      description="A session that is saved keeps its logins and its tabs, but not what their scripts kept in memory. What is deleted is lost for good. A leased session is never reaped."
    >
      <ModalForm verb="Reap" danger disabled={preview?.force !== force || !preview.reaped?.length} submit={reap}>
        <Checkbox
          label="Stop every unleased Chrome, without waiting"
          checked={force}
          onChange={(event) => setForce(event.target.checked)}
        />
        <Problem text={preview?.problem} />
        <ul className="card outcomes" aria-label="What will be reaped" tabIndex={0}>
          {preview?.reaped?.map((item) => (
            <li key={`${item.kind} ${item.id}`}>
              <strong>{nameOf(item)}</strong>
              <p className="hint">{item.reason}</p>
            </li>
          ))}
          {!preview?.reaped?.length && <li className="muted">{preview ? 'Nothing is due.' : 'Looking…'}</li>}
        </ul>
      </ModalForm>
    </Modal>
  )
}
