import { randomBytes } from 'node:crypto'
import { subagentOwner } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { LaunchRequest } from '../../shared/run'
import { clip } from '../../shared/words'
import type { Browser } from '../browsers/browser'
import { openDebugPort, type DebugPort } from '../endpoints/debug-port'
import { OwnerEndpoint, type EndpointDeps } from '../endpoints/owner-endpoint'
import type { Guard } from '../http/guard'
import { newSecret } from '../http/tokens'
import { copyLoginsTo } from '../logins/context-logins'
import type { LaunchSettings } from '../relay/client'
import type { Placement } from '../state/model'
import { ignore } from '../system/deadline'
import { Emitter } from '../system/emitter'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { isPortNote } from '../worktrees/notes'

interface Deps extends EndpointDeps {
  settings: LiveSettings
  log: Log
  guard: Guard
}

const NAME_LENGTH = 80

/** What the launches of one `tabyard run` share. */
export interface LaunchScope {
  key: string
  lease: string
  signedIn: boolean
  foreground: boolean
  nextClientId(): string
  warn(message: string): void
}

/** What a tool takes for a Chrome of its own: a subagent of the session, whose tabs close when it ends. */
export class Launch extends Emitter<{ ended: [] }> {
  readonly id = `launch-${randomBytes(4).toString('hex')}`
  /** In its URL on the main port. */
  readonly secret = newSecret()
  readonly endpoint: OwnerEndpoint
  readonly #owner: string
  readonly #settings: LaunchSettings
  #place: { placement: Placement; browser: Browser } | undefined
  #port: DebugPort | undefined
  #starting: Promise<unknown> | undefined
  #ending: Promise<void> | undefined
  #stopFollowing = ignore

  constructor(
    private readonly deps: Deps,
    private readonly scope: LaunchScope,
    private readonly request: LaunchRequest,
  ) {
    super()
    const end = (): void => void this.end()
    this.#owner = subagentOwner(scope.key, this.id)
    this.#settings = {
      contextParams: request.proxy,
      ignoresCertificateErrors: request.ignoresCertificateErrors,
      prepareContext: async (context) => void (scope.signedIn && (await this.#signIn(context))),
      onBrowserClose: end,
    }
    this.endpoint = new OwnerEndpoint(deps, this.#owner, {
      foreground: scope.foreground,
      nextClientId: scope.nextClientId,
      launch: this.#settings,
      onClient: (client) => void (request.endsWithClient && client.on('closed', end)),
    })
  }

  /** Returns the URL of its own port, if it has one. After a failure the launch has ended. */
  async start(): Promise<string | undefined> {
    try {
      await (this.#starting = this.#open())
      return this.#port?.url
    } catch (error) {
      await this.end()
      throw error
    }
  }

  end(): Promise<void> {
    return (this.#ending ??= this.#close())
  }

  async #open(): Promise<void> {
    const { store, pool, relay, guard } = this.deps
    const { key, lease, warn } = this.scope
    const { name, urls, port, proxy } = this.request
    const { placement, browser } = (this.#place = await pool.start(key))
    placement.warnings.forEach(warn)
    if (this.request.isHeadless) browser.windows?.headlessOwners.add(this.#owner)
    store.dispatch({ type: 'subagent-started', owner: this.#owner, name: clip(name, NAME_LENGTH), lease })
    // To the tool, a session that stops is a Chrome that has exited.
    this.#stopFollowing = store.react(({ before, after }) => {
      // A tool reads no inbox, so the notes on its servers go to the command's output.
      if (before.inbox !== after.inbox)
        for (const { content } of relay.inbox.take(this.#owner, isPortNote)) if ('note' in content) warn(content.note)
      if (after.sessions.get(key)?.placement?.id !== placement.id || !after.subagents.has(this.#owner)) void this.end()
    })
    if (proxy) {
      // A running Chrome takes a proxy only for a new context, so the launch gets one with a copy of the logins.
      this.#settings.context = await relay.contexts.jar(browser, this.#owner, proxy)
      await this.#signIn(this.#settings.context)
    }
    for (const url of urls) await this.endpoint.open(url)
    if (port === undefined || guard.agentToken !== null) return
    this.#port = await openDebugPort(this.deps, this.endpoint, port).catch((error: unknown) => {
      throw port === 0 ? error : new Refusal('conflict', `The debugging port ${port} is taken. Ask for another, or 0.`)
    })
  }

  async #signIn(context: string): Promise<void> {
    if (!this.#place) return
    const { placement, browser } = this.#place
    const warnings = await copyLoginsTo(
      this.deps.pool,
      this.scope.key,
      { browser, context: placement.context },
      { browser, context },
    )
    warnings.forEach(this.scope.warn)
  }

  async #close(): Promise<void> {
    const { store, relay } = this.deps
    await this.#starting?.catch(ignore)
    this.#stopFollowing()
    for (const client of relay.clientsById.values())
      if (client.owner === this.#owner) client.close(1000, 'The launch has ended.')
    await this.#port?.close()
    // A tab that a client asked for just before it went must be closed too.
    await this.#place?.browser.root.send('Browser.getVersion').catch(ignore)
    await this.#place?.browser.arrived()
    await relay.actions.closeTabsOf(this.#owner)
    if (this.#settings.context) await relay.contexts.dispose(this.#settings.context)
    this.#place?.browser.windows?.headlessOwners.delete(this.#owner)
    store.dispatch({ type: 'subagent-ended', owner: this.#owner })
    this.emit('ended')
  }
}
