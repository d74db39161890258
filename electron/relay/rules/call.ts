// What a rule is given, and the checks that rules share.
import { DEFAULT_CONTEXT } from '../../../shared/api'
import { isWithin, sessionOf } from '../../../shared/names'
import type { BrowserTab, Target } from '../../browsers/browser-tab'
import { CdpError } from '../../browsers/connection'
import type { Params } from '../../browsers/message'
import type { OpenBrowsers } from '../../browsers/open-browsers'
import type { Store } from '../../state/store'
import type { Actions } from '../actions'
import type { Channel } from '../channel'
import type { Client } from '../client'
import { INVALID_PARAMS, optionalText } from '../command'
import type { Contexts } from '../contexts'
import type { Downloads } from '../downloads'
import type { Emit } from '../events'
import type { FileCheck } from '../file-check'
import type { Gate } from '../gate'
import type { HelpDesk } from '../help'
import type { Inbox } from '../inbox'
import type { TargetSession } from '../target-session'
import { ownedBy, type VirtualBrowser } from '../virtual-browser'
import { LOOKS_ONLY } from './page-methods'

/** The parts of the relay that all clients share. */
export interface Services {
  readonly store: Store
  readonly openBrowsers: OpenBrowsers
  readonly gate: Gate
  readonly fileCheck: FileCheck | undefined
  readonly actions: Actions
  readonly contexts: Contexts
  readonly downloads: Downloads
  readonly help: HelpDesk
  readonly inbox: Inbox
  emit: Emit
  currentTab(owner: string): BrowserTab | undefined
  /** The tab that any client's CDP session is on. */
  tabOfSession(sessionId: string): string | undefined
  /** Handles a command that came wrapped for the channel `via`. */
  receive(virtual: VirtualBrowser, text: string, via: Channel): void
}

export interface Call {
  services: Services
  virtual: VirtualBrowser
  client: Client
  channel: Channel
  /** The channel, where it is a real target's. */
  session: TargetSession | undefined
  id: number
  method: string
  params: Params
}

/** What a rule returns when the browser will send the reply. */
export const FORWARDED = {}

/** Returns the command's result, or throws its error. */
export type Rule = (call: Call) => object | void | Promise<object | void>
export type Rules = Record<string, Rule>

export function deny({ services, client, session, method }: Call, error: CdpError, tab = session?.tab): never {
  services.emit('denied', client, tab?.id, method, error.message)
  throw error
}

/** Counts the command as its client's work on the tab, which claims the tab. */
export function act({ services, virtual, client, session, method, params }: Call): void {
  if (!session?.tab) return
  virtual.claim(session.tab)
  virtual.views.send(session.tab, 'acted')
  services.emit('command', client, session, { method, params })
}

/** Sends the command on as it is, on the session that it came on. It acts unless it only looks. */
export function forward(call: Call): typeof FORWARDED {
  const { session, id, method, params } = call
  if (!session) throw new CdpError(`'${method}' wasn't found`, -32601)
  if (!LOOKS_ONLY.has(method)) act(call)
  session.native.forward(id, method, params)
  return FORWARDED
}

/** The target that the command names, or else the one whose session it came on. It must be in the caller's view. */
export function namedTarget(call: Call): Target {
  const { services, virtual, session, params } = call
  const id = optionalText(params, 'targetId')
  if (id === undefined && session) return session.target
  const target = services.openBrowsers.target(id ?? '')
  if (target && virtual.maySee(target)) return target
  const owner = target?.tab && services.store.state.tabs.get(target.tab.id)?.owner
  if (owner) deny(call, ownedBy('Target', id as string, owner), target.tab)
  throw new CdpError('No target with given id found', INVALID_PARAMS)
}

/** The context that the command names, which must be the caller's; or else the caller's default one. */
export function namedContext({ services, client, params }: Call): string {
  const id = optionalText(params, 'browserContextId')
  if (!id || client.browser.contextOf({ browserContextId: id }) === client.record.context) return client.record.context
  const context = services.store.state.contexts.get(id)
  if (context?.owner === client.owner && context.browser === client.browser.id && !context.abandoned) return id
  throw new CdpError(`Failed to find browser context with id ${id}`, INVALID_PARAMS)
}

/** The parameters, aimed at this context. */
export function inContext(params: Params, context: string): Params {
  return { ...params, browserContextId: context === DEFAULT_CONTEXT ? undefined : context }
}

/** Whether the browser that the command would reach is the caller's own, with no other owner's tab in it. */
export function hasBrowserAlone({ services, client, session }: Call): boolean {
  const { id } = session?.target.browser ?? client.browser
  const { browsers, tabs } = services.store.state
  // A session and its subagents share one Chrome and its logins.
  const key = sessionOf(client.owner)
  if (browsers.get(id)?.owner !== key) return false
  return [...tabs.values()].every((tab) => tab.browser !== id || tab.owner === null || isWithin(tab.owner, key))
}

export const OWN_CHROME = 'Use a session, which has a Chrome of its own: `tabyard cdp <key> --ensure` prints its URL.'

/** Sends the command to the real browser, unchecked. */
export async function tunnel(call: Call): Promise<typeof FORWARDED> {
  if (call.session) return forward(call)
  const { client, channel, id, method, params } = call
  channel.tunnel ??= client.browser.connection.openBrowserSession().then((native) => {
    native.passThrough = (message) =>
      void ((message.id === undefined || channel.end(message.id)) && channel.send(message.body))
    return native
  })
  const native = await channel.tunnel.catch((error: unknown) => {
    channel.tunnel = undefined
    throw error
  })
  native.forward(id, method, params)
  return FORWARDED
}

/** For a command that acts on the whole browser. */
export const aloneOnly: Rule = (call) =>
  hasBrowserAlone(call)
    ? tunnel(call)
    : deny(call, new CdpError(`${call.method} would affect other agents in this browser. ${OWN_CHROME}`))

/** For a command that only reads what is nobody's. */
export const harmless: Rule = ({ client, session, method, params }) =>
  (session?.target.browser ?? client.browser).root.call(method, params)

export function refuse(reason: string): Rule {
  return (call) => deny(call, new CdpError(`${call.method} is not available through Tabyard: ${reason}`))
}

/** The same rule for several methods of one domain, with spaces between their names. */
export function each(domain: string, methods: string, rule: Rule): Rules {
  return Object.fromEntries(methods.split(/\s+/).map((method) => [`${domain}.${method}`, rule]))
}
