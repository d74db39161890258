import { addressOf } from '../../../shared/address'
import { messageOf, Refusal } from '../../../shared/refusal'
import type { CheckedInput, InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import { CdpError } from '../../browsers/connection'
import type { Secrets } from '../../browsers/seal/secrets'
import { isBrowserPage } from '../../relay/rules/page'
import { ignore, settlesWithin } from '../../system/deadline'
import { Emitter } from '../../system/emitter'
import type { Screencasts } from '../screencasts'
import type { OpenedChooser } from './agent-choosers'
import { FieldPickers } from './field-pickers'
import { FileChooser } from './file-chooser'
import { runOnFocused } from './frame-worlds'
import { HttpAuth } from './http-auth'
import { InputQueue } from './input-queue'
import { keyEvent } from './keys'
import { Navigation } from './navigation'
import { PageHooks } from './page-hooks'
import { Passkeys } from './passkeys'
import { Picture } from './picture'

/** A page that spins or shows a dialog answers nothing, and the person must still get the controls. */
const READY_MS = 5000
/** A navigation is answered only when its document arrives, which may be after the person has found a password. */
const NAVIGATION_MS = 3_600_000
/** A page may write to the clipboard for this long after a click or a key, as in Chrome. */
const ACTIVATION_MS = 5000
const MOUSE_EVENTS = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' } as const

/** The selected text, unless it is a password. */
function selectedText(this: HTMLInputElement): string {
  if (this.type === 'password') return ''
  const { selectionStart: start, selectionEnd: end } = this
  return typeof start === 'number' ? this.value.slice(start, end ?? start) : String(getSelection())
}

/** Says whether the page handled the event. The browser's clipboard is left alone: other agents' tabs can read it. */
function firePaste(this: HTMLInputElement, text: string, html: string | undefined): boolean {
  const clipboardData = new DataTransfer()
  clipboardData.setData('text/plain', text)
  if (html) clipboardData.setData('text/html', html)
  return !this.dispatchEvent(
    new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }),
  )
}

type Performers = { [Type in CheckedInput['type']]: (message: CheckedInput<Type>) => Promise<unknown> }

/** The mouse, keyboard and address bar of a tab that a person has taken over. */
export class Controls extends Emitter<{ event: [InputEvent] }> {
  /** Settles once input can be sent. */
  readonly ready: Promise<void>
  readonly #queue = new InputQueue(async (message) => {
    await this.#perform(message)
    if (!this.#isClosed) this.#pickers.noticeInput(message)
  })
  readonly #picture: Picture
  readonly #chooser: FileChooser
  readonly #pickers: FieldPickers
  readonly #auth: HttpAuth
  readonly #navigation: Navigation
  readonly #hooks: PageHooks
  readonly #passkeys: Passkeys
  #lastPress = { at: -Infinity, isCopyKey: false }
  #isClosed = false
  /** The message that releases each key and button that is down. */
  readonly #releases = new Map<string, CheckedInput>()

  constructor(
    private readonly tab: BrowserTab,
    screencasts: Screencasts,
    secrets: Secrets,
    agentsChooser?: OpenedChooser,
  ) {
    super()
    this.#picture = new Picture(tab, screencasts)
    const tell = (event: InputEvent): void => this.emit('event', event)
    this.#chooser = new FileChooser(tab, tell, agentsChooser)
    this.#pickers = new FieldPickers(tab, tell)
    this.#auth = new HttpAuth(tab, secrets, tell)
    this.#navigation = new Navigation(tab, tell)
    this.#hooks = new PageHooks(tab)
    this.#passkeys = new Passkeys(tab, this.#hooks, tell)
    this.#hooks.on('copied', (text) => {
      const { at, isCopyKey } = this.#lastPress
      if (text && performance.now() - at < ACTIVATION_MS) tell({ type: isCopyKey ? 'selection' : 'copied', text })
    })
    const isSetUp = Promise.all([this.#picture.ready, tab.dialog ?? this.#auth.ready])
    this.ready = settlesWithin(Promise.race([isSetUp, this.#auth.asked]), READY_MS).then(ignore)
  }

  /** Settles once a request for a password would come here. */
  get hearsPasswords(): Promise<void> {
    return this.#auth.ready
  }

  /** The events that bring a window that joins now up to date. */
  get currentEvents(): InputEvent[] {
    const passkey = this.#passkeys.state
    return [
      this.#navigation.state,
      this.#auth.prompt ?? [],
      this.#chooser.prompt ?? [],
      passkey.waiting ? passkey : [],
    ].flat()
  }

  push(message: CheckedInput): void {
    this.#queue.push(message)
  }

  /** Leaves nothing pressed for the agent that carries on. */
  close(): void {
    this.#isClosed = true
    this.#queue.clear()
    for (const release of [...this.#releases.values()]) void this.#perform(release)
    const parts = [
      this.#chooser,
      this.#pickers,
      this.#auth,
      this.#navigation,
      this.#hooks,
      this.#passkeys,
      this.#picture,
    ]
    for (const part of parts) part.close()
  }

  async #perform(message: CheckedInput): Promise<void> {
    try {
      await (this.#performers[message.type] as (message: CheckedInput) => Promise<unknown>)(message)
    } catch (error) {
      // Input that meets a dialog or a navigation is lost in any browser, without a word.
      if (error instanceof CdpError && !['navigate', 'history', 'files'].includes(message.type)) return
      this.emit('event', { type: 'error', message: messageOf(error) })
    }
  }

  #track(name: string, message: CheckedInput<'key' | 'mouse'>): void {
    const isCopyKey = message.type === 'key' && message.key === 'c'
    if (message.action === 'down') this.#lastPress = { at: performance.now(), isCopyKey }
    if (message.action === 'down') this.#releases.set(name, { ...message, action: 'up', modifiers: 0 })
    if (message.action === 'up') this.#releases.delete(name)
  }

  readonly #performers: Performers = {
    mouse: (message) => {
      const { action, button, buttons, clickCount, modifiers } = message
      const isClick = action !== 'move'
      const pressed = isClick && button === 'none' ? 'left' : button
      this.#track(`mouse ${pressed}`, { ...message, buttons: 0 })
      return this.tab.session.send('Input.dispatchMouseEvent', {
        type: MOUSE_EVENTS[action],
        ...this.#picture.place(message),
        button: pressed,
        buttons,
        clickCount: clickCount || Number(isClick),
        modifiers,
      })
    },

    wheel: ({ type, ...wheel }) =>
      this.tab.session.send('Input.dispatchMouseEvent', {
        type: 'mouseWheel',
        ...wheel,
        ...this.#picture.place(wheel),
      }),

    key: (message) => {
      this.#track(`key ${message.code || message.key}`, message)
      return this.tab.session.send('Input.dispatchKeyEvent', keyEvent(message))
    },

    text: ({ text }) => this.tab.session.send('Input.insertText', { text }),

    paste: async ({ text, html }) => {
      const isHandled = await runOnFocused(this.tab, firePaste, [text, html])
      if (!isHandled && !this.#isClosed) await this.tab.session.send('Input.insertText', { text })
    },

    compose: ({ text }) =>
      this.tab.session.send('Input.imeSetComposition', {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      }),

    copy: async () => {
      this.emit('event', { type: 'selection', text: (await runOnFocused(this.tab, selectedText, [])) ?? '' })
    },

    navigate: async ({ url: typed }) => {
      const url = this.#auth.takeCredentials(addressOf(typed))
      if (isBrowserPage(url))
        throw new Refusal('forbidden', "The browser's own pages are closed here: the tab's agent would get them too.")
      const navigating = this.tab.session.send('Page.navigate', { url }, NAVIGATION_MS)
      this.#auth.cancelAll()
      return navigating
    },

    history: (message) => {
      const going = this.#navigation.go(message)
      this.#auth.cancelAll()
      return going
    },

    files: (message) => this.#chooser.answer(message),

    option: (message) => this.#pickers.chooseOption(message),

    pick: (message) => this.#pickers.pick(message),

    auth: async (message) => this.#auth.answer(message),

    'cancel-passkey': () => this.#passkeys.cancel(),
  }
}
