import { DEFAULT_CONTEXT } from '../../shared/api'
import { sessionOf } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { Browser } from '../browsers/browser'
import type { BrowserTab } from '../browsers/browser-tab'
import type { Message } from '../browsers/message'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { ClientRecord } from '../state/model'
import { tabsOf } from '../state/owners'
import type { Store } from '../state/store'
import { Emitter } from '../system/emitter'
import type { LiveSettings } from '../system/live-settings'
import { Actions } from './actions'
import { ApprovalDesk } from './approvals'
import { Channel } from './channel'
import { Client, type LaunchSettings } from './client'
import { Contexts } from './contexts'
import { receive } from './dispatch'
import { Downloads } from './downloads'
import type { RelayEvents } from './events'
import type { FileCheck } from './file-check'
import { Gate } from './gate'
import { HelpDesk } from './help'
import { Inbox } from './inbox'
import { LIMITS } from './limits'
import { ConnectionRate } from './rate'
import type { Services } from './rules/call'
import { ClientSocket, type Upgraded } from './socket'
import { followTargets, syncViews } from './sync-views'
import { TargetSession } from './target-session'
import { VirtualBrowser } from './virtual-browser'
import { Waits } from './waits'

const GOING_AWAY = 1001
const POLICY_VIOLATION = 1008
const DELAY_SAMPLE = 64
/** The default of `holdTimeoutMs` is too short for a person who has yet to see the notification. */
const APPROVAL_MS = 600_000

export interface Admission extends Pick<ClientRecord, 'id' | 'owner' | 'offers' | 'byBarePort'> {
  /** A function is asked once the browser runs, as a session may move to a remote while it starts. */
  isolate: boolean | (() => boolean)
  /** Finds or starts the browser where its new tabs open. */
  browser(): Promise<Browser>
  foreground: boolean
  /** Makes it a socket for this one tab, as Chrome's `/devtools/page/<id>` is. */
  page?: BrowserTab
  launch?: LaunchSettings
}

/** The CDP clients, and the parts that serve them. */
export class Relay extends Emitter<RelayEvents> implements Services {
  readonly clientsById = new Map<string, Client>()
  readonly virtualBrowsersByClient = new Map<string, VirtualBrowser>()
  /** Events on their way to clients, by CDP method. Only those that have a listener cost anything. */
  readonly traffic = new Emitter<Record<string, [message: Message, session: TargetSession]>>()
  readonly actions: Actions
  readonly downloads: Downloads
  readonly contexts: Contexts
  readonly waits: Waits
  readonly help: HelpDesk
  readonly inbox: Inbox
  readonly approvals: ApprovalDesk
  readonly gate: Gate
  fileCheck: FileCheck | undefined
  readonly #rate = new ConnectionRate()
  readonly #currentTabsByOwner = new Map<string, BrowserTab>()

  constructor(
    readonly store: Store,
    readonly openBrowsers: OpenBrowsers,
    settings: LiveSettings,
    downloadsFolder: string,
  ) {
    super()
    const emit = this.emit.bind(this)
    this.downloads = new Downloads(store, emit, downloadsFolder)
    this.contexts = new Contexts(store, openBrowsers, this.downloads)
    this.waits = new Waits(store)
    this.help = new HelpDesk(store, this.waits)
    this.inbox = new Inbox(store)
    this.approvals = new ApprovalDesk(store, this.waits, this.inbox, emit, () =>
      settings.isChosen('holdTimeoutMs') ? settings.current.holdTimeoutMs : APPROVAL_MS,
    )
    this.actions = new Actions(store, openBrowsers, this.help, this.clientsById, emit)
    this.gate = new Gate(store, () => settings.current.holdTimeoutMs)
    this.on('command', ({ owner }, { tab }) => tab && this.#currentTabsByOwner.set(owner, tab))
    openBrowsers.on('browser-started', (browser) => {
      followTargets(this.virtualBrowsersByClient, browser)
      this.downloads.follow(browser)
    })
    openBrowsers.on('browser-gone', (browser, reason) => {
      for (const client of this.clientsById.values()) if (client.browser === browser) client.close(GOING_AWAY, reason)
    })
    store.react((change) => {
      syncViews(this.virtualBrowsersByClient, store.state, openBrowsers, change)
      for (const part of [this.waits, this.inbox]) part.react(change)
      this.gate.release()
      this.contexts.react(change)
      for (const { before, after } of change.tabs) {
        const owner = before?.owner
        if (owner && owner !== after?.owner && this.#currentTabsByOwner.get(owner)?.id === before.id)
          this.#currentTabsByOwner.delete(owner)
      }
    })
  }

  /** Gets all ready for a client, then completes its handshake. Throws a Refusal before that; null if it has hung up. */
  async connect(admission: Admission, upgrade: () => Upgraded | null): Promise<Client | null> {
    const { id, owner, offers, byBarePort, foreground, page, launch } = admission
    if (!this.#rate.allows(owner)) {
      throw new Refusal(
        'too-many',
        `${owner} connects more than ${LIMITS.connectionsPerSecond} times a second. Keep one connection open instead.`,
      )
    }
    await this.vacate(id)
    const browser = await admission.browser()
    const isolate = typeof admission.isolate === 'function' ? admission.isolate() : admission.isolate
    const context = launch?.context ?? (isolate ? await this.contexts.jar(browser, sessionOf(owner)) : DEFAULT_CONTEXT)
    // Another may have taken the id while the browser started. Nothing is awaited from here until it is ours.
    while (this.store.state.clients.has(id) || this.store.state.sessions.has(id)) await this.vacate(id)
    if (browser.root.closed)
      throw new Refusal('unavailable', 'The browser went away just now. Connect again to get a new one.')
    const upgraded = upgrade()
    if (!upgraded) return null

    const record: ClientRecord = {
      id,
      owner,
      isolate,
      offers,
      ...(byBarePort && { byBarePort }),
      context,
      browser: browser.id,
      protocol: 'cdp',
      connectedAt: Date.now(),
    }
    const client = new Client(record, browser, new ClientSocket(upgraded), foreground, launch)
    const virtual = new VirtualBrowser(
      client,
      this.store,
      this.openBrowsers,
      this.gate,
      this.traffic.emit.bind(this.traffic),
    )
    this.clientsById.set(id, client)
    this.virtualBrowsersByClient.set(id, virtual)
    client.on('overflowed', () => this.#overflowed(client))
    client.on('closed', () => {
      this.clientsById.delete(id)
      this.virtualBrowsersByClient.delete(id)
      this.store.dispatch({ type: 'client-gone', client: id })
    })
    this.store.dispatch({ type: 'client-connected', client: record })
    this.#listen(virtual)
    if (page) await this.#openPage(virtual, page)
    else virtual.add(new Channel(client, undefined, undefined, client.browserTargetId))
    return client
  }

  /** Frees an id whose client has stopped answering, or throws the conflict. */
  async vacate(id: string): Promise<void> {
    if (this.store.state.sessions.has(id)) {
      throw new Refusal(
        'conflict',
        `${id} is a session's key. Choose another id, or connect to the URL from \`tabyard cdp ${id}\`.`,
      )
    }
    if (!this.store.state.clients.has(id)) return
    const other = this.clientsById.get(id)
    if (!other || (await other.socket.answersPing())) {
      throw new Refusal(
        'conflict',
        `A client with the id ${id} is already connected. Choose another id, or run \`tabyard kill ${id}\`.`,
      )
    }
    other.close(POLICY_VIOLATION, 'It stopped answering, and another connection took its id.')
  }

  receive(virtual: VirtualBrowser, text: string, via?: Channel): void {
    receive(this, virtual, text, via)
  }

  tabOfSession(sessionId: string): string | undefined {
    for (const { channelsById } of this.virtualBrowsersByClient.values()) {
      const channel = channelsById.get(sessionId)
      if (channel instanceof TargetSession) return channel.tab?.id
    }
    return undefined
  }

  /** The tab that the owner last acted on, or else its newest. */
  currentTab(owner: string): BrowserTab | undefined {
    return (
      this.#currentTabsByOwner.get(owner) ?? this.openBrowsers.tab(tabsOf(this.store.state, owner).at(-1)?.id ?? '')
    )
  }

  /** A close frame could not get past what is queued, so the person is told instead. */
  #overflowed(client: Client): void {
    const message = `${client.id} was disconnected: it left more than ${LIMITS.queuedBytes >> 20} MB of messages unread.`
    client.close(POLICY_VIOLATION, message)
    client.socket.ws.terminate()
    this.store.dispatch({ type: 'notice-posted', notice: { id: `unread:${client.id}`, message, at: Date.now() } })
  }

  close(): void {
    for (const client of this.clientsById.values()) client.close(GOING_AWAY, 'Tabyard is shutting down.')
  }

  #listen(virtual: VirtualBrowser): void {
    const { client } = virtual
    let count = 0
    client.socket.ws
      .on('message', (data: Buffer) => {
        if (count++ % DELAY_SAMPLE !== 0) return receive(this, virtual, data.toString())
        const start = performance.now()
        receive(this, virtual, data.toString())
        this.emit('delay', performance.now() - start)
      })
      // `ws` has by now sent the close code for it, such as 1009 for a message that is too large.
      .on('error', (error) => client.close(POLICY_VIOLATION, error.message))
      .on('close', () => client.close(1000, ''))
  }

  async #openPage(virtual: VirtualBrowser, page: BrowserTab): Promise<void> {
    const { client } = virtual
    client.socket.ws.pause()
    try {
      virtual.claim(page)
      await virtual.attach(page.page, undefined, true)
    } catch {
      client.close(POLICY_VIOLATION, 'The tab has closed, or another client has claimed it.')
    }
    client.socket.ws.resume()
  }
}
