import { CdpError } from '../browsers/connection'
import type { Params } from '../browsers/message'
import { LIMITS } from './limits'

/** A client's message, checked. Chrome is sent this and never the client's bytes: two parsers may read those differently. */
export interface Command {
  id: number
  method: string
  params: Params
  sessionId: string | undefined
  size: number
}

export interface Malformed {
  id?: number
  sessionId?: string
  error: CdpError
}

export const INVALID_PARAMS = -32602
const INVALID_REQUEST = -32600
const PARSE_ERROR = -32700

function isObject(value: unknown): value is Params {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

const [QUOTE, BACKSLASH, ARRAY, OBJECT, ARRAY_END, OBJECT_END] = [...'"\\[{]}'].map((sign) => sign.charCodeAt(0))

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0
    while (text.charCodeAt(at - escapes - 1) === BACKSLASH) escapes++
    if (escapes % 2 === 0) return at
  }
  return text.length
}

/**
 * For JSON that is nested too deeply, the same with the insides of its top-level values cut out, which leaves its id.
 * It is not parsed first: that takes seconds and a gigabyte for millions of levels.
 */
function outlineIfTooDeep(text: string): string | undefined {
  if (text.length <= LIMITS.messageDepth) return undefined
  let [outline, kept, depth, deepest] = ['', 0, 0, 0]
  for (let at = 0; at < text.length; at++) {
    const sign = text.charCodeAt(at)
    if (sign === QUOTE) at = endOfString(text, at)
    else if (sign === ARRAY || sign === OBJECT) {
      if (++depth === 2) outline += text.slice(kept, at + 1)
      if (depth > deepest) deepest = depth
    } else if ((sign === ARRAY_END || sign === OBJECT_END) && depth-- === 2) kept = at
  }
  if (deepest <= LIMITS.messageDepth + 1) return undefined
  return depth > 1 ? outline : outline + text.slice(kept)
}

export function parseCommand(text: string): Command | Malformed {
  const outline = outlineIfTooDeep(text)
  let message: unknown
  try {
    message = JSON.parse(outline ?? text)
  } catch {
    return { error: new CdpError('Message must be valid JSON', PARSE_ERROR) }
  }
  if (!isObject(message)) return { error: new CdpError('Message must be an object', INVALID_REQUEST) }
  const { id, method, params } = message
  const sessionId = typeof message.sessionId === 'string' && message.sessionId !== '' ? message.sessionId : undefined
  if (typeof id !== 'number' || (id | 0) !== id) {
    return { sessionId, error: new CdpError("Message must have integer 'id' property", INVALID_REQUEST) }
  }
  const invalid = (fault: string): Malformed => ({ id, sessionId, error: new CdpError(fault, INVALID_REQUEST) })
  if (typeof method !== 'string' || !/^[\w.]{1,200}$/.test(method))
    return invalid("Message must have string 'method' property")
  if (typeof (message.sessionId ?? '') !== 'string') return invalid("Message may have string 'sessionId' property")
  if (params !== undefined && params !== null && !isObject(params))
    return invalid("Message may have object 'params' property")
  if (outline !== undefined) return invalid(`Message is nested more than ${LIMITS.messageDepth} levels deep`)
  return { id, method, params: params ?? {}, sessionId, size: text.length }
}

export function optionalText(params: Params, name: string): string | undefined {
  const value = params[name] ?? undefined
  if (value === undefined || typeof value === 'string') return value
  throw new CdpError('Invalid parameters', INVALID_PARAMS, `${name} must be a string`)
}

export function requiredText(params: Params, name: string): string {
  const value = optionalText(params, name)
  if (value === undefined) throw new CdpError('Invalid parameters', INVALID_PARAMS, `${name} is required`)
  return value
}
