import { Calendar, Clock, Fingerprint, KeyRound, Palette } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TabView } from '../../shared/api'
import type { AuthChallenge, Picker } from '../../shared/watch'
import { windowAction } from '../actions/tab-actions'
import { ActionButton, Button } from '../controls/button'
import { TextField } from '../controls/fields'
import { Problem } from '../controls/problem'
import { DropDown } from './drop-down'
import { FileChooser } from './file-chooser'
import { PromptCard } from './prompt-card'
import type { Input } from './use-input'

type Answering = Pick<Input, 'send' | 'cancelPrompt'>

function PasswordPrompt({ origin, realm, proxy, refused, send, cancelPrompt }: AuthChallenge & Answering): ReactNode {
  const submit = (fields: FormData): void =>
    send({ type: 'auth', username: String(fields.get('username')), password: String(fields.get('password')) })
  return (
    <PromptCard
      icon={KeyRound}
      title={proxy ? 'The proxy asks you to sign in' : 'The site asks you to sign in'}
      submit={submit}
    >
      <p>
        <strong>{origin}</strong>
        {realm && <span className="muted"> · {realm}</span>}
      </p>
      <TextField label="Name" name="username" autoFocus autoCapitalize="off" />
      <TextField label="Password" name="password" type="password" />
      <Problem text={refused ? 'That name and password were not accepted.' : undefined} />
      {origin.startsWith('http:') && <p className="hint">This connection is not encrypted.</p>}
      <div className="row">
        <Button onClick={cancelPrompt}>Cancel</Button>
        <Button type="submit" look="primary">
          Sign in
        </Button>
      </div>
    </PromptCard>
  )
}

function PasskeyPrompt({ tab, cancelPrompt }: { tab: TabView } & Answering): ReactNode {
  const window = windowAction(tab)
  return (
    <PromptCard icon={Fingerprint} title="The page is waiting for a passkey">
      <p>
        A passkey can be used only in the browser's own window{window ? '' : ', and this tab has none'}. If you cancel,
        most sites offer another way to sign in.
      </p>
      <div className="row">
        <ActionButton action={window} />
        <Button look="primary" autoFocus onClick={cancelPrompt}>
          Cancel the request
        </Button>
      </div>
    </PromptCard>
  )
}

const PICKERS = {
  date: [Calendar, 'Date'],
  'datetime-local': [Calendar, 'Date and time'],
  month: [Calendar, 'Month'],
  week: [Calendar, 'Week'],
  time: [Clock, 'Time'],
  color: [Palette, 'Colour'],
} as const

function PickerPrompt({ kind, value, min, max, step, send, cancelPrompt }: Picker & Answering): ReactNode {
  const [icon, label] = PICKERS[kind]
  const submit = (fields: FormData): void => send({ type: 'pick', value: String(fields.get('value')) })
  return (
    <PromptCard icon={icon} title={`Choose a ${label.toLowerCase()}`} submit={submit}>
      <input aria-label={label} name="value" type={kind} defaultValue={value} {...{ min, max, step }} autoFocus />
      <div className="row">
        <Button onClick={cancelPrompt}>Cancel</Button>
        <Button type="submit" look="primary">
          Set
        </Button>
      </div>
    </PromptCard>
  )
}

/** Whatever the page is waiting for that its picture does not show. */
export function Prompt({
  tab,
  input: { prompt, send, unsentBytes, cancelPrompt },
}: {
  tab: TabView
  input: Input
}): ReactNode {
  const answering = { send, cancelPrompt }
  switch (prompt?.type) {
    case undefined:
      return null
    case 'auth-required':
      return <PasswordPrompt key={JSON.stringify(prompt)} {...prompt} {...answering} />
    case 'passkey':
      return <PasskeyPrompt tab={tab} {...answering} />
    case 'picker':
      return <PickerPrompt {...prompt} {...answering} />
    case 'drop-down':
      return <DropDown options={prompt.options} send={send} />
    case 'file-chooser':
      return <FileChooser multiple={prompt.multiple} folder={prompt.folder} send={send} unsentBytes={unsentBytes} />
  }
}
