import { useState, type ReactNode } from 'react'
import { isHelpedBy } from '../../shared/help'
import { route } from '../../shared/route'
import type { SharePlan } from '../../shared/share-login'
import { clip } from '../../shared/words'
import { shareLogin } from '../actions/share-actions'
import { ownerName } from '../actions/tab-actions'
import { Checkbox } from '../controls/fields'
import { Modal, ModalForm } from '../controls/modal'
import { Problem } from '../controls/problem'
import { useResource } from '../host/use-resource'

interface Choice {
  id: string
  label: string
  isDefault: boolean
}

/** A group of checkboxes, and the ids that are ticked. Choices may come and go while the dialog is open. */
function useChoices(legend: string, choices: Choice[]): [group: ReactNode, ticked: string[]] {
  const [changes, setChanges] = useState(new Map<string, boolean>())
  const ticked = choices.filter(({ id, isDefault }) => changes.get(id) ?? isDefault).map(({ id }) => id)
  const group = choices.length > 0 && (
    <fieldset className="choices">
      <legend>{legend}</legend>
      {choices.map(({ id, label }) => (
        <Checkbox
          key={id}
          label={label}
          checked={ticked.includes(id)}
          onChange={(event) => setChanges(new Map(changes).set(id, event.target.checked))}
        />
      ))}
    </fieldset>
  )
  return [group, ticked]
}

const byDefault = (id: string, label = id): Choice => ({ id, label, isDefault: true })

export function ShareLogin({ tab }: { tab: string }): ReactNode {
  const { data, error } = useResource<SharePlan>(route`/api/tabs/${tab}/share-login`)
  const plan = data ?? { sites: [], sessions: [], template: null, waiting: [] }
  const [siteGroup, sites] = useChoices(
    'Sites',
    plan.sites.map((site) => byDefault(site)),
  )
  const [sessionGroup, to] = useChoices(
    'Sessions',
    plan.sessions.map(({ key, name, isDefault, caution }) => ({
      id: key,
      label: caution ? `${name} (${caution})` : name,
      isDefault,
    })),
  )
  const [templateGroup, [template]] = useChoices(
    'Template',
    plan.template ? [byDefault(plan.template, `${plan.template}, for new sessions`)] : [],
  )
  const [waitingGroup, answer] = useChoices(
    'Answer these agents, and reload their tabs',
    plan.waiting
      .filter((request) => isHelpedBy(request, to) && sites.some((site) => `.${request.hostname}`.endsWith(`.${site}`)))
      .map(({ id, owner, reason }) => byDefault(id, `${ownerName(owner)}: ${clip(reason, 80)}`)),
  )
  const [newerGroup, [force]] = useChoices('Newer logins', [
    { id: 'force', label: 'Overwrite them too', isDefault: false },
  ])
  const unhelped = plan.waiting.filter((request) => !isHelpedBy(request, to)).map(({ owner }) => ownerName(owner))
  return (
    <Modal
      title="Share this login"
      description="Copies these sites' cookies and storage over what the sessions have, unless that is newer. Their agents can then act as you there. You can undo it."
    >
      <ModalForm
        verb="Share"
        disabled={sites.length === 0 || (to.length === 0 && !template)}
        submit={() => shareLogin(tab, { sites, to, template, answer, force: force !== undefined })}
      >
        <Problem text={error} />
        {siteGroup}
        {sessionGroup}
        {templateGroup}
        {waitingGroup}
        {newerGroup}
        {unhelped.length > 0 && (
          <p className="hint">Waiting for help there too, but not chosen: {[...new Set(unhelped)].join(', ')}.</p>
        )}
      </ModalForm>
    </Modal>
  )
}
