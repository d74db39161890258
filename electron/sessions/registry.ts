// `sessions.json`, and the `session.json` in each profile from which it can be rebuilt.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { z } from 'zod'
import { messageOf, Refusal } from '../../shared/refusal'
import type { Lease, Session, State } from '../state/model'
import { remoteTakeOvers } from '../state/owners'
import { STOPPED } from '../state/session-life'
import type { Registry } from '../state/sessions'
import type { Store } from '../state/store'
import { diff } from '../state/tables'
import { inHome } from '../system/home'
import { DamagedFileError, readStored, writeStored } from '../system/stored-file'
import type { FileSaver } from './file-saver'
import { profileFolder, profilesFolder } from './folders'
import {
  currentMarker,
  currentRegistry,
  earlierSuffixes,
  identity,
  MARKER_VERSION,
  markerFile,
  REGISTRY_VERSION,
  registryFile,
} from './registry-formats'

const IDENTITY = identity.keyof().options
const EMPTY = currentRegistry.parse({ version: REGISTRY_VERSION, sessions: [], leases: [] })

const registryPath = (home: string): string => inHome(home, 'sessions.json')

export function writeMarker(home: string, session: Session): void {
  const folder = profileFolder(home, session.key)
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeStored(join(folder, 'session.json'), currentMarker.parse({ ...session, version: MARKER_VERSION }))
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error)
    throw new Refusal(
      'unavailable',
      `Cannot write the profile of ${session.key}: ${cause}. Check that the disk has room, and that ${home} can be written to.`,
    )
  }
}

type StoredSession = Omit<Session, 'suffixes'> & Partial<Pick<Session, 'suffixes'>>

function profilesOnDisk(home: string, known: StoredSession[]): StoredSession[] {
  mkdirSync(profilesFolder(home), { recursive: true, mode: 0o700 })
  const registered = new Set(known.map(({ key }) => profileFolder(home, key)))
  const folders = readdirSync(profilesFolder(home)).map((name) => join(profilesFolder(home), name))
  return folders.flatMap((folder) => {
    try {
      const marker = registered.has(folder)
        ? null
        : readStored(join(folder, 'session.json'), markerFile, MARKER_VERSION)
      if (!marker || profileFolder(home, marker.key) !== folder) return []
      // Each start of its browser changes the folder.
      const lastUsedAt = Math.round(statSync(folder).mtimeMs)
      return [{ ...identity.parse(marker), ...STOPPED, branch: null, lastUsedAt, savedTabs: [], reapAt: null }]
    } catch {
      return []
    }
  })
}

/** The sessions in the file, for a command that runs with no host. It changes nothing on disk. */
export function storedSessions(home: string): Pick<Session, 'key' | 'name' | 'lastUsedAt'>[] {
  try {
    return readStored(registryPath(home), registryFile, REGISTRY_VERSION)?.sessions ?? []
  } catch (error) {
    // The next host sets a damaged file aside, and says so.
    if (error instanceof DamagedFileError) return []
    throw error
  }
}

/** For a command that works without a host. A file that cannot be read has none. */
export function storedLeases(home: string): Pick<Lease, 'holder' | 'process'>[] {
  try {
    return readStored(registryPath(home), registryFile, REGISTRY_VERSION)?.leases ?? []
  } catch {
    return []
  }
}

export interface Loaded extends Registry {
  /** Where a damaged registry was moved to. */
  setAside: string | null
}

/** The registry's sessions, and any whose profile it does not list. */
export function loadRegistry(home: string, defaultTemplate?: string): Loaded {
  const path = registryPath(home)
  // What a write that was killed leaves behind.
  for (const name of readdirSync(home)) if (/^sessions\.json\.\d+$/.test(name)) rmSync(join(home, name))
  let stored: z.infer<typeof registryFile> | null = null
  let setAside: string | null = null
  try {
    stored = readStored(path, registryFile, REGISTRY_VERSION)
  } catch (error) {
    if (!(error instanceof DamagedFileError)) throw error
    renameSync(path, (setAside = `${path}.damaged-${Date.now()}`))
  }
  const { sessions, leases, subagents, paused, allPaused, takeOvers } = stored ?? EMPTY
  const leased = new Set(leases.map(({ session }) => session))
  const listed = sessions.map((session) => {
    // A session that was leased when the last host was killed was in use until then.
    const lastUsedAt = leased.has(session.key) ? Date.now() : Math.min(session.lastUsedAt, Date.now())
    return { ...session, ...STOPPED, lastUsedAt, reapAt: null }
  })
  return {
    sessions: [...listed, ...profilesOnDisk(home, listed)].map((session) => ({
      ...session,
      suffixes: session.suffixes ?? earlierSuffixes(session, defaultTemplate),
    })),
    leases: leases.map((lease) => ({ ...lease, kind: 'mcp' })),
    subagents,
    paused,
    allPaused,
    absentTakeOvers: takeOvers,
    setAside,
  }
}

/** The part of the state that outlives the host. */
function registryText(state: State): string {
  // Parsing drops the fields that are not for keeping.
  const file = currentRegistry.parse({
    version: REGISTRY_VERSION,
    sessions: [...state.sessions.values()].map((session) =>
      session.goal === 'running' ? { ...session, isInterrupted: true } : session,
    ),
    leases: [...state.leases.values()].filter(({ kind }) => kind === 'mcp'),
    subagents: [...state.subagents.values()],
    paused: [...state.paused],
    allPaused: state.allPaused,
    takeOvers: remoteTakeOvers(state),
  })
  return `${JSON.stringify(file, null, 2)}\n`
}

/** Keeps the file in step with the state, off the relay's path. */
export class RegistryWriter {
  readonly #unsubscribe: () => void
  #text = `${JSON.stringify(EMPTY, null, 2)}\n`
  #due: NodeJS.Immediate | undefined

  constructor(
    private readonly home: string,
    private readonly store: Store,
    private readonly files: FileSaver,
  ) {
    const parts = ['sessions', 'leases', 'subagents', 'paused', 'allPaused'] as const
    this.#unsubscribe = store.react(({ before, after, tabs }) => {
      const hasChanged =
        parts.some((part) => before[part] !== after[part]) ||
        tabs.some((tab) => (tab.before?.controlMode === 'person') !== (tab.after?.controlMode === 'person'))
      if (hasChanged) this.#due ??= setImmediate(() => void this.flush())
      for (const change of diff(before.sessions, after.sessions)) {
        if (change.before && change.after && IDENTITY.some((name) => change.before?.[name] !== change.after?.[name]))
          writeMarker(home, change.after)
      }
    })
    void this.flush()
  }

  /** Settles with null once the state as it is now is on disk, or else with the reason why not. */
  flush(): Promise<string | null> {
    clearImmediate(this.#due)
    this.#due = undefined
    const path = registryPath(this.home)
    const text = registryText(this.store.state)
    if (text === this.#text) return this.files.flush(path)
    return this.files.save(path, (this.#text = text), "Sessions' tabs and pauses")
  }

  /** Hands the last state to the file saver. */
  close(): void {
    this.#unsubscribe()
    void this.flush()
  }
}
