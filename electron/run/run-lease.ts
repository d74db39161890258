import type { Launched, LaunchRequest, RunClaim, RunCommandSide, RunHostSide, RunStarted } from '../../shared/run'
import { HostLink } from '../client/host-link'
import { ignore } from '../system/deadline'

export interface OpenLaunch extends Launched {
  /** Resolves once its tabs have closed, or its host has gone. */
  ended: Promise<unknown>
  end(): Promise<void>
}

/** The command's lease and launches. After a restart of the host, it takes the lease and the port again. */
export class RunLease {
  readonly #link: HostLink<RunHostSide, RunStarted>

  constructor(claim: RunClaim, warn: (message: string) => void) {
    let last: number | undefined
    this.#link = new HostLink({
      path: '/api/run',
      functions: { warn } satisfies RunCommandSide,
      async take(host) {
        const started = await host.take({ ...claim, port: last })
        if (last !== undefined && started.port !== last)
          warn(`The host was restarted, and port ${last} is no longer open.`)
        last = started.port ?? undefined
        return started
      },
    })
  }

  /** Starts a host if none runs. `url` is the session's CDP URL. */
  async connect(): Promise<{ url: string; port: number | null }> {
    const { client, taken } = await this.#link.connect()
    return { url: client.socketUrl(taken.path), port: taken.port }
  }

  async launch(request: LaunchRequest): Promise<OpenLaunch> {
    const { host } = await this.#link.connect()
    const { id, url } = await host.launch(request)
    return { id, url, ended: host.whenEnded(id).catch(ignore), end: () => host.endLaunch(id).catch(ignore) }
  }

  /** Resolves once the host has closed all that the command launched. */
  close(): Promise<void> {
    return this.#link.close((host) => host.end())
  }
}
