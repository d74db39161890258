import { rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { hostFilePath, type HostFile } from '../client/control-client'
import { listen } from '../http/listen'
import type { CleanUp, OnClose } from '../system/clean-up'
import { Emitter } from '../system/emitter'
import { portFromEnvironment } from '../system/environment'
import { createHome, resolveHome } from '../system/home'
import { lockHome } from '../system/host-lock'
import { openLog, type Log } from '../system/log'
import { release } from '../system/package'
import { showPresence } from '../system/sandbox'
import { writeStored } from '../system/stored-file'
import { emitHostEvents, HOST_EVENTS } from './events'
import { handleProcessErrors } from './process-errors'
import type { Host, HostEvents, HostOptions } from './public'
import { wireHost, type Wired } from './wiring'

export type { Host, HostOptions }

/** Like `startHost`, with the parts laid open for the project's own tests and benchmarks. */
export async function startHostWithParts(options: HostOptions = {}): Promise<{ host: Host; parts: Wired }> {
  const home = resolve(options.home ?? resolveHome())
  createHome(home)
  const unlock = await lockHome(home)
  const cleanUps: CleanUp[] = [unlock]
  let log: Log | undefined
  let markClosed!: () => void
  const closed = new Promise<void>((resolve) => (markClosed = resolve))
  let closing: Promise<void> | undefined
  const shutDown = async (): Promise<void> => {
    for (const cleanUp of cleanUps.reverse()) {
      try {
        await cleanUp()
      } catch (error) {
        log?.error({ err: error }, 'clean-up failed')
      }
    }
    markClosed()
  }
  const close = (): Promise<void> => (closing ??= shutDown())

  try {
    const logFile = openLog(home)
    log = logFile.log
    cleanUps.push(logFile.close)
    if (options.kind) cleanUps.push(handleProcessErrors(log, close))
    let markListening!: (port: number) => void
    const listening = new Promise<number>((resolve) => (markListening = resolve))
    const onClose: OnClose = (cleanUp) => void cleanUps.push(cleanUp)
    const parts = await wireHost(home, options, { log, listening, onClose, quit: close })

    const events = new Emitter<HostEvents>()
    parts.store.react((change) => emitHostEvents(events, change))
    for (const name of HOST_EVENTS) events.on(name, (event: object) => logFile.log.info(event, name))

    const server = await listen(
      parts.http,
      parts.sockets,
      options.port ?? portFromEnvironment() ?? parts.settings.current.port,
      options.host,
    )
    onClose(server.close)
    const url = `http://127.0.0.1:${server.port}`
    const token = parts.guard.tokens.control
    writeStored<HostFile>(hostFilePath(home), { version: 1, release, url, token, pid: process.pid })
    // Removed just before the lock goes: after that, the file may be the next host's.
    cleanUps.splice(1, 0, () => rmSync(hostFilePath(home), { force: true }))
    onClose(showPresence(home))
    markListening(server.port)
    log.info({ release, port: server.port }, 'host started')
    return { parts, host: { url, token, close, closed, on: events.on.bind(events), off: events.off.bind(events) } }
  } catch (error) {
    await close()
    throw error
  }
}

/** Starts the relay, the pool and the control API. Fails if the home already has a host, or the port is taken. */
export async function startHost(options: HostOptions = {}): Promise<Host> {
  return (await startHostWithParts(options)).host
}
