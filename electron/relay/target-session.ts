import type { Protocol } from 'devtools-protocol'
import type { BrowserTab, Target } from '../browsers/browser-tab'
import type { CdpError, CdpSession } from '../browsers/connection'
import type { Message } from '../browsers/message'
import { ignore } from '../system/deadline'
import { Channel, TARGET_CLOSED } from './channel'
import type { Client } from './client'
import type { Command } from './command'
import { FRAME_TREE, LIFECYCLE_SWITCH, MISSABLE, newerThan, overtakenBy } from './missed-events'

/** Events that invite an answer. Libraries give one unasked, so only an owner who is driving gets them. */
const PROMPTS = new Set(['Page.javascriptDialogOpening', 'Page.fileChooserOpened'])

/** What a session needs of its client's virtual browser. */
export interface SessionHost {
  readonly client: Client
  isDriving(tab: BrowserTab): boolean
  /** Chrome has attached a frame, a worker or a page beneath the session. */
  adopt(parent: TargetSession, event: Protocol.Target.AttachedToTargetEvent): void
  /** Whether the client should be told again of what it missed during its set-up. */
  repeatsMissed(tab: BrowserTab): boolean
  /** An event has gone to the client. */
  passed(method: string, message: Message, session: TargetSession): void
}

/** A client's own CDP session on a real target. Messages pass unchanged, and detaching undoes all that it set up. */
export class TargetSession extends Channel {
  /** The tab whose owner may use it; null on a worker that tabs share, where attached from the top. */
  readonly tab: BrowserTab | null
  /** Chrome's own flag, for a frame or a worker: it is paused until this session resumes it. */
  waitingForDebugger = false
  /** Whether the client asked for this session's children as flat sessions; natively they always are. */
  flatChildren = true
  /** By the id of the set-up command that they overtook. */
  readonly #missedById = new Map<number, { command: Command; events: Message[] }>()
  #withheldDialog: Message | undefined

  constructor(
    private readonly host: SessionHost,
    readonly native: CdpSession,
    readonly target: Target,
    /** Undefined on a socket that is for one page. */
    parent: Channel | undefined,
    flat: boolean,
  ) {
    super(host.client, parent && native.id, parent, target.info.targetId, flat)
    this.tab = target.tab ?? (parent instanceof TargetSession && native.parent === parent.native ? parent.tab : null)
    native.passThrough = (message) => this.#fromBrowser(message)
    native.on('closed', () => this.close(TARGET_CLOSED))
  }

  override close(error: CdpError): void {
    if (this.closed) return
    this.native.passThrough = undefined
    super.close(error)
    void this.native.detach()
  }

  /** After a hand-back, tells the client of the dialog that it was not told of, if the person left that open. */
  replayDialog(isOpen: boolean): void {
    if (this.#withheldDialog && isOpen) this.#pass(this.#withheldDialog)
    this.#withheldDialog = undefined
  }

  #fromBrowser(message: Message): void {
    const { id, method } = message
    if (id !== undefined) {
      if (this.end(id)) this.#pass(message)
      if (this.#missedById.size > 0) this.#repeatMissed(id, message)
      return
    }
    if (method === undefined) return
    if (method === 'Target.attachedToTarget')
      return this.host.adopt(this, message.body.params as unknown as Protocol.Target.AttachedToTargetEvent)
    // The child session sends this event itself when it closes.
    if (method === 'Target.detachedFromTarget') return
    if (this.tab && PROMPTS.has(method) && !this.host.isDriving(this.tab)) {
      if (method === 'Page.javascriptDialogOpening') this.#withheldDialog = message
      return
    }
    if (this.isBusy && MISSABLE.test(method)) this.#noteMissed(method, message)
    this.#pass(message)
    this.host.passed(method, message, this)
  }

  #pass(message: Message): void {
    if (this.flat && this.parent && !this.client.filter?.appliesTo(this)) this.client.sendRaw(message.chunks)
    else this.send(message.body)
  }

  #noteMissed(method: string, message: Message): void {
    for (const command of overtakenBy(method, (name) => this.unanswered(name))) {
      const missed = this.#missedById.get(command.id)
      if (missed?.command === command) missed.events.push(message)
      else this.#missedById.set(command.id, { command, events: [message] })
    }
  }

  #repeatMissed(id: number, answer: Message): void {
    const { command, events = [] } = this.#missedById.get(id) ?? {}
    this.#missedById.delete(id)
    if (!command || !this.tab || !this.host.repeatsMissed(this.tab)) return
    if (command.method === FRAME_TREE) {
      const tree = answer.body.result?.frameTree as Protocol.Page.FrameTree | undefined
      for (const event of newerThan(tree, events)) this.#fromBrowser(event)
    } else if (!this.unanswered(LIFECYCLE_SWITCH)) {
      // Asked again, Chrome repeats the lifecycle events. If the client has sent a later switch, that one decides.
      this.native.call(LIFECYCLE_SWITCH, command.params).catch(ignore)
    }
  }
}
