// What is taken out of CDP messages: the person's traffic while a tab is sealed, and their secrets afterwards.
import type { Params } from '../browsers/message'
import type { Hider } from '../system/hider'

/** What a page logs. Chrome repeats these to a client that comes later. */
export const LOGGED = new Set([
  'Runtime.consoleAPICalled',
  'Runtime.exceptionThrown',
  'Log.entryAdded',
  'Console.messageAdded',
  'Audits.issueAdded',
])

/** Events that are nothing but content. */
export const CONTENT =
  /^Network\.(webSocketFrame(Sent|Received)|eventSourceMessageReceived|direct\w+Chunk)|^DOMStorage\.domStorageItem/

const CREDENTIAL_HEADER =
  /cookie|authorization|token|secret|passw|session|credential|[xc]srf|api-?key|(^|-)(auth|otp|jwt)(-|$)/i

const HEADER_KEYS = new Set(['headers', 'requestHeaders', 'responseHeaders'])
const CONTENT_KEYS = new Set(['postData', 'postDataEntries', 'data', 'headersText', 'requestHeadersText'])
const COOKIE_KEYS = new Set(['associatedCookies', 'blockedCookies', 'exemptedCookies'])

/** Libraries go by these, and none of them is a page's content. */
const PROTOCOL_KEY =
  /^(id|guid|[a-z]\w*Ids?|identifier|stream|hash|name|method|state|protocol|className|nodeName|localName|(sub|\w+T|t)ype|(securityO|o)rigin|domain|remoteIPAddress|unserializableValue)$/

const BASE64 = /^[A-Za-z\d+/]+={0,2}$/
const MHTML_START = 'From: <Saved by Blink>'

export interface Header {
  name: string
  value: string
}

const isObject = (value: unknown): value is Params => typeof value === 'object' && value !== null

const mapValues = (object: Params, change: (value: unknown, key: string) => unknown): Params =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]))

/** CDP has headers as an object in some places, and as a list in others. */
export function listOfHeaders(headers: unknown): Header[] {
  if (Array.isArray(headers)) return headers as Header[]
  return Object.entries(headers ?? {}).map(([name, value]) => ({ name, value: String(value) }))
}

export const isCredential = ({ name }: Header): boolean =>
  CREDENTIAL_HEADER.test(name) && !/^access-control-/i.test(name)

/** An event about a request, without its bodies, cookies and credential headers. */
export function withoutContent(params: Params): Params {
  return mapValues(params, (value, key) => {
    if (CONTENT_KEYS.has(key)) return undefined
    if (COOKIE_KEYS.has(key)) return []
    if (!HEADER_KEYS.has(key)) return isObject(value) && !Array.isArray(value) ? withoutContent(value) : value
    const kept = listOfHeaders(value).filter((header) => !isCredential(header))
    return Array.isArray(value) ? kept : Object.fromEntries(kept.map(({ name, value }) => [name, value]))
  })
}

/** Data that a page made, where any key may hold a secret. */
function hideInData(hider: Hider, value: unknown): unknown {
  if (typeof value === 'string') return hider.text(value)
  if (Array.isArray(value)) return value.map((each) => hideInData(hider, each))
  return isObject(value) ? mapValues(value, (each) => hideInData(hider, each)) : value
}

/** Libraries put JSON with counters of their own in a binding's payload. */
function hideInPayload(hider: Hider, payload: string): string {
  try {
    return hider.text(payload) === payload ? payload : JSON.stringify(hideInData(hider, JSON.parse(payload)))
  } catch {
    return hider.text(payload)
  }
}

function isBase64(key: string, value: string, { base64Encoded, opcode }: Params): boolean {
  if (key === 'bytes') return true
  if (key === 'payloadData') return opcode === 2
  return base64Encoded === true || (/^(data|bufferedData)$/.test(key) && value.length > 64 && BASE64.test(value))
}

/** A message's parameters or result with the secrets hidden. Numbers and the protocol's own strings stay as they are. */
export function hideSecrets(hider: Hider, value: unknown): unknown {
  if (typeof value === 'string') return hider.text(value)
  if (Array.isArray(value)) return value.map((each) => hideSecrets(hider, each))
  if (!isObject(value)) return value
  return mapValues(value, (inner, key) => {
    if (key === 'value' && typeof value.type === 'string') return hideInData(hider, inner)
    if (PROTOCOL_KEY.test(key) && (key !== 'name' || typeof inner === 'string')) return inner
    if (typeof inner !== 'string') return hideSecrets(hider, inner)
    if (key === 'payload') return hideInPayload(hider, inner)
    if (key === 'data' && inner.startsWith(MHTML_START)) return hider.quotedPrintable(inner)
    return isBase64(key, inner, value) ? hider.base64(inner) : hider.text(inner)
  })
}
