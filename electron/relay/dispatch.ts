// The path of one command: find its session, wait if a person says so, check ownership, then forward it or apply its rule.
import { asCdpError, CdpError } from '../browsers/connection'
import type { Channel } from './channel'
import { parseCommand, type Command } from './command'
import { LIMITS } from './limits'
import { ruleFor } from './rules'
import { FORWARDED, type Services } from './rules/call'
import { KEEPS_PAGE_ALIVE, LOOKS_ONLY, setsUpNewTarget, STARTS_PAGE } from './rules/page-methods'
import { TargetSession } from './target-session'
import { ownedBy, type VirtualBrowser } from './virtual-browser'

const SESSION_NOT_FOUND = -32001

function refuseSession(services: Services, virtual: VirtualBrowser, { id, method, sessionId = '' }: Command): void {
  const { client } = virtual
  const tab = virtual.tabsByLostSession.get(sessionId) ?? services.tabOfSession(sessionId)
  const owner = services.store.state.tabs.get(tab ?? '')?.owner
  if (!owner || owner === client.owner) {
    return client.send({
      id,
      sessionId,
      error: { code: SESSION_NOT_FOUND, message: 'Session with given id not found.' },
    })
  }
  const error = ownedBy('Session', sessionId, owner)
  // A library that was still setting up an offered tab has attempted nothing.
  if (!LOOKS_ONLY.has(method)) services.emit('denied', client, tab, method, error.message)
  client.send({ id, sessionId, error: error.body })
}

/** `via` is the session that the text came wrapped for, by `Target.sendMessageToTarget`. */
export function receive(services: Services, virtual: VirtualBrowser, text: string, via?: Channel): void {
  const { client } = virtual
  if (client.closed) return
  const command = parseCommand(text)
  if ('error' in command)
    return client.send({ id: command.id, sessionId: command.sessionId, error: command.error.body })
  const { id, sessionId } = command
  const channel = via ?? virtual.channelsById.get(sessionId)
  if (!channel) return refuseSession(services, virtual, command)
  if (client.callsInFlight >= LIMITS.callsInFlight || client.bytesInFlight + command.size > LIMITS.bytesInFlight) {
    const limit = `${LIMITS.callsInFlight} commands or ${LIMITS.bytesInFlight >> 20} MB`
    return channel.send({
      id,
      error: {
        code: -32000,
        message: `Too much in flight: the limit is ${limit}. Wait for replies before sending more.`,
      },
    })
  }
  if (!channel.begin(command))
    return channel.send({ id, error: { code: -32600, message: 'Duplicate `id` in protocol request' } })

  if (channel instanceof TargetSession && channel.tab) services.gate.noteCommand(client.id, channel.tab, command)
  if (!waitsAtGate(services, virtual, channel, command)) pass(services, virtual, channel, command)
}

/** Executes a command that waits for no take-over or pause, unless it is an input that the gate keeps for approval. */
function pass(services: Services, virtual: VirtualBrowser, channel: Channel, command: Command): void {
  const page = channel instanceof TargetSession && command.method.startsWith('Input.') ? channel.tab : null
  if (!page) return execute(services, virtual, channel, command)
  const proceed = (): void => execute(services, virtual, channel, command)
  const waiter = { owner: virtual.owner, tab: page.id, isWanted: () => channel.isAwaiting(command), proceed }
  const refuse = (error: unknown): void => channel.fail(command.id, asCdpError(error))
  if (!services.gate.holdsInput({ ...waiter, client: virtual.client.id, page, command, refuse })) proceed()
}

/** True if the command now waits for the person. */
function waitsAtGate(services: Services, virtual: VirtualBrowser, channel: Channel, command: Command): boolean {
  const { owner, views } = virtual
  const { id, method, params } = command
  const session = channel instanceof TargetSession ? channel : undefined
  const named = typeof params.targetId === 'string' ? services.openBrowsers.target(params.targetId) : undefined
  const tab = ((named && virtual.maySee(named) ? named.tab : undefined) ?? session?.tab)?.id
  if (!services.gate.reasonToWait(owner, tab) || KEEPS_PAGE_ALIVE.has(method)) return false
  const isNewTarget = session && (session.waitingForDebugger || views.phaseOf(session.tab?.id ?? '') === 'starting')
  if (isNewTarget && setsUpNewTarget(method)) return false

  const proceed = (): void => pass(services, virtual, channel, command)
  const waiter = { owner, tab, isWanted: () => channel.isAwaiting(command), proceed }
  services.gate.enqueue(virtual.client.id, waiter, (reason) => {
    // Only a library that auto-attaches would take the page up again when it is announced afresh.
    if (session?.tab && STARTS_PAGE.has(method) && virtual.subscriptions.some(({ autoAttach }) => autoAttach))
      views.send(session.tab, 'set-up-timed-out')
    services.emit('waited-too-long', owner, tab, method)
    channel.fail(id, new CdpError(reason))
  })
  return true
}

function execute(services: Services, virtual: VirtualBrowser, channel: Channel, { id, method, params }: Command): void {
  const { client } = virtual
  const session = channel instanceof TargetSession ? channel : undefined
  const fail = (error: unknown): void => channel.fail(id, asCdpError(error))
  const answer = (result: object | void): void => void (result !== FORWARDED && channel.reply(id, result ?? {}))
  try {
    const rule = ruleFor(method, session !== undefined)
    const result = rule({ services, virtual, client, channel, session, id, method, params })
    if (result instanceof Promise) result.then(answer, fail)
    else answer(result)
  } catch (error) {
    fail(error)
  }
}
