// CDP reports neither a page's use of the clipboard nor its request for a passkey. During a take-over, a script does.
import { randomBytes } from 'node:crypto'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import { frameSessions, onEachFrameSession } from '../../browsers/frame-sessions'
import { runInEachDocument } from '../../browsers/page-script'
import { ignore } from '../../system/deadline'
import { Emitter } from '../../system/emitter'

/** `name` is the binding that the script reports to, and the event that the host sends it orders with. */
function installHooks(name: string): void {
  const globals = globalThis as unknown as Record<string, ((message: string) => void) | undefined>
  const report = (message: string): void => globals[name]?.(message)
  const installed = new AbortController()
  const { signal } = installed
  function wrap<Name extends string, Argument, Result>(
    owner: Record<Name, (argument: Argument) => Result> | undefined,
    method: Name,
    wrapper: (original: (argument: Argument) => Result, argument: Argument) => Result,
  ): void {
    const original = owner?.[method]
    if (!original) return
    const proxy = new Proxy(original, {
      apply: (_, self, args: [Argument]) =>
        signal.aborted ? original.apply(self, args) : wrapper(original.bind(self), ...args),
    })
    owner[method] = proxy
    signal.addEventListener('abort', () => owner[method] === proxy && (owner[method] = original))
  }

  // The browser refuses to copy in a window without the focus. The person still gets the text, so that is no failure.
  wrap<'writeText', string, Promise<void>>(globalThis.Clipboard?.prototype, 'writeText', (writeText, text) => {
    report(`copied:${text}`)
    return writeText(text).catch(() => {})
  })
  wrap<'write', ClipboardItems, Promise<void>>(globalThis.Clipboard?.prototype, 'write', (write, items) => {
    const item = items?.[0]
    if (!item?.types?.includes('text/plain')) return write(items)
    const text = item.getType('text/plain').then((blob) => blob.text())
    return Promise.all([text, write(items).catch(() => {})]).then(([text]) => report(`copied:${text}`))
  })
  const copied = ({ defaultPrevented, clipboardData, target }: ClipboardEvent): void => {
    if (defaultPrevented) return report(`copied:${clipboardData?.getData('text/plain') ?? ''}`)
    const { type, value, selectionStart: start, selectionEnd: end } = target as HTMLInputElement
    if (type !== 'password')
      report(`copied:${typeof start === 'number' ? value.slice(start, end ?? start) : getSelection()}`)
  }
  // Added anew for each event, so that it runs after the page's own listeners.
  const listenLast = (): void => (
    removeEventListener('copy', copied as EventListener),
    addEventListener('copy', copied as EventListener, { signal })
  )
  addEventListener('copy', listenLast, { capture: true, signal })

  const requests = new Set<AbortController>()
  const reportPasskeys = (): void => report(requests.size > 0 ? 'passkey:waiting' : 'passkey:done')
  for (const method of ['get', 'create'] as const) {
    const owner = globalThis.CredentialsContainer?.prototype as Pick<CredentialsContainer, 'get'> & {
      create: CredentialsContainer['get']
    }
    wrap<typeof method, CredentialRequestOptions, Promise<Credential | null>>(owner, method, (ask, options) => {
      // A conditional request only offers passkeys in a field's autofill, and blocks nothing.
      if (!options?.publicKey || options.mediation === 'conditional') return ask(options)
      const request = new AbortController()
      requests.add(request)
      reportPasskeys()
      const either = AbortSignal.any([request.signal, options.signal ?? request.signal])
      return ask({ ...options, signal: either }).finally(() => (requests.delete(request), reportPasskeys()))
    })
  }

  const obey = (event: Event): void => {
    const { detail: order } = event as CustomEvent<Order>
    if (order === 'report' && requests.size > 0) reportPasskeys()
    // The error that a site gets when the person closes the browser's own prompt.
    if (order === 'cancel')
      for (const request of requests) request.abort(new DOMException('The request was cancelled.', 'NotAllowedError'))
    if (order !== 'remove') return
    installed.abort()
    delete globals[name]
  }
  addEventListener(name, obey, { signal })
}

const sendOrder = (name: string, detail: Order): boolean => dispatchEvent(new CustomEvent(name, { detail }))

type Order = 'report' | 'cancel' | 'remove'

interface HookEvents {
  /** The page wrote text to the clipboard, or claims to have. */
  copied: [text: string]
  'passkeys-changed': []
}

export class PageHooks extends Emitter<HookEvents> {
  readonly close: () => void
  readonly #name = `_${randomBytes(8).toString('hex')}`
  /** The JavaScript contexts that wait for a passkey. */
  readonly #waitingBySession = new Map<CdpSession, Set<number>>()

  constructor(private readonly tab: BrowserTab) {
    super()
    this.close = onEachFrameSession(tab, (session) => this.#install(session))
  }

  get isWaitingForPasskey(): boolean {
    return [...this.#waitingBySession.values()].some((contexts) => contexts.size > 0)
  }

  async cancelPasskeys(): Promise<void> {
    await Promise.all(frameSessions(this.tab).map((session) => this.#order(session, 'cancel')))
  }

  #install(session: CdpSession): () => void {
    const name = this.#name
    const waiting = new Set<number>()
    this.#waitingBySession.set(session, waiting)
    const forget = (): void => {
      waiting.clear()
      this.emit('passkeys-changed')
    }
    // Only `Runtime.enable` would put the binding in new documents by itself, and sign-in pages take that for a bot.
    const bind = (): void => void session.send('Runtime.addBinding', { name }).catch(ignore)
    const rebind = (): void => {
      forget()
      session.send('Runtime.removeBinding', { name }).catch(ignore)
      bind()
      void this.#order(session, 'report')
    }
    const stops = [
      session.on('Page.frameNavigated', rebind),
      session.on('Page.frameDetached', () => waiting.size > 0 && rebind()),
      session.on('closed', () => this.#waitingBySession.delete(session) && forget()),
      session.on('Runtime.bindingCalled', ({ name: called, payload, executionContextId }) => {
        if (called !== name) return
        if (payload.startsWith('copied:')) return this.emit('copied', payload.slice('copied:'.length))
        if (payload === 'passkey:waiting') waiting.add(executionContextId)
        else waiting.delete(executionContextId)
        this.emit('passkeys-changed')
      }),
    ]
    bind()
    const removeScript = runInEachDocument(session, installHooks, [name])
    return () => {
      for (const stop of stops) stop()
      void removeScript().then(() => this.#order(session, 'remove'))
      session.send('Runtime.removeBinding', { name }).catch(ignore)
    }
  }

  #order(session: CdpSession, order: Order): Promise<void> {
    return runInEachDocument(session, sendOrder, [this.#name, order])()
  }
}
