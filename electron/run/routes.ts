// The host's side of `tabyard run`: its lease, its port and its launches, which all end with its socket.
import { randomBytes } from 'node:crypto'
import type { WebSocket } from 'ws'
import { Refusal } from '../../shared/refusal'
import {
  launchRequest,
  runClaim,
  type LaunchRequest,
  type RunClaim,
  type RunCommandSide,
  type RunHostSide,
  type Launched,
  type RunStarted,
} from '../../shared/run'
import { clip } from '../../shared/words'
import { openDebugPort, type DebugPort } from '../endpoints/debug-port'
import { OwnerEndpoint, type EndpointDeps } from '../endpoints/owner-endpoint'
import { addressOf } from '../endpoints/session-routes'
import { asRefusal, checked } from '../http/app'
import type { Guard } from '../http/guard'
import { checkRelease } from '../http/rpc-route'
import type { Sockets } from '../http/sockets'
import { isSameSecret } from '../http/tokens'
import { LIMITS } from '../relay/limits'
import { clientIdUnder } from '../state/session-usage'
import type { OnClose } from '../system/clean-up'
import { ignore } from '../system/deadline'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { rpcOver, SESSION_DELETED, type Rpc } from '../system/rpc'
import { Launch, type LaunchScope } from './launch'
import { followCertificateLaunches } from './service-workers'

interface Deps extends EndpointDeps {
  settings: LiveSettings
  log: Log
  guard: Guard
  sockets: Sockets
  listening: Promise<number>
  onClose: OnClose
}

const PROGRAM_LENGTH = 60

class CommandRun {
  readonly launchesById = new Map<string, Launch>()
  readonly #lease = `run-${randomBytes(4).toString('hex')}`
  readonly #command: Rpc<RunCommandSide>
  #serial = 0
  #taking: Promise<RunStarted> | undefined
  #ending: Promise<void> | undefined
  #scope: LaunchScope | undefined
  #endpoint: OwnerEndpoint | undefined
  #port: DebugPort | undefined
  #stopFollowing = ignore

  constructor(
    private readonly deps: Deps,
    private readonly ws: WebSocket,
  ) {
    this.#command = rpcOver(ws, this.#functions, (error) => asRefusal(error, deps.log))
  }

  /** What the command may call. */
  readonly #functions: RunHostSide = {
    take: (claim) => (this.#taking ??= this.#take(checked(runClaim, claim))),
    launch: (request) => this.#launch(checked(launchRequest, request)),
    whenEnded: (id) => new Promise((resolve) => this.launchesById.get(id)?.on('ended', resolve) ?? resolve()),
    endLaunch: async (id) => this.launchesById.get(id)?.end(),
    end: () => this.end(),
  }

  end(): Promise<void> {
    return (this.#ending ??= this.#close())
  }

  async #take({ session: request, program, signedIn, foreground, port = 0 }: RunClaim): Promise<RunStarted> {
    if (this.#ending) throw new Refusal('conflict', 'The command has ended.')
    const { store, pool, guard } = this.deps
    const { key } = request
    const id = this.#lease
    const holder = `tabyard run ${clip(program, PROGRAM_LENGTH)}`
    const session = await pool.ensure(request, undefined, () =>
      store.dispatch({ type: 'lease-taken', lease: { id, session: key, kind: 'connection', holder, process: null } }),
    )
    this.#stopFollowing = store.react(({ after }) => {
      if (!after.sessions.has(key)) this.ws.close(SESSION_DELETED, 'The session was deleted.')
    })
    const nextClientId = (): string => clientIdUnder(id, ++this.#serial)
    const warn = (message: string): void => void this.#command.warn.asEvent(message)
    this.#scope = { key, lease: id, signedIn, foreground, nextClientId, warn }
    if (guard.agentToken === null) {
      const endpoint = new OwnerEndpoint(this.deps, key, { hasFirstTab: true, foreground, nextClientId })
      this.#endpoint = endpoint
      this.#port = await openDebugPort(this.deps, endpoint, port).catch(() => openDebugPort(this.deps, endpoint, 0))
    }
    return { path: addressOf(session).path, port: this.#port?.port ?? null }
  }

  async #launch(request: LaunchRequest): Promise<Launched> {
    if (!this.#scope || this.#ending) throw new Refusal('conflict', 'This socket has no lease.')
    const launch = new Launch(this.deps, this.#scope, request)
    const { id, secret } = launch
    this.launchesById.set(id, launch)
    launch.on('ended', () => this.launchesById.delete(id))
    return { id, url: (await launch.start()) ?? `ws://127.0.0.1:${await this.deps.listening}/launch/${secret}` }
  }

  async #close(): Promise<void> {
    await this.#taking?.catch(ignore)
    this.#stopFollowing()
    await Promise.all([this.#port?.close(), ...[...this.launchesById.values()].map((launch) => launch.end())])
    await this.#endpoint?.closeFirstTab().catch(ignore)
    this.deps.leases.end(this.#lease)
  }
}

export function serveRuns(deps: Deps): void {
  const { sockets, onClose } = deps
  followCertificateLaunches(deps.store, deps.relay.clientsById)
  const runs = new Set<CommandRun>()
  // Before the pool saves its tabs, so that the next host reopens none of a launch's.
  onClose(async () => void (await Promise.all([...runs].map((run) => run.end()))))

  /** @internal For `tabyard run`. */
  sockets.add({
    path: /^\/api\/run(?:\/([^/]*))?$/,
    access: 'control',
    open({ groups: [release], upgrade }) {
      checkRelease(release)
      const ws = upgrade()?.ws
      if (!ws) return
      const run = new CommandRun(deps, ws)
      runs.add(run)
      ws.on('close', () => void run.end().finally(() => runs.delete(run)))
    },
  })

  /** @internal For `tabyard run`. */
  sockets.add({
    path: /^\/launch\/(\w+)$/,
    access: 'secret',
    maxPayload: LIMITS.messageBytes,
    open({ groups: [secret], upgrade }) {
      const launches = [...runs].flatMap((run) => [...run.launchesById.values()])
      const launch = launches.find((each) => isSameSecret(secret, each.secret))
      if (!launch) throw new Refusal('unauthorized', 'This launch has ended. Launch the browser again.')
      return launch.endpoint.connect(upgrade)
    },
  })
}
