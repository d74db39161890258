import { ListPlus, Trash2, Users } from 'lucide-react'
import { useEffect, useState, type FormEvent, type ReactNode } from 'react'
import { ASK_LISTS, entryFault, RISKY_WORDS, splitEntries, type AskList } from '../../shared/ask-rules'
import { colorOf } from '../../shared/colors'
import { firstFew, messageOf } from '../../shared/refusal'
import { EVERYONE, HOST_LISTS, hostFault, type SiteRule } from '../../shared/site-rules'
import { OwnerName } from '../controls/avatar'
import { Button, IconButton } from '../controls/button'
import { Field } from '../controls/fields'
import { Problem } from '../controls/problem'
import { post } from '../host/api'
import { useHost } from '../host/host-state'
import { refreshResources } from '../host/use-resource'
import { splitList } from '../model/format'
import { draftOf, useDraft } from '../state/drafts'
import { confirm } from '../state/overlay'
import { toast } from '../state/toasts'
import { openPage, useView } from '../state/view'

type List = keyof SiteRule
type Draft = Partial<Record<List, string>>

/** Before the owner's name, for the lists that were edited and not saved. A half-typed list is never saved by itself. */
export const RULE_DRAFT = 'rule '

const saveRule = (owner: string, rule: SiteRule): Promise<unknown> =>
  post('/api/site-rules', { owner, rule: Object.values(rule).some(Boolean) ? rule : null })

export function SiteRuleCard({ owner, rule }: { owner: string; rule: SiteRule | undefined }): ReactNode {
  const [draftText, setDraftText] = useDraft(RULE_DRAFT + owner)
  const draft = JSON.parse(draftText || '{}') as Draft
  const setDraft = (lists: Draft): void => setDraftText(Object.keys(lists).length > 0 ? JSON.stringify(lists) : '')
  const [problem, setProblem] = useState<string>()
  const known = useHost(
    ({ owners }) => owners.find(({ id }) => id === owner) ?? owners.find(({ name }) => name === owner),
  )
  const name = owner === EVERYONE ? 'All agents' : (known?.name ?? owner)
  useEffect(() => {
    const sayIfUnsaved = (): void => {
      if (!draftOf(RULE_DRAFT + owner) || useView.getState().page === 'rules') return
      toast({ text: `The rules for ${name} are not saved. What you typed is kept on the Site rules page.` })
    }
    return sayIfUnsaved
  }, [owner, name])
  const text = (list: List): string => draft[list] ?? rule?.[list]?.join('\n') ?? ''
  const hosts = (list: List): string[] | undefined => (text(list).trim() ? splitList(text(list)) : undefined)
  const entries = (list: AskList): string[] => splitEntries(list, text(list))
  const storedFaults = [
    ...HOST_LISTS.flatMap((list) => rule?.[list] ?? []).flatMap((host) => hostFault(host) ?? []),
    ...ASK_LISTS.flatMap((list) => rule?.[list]?.flatMap((entry) => entryFault(list, entry) ?? []) ?? []),
  ]
  const addRiskyWords = (): void =>
    setDraft({ ...draft, askBeforeClick: [...new Set([...entries('askBeforeClick'), ...RISKY_WORDS])].join('\n') })

  const save = (event: FormEvent): void => {
    event.preventDefault()
    const asks = Object.fromEntries(ASK_LISTS.map((list) => [list, text(list).trim() ? entries(list) : undefined]))
    saveRule(owner, { ...asks, allow: hosts('allow'), block: hosts('block') }).then(
      () => {
        setDraft({})
        setProblem(undefined)
        refreshResources()
        toast({ text: `Saved the rules for ${name}` })
      },
      (error: unknown) => setProblem(`Not saved. ${messageOf(error).replace(/^Site rule for .*?: /gm, '')}`),
    )
  }
  const remove = (): void =>
    confirm({
      title: `Remove the rules for ${name}?`,
      consequence: 'Its lists are lost. The hosts that they kept out can be reached again, and nothing asks first.',
      verb: 'Remove rules',
      run: async () => {
        await saveRule(owner, {})
        setDraft({})
        openPage('rules')
      },
    })
  const list = (which: List, label: string, hint: string): ReactNode => (
    <Field label={label} hint={hint}>
      {(attributes) => (
        <textarea
          {...attributes}
          rows={4}
          spellCheck={false}
          value={text(which)}
          onChange={(event) => setDraft({ ...draft, [which]: event.target.value })}
        />
      )}
    </Field>
  )

  return (
    <form className="card stack rule" aria-label={`Rules for ${name}`} onSubmit={save}>
      <div className="row">
        <h2 className="row grow">
          {owner === EVERYONE ? <Users /> : <OwnerName owner={known ?? { name, color: colorOf(owner) }} />}
          {owner === EVERYONE && name}
        </h2>
        {draftText && (
          <>
            <span className="pill" data-activity="waiting">
              Not saved yet
            </span>
            <Button look="quiet" onClick={() => (setDraft({}), setProblem(undefined))}>
              Discard
            </Button>
          </>
        )}
        {rule && <IconButton icon={Trash2} label="Remove rules" onClick={remove} />}
        <Button type="submit" look="primary" disabled={!draftText}>
          Save
        </Button>
      </div>
      {owner !== EVERYONE && !known && (
        <p className="hint">
          <span className="pill">Not in use</span> This is a deleted session, or a client that is not connected. The
          rules apply when an agent next uses this name.
        </p>
      )}
      <div className="rule-lists">
        {list('allow', 'Allowed hosts', 'If any are listed, others give only scripts, styles and media.')}
        {list('block', 'Blocked hosts', 'No request reaches these, even if they are allowed too.')}
      </div>
      <div className="row">
        <h3 className="grow">Ask first</h3>
        <Button icon={ListPlus} look="quiet" onClick={addRiskyWords}>
          Add common words
        </Button>
      </div>
      <div className="rule-lists">
        {list('askBeforeClick', 'Before a click on', "Words in a control's name, such as delete or place order.")}
        {list('askBeforeRequest', 'Before a request to', 'Such as DELETE * or POST shop.example/checkout*')}
      </div>
      {rule?.alwaysAllow &&
        list('alwaysAllow', 'No longer asks', 'What you allowed for a site. Remove a line to be asked again.')}
      <Problem text={problem ?? firstFew(storedFaults).join('\n')} warning={!problem} />
    </form>
  )
}
