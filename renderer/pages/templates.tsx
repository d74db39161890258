import { BookmarkCheck, Ellipsis, Link2, Plus, RefreshCw, Star, StarOff, Trash2, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatBytes } from '../../shared/amounts'
import { route } from '../../shared/route'
import type { PushResult, TemplateView } from '../../shared/sessions'
import { count } from '../../shared/words'
import { attempt, available, type Action } from '../actions/action'
import { ownerName } from '../actions/tab-actions'
import { Button, IconButton } from '../controls/button'
import { ActionItems, Menu } from '../controls/menu'
import { Empty, Page, RowButtons, Table } from '../controls/page'
import { Problem } from '../controls/problem'
import { Snippet } from '../controls/snippet'
import { Ago } from '../controls/status'
import { post, request } from '../host/api'
import { useResource } from '../host/use-resource'
import { confirm, openOverlay } from '../state/overlay'
import { toast } from '../state/toasts'

const undoPush = (name: string): void =>
  attempt(post<PushResult>(route`/api/templates/${name}/push/undo`), ({ sessions, warnings }) => {
    toast({ text: `Put back the earlier logins of ${count(sessions.length, 'session')}` })
    if (warnings.length > 0) toast({ text: warnings.join(' '), failed: true })
  })

const follow = (template: TemplateView): void => openOverlay({ type: 'follow-sites', template })

async function push(name: string, options: { all: boolean; force?: boolean }): Promise<void> {
  const { sessions, skipped, warnings } = await post<PushResult>(route`/api/templates/${name}/push`, options)
  const kept = skipped.map(({ session, sites }) => ({ name: ownerName(session), reason: sites.join(', ') }))
  const overwrite = (): void =>
    confirm({
      title: 'Overwrite the newer logins?',
      consequence: `These sessions get the older logins of ${name}, which may sign them out.`,
      verb: 'Overwrite',
      losses: kept,
      run: () => push(name, { ...options, force: true }),
    })
  toast({
    text: `Renewed the logins of ${count(sessions.length, 'session')}`,
    ...(kept.length > 0 && {
      detail: `Skipped newer logins: ${kept.map((each) => `${each.reason} in ${each.name}`).join('; ')}.`,
      action: { label: 'Overwrite…', run: overwrite },
    }),
  })
  if (warnings.length > 0) toast({ text: warnings.join(' '), failed: true })
}

function templateActions(template: TemplateView): Action[] {
  const { name, isDefault, canUndo, canUndoPush } = template
  return available(
    {
      label: isDefault ? 'Stop using by default' : 'Use by default',
      icon: isDefault ? StarOff : Star,
      run: () => attempt(request('PATCH', '/api/settings', { defaultTemplate: isDefault ? null : name })),
    },
    {
      label: 'Push to sessions',
      icon: RefreshCw,
      run: () =>
        confirm({
          title: `Push ${name} to the sessions that started from it?`,
          consequence:
            "Its cookies and storage replace the sessions' own, except what is newer there. You can undo it.",
          verb: 'Push logins',
          option: 'Push to all other sessions too',
          run: (all) => push(name, { all }),
        }),
    },
    canUndoPush === true && { label: 'Undo the last push', icon: Undo2, run: () => undoPush(name) },
    { label: 'Follow sites', icon: Link2, run: () => follow(template) },
    canUndo && {
      label: 'Swap with its previous version',
      icon: Undo2,
      run: () =>
        attempt(post(route`/api/templates/${name}/undo`), () =>
          toast({ text: `Swapped ${name} with its previous version` }),
        ),
    },
    {
      label: 'Delete template',
      icon: Trash2,
      danger: true,
      run: () =>
        confirm({
          title: `Delete the template ${name}?`,
          consequence: `The logins saved in it will be lost for good. Sessions that started from it keep theirs.${isDefault ? ' It is the default, so new sessions will start signed out.' : ''}`,
          verb: 'Delete template',
          run: () => request('DELETE', route`/api/templates/${name}`),
        }),
    },
  )
}

export function Templates(): ReactNode {
  const { data, error } = useResource<TemplateView[]>('/api/templates')
  return (
    <Page
      title="Templates"
      tools={
        <>
          <span className="grow" />
          <Button icon={Plus} onClick={() => openOverlay({ type: 'save-template', from: '' })}>
            Save a template
          </Button>
        </>
      }
    >
      <Problem text={error} />
      {data?.length === 0 && (
        <Empty icon={BookmarkCheck} title="Sign in once">
          <p>
            A template has the logins that new sessions start with. This opens a plain Chrome window; sign in there, and
            close it to save your default template.
          </p>
          <Snippet name="command" code="tabyard login" />
        </Empty>
      )}
      {data && data.length > 0 && (
        <Table label="Templates" columns={['Template', 'Signed in to', 'Follows', 'Saved', '#Size']}>
          {data.map((template) => (
            <tr key={template.name}>
              <th scope="row">
                {template.name} {template.isDefault && <span className="pill">Default</span>}
              </th>
              <td className="truncate" title={template.signedInTo.join(', ')}>
                {template.signedInTo.join(', ')}
              </td>
              <td className="truncate">
                {template.follows.length > 0 ? (
                  template.follows.join(', ')
                ) : (
                  <Button icon={Link2} onClick={() => follow(template)}>
                    Follow sites
                  </Button>
                )}
              </td>
              <td>
                <Ago at={template.savedAt} />
              </td>
              <td className="number">{formatBytes(template.bytes)}</td>
              <RowButtons>
                <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${template.name}`} />}>
                  <ActionItems actions={() => templateActions(template)} />
                </Menu>
              </RowButtons>
            </tr>
          ))}
        </Table>
      )}
    </Page>
  )
}
