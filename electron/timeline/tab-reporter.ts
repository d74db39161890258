import type { Protocol } from 'devtools-protocol'
import type { TimelineKind } from '../../shared/watch'
import { count } from '../../shared/words'
import type { BrowserTab } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import { onEachFrameSession } from '../browsers/frame-sessions'
import type { Params } from '../browsers/message'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { TargetSession } from '../relay/target-session'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import { Redactor } from '../system/redactor'
import { clickTargetOf, measuredObject, describeClick, type ClickTarget } from './clicked'
import { ConsoleErrorPairs } from './console-errors'
import { RequestMethods, stackText } from './page-errors'
import { StepCamera, type CameraDeps } from './step-camera'
import type { Draft, Timeline } from './timeline'

const TYPING_MS = 5000
const DESCRIBING_MS = 2000
/** All that the `Console` domain says of a logged object. */
const OPAQUE_OBJECT = /\[object \w+\]/g
/** The rate limit for each kind of entry that a page can cause. Without it, one looping page would fill the archive. */
const BURST = { entries: 20, ms: 10_000 }
/** How Chrome logs what a site rule refused. That has an entry of its own, once for each host. */
const REFUSED_BY_RULE = /net::ERR_BLOCKED_BY_CLIENT|^WebSocket connection .*net::ERR_INTERNET_DISCONNECTED/
const LEFT_OUT = ' (more like this are left out)'
const CLICKS = new Map([
  ['right', 'Right-clicked'],
  ['middle', 'Middle-clicked'],
])

interface NoteOptions {
  /** False leaves out an entry whose text equals the last one's. */
  repeats?: boolean
  openMs?: number
  title?: string
}

/** Writes timeline entries for what happens inside one tab: navigations, clicks, typing and errors. */
export class TabReporter {
  readonly redactor: Redactor
  readonly consoleErrors = new ConsoleErrorPairs()
  readonly requestMethods = new RequestMethods()
  readonly camera: StepCamera
  readonly #burstsByKind = new Map<TimelineKind, { since: number; entries: number; last: string }>()
  #typing: { draft: Draft; characters: number } | undefined
  #url: string
  /** The URL that the tab was opened with, until its first navigation. */
  #openedWith: string | undefined
  #title: string | undefined
  #lastThrownAt = 0
  #readsConsole = false
  #clickTarget: Promise<ClickTarget | undefined> | undefined
  #lastClickTarget: Promise<ClickTarget | undefined> | undefined

  constructor(
    private readonly tab: BrowserTab,
    private readonly timeline: Timeline,
    private readonly store: Store,
    private readonly privacy: Pick<OpenBrowsers, 'seals' | 'secrets'>,
    camera: CameraDeps,
  ) {
    this.redactor = new Redactor((text) => privacy.secrets.hide(text, { tab: tab.id }))
    this.camera = new StepCamera(tab, camera)
    this.#url = this.redactor.url(tab.url)
    // A tab that is opened with a URL may have loaded it before this listens.
    if (tab.url && tab.url !== 'about:blank') {
      this.#navigated({ url: tab.url })
      this.#openedWith = this.#url
    }
    tab.on('navigated', (frame) => frame.parentId === undefined && this.#navigated(frame))
    onEachFrameSession(tab, (session) => (this.#listen(session), ignore))
    if (store.state.tabs.get(tab.id)?.owner) this.startReadingConsole()
  }

  /** Called once the tab has an owner. If the browser is another Tabyard, reading the console earlier would claim the tab there. */
  startReadingConsole(): void {
    if (this.#readsConsole) return
    this.#readsConsole = true
    onEachFrameSession(this.tab, (session) => (void this.#readConsole(session), ignore))
  }

  /** The title for the tab's entries. It is not read while the tab is sealed, since the person's pages are private. */
  title(): string | undefined {
    const tab = this.store.state.tabs.get(this.tab.id)
    if (tab?.owner && !this.privacy.seals.isOn(tab.id)) this.#title = this.redactor.title(tab.title, tab.url)
    return this.#title
  }

  command(session: TargetSession, method: string, params: Params): void {
    const measured = measuredObject(method, params)
    if (typeof measured === 'string') this.#clickTarget = clickTargetOf(session, measured)
    else if (method === 'Input.insertText') this.#typed(params.text)
    else if (method === 'Input.dispatchKeyEvent' && params.type !== 'keyUp') this.#pressed(params)
    else if (method === 'Input.dispatchMouseEvent' && params.type === 'mousePressed') this.#clicked(params)
    else if (method === 'Input.dispatchTouchEvent' && params.type === 'touchStart')
      this.#clicked((params.touchPoints as Params[] | undefined)?.[0] ?? {}, 'Tapped')
  }

  /** Logs an uncaught exception once, although Chrome reports it to every CDP session that enables `Runtime`. */
  threw({ timestamp, exceptionDetails }: Protocol.Runtime.ExceptionThrownEvent): void {
    if (timestamp <= this.#lastThrownAt) return
    this.#lastThrownAt = timestamp
    const { exception, text } = exceptionDetails
    const [summary] = String(exception?.description ?? exception?.value ?? text).split('\n', 1)
    const draft = this.#notePageError('console-error', () => `Uncaught ${this.redactor.text(summary ?? '')}`)
    if (draft) draft.entry.stack = stackText(exceptionDetails, this.redactor)
  }

  /** Adds an entry that a page could cause endlessly, within the rate limit. */
  noteRateLimited(
    kind: TimelineKind,
    words: () => string,
    { repeats = true, openMs = 0, title }: NoteOptions = {},
  ): Draft | undefined {
    const now = performance.now()
    let burst = this.#burstsByKind.get(kind)
    if (!burst || now - burst.since > BURST.ms)
      this.#burstsByKind.set(kind, (burst = { since: now, entries: 0, last: '' }))
    if (burst.entries > BURST.entries) return
    const text = words()
    if (text === burst.last && !repeats) return
    burst.last = text
    const suffix = burst.entries++ === BURST.entries ? LEFT_OUT : ''
    return this.timeline.note({ kind, tab: this.tab.id, title, text: text + suffix }, openMs)
  }

  /** Logs a page's error only while an agent drives the tab. The person's own browsing and sign-ins stay private. */
  #notePageError(
    kind: TimelineKind,
    words: () => string,
    options: NoteOptions = { repeats: false },
  ): Draft | undefined {
    const tab = this.store.state.tabs.get(this.tab.id)
    return tab?.owner && !this.privacy.seals.isOn(tab.id) ? this.noteRateLimited(kind, words, options) : undefined
  }

  /** `Console` only reports, whereas `Runtime.enable` makes previews of what is logged, which a page can detect. */
  async #readConsole(session: CdpSession): Promise<void> {
    const enabled = session.send('Console.enable').catch(ignore)
    // What was logged earlier is replayed before the answer, and may be from a person's own use of the tab.
    if (this.store.state.tabs.get(this.tab.id)?.openedBy === 'person') await enabled
    session.on('Console.messageAdded', ({ message }) => message.level === 'error' && this.#loggedError(message))
  }

  #loggedError(message: Protocol.Console.ConsoleMessage): void {
    const words = (text: string): string => `Console error: ${this.redactor.text(text)}`
    const plain = message.text.replace(OPAQUE_OBJECT, '{…}')
    const hasObjects = plain !== message.text
    const draft = this.#notePageError(
      'console-error',
      () => words(plain),
      hasObjects ? { openMs: DESCRIBING_MS } : undefined,
    )
    this.consoleErrors.addPlain(message, (text) => {
      if (!draft || !hasObjects) return
      draft.entry.text = words(text) + (draft.entry.text.endsWith(LEFT_OUT) ? LEFT_OUT : '')
      draft.flushesLeft = 0
    })
  }

  #listen(session: CdpSession): void {
    session.on('Log.entryAdded', ({ entry: { level, source, text, url = '', networkRequestId } }) => {
      if (level !== 'error' || url.endsWith('/favicon.ico') || REFUSED_BY_RULE.test(text)) return
      if (source !== 'network')
        return this.#notePageError('console-error', () => `Console error: ${this.redactor.text(text)}`)
      const cause = /net::\w+|(?<=status of )\d+/.exec(text)?.[0] ?? 'no answer'
      const request = (): string => [this.requestMethods.get(networkRequestId), this.redactor.url(url)].join(' ').trim()
      this.#notePageError('request-failed', () => `Request failed (${cause}): ${request()}`)
    })
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === this.tab.pageId && this.redactor.url(url) !== this.#url) this.#navigated({ url })
    })
    session.send('Log.enable').catch(ignore)
  }

  #navigated({ url, unreachableUrl }: Pick<Protocol.Page.Frame, 'url' | 'unreachableUrl'>): void {
    if (this.tab.isRebuildingHistory) return
    this.#clickTarget = undefined
    const before = this.#url
    const address = (this.#url = this.redactor.url(unreachableUrl ?? url))
    const isLogged = address === this.#openedWith
    this.#openedWith = undefined
    const tab = this.store.state.tabs.get(this.tab.id)
    if (tab?.owner === null && tab.openedBy === 'person') return
    // The new page's own title is not known yet.
    const title = this.redactor.title('', unreachableUrl ?? url)
    let draft: Draft | undefined
    if (unreachableUrl) draft = this.noteRateLimited('request-failed', () => `Could not load ${address}`, { title })
    else if (!isLogged && (url !== 'about:blank' || before !== address))
      draft = this.noteRateLimited('navigated', () => `Went to ${address}`, { title })
    if (draft) this.camera.picture(draft.entry)
  }

  #pressed({ key, text }: Params): void {
    const isEnter = key === 'Enter' || text === '\r'
    if (isEnter || key === 'Tab') this.redactor.leftField()
    else this.#typed(text)
    if (isEnter)
      this.camera.picture(this.timeline.note({ kind: 'typed', tab: this.tab.id, text: 'Pressed Enter' }).entry)
  }

  #typed(text: unknown): void {
    if (typeof text !== 'string' || text === '') return
    this.redactor.typed(text)
    if (!this.#typing || !this.timeline.isLatest(this.#typing.draft)) {
      const draft = this.timeline.note({ kind: 'typed', tab: this.tab.id, text: '' }, TYPING_MS)
      this.#typing = { draft, characters: 0 }
    }
    this.#typing.characters += text.replace(/[\udc00-\udfff]/g, '').length
    this.#typing.draft.entry.text = `Typed ${count(this.#typing.characters, 'character')}`
    this.camera.picture(this.#typing.draft.entry)
  }

  #clicked({ x, y, button, clickCount }: Params, verb = CLICKS.get(String(button)) ?? 'Clicked'): void {
    if (typeof x !== 'number' || typeof y !== 'number') return
    this.redactor.leftField()
    const click = { x: Math.round(x), y: Math.round(y) }
    const text = `${verb} at ${click.x}, ${click.y}`
    const draft = this.timeline.note({ kind: 'clicked', tab: this.tab.id, text, click }, DESCRIBING_MS)
    this.camera.picture(draft.entry)
    // The second press of a double click is on the same element as the first.
    const target = (this.#lastClickTarget =
      this.#clickTarget ?? (Number(clickCount) > 1 ? this.#lastClickTarget : undefined))
    this.#clickTarget = undefined
    void describeClick(this.tab.session, [x, y], target, (name) => this.redactor.text(name, 60)).then((what) => {
      if (what) draft.entry.text = `${clickCount === 2 ? 'Double-clicked' : verb} ${what}`
      draft.flushesLeft = Math.min(draft.flushesLeft, 1)
    })
  }
}
