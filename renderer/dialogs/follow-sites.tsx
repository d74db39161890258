import type { ReactNode } from 'react'
import { route } from '../../shared/route'
import type { Followed, TemplateView } from '../../shared/sessions'
import { Checkbox, TextField } from '../controls/fields'
import { Modal, ModalForm } from '../controls/modal'
import { post } from '../host/api'
import { splitList } from '../model/format'
import { toast } from '../state/toasts'

/** A real profile has hundreds of sites. Beyond this many, they are typed. */
const LISTED_SITES = 12

async function save({ name, follows: before }: TemplateView, fields: FormData): Promise<void> {
  const wanted = [...fields.getAll('site').map(String), ...splitList(String(fields.get('others')))]
  const added = wanted.filter((site) => !before.includes(site))
  const dropped = before.filter((site) => !wanted.includes(site))
  let followed: Followed = { follows: before, warnings: [] }
  if (added.length > 0) followed = await post(route`/api/templates/${name}/follow`, { sites: added })
  const { warnings } = followed
  if (dropped.length > 0) followed = await post(route`/api/templates/${name}/unfollow`, { sites: dropped })
  toast({ text: `${name} follows ${followed.follows.join(', ') || 'no site'}` })
  if (warnings.length > 0) toast({ text: warnings.join(' '), failed: true })
}

export function FollowSites({ template }: { template: TemplateView }): ReactNode {
  const { name, follows, signedInTo } = template
  const sites = [...new Set([...follows, ...(signedInTo.length > LISTED_SITES ? [] : signedInTo)])]
  return (
    <Modal
      title={`Follow sites in ${name}`}
      description="For a site that replaces its token at each use, and so signs out every copy but one. The template and its sessions keep one login there: a sign-in, a new token or a sign-out in one reaches all."
    >
      <ModalForm verb="Save" submit={(fields) => save(template, fields)}>
        {sites.length > 0 && (
          <fieldset className="choices">
            <legend>Sites</legend>
            {sites.map((site) => (
              <Checkbox key={site} name="site" value={site} label={site} defaultChecked={follows.includes(site)} />
            ))}
          </fieldset>
        )}
        <TextField label="Other sites" name="others" placeholder="example.com, localhost:3000" />
      </ModalForm>
    </Modal>
  )
}
