// The formats of `sessions.json` and of a profile's `session.json`, and the migrations from their earlier versions.
import { z } from 'zod'
import { isName } from '../../shared/names'
import { sessionMode, sessionProxy } from '../../shared/sessions'
import { suffixFor } from '../system/key-suffix'

const localMode = sessionMode.exclude(['remote'])
const kind = z.discriminatedUnion('mode', [
  z.object({ mode: localMode }),
  z.object({ mode: z.literal('remote'), remote: z.string(), use: z.enum(['chosen', 'overflow', 'everyday']) }),
])

/** What a profile needs to become a session again. */
export const identity = z.object({
  key: z.string().refine(isName),
  name: z.string(),
  chosenName: z.string().optional(),
  givenName: z.string().optional(),
  chatName: z.string().optional(),
  isNamedForWork: z.boolean().optional(),
  kind,
  secret: z.string().min(32),
  project: z.string().nullable(),
  template: z.string().nullable(),
  fresh: z.boolean(),
  madeFor: z.string().nullable(),
  madeWithAgentToken: z.boolean(),
})

const storedSession = identity.extend({
  color: z
    .string()
    .regex(/^#[0-9a-f]{6}$/)
    .optional(),
  branch: z.string().nullable(),
  repository: z.string().optional(),
  subagentNames: z.array(z.object({ owner: z.string(), name: z.string() })).optional(),
  isInterrupted: z.boolean().optional(),
  port: z.number().int().min(1).max(65535).optional(),
  lastUsedAt: z.number(),
  isParked: z.boolean().optional(),
  suffix: z.string().optional(),
  suffixes: z.array(z.string()).optional(),
  mainLease: z.string().optional(),
  proxy: sessionProxy.nullish(),
  savedTabs: z.array(
    z.object({
      id: z.string().optional(),
      url: z.string(),
      title: z.string().optional(),
      takenOver: z.boolean(),
      subagent: z.string().optional(),
      isReleased: z.boolean().optional(),
      selection: z.enum(['current', 'inherited']).optional(),
    }),
  ),
})

const storedLease = z.object({
  id: z.string(),
  session: z.string(),
  holder: z.string(),
  process: z.object({ pid: z.number(), parent: z.number(), stamp: z.string().nullable() }).nullable(),
})

export const REGISTRY_VERSION = 3
export const currentRegistry = z.object({
  version: z.literal(REGISTRY_VERSION),
  sessions: z.array(storedSession),
  leases: z.array(storedLease),
  subagents: z
    .array(
      z.object({
        owner: z.string(),
        name: z.string().nullable(),
        lease: z.string(),
        isResumed: z.boolean().optional(),
      }),
    )
    .default([]),
  paused: z.array(z.string()).default([]),
  allPaused: z.boolean().default(false),
  /** The ids of taken-over tabs in remote browsers. */
  takeOvers: z.array(z.string()).default([]),
})

export const MARKER_VERSION = 2
export const currentMarker = identity.extend({ version: z.literal(MARKER_VERSION) })

/** Earlier versions spread the kind over three fields, and the first kept only the addresses of tabs. */
const earlierSession = z
  .looseObject({
    mode: localMode,
    remoteName: z.string().optional(),
    isOverflow: z.boolean().optional(),
    remote: z.boolean(),
    savedTabs: z
      .array(
        z
          .string()
          .transform((url) => ({ url, takenOver: false }))
          .or(z.looseObject({})),
      )
      .optional(),
  })
  .transform(({ mode, remoteName, isOverflow, remote, ...rest }): Record<string, unknown> => {
    const use = mode === 'extension' ? 'everyday' : isOverflow ? 'overflow' : 'chosen'
    return {
      ...rest,
      kind: remoteName ? { mode: 'remote', remote: remoteName, use } : { mode },
      madeWithAgentToken: remote,
    }
  })

const earlierRegistry = z
  .looseObject({ version: z.literal([1, 2]), sessions: z.array(earlierSession) })
  .transform((file): unknown => ({ ...file, version: REGISTRY_VERSION }))

export const registryFile = currentRegistry.or(earlierRegistry.pipe(currentRegistry))

export const markerFile = currentMarker.or(
  earlierSession.transform((file): unknown => ({ ...file, version: MARKER_VERSION })).pipe(currentMarker),
)

/**
 * The flags that would have made a session for which none are stored. The first release gave a chat's bare key to
 * every entry, whatever its flags, so those are worked out from the session itself.
 */
export function earlierSuffixes(
  { kind, fresh, template }: z.infer<typeof identity>,
  defaultTemplate?: string,
): string[] {
  const named = template === null ? [] : [template]
  const templates = template === null || template === defaultTemplate ? [undefined, ...named] : named
  return templates.map((each) => suffixFor({ ...kind, fresh, template: each }))
}
