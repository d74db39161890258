// Words a page's exceptions and failed requests.
import type { Protocol } from 'devtools-protocol'
import type { Redactor } from '../system/redactor'

const FRAMES_KEPT = 10
const REQUESTS_KEPT = 500

/** One line for each call, innermost first, with addresses as the timeline keeps them. */
export function stackText({ stackTrace }: Protocol.Runtime.ExceptionDetails, redactor: Redactor): string | undefined {
  const lines = stackTrace?.callFrames.slice(0, FRAMES_KEPT).map(({ functionName, url, lineNumber, columnNumber }) => {
    const place = `${url ? redactor.url(url) : '<anonymous>'}:${lineNumber + 1}:${columnNumber + 1}`
    return functionName ? `at ${redactor.text(functionName, 80)} (${place})` : `at ${place}`
  })
  return lines?.join('\n') || undefined
}

/** The methods of a tab's latest requests. Chrome's log of a failed request has none, so they come from the agent's own events. */
export class RequestMethods {
  readonly #methodsById = new Map<string, string>()

  add({ requestId, request }: Protocol.Network.RequestWillBeSentEvent): void {
    const methods = this.#methodsById
    // A script may make up a method, so only short words count.
    if (/^[A-Za-z-]{1,16}$/.test(request.method)) methods.set(requestId, request.method)
    if (methods.size > REQUESTS_KEPT) methods.delete(methods.keys().next().value as string)
  }

  get(requestId: string | undefined): string | undefined {
    return this.#methodsById.get(requestId ?? '')
  }
}
