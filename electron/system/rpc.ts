// Typed calls in both directions over a WebSocket between a command and the host.
import { createBirpc, type BirpcReturn } from 'birpc'
import type { WebSocket } from 'ws'
import { messageOf } from '../../shared/refusal'

/** The other end did not answer, or the socket closed. Its refusal is a plain Error. */
export class Unreachable extends Error {}

/** The close code of a socket whose session was deleted. */
export const SESSION_DELETED = 4001
const PROTOCOL_ERROR = 1002

/** The other end's functions. Call one with `.asEvent` where no answer is needed. */
export type Rpc<Remote extends object> = BirpcReturn<Remote, object>

/** `onError` gets what one of `functions` threw, before the caller does. */
export function rpcOver<Remote extends object>(
  ws: WebSocket,
  functions: object,
  onError?: (error: unknown) => void,
): Rpc<Remote> {
  const closed = (): Unreachable => new Unreachable('the connection closed')
  const rpc = createBirpc<Remote, object>(functions, {
    post: (text: string) => ws.send(text),
    on: (receive) => ws.on('message', receive),
    serialize: ({ e, ...message }: { e?: unknown }) => JSON.stringify({ ...message, e: e && messageOf(e) }),
    deserialize(data: Buffer) {
      const { e, ...message } = JSON.parse(data.toString()) as { e?: string }
      return { ...message, e: e && new Error(e) }
    },
    timeout: -1,
    onRequest: (_, send) => (ws.readyState === ws.OPEN ? send() : Promise.reject(closed())),
    onFunctionError: (error) => onError?.(error),
    // The other errors are those of the calls themselves, which go to their callers.
    onGeneralError(error) {
      if (!(error instanceof SyntaxError || error instanceof TypeError || error instanceof RangeError)) return false
      ws.close(PROTOCOL_ERROR, 'That message is not one of this protocol.')
      return true
    },
  })
  ws.on('close', () => rpc.$rejectPendingCalls(({ reject }) => reject(closed())))
  return rpc
}

/** The two ends of such a socket must be of one release. `host` is undefined where it is known only to be older. */
export function otherRelease(own: string, host: string | undefined): string {
  const isHostOlder = host === undefined || host.localeCompare(own, 'en', { numeric: true }) < 0
  const remedy = isHostOlder
    ? 'Upgrade Tabyard where the host runs, if need be, and run `tabyard restart` there.'
    : 'Restart this chat or command, so that it runs the newer one. Its tabs and logins are kept.'
  return `This process is Tabyard ${own}, and the running host is ${host ?? 'of an earlier release'}. ${remedy}`
}
