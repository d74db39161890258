import { getMimeType } from 'hono/utils/mime'
import { Refusal } from '../../../shared/refusal'
import type { CheckedInput, InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import { onEachFrameSession } from '../../browsers/frame-sessions'
import { PageObject, PageScriptError, runInPage } from '../../browsers/page-script'
import { ignore } from '../../system/deadline'
import type { OpenedChooser } from './agent-choosers'

/** The files travel as bytes rather than as paths, so that a browser on another machine or in a sandbox gets them too. */
function fillFiles(this: HTMLInputElement, files: { name: string; type: string; data: string }[]): void {
  if (files.length === 0) return void this.dispatchEvent(new Event('cancel', { bubbles: true }))
  const transfer = new DataTransfer()
  for (const { name, type, data } of files) {
    const text = atob(data)
    const bytes = new Uint8Array(text.length)
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index)
    const file = new File([bytes], name, { type })
    // A form sends a folder's files under their paths, and scripts read the path from another property.
    if (this.webkitdirectory)
      Object.defineProperties(file, { name: { value: name.split('/').pop() }, webkitRelativePath: { value: name } })
    transfer.items.add(file)
  }
  this.files = transfer.files
  this.dispatchEvent(new Event('input', { bubbles: true, composed: true }))
  this.dispatchEvent(new Event('change', { bubbles: true }))
}

function hasFiles(this: HTMLInputElement): boolean {
  return Boolean(this.files?.length)
}

async function onField<Result>(
  { session, backendNodeId }: OpenedChooser,
  job: (field: PageObject<HTMLInputElement>) => Promise<Result>,
): Promise<Result> {
  const { objectId = '' } = (await session.send('DOM.resolveNode', { backendNodeId })).object
  const field = new PageObject<HTMLInputElement>(session, objectId)
  return job(field).finally(() => field.release())
}

/** Brings a tab's file choosers to the person, who cannot see the browser's own. */
export class FileChooser {
  readonly #stops: (() => void)[]
  #open: { chooser: OpenedChooser; prompt: Extract<InputEvent, { type: 'file-chooser' }> } | undefined

  /** `agents` is one that the tab's agent had opened. */
  constructor(
    tab: BrowserTab,
    private readonly tell: (event: InputEvent) => void,
    agents?: OpenedChooser,
  ) {
    const stopIntercepting = onEachFrameSession(tab, (session) => {
      const intercept = (enabled: boolean): void =>
        void session.send('Page.setInterceptFileChooserDialog', { enabled }).catch(ignore)
      const stop = session.on('Page.fileChooserOpened', (event) => {
        if (event.backendNodeId !== undefined) return void this.#announce({ ...event, session }).catch(ignore)
        const message = 'The page opened a file picker that the live view cannot answer. Hand back, and use its window.'
        tell({ type: 'error', message })
      })
      intercept(true)
      return () => (stop(), intercept(false))
    })
    this.#stops = [
      stopIntercepting,
      tab.on('navigated', ({ id, parentId }) => {
        if (!this.#open || (parentId !== undefined && id !== this.#open.chooser.frameId)) return
        this.#open = undefined
        tell({ type: 'file-chooser-ended' })
      }),
    ]
    if (agents) this.#adopt(agents).catch(ignore)
  }

  get prompt(): InputEvent | undefined {
    return this.#open?.prompt
  }

  close(): void {
    for (const stop of this.#stops) stop()
  }

  /** A library may have filled the field by script, which no command shows. */
  async #adopt(chooser: OpenedChooser): Promise<void> {
    if (!(await onField(chooser, (field) => runInPage(field, hasFiles, [])))) await this.#announce(chooser)
  }

  async #announce(chooser: OpenedChooser): Promise<void> {
    const { session, backendNodeId, mode } = chooser
    const { attributes = [] } = (await session.send('DOM.describeNode', { backendNodeId })).node
    const isFolder = attributes.some((text, index) => index % 2 === 0 && text === 'webkitdirectory')
    const prompt = {
      type: 'file-chooser',
      multiple: isFolder || mode === 'selectMultiple',
      folder: isFolder || undefined,
    } as const
    this.#open = { chooser, prompt }
    this.tell(prompt)
  }

  async answer({ files }: CheckedInput<'files'>): Promise<void> {
    if (!this.#open) throw new Refusal('conflict', 'The page is not asking for a file. Click its file field first.')
    const { chooser, prompt } = this.#open
    if (files.length > 1 && !prompt.multiple) throw new Refusal('bad-request', 'The page asks for one file only.')
    this.#open = undefined
    const typed = files.map((file) => ({
      ...file,
      type: file.type || (getMimeType(file.name.toLowerCase())?.split(';')[0] ?? ''),
    }))
    try {
      await onField(chooser, (field) => runInPage(field, fillFiles, [typed]))
    } catch (error) {
      if (!(error instanceof PageScriptError)) throw error
      throw new Refusal('bad-request', 'The page did not take the files. Their data must be base64.')
    } finally {
      if (!this.#open) this.tell({ type: 'file-chooser-ended' })
    }
  }
}
