// The ports of `tabyard cdp <key> --port`. A session keeps its port's number, and the next host opens it again.
import { messageOf } from '../../shared/refusal'
import type { SessionPort } from '../../shared/sessions'
import { OK, type App } from '../http/app'
import type { Guard } from '../http/guard'
import type { OnClose } from '../system/clean-up'
import { KeyedMutex } from '../system/keyed-mutex'
import type { LiveSettings } from '../system/live-settings'
import type { Log } from '../system/log'
import { openDebugPort, type DebugPort } from './debug-port'
import { OwnerEndpoint, type EndpointDeps } from './owner-endpoint'

interface Deps extends EndpointDeps {
  settings: LiveSettings
  log: Log
  guard: Guard
  http: App
  listening: Promise<number>
  onClose: OnClose
}

export function serveSessionPorts(deps: Deps): void {
  const { store, settings, guard, http, log, pool, listening, onClose } = deps
  const portsByKey = new Map<string, DebugPort>()
  const mutex = new KeyedMutex()
  const record = (key: string, port: number | undefined): void =>
    store.dispatch({ type: 'session-changed', key, values: { port } })
  const tell = (key: string, message: string): void =>
    store.dispatch({ type: 'notice-posted', notice: { id: `port:${key}`, message, at: Date.now() } })

  const open = (key: string): Promise<number> =>
    mutex.run(key, async () => {
      const known = portsByKey.get(key)
      if (known) return known.port
      const { port: last } = pool.session(key)
      const endpoint = new OwnerEndpoint(deps, key, { hasFirstTab: true })
      const opened = await openDebugPort(deps, endpoint, last ?? 0).catch(() => openDebugPort(deps, endpoint, 0))
      portsByKey.set(key, opened)
      record(key, opened.port)
      if (last !== undefined && last !== opened.port)
        tell(key, `Another program has taken port ${last}, so the session ${key} is now on port ${opened.port}.`)
      return opened.port
    })

  const stopListening = async (key: string): Promise<void> => {
    await portsByKey.get(key)?.close()
    portsByKey.delete(key)
  }
  const close = (key: string): Promise<void> =>
    mutex.run(key, () => stopListening(key).then(() => record(key, undefined)))

  const keysWithPort = (): string[] =>
    [...store.state.sessions.values()].flatMap(({ key, port }) => (port === undefined ? [] : key))

  /** Opens each recorded port, or closes it if agents need a token. */
  const follow = (): void => {
    for (const key of keysWithPort()) {
      if (guard.agentToken !== null) {
        tell(key, `The port of the session ${key} was closed: agents need a token now, and a port cannot ask for one.`)
        void close(key)
      } else open(key).catch((error) => log.error({ session: key, reason: messageOf(error) }, 'port not opened'))
    }
  }
  // After the main port, whose number a session must not take.
  void listening.then(follow)
  const stops = [
    settings.on('changed', follow),
    store.react(({ before, after }) => {
      if (before.sessions === after.sessions) return
      for (const key of before.sessions.keys()) if (!after.sessions.has(key)) void close(key)
    }),
  ]
  onClose(async () => {
    for (const stop of stops) stop()
    await Promise.all(keysWithPort().map((key) => mutex.run(key, () => stopListening(key))))
  })

  /** Opens its debugging port, and answers `{port}`. */
  http.post('/api/sessions/:key/port', async (context) => {
    const port = await open(pool.session(context.req.param('key')).key)
    await pool.registry.flush()
    return context.json({ port } satisfies SessionPort)
  })
  /** Closes its debugging port. */
  http.delete('/api/sessions/:key/port', async (context) => {
    await close(pool.session(context.req.param('key')).key)
    await pool.registry.flush()
    return context.json(OK)
  })
}
