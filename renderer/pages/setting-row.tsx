import { Check } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { SettingsPreview } from '../../shared/previews'
import { messageOf } from '../../shared/refusal'
import { settingsSchema, type CheckedSettings } from '../../shared/settings'
import { Field } from '../controls/fields'
import { Problem } from '../controls/problem'
import { post, request } from '../host/api'
import { readHost } from '../host/host-state'
import { refreshResources } from '../host/use-resource'
import { textOf, valueOf, type SettingField } from '../model/setting-fields'
import { confirm } from '../state/overlay'
import { toast } from '../state/toasts'

interface SettingRowProps {
  field: SettingField
  stored: unknown
  warning: string | undefined
}

/** One setting. A switch or a choice is saved at once, and text on Enter or on leaving it. */
export function SettingRow({ field, stored, warning }: SettingRowProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null)
  const [outcome, setOutcome] = useState<{ works?: boolean; problem?: string }>({})
  // What was last chosen here shows until the host's next report.
  const [chosen, setChosen] = useState<{ value: unknown; over: unknown } | null>(null)
  if (chosen && chosen.over !== stored) setChosen(null)
  const value = chosen ? chosen.value : stored
  const isShown = useRef(false)
  useEffect(() => {
    isShown.current = true
    return () => void (isShown.current = false)
  }, [])

  async function write(next: unknown): Promise<void> {
    const { settings, warnings } = await request<CheckedSettings>('PATCH', '/api/settings', { [field.name]: next })
    setChosen({ value: settings[field.name], over: stored })
    setDraft(null)
    setOutcome({ works: !warnings[field.name] })
    refreshResources()
    await readHost()
  }

  async function save(next: unknown): Promise<void> {
    setChosen({ value: next ?? undefined, over: stored })
    try {
      const { losses } = await post<SettingsPreview>('/api/settings/preview', { [field.name]: next })
      if (losses.length === 0) return await write(next)
      // The field shows the stored value until the person agrees.
      setChosen(null)
      setDraft(null)
      const unit = 'unit' in field ? ` ${field.unit}` : ''
      confirm({
        title: `${field.label} ${next === null ? 'the default time' : textOf(field, next) + unit}?`,
        consequence: 'This is what saving it does. It cannot be undone.',
        losses,
        verb: 'Save anyway',
        run: () => write(next),
      })
    } catch (error) {
      // The host quotes the value in the file's unit. The person sees what they typed, in the field's.
      const problem = messageOf(error).replace(/^Setting .*?: (?=expected)/, () => `“${draft}” was not saved: `)
      setChosen(null)
      setOutcome({ problem })
      // Leaving the page saves the field too, and the refusal then has no row to show in.
      if (!isShown.current) toast({ text: `${field.label}: ${problem}`, failed: true })
    }
  }

  const commit = (): void => void (draft !== null && save(valueOf(field, draft)))
  const typing = {
    value: draft ?? textOf(field, value),
    spellCheck: false,
    'aria-invalid': outcome.problem !== undefined,
    onBlur: commit,
    onChange: ({ target }: { target: { value: string } }) => {
      setDraft(target.value)
      setOutcome({})
    },
  }

  function control(attributes: object): ReactNode {
    if (field.kind === 'lines') return <textarea rows={3} {...attributes} {...typing} />
    if (field.kind === 'switch') {
      return (
        <input
          type="checkbox"
          role="switch"
          {...attributes}
          checked={value === true}
          onChange={(event) => void save(event.target.checked)}
        />
      )
    }
    if (field.kind === 'choice') {
      return (
        <select
          {...attributes}
          value={JSON.stringify(value ?? null)}
          onChange={(event) => void save(JSON.parse(event.target.value))}
        >
          {field.choices.map(([label, choice]) => (
            <option key={label} value={JSON.stringify(choice)}>
              {label}
            </option>
          ))}
        </select>
      )
    }
    return (
      <span className="with-unit" data-unit={'unit' in field ? field.unit : undefined}>
        <input
          {...attributes}
          {...typing}
          placeholder={'placeholder' in field ? field.placeholder : undefined}
          onKeyDown={(event) => event.key === 'Enter' && commit()}
        />
      </span>
    )
  }

  return (
    <div className="setting">
      <Field label={field.label} hint={settingsSchema.shape[field.name].description}>
        {(attributes) => (
          <span className="row setting-control">
            <span role="status">
              {outcome.works && !warning && <Check role="img" aria-label="Saved" data-activity="working" />}
            </span>
            {control(attributes)}
          </span>
        )}
      </Field>
      <Problem text={outcome.problem} />
      {draft === null && <Problem warning text={warning} />}
    </div>
  )
}
