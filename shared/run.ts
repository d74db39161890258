// The contract between `tabyard run` and the host, on `WS /api/run/<release>`.
import { z } from 'zod'
import { sessionRequest } from './sessions'

const text = z.string().max(10_000)

/** What a tool asked of the Chrome that it meant to launch, as far as a session can follow it. */
export const launchRequest = z.object({
  /** The tool, for the board. */
  name: text,
  /** The tabs to start with. */
  urls: z.array(z.string()).max(100),
  /** The debugging port that it asked for; 0 for any. */
  port: z.number().int().min(0).max(65535).optional(),
  /** It has one connection, and ends when that does. */
  endsWithClient: z.boolean(),
  proxy: z.object({ proxyServer: text, proxyBypassList: text.optional() }).optional(),
  ignoresCertificateErrors: z.boolean(),
  /** It asked for no window. */
  isHeadless: z.boolean().optional(),
})
export type LaunchRequest = z.infer<typeof launchRequest>

export const runClaim = z.object({
  session: sessionRequest,
  /** The name of the command's program. */
  program: text,
  signedIn: z.boolean(),
  foreground: z.boolean(),
  /** The port that the command was told of under the last host. */
  port: z.number().int().min(1).max(65535).optional(),
})
export type RunClaim = z.infer<typeof runClaim>

export interface RunStarted {
  /** The path of the session's CDP URL. */
  path: string
  /** Null where agents need a token. */
  port: number | null
}

export interface Launched {
  id: string
  /** The launch's CDP URL. */
  url: string
}

export interface RunHostSide {
  /** Leases the session until the socket closes. */
  take(claim: RunClaim): Promise<RunStarted>
  launch(request: LaunchRequest): Promise<Launched>
  /** Settles once the launch's tabs have closed. */
  whenEnded(launch: string): Promise<void>
  endLaunch(launch: string): Promise<void>
  /** Settles once every launch has ended, and the port and the lease with them. */
  end(): Promise<void>
}

export interface RunCommandSide {
  warn(message: string): void
}
