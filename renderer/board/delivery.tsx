import { CheckCheck, Clock, Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TabView } from '../../shared/api'
import { describeElement } from '../../shared/message-words'
import { copyText } from '../actions/action'
import { IconButton } from '../controls/button'
import { useHost } from '../host/host-state'

/** Whether the person's last message about this tab, or to its owner, has reached the agent. */
export function Delivery({ tab, withText }: { tab: TabView; withText?: boolean }): ReactNode {
  const message = useHost(({ messages }) =>
    messages.findLast(({ owner, tab: about }) => owner === tab.owner && (about ?? tab.id) === tab.id),
  )
  if (!message) return null
  const isDelivered = message.deliveredAt !== null
  const when = 'An MCP agent gets it with its next tool result, and a script when it takes its messages.'
  const copy = (): void =>
    copyText(
      message.element ? `${message.text}\n\n${describeElement(message.element, 'I')}` : message.text,
      'the message',
    )
  return (
    <p className="row hint delivery" title={isDelivered ? message.text : `${message.text}\n${when}`}>
      {isDelivered ? <CheckCheck /> : <Clock />}
      <span>{isDelivered ? 'Delivered' : withText ? "Waits for the agent's next step" : 'Not delivered yet'}</span>
      {withText && <q className="truncate">{message.text}</q>}
      {withText && !isDelivered && <IconButton icon={Copy} label="Copy it, to paste into the chat" onClick={copy} />}
    </p>
  )
}
