import { useEffect, useRef, type ReactNode, type RefObject } from 'react'
import type { TabView } from '../../shared/api'
import { controlAction } from '../actions/tab-actions'
import { Obstacle } from '../board/obstacle'
import { toast } from '../state/toasts'
import { LivePicture } from '../stream/live-picture'
import { forwardKeyboard } from './forward-keyboard'
import { forwardMouse } from './forward-mouse'
import { Marks } from './marks'
import { Prompt } from './prompts'
import type { Input } from './use-input'

interface StageProps {
  tab: TabView
  input: Input
  sink: RefObject<HTMLTextAreaElement | null>
  address: RefObject<HTMLInputElement | null>
}

/** The large picture, which takes the mouse and the keyboard during a take-over. */
export function Stage({ tab, input, sink, address }: StageProps): ReactNode {
  const { ready, prompt, send } = input
  const canvas = useRef<HTMLCanvasElement>(null)
  const interrupted = tab.dialog !== null || prompt !== undefined

  useEffect(() => {
    const field = sink.current
    if (!ready || !canvas.current || !field) return
    const listening = new AbortController()
    const onPress = ({ clientX, clientY }: MouseEvent): void => {
      // An input method shows its candidates beside the field, so the field follows the clicks.
      field.style.translate = `${clientX}px ${clientY}px`
      field.focus()
    }
    forwardMouse(canvas.current, send, onPress, listening.signal)
    forwardKeyboard(field, send, () => address.current?.select(), listening.signal)
    return () => listening.abort()
  }, [ready, send, sink, address])

  useEffect(() => {
    // A prompt can end while the person types an address or a note, and the rest of that must not go to the page.
    if (ready && !interrupted && !document.activeElement?.matches('input, textarea')) sink.current?.focus()
  }, [ready, interrupted, sink])

  const offerControl = (target: EventTarget): void => {
    const action = controlAction(tab)
    if (target === canvas.current && action && tab.controlMode === 'agent') {
      toast({ text: 'You are only watching this tab', action })
    }
  }

  return (
    <div className="stage" data-taken-over={ready} onClick={(event) => offerControl(event.target)}>
      {ready && (
        <textarea
          ref={sink}
          className="sink"
          aria-label="The page's keyboard. Press F6 to leave it."
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
        />
      )}
      <LivePicture tab={tab.id} largeCanvas={canvas} />
      <Marks tab={tab.id} canvas={canvas} />
      <Obstacle tab={tab} />
      <Prompt tab={tab} input={input} />
    </div>
  )
}
