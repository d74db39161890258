import { Crosshair, SendHorizontal, X } from 'lucide-react'
import { useEffect, useRef, type FormEvent, type ReactNode } from 'react'
import type { OwnerView, TabView } from '../../shared/api'
import { route } from '../../shared/route'
import { attempt } from '../actions/action'
import { Delivery } from '../board/delivery'
import { NoteInput } from '../board/note-input'
import { Button, IconButton } from '../controls/button'
import { post } from '../host/api'
import { useHost } from '../host/host-state'
import { useNote, withNote } from '../state/notes'
import { startPointing, stopPointing, usePointing } from '../state/pointing'

interface TellBarProps {
  tab: TabView
  owner: OwnerView
  /** Given while the agent asks for help. The note then goes with the answer, and Enter is Done. */
  finishHelp?(): void
}

/** The live view's one note. It is sent as a message, about an element or not, or with an answer or the hand-back. */
export function TellBar({ tab, owner, finishHelp }: TellBarProps): ReactNode {
  const [text] = useNote(owner.id)
  const isAsking = useHost(({ approvals }) => approvals.some((approval) => approval.tab === tab.id))
  const isPointing = usePointing((pointing) => pointing.tab === tab.id)
  const element = usePointing(({ pointed }) => (isPointing ? pointed?.element : undefined))
  const field = useRef<HTMLInputElement>(null)
  useEffect(() => void (element && field.current?.focus()), [element])

  const send = (event: FormEvent): void => {
    event.preventDefault()
    if (!text.trim()) return
    attempt(
      withNote(owner.id, (note) => post(route`/api/owners/${owner.id}/message`, { text: note, tab: tab.id, element })),
      stopPointing,
    )
  }
  const withAnswer = `A note for ${owner.name}, sent with your answer`
  if (finishHelp && !isPointing) {
    return (
      <div className="row tell-bar">
        <NoteInput owner={owner.id} placeholder={withAnswer} onEnter={finishHelp} />
      </div>
    )
  }
  const usual = isAsking
    ? withAnswer
    : tab.controlMode === 'person'
      ? `A note for ${owner.name}, sent when you hand back`
      : `Tell ${owner.name}…`
  return (
    <form className="row tell-bar" aria-label="Point and tell" onSubmit={send}>
      {element ? (
        <span className="row pointed">
          <span className="truncate" title={element.selector}>
            {element.role} {element.name && `“${element.name}”`}
          </span>
          <IconButton icon={X} label="Remove the element" onClick={stopPointing} />
        </span>
      ) : (
        <Button
          icon={Crosshair}
          aria-pressed={isPointing}
          onClick={() => (isPointing ? stopPointing() : startPointing(tab.id))}
        >
          Point
        </Button>
      )}
      <NoteInput
        ref={field}
        owner={owner.id}
        placeholder={isPointing && !element ? 'Click an element in the picture' : usual}
      />
      <Button type="submit" icon={SendHorizontal} disabled={!text.trim()}>
        Send
      </Button>
      <Delivery tab={tab} withText />
    </form>
  )
}
