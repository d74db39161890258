import type { Protocol } from 'devtools-protocol'
import { sessionOf } from '../../shared/names'
import type { BrowserTab, Target } from '../browsers/browser-tab'
import type { CdpSession } from '../browsers/connection'
import type { MessageBody, Params } from '../browsers/message'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { Seal } from '../browsers/seal/seals'
import { ignore } from '../system/deadline'
import { HIDDEN, type Hider } from '../system/hider'
import {
  CONTENT,
  hideSecrets,
  isCredential,
  listOfHeaders,
  LOGGED,
  withoutContent,
  type Header,
} from './sealed-traffic'
import { originOf } from './workers'

/** A client's CDP session. One on a real target has the first three. */
export interface Outlet {
  readonly tab?: BrowserTab | null
  readonly target?: Target
  readonly native?: CdpSession
  unanswered(method: string): unknown
}

/** Paused requests are forgotten when the client settles them. One that never does loses the oldest. */
const PAUSED_KEPT = 1000

const NO_SEALS: Seal[] = []

const showsHidden = (text: string): boolean => text.includes(HIDDEN) || text.includes(encodeURIComponent(HIDDEN))

/** Puts back the headers that a client was not shown, or was shown with a secret hidden. */
function restoreHeaders(given: unknown, originals: Header[], wasSealed: boolean): Header[] {
  const isSame = (a: Header) => (b: Header) => a.name.toLowerCase() === b.name.toLowerCase()
  const headers = listOfHeaders(given).map(
    (header) => (showsHidden(header.value) && originals.find(isSame(header))) || header,
  )
  return [
    ...headers,
    ...originals.filter((header) => wasSealed && isCredential(header) && !headers.some(isSame(header))),
  ]
}

/**
 * Keeps what the person entered from one client. It is applied where the relay writes to the client, so it covers every
 * library. A CDP session that no seal and no secret concerns gets Chrome's bytes unparsed.
 */
export class OutputFilter {
  /** The requests that passed while their tab was sealed, by their ids in `Network` and in `Fetch`. */
  readonly #sealedRequests = new Set<unknown>()
  /** Paused requests as Chrome has them, by id. */
  readonly #pausedById = new Map<unknown, Protocol.Fetch.RequestPausedEvent>()

  constructor(
    private readonly owner: string,
    private readonly openBrowsers: OpenBrowsers,
  ) {}

  /** The seals, past or present, of the tabs whose traffic can pass through the CDP session. */
  sealsOf({ tab, target }: Outlet): Seal[] {
    const { sealsByTab } = this.openBrowsers.seals
    if (sealsByTab.size === 0) return NO_SEALS
    if (target?.tab && tab) return sealsByTab.has(tab.id) ? [sealsByTab.get(tab.id) as Seal] : NO_SEALS
    return [...sealsByTab.values()].filter(({ tab: sealed }) => {
      if (!target) return sessionOf(sealed.record()?.owner ?? '') === sessionOf(this.owner)
      // A service worker serves every tab of its site in a jar, whoever owns it.
      const isInJar = sealed.browser === target.browser && sealed.context === target.browser.contextOf(target.info)
      return isInJar && [...sealed.targets].some(({ info }) => originOf(info.url) === originOf(target.info.url))
    })
  }

  appliesTo(outlet: Outlet): boolean {
    const seals = this.sealsOf(outlet)
    return seals.length > 0 || this.#hiderOf(outlet, seals) !== undefined
  }

  /** The message as the client may have it, or undefined if it may not. */
  apply(outlet: Outlet, body: MessageBody): MessageBody | undefined {
    // What that one wraps has been filtered already.
    if (!this.appliesTo(outlet) || body.method === 'Target.receivedMessageFromTarget') return body
    const seals = this.sealsOf(outlet)
    const { method, result, error } = body
    const params = method && body.params ? this.#event(outlet, seals, method, body.params) : undefined
    if (body.params && !params) return undefined
    const hider = method === 'Page.screencastFrame' ? undefined : this.#hiderOf(outlet, seals)
    return { ...body, ...((hider ? hideSecrets(hider, { params, result, error }) : { params }) as MessageBody) }
  }

  isSealedRequest(requestId: unknown): boolean {
    return this.#sealedRequests.has(requestId)
  }

  /** The parameters of a command that settles a paused request, so that the site and the page get what was taken out. */
  restore(params: Params): Params {
    const paused = this.#pausedById.get(params.requestId)
    if (!paused) return params
    this.#pausedById.delete(params.requestId)
    const wasSealed = this.#sealedRequests.has(params.requestId)
    const { url, postData, headers, responseHeaders } = params
    const isBodyUnknown =
      (wasSealed && paused.request.hasPostData) ||
      (typeof postData === 'string' && showsHidden(Buffer.from(postData, 'base64').toString()))
    return {
      ...params,
      url: typeof url === 'string' && showsHidden(url) ? undefined : url,
      postData: isBodyUnknown ? undefined : postData,
      headers: headers && restoreHeaders(headers, listOfHeaders(paused.request.headers), wasSealed),
      responseHeaders: responseHeaders && restoreHeaders(responseHeaders, paused.responseHeaders ?? [], wasSealed),
    }
  }

  #hiderOf({ tab }: Outlet, seals: Seal[]): Hider | undefined {
    const tabs = seals.map((seal) => seal.tab.id)
    return this.openBrowsers.secrets.hiderFor(this.owner, tab ? [tab.id, ...tabs] : tabs)
  }

  #event(outlet: Outlet, seals: Seal[], method: string, params: Params): Params | undefined {
    const isOn = seals.some((seal) => seal.isOn)
    if (LOGGED.has(method)) {
      const at = Number(params.timestamp ?? (params.entry as Params | undefined)?.timestamp)
      // With no time on it, one that comes while its domain is being enabled is from the past.
      const isRepeat = Number.isNaN(at) && outlet.unanswered(method.replace(/\..*/, '.enable')) !== undefined
      const wasOn = seals.some(({ spans }) => isRepeat || spans.some(({ from, until }) => from <= at && at <= until))
      return isOn || wasOn ? undefined : params
    }
    if (method === 'Page.screencastFrame' && seals.some(({ masking }) => masking !== undefined)) {
      outlet.native?.send('Page.screencastFrameAck', { sessionId: Number(params.sessionId) }).catch(ignore)
      return undefined
    }
    if (isOn && CONTENT.test(method)) return undefined
    if (isOn && method === 'Page.javascriptDialogClosed') return { ...params, userInput: '' }
    return /^(Network|Fetch)\./.test(method) ? this.#requestEvent(seals, isOn, method, params) : params
  }

  #requestEvent(seals: Seal[], isOn: boolean, method: string, params: Params): Params {
    const { requestId, networkId } = params
    this.#learnHttpPassword(seals, params)
    if (method === 'Fetch.requestPaused') {
      this.#pausedById.set(requestId, params as unknown as Protocol.Fetch.RequestPausedEvent)
      if (this.#pausedById.size > PAUSED_KEPT) this.#pausedById.delete(this.#pausedById.keys().next().value)
    }
    if (requestId !== undefined && (isOn || this.#sealedRequests.has(networkId))) this.#sealedRequests.add(requestId)
    // A socket that was opened under the seal goes on for the agent.
    return this.#sealedRequests.has(requestId) && !CONTENT.test(method) ? withoutContent(params) : params
  }

  /** The person may have typed it in Chrome's own prompt, where only the requests that follow show it. */
  #learnHttpPassword([seal]: Seal[], { headers, request }: Params): void {
    for (const { name, value } of seal ? listOfHeaders(headers ?? (request as Params | undefined)?.headers) : []) {
      const encoded = /^(proxy-)?authorization$/i.test(name) && /^Basic +(\S+)/i.exec(value)?.[1]
      const [username = '', password] = encoded ? Buffer.from(encoded, 'base64').toString().split(/:(.*)/s) : []
      if (seal && password !== undefined) this.openBrowsers.secrets.enterBasic(seal.tab.id, username, password)
    }
  }
}
