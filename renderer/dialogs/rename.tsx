import type { ReactNode } from 'react'
import { route } from '../../shared/route'
import type { SessionView } from '../../shared/sessions'
import { TextField } from '../controls/fields'
import { Modal, ModalForm } from '../controls/modal'
import { request } from '../host/api'

export function Rename({ session: { key, name } }: { session: SessionView }): ReactNode {
  const save = (fields: FormData): Promise<unknown> =>
    request('PATCH', route`/api/sessions/${key}`, { name: fields.get('name') })
  return (
    <Modal
      title={`Rename ${name}`}
      description="The name shows on the board, in its window and in commands, and stays."
    >
      <ModalForm verb="Rename" submit={save}>
        <TextField
          label="Name"
          name="name"
          defaultValue={name}
          maxLength={80}
          hint="Leave it empty for the automatic name."
        />
      </ModalForm>
    </Modal>
  )
}
