// The app's connection to its home's host. The app runs the host itself, unless another process already does.
import { EventEmitter } from 'node:events'
import type { Snapshot } from '../../shared/api'
import { Reconnector } from '../../shared/reconnector'
import { partsAfter, type StateMessage } from '../../shared/state-feed'
import { findHost, type ControlClient } from '../client/control-client'
import { startHost, type Host } from '../host/start-host'
import { HostRunningError } from '../system/host-lock'

/** How long no host may answer before the app gives up. `tabyard restart` takes less. */
const ABANDONED_MS = 10_000

interface Events {
  connected: [client: ControlClient]
  /** Null while no host answers. */
  state: [state: Snapshot | null]
  /** No host has answered for a while. */
  abandoned: []
  /** The app's own host has closed. */
  ended: []
}

export class HostLink extends EventEmitter<Events> {
  client: ControlClient | null = null
  state: Snapshot | null = null
  private own: Promise<Host | null> | null = null
  private hosting = false
  private closed = false
  private lastSeenAt = performance.now()
  private readonly reconnector = new Reconnector(() => this.follow(), { maxWaitMs: 1000 })

  constructor(private readonly home: string) {
    super()
  }

  /** Whether the host ends with this app. */
  get ownsHost(): boolean {
    return this.hosting
  }

  /** Starts a host in this process if the home has none. */
  async ensureHost(): Promise<void> {
    if (!this.closed) await (this.own ??= this.start())
  }

  /** Keeps `state` current from now on, across restarts of the host. */
  async follow(): Promise<void> {
    const client = await findHost(this.home)
    if (this.closed) return
    if (client) {
      await this.listen(client)
      this.lastSeenAt = performance.now()
    } else if (performance.now() - this.lastSeenAt > ABANDONED_MS) this.emit('abandoned')
    this.reconnector.retry()
  }

  async request<T>(method: string, path: string): Promise<T> {
    if (!this.client) throw new Error('The host is not running.')
    return this.client.request<T>(method, path)
  }

  async close(): Promise<void> {
    this.closed = true
    this.reconnector.stop()
    const host = await this.own?.catch(() => null)
    await host?.close()
  }

  private async start(): Promise<Host | null> {
    try {
      const host = await startHost({ home: this.home, kind: 'app' })
      this.hosting = true
      void host.closed.then(() => this.emit('ended'))
      return host
    } catch (error) {
      this.own = null
      if (error instanceof HostRunningError) return null
      throw error
    }
  }

  private listen(client: ControlClient): Promise<void> {
    const socket = client.socket('/api/events')
    socket.once('open', () => {
      this.reconnector.connected()
      this.client = client
      this.emit('connected', client)
    })
    socket.on('message', (data) => {
      const message = JSON.parse(String(data)) as StateMessage
      this.update(
        message.type === 'state' ? message.state : this.state && { ...this.state, ...partsAfter(this.state, message) },
      )
    })
    // A close follows every error.
    socket.on('error', () => {})
    return new Promise((resolve) => {
      socket.once('close', () => {
        this.client = null
        this.update(null)
        resolve()
      })
    })
  }

  private update(state: Snapshot | null): void {
    this.state = state
    this.emit('state', state)
  }
}
