import type { HttpBindings } from '@hono/node-server'
import { Hono, type Context } from 'hono'
import type { z } from 'zod'
import { shapeFault } from '../../shared/json-shape'
import { firstFew, messageOf, Refusal, type ErrorBody } from '../../shared/refusal'
import type { Log } from '../system/log'
import type { Guard } from './guard'

export type App = Hono<{ Bindings: HttpBindings }>

/** Room for the longest list of hosts that a site rule may have. */
const BODY_BYTES = 4 << 20
const BODY_SHAPE = { depth: 32, items: 150_000 }

const HEADERS = {
  // `connect-src` has `blob:` because Chrome counts a picture that is set as the page unloads as a connection.
  'Content-Security-Policy':
    "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; style-src 'self' 'unsafe-inline'; connect-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
  'Cache-Control': 'no-store',
}

export type RequestContext = Context<{ Bindings: HttpBindings }>

export const OK = { ok: true }

export function asRefusal(error: unknown, log: Log): Refusal {
  if (error instanceof Refusal) return error
  log.error({ err: error }, 'request failed')
  return new Refusal('internal', messageOf(error))
}

export function errorBody({ code, message }: Refusal): ErrorBody {
  return { error: { code, message } }
}

/** The value as the schema reads it, or a 400 that names what is wrong. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(
    ({ path, message }) =>
      `${path.length > 0 ? `"${path.join('.')}"` : 'The request'} is not valid: ${message.replace(/^[\w ]+: /, '')}.`,
  )
  throw new Refusal('bad-request', firstFew(faults).join(' '))
}

/** The request's JSON body; none counts as `{}`. */
export async function bodyOf<Schema extends z.ZodType>(
  context: RequestContext,
  schema: Schema,
): Promise<z.output<Schema>> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of context.env.incoming as AsyncIterable<Buffer>) {
    if ((size += chunk.length) <= BODY_BYTES) chunks.push(chunk)
  }
  if (size > BODY_BYTES) throw new Refusal('too-large', `The request's body is over ${BODY_BYTES >> 20} MB.`)
  const json = Buffer.concat(chunks).toString().trim()
  const fault = shapeFault(json, BODY_SHAPE)
  if (fault) throw new Refusal('bad-request', `The request's body ${fault}.`)
  let body: unknown
  try {
    body = JSON.parse(json || '{}')
  } catch {
    throw new Refusal('bad-request', "The request's body is not valid JSON.")
  }
  return checked(schema, body)
}

/** An app with the guards in front, and errors in the API's one shape. */
export function createApp(guard: Guard, log: Log): App {
  const app: App = new Hono({ strict: false })
  app.use(async ({ env: { incoming, outgoing }, req }, next) => {
    for (const [name, value] of Object.entries(HEADERS)) outgoing.setHeader(name, value)
    guard.checkHost(incoming)
    // A link from elsewhere may lead to the dashboard's page, which holds nothing until it has the token.
    if (req.path !== '/' || incoming.headers.origin !== undefined) guard.checkOrigin(incoming)
    await next()
  })
  for (const path of ['/api/*', '/metrics']) {
    app.use(path, async ({ env }, next) => {
      guard.checkControl(env.incoming)
      await next()
    })
  }
  app.onError((error, context) => {
    const refusal = asRefusal(error, log)
    return context.json(errorBody(refusal), refusal.status)
  })
  app.notFound((context) =>
    context.json(errorBody(new Refusal('not-found', `There is no ${context.req.method} route at this path.`)), 404),
  )
  return app
}
