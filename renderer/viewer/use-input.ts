import { useCallback, useEffect, useRef, useState } from 'react'
import { route } from '../../shared/route'
import type { InputEvent, InputMessage } from '../../shared/watch'
import { attempt, copyText, writeClipboard } from '../actions/action'
import { download } from '../host/api'
import { lastingSocket, type LastingSocket } from '../host/lasting-socket'
import { toast } from '../state/toasts'

/** The message that declines each kind of prompt. Any message of that type answers it. */
const CANCELS = {
  'auth-required': { type: 'auth' },
  passkey: { type: 'cancel-passkey' },
  picker: { type: 'pick', value: null },
  'drop-down': { type: 'option', index: null },
  'file-chooser': { type: 'files', files: [] },
} satisfies Record<string, InputMessage>

type Prompt = Extract<InputEvent, { type: keyof typeof CANCELS }>

interface InputState {
  /** True once what is sent reaches the page. */
  ready: boolean
  navigation: { loading: boolean; canGoBack: boolean; canGoForward: boolean }
  /** The newest is last. */
  prompts: Prompt[]
}

export interface Input extends Omit<InputState, 'prompts'> {
  /** The prompt of the browser's own that the page is waiting on. */
  prompt: Prompt | undefined
  cancelPrompt(): void
  send(message: InputMessage): void
  unsentBytes(): number
}

const CLOSED: InputState = {
  ready: false,
  navigation: { loading: false, canGoBack: false, canGoForward: false },
  prompts: [],
}

function after(state: InputState, event: InputEvent): InputState {
  const without = (type: Prompt['type']): Prompt[] => state.prompts.filter((prompt) => prompt.type !== type)
  if (event.type === 'ready') return { ...state, ready: true }
  if (event.type === 'navigation') return { ...state, navigation: event }
  if (event.type === 'auth-ended') return { ...state, prompts: without('auth-required') }
  if (event.type === 'file-chooser-ended') return { ...state, prompts: without('file-chooser') }
  if (event.type === 'passkey' && !event.waiting) return { ...state, prompts: without('passkey') }
  if (!(event.type in CANCELS)) return state
  const prompt = event as Prompt
  return { ...state, prompts: [...without(prompt.type), prompt] }
}

/** A browser may allow the clipboard only during a click, so a refused copy is offered as a button. */
function copy(text: string, isFromPage: boolean): void {
  writeClipboard(text).then(
    () => isFromPage && toast({ text: 'The page copied text to your clipboard' }),
    () =>
      toast({ text: 'The text is ready to copy', action: { label: 'Copy', run: () => copyText(text, 'the text') } }),
  )
}

function linkDownload({ id, name, path }: Extract<InputEvent, { type: 'downloaded' }>): void {
  const save = (file: Blob): void => {
    const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: name })
    link.click()
    URL.revokeObjectURL(link.href)
  }
  const run = (): void => attempt(download(route`/api/downloads/${id}`), save)
  toast({ text: `Downloaded ${name}`, detail: path, action: { label: 'Save a copy', run } })
}

/** The input socket of a tab, open while the person has taken it over. */
export function useInput(tab: string, isTakenOver: boolean): Input {
  const socket = useRef<LastingSocket>(null)
  const [{ prompts, ...state }, setState] = useState(CLOSED)

  useEffect(() => {
    if (!isTakenOver) return
    const lost = (): void => setState(CLOSED)
    const opened = lastingSocket<InputEvent>(route`/api/tabs/${tab}/input`, {
      message(event) {
        if (event.type === 'error') toast({ text: event.message, failed: true })
        else if (event.type === 'downloaded') linkDownload(event)
        else if (event.type !== 'selection' && event.type !== 'copied') setState((old) => after(old, event))
        else if (event.text) copy(event.text, event.type === 'copied')
      },
      lost,
    })
    socket.current = opened
    return () => {
      opened.close()
      lost()
    }
  }, [tab, isTakenOver])

  const send = useCallback((message: InputMessage) => {
    socket.current?.send(message)
    // These stay until the host says that they have ended.
    const isAnswered = ({ type }: Prompt): boolean =>
      type !== 'passkey' && type !== 'file-chooser' && CANCELS[type].type === message.type
    if (Object.values(CANCELS).some(({ type }) => type === message.type))
      setState((old) => ({ ...old, prompts: old.prompts.filter((prompt) => !isAnswered(prompt)) }))
  }, [])

  const unsentBytes = useCallback(() => socket.current?.unsentBytes() ?? 0, [])
  const prompt = prompts.at(-1)
  return { ...state, prompt, send, unsentBytes, cancelPrompt: () => prompt && send(CANCELS[prompt.type]) }
}
