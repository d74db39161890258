// Which logins each session has: seeds a new one, and follows its jar from its start to its stop.
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { DEFAULT_CONTEXT } from '../../shared/api'
import { messageOf, Refusal } from '../../shared/refusal'
import { SHARED } from '../browsers/chrome/shared'
import type { PoolDeps } from '../sessions/deps'
import type { FileSaver } from '../sessions/file-saver'
import { profileFolder } from '../sessions/folders'
import { withScratch } from '../sessions/scratch'
import type { Session } from '../state/model'
import { hasOwnChrome, hasOwnLogins, mayGetLogins, remoteOf, usesSharedJar } from '../state/session-kind'
import { diff } from '../state/tables'
import { Emitter } from '../system/emitter'
import { inHome } from '../system/home'
import { KeyedMutex } from '../system/keyed-mutex'
import { KeptLogins } from './kept-logins'
import { loginsPath, readLoginsOf, type JarFolder } from './login-files'
import { filtered, hostOf, isOpaque, valueOf, type Entry, type Logins } from './logins'
import type { LiveJar } from './origin-pages'
import { plan, resultsOf } from './plan'
import { someOf } from './sites'
import type { Templates } from './templates/templates'

type Deps = Pick<PoolDeps, 'home' | 'store' | 'settings' | 'openBrowsers' | 'directory' | 'relay' | 'log'>

export function opaqueWarnings(opaque: Entry[]): string[] {
  const hosts = someOf(opaque.map(({ item }) => hostOf(item)))
  const warning = `A database of ${hosts} could not be copied: it is too large, or holds a key that is bound to its browser. A login that is kept there is missing.`
  return opaque.length > 0 ? [warning] : []
}

/** A jar with no profile loses those databases when it closes. */
export const unkeptWarnings = ({ folder, logins }: KeptLogins): string[] =>
  folder.profile ? [] : opaqueWarnings([...logins.values()].filter(isOpaque))

export const unreadWarnings = ({ unread }: KeptLogins): string[] =>
  unread.length > 0 ? [`The pages of ${someOf(unread)} did not answer, so their newest storage may be missing.`] : []

export class SessionLogins extends Emitter<{
  /** A session's jar changed its own logins. */
  changed: [key: string, kept: KeptLogins, before: Logins]
}> {
  /** By their files' paths: those of jars that run or are starting, and those that could not be saved. */
  readonly #keptByPath = new Map<string, KeptLogins>()
  /** Each command of a session asks for its path, which takes a hash to work out. */
  readonly #pathsBySession = new WeakMap<Session, string>()
  readonly #sharedJar = new KeyedMutex()

  constructor(
    private readonly deps: Deps,
    private readonly templates: Templates,
    private readonly files: FileSaver,
  ) {
    super()
    deps.store.react(({ before, after }) => {
      for (const { before: was, after: now } of diff(before.sessions, after.sessions))
        if (was && was.phase !== 'stopped' && now?.phase === 'stopped') void this.#release(was)
    })
  }

  isSeeded(key: string): boolean {
    const session = this.deps.store.state.sessions.get(key)
    const folder = this.#folderOf(key, !session || hasOwnChrome(session))
    return existsSync(folder.profile ?? loginsPath(folder))
  }

  /** Whether it has a profile, or logins from a time as a `--light` session. */
  hasLoginsHere(key: string): boolean {
    return this.isSeeded(key) || existsSync(loginsPath(this.#folderOf(key, false)))
  }

  /** The logins of a session whose jar is being followed. */
  running(key: string): KeptLogins | undefined {
    const session = this.deps.store.state.sessions.get(key)
    if (!session || session.phase === 'stopped') return undefined
    const folder = this.#pathsBySession.has(session) ? undefined : this.#jarFolder(session)
    if (folder) this.#pathsBySession.set(session, loginsPath(folder))
    const kept = this.#keptByPath.get(this.#pathsBySession.get(session) ?? '')
    return kept?.jar ? kept : undefined
  }

  /** Gets its logins ready for a start: a new jar is seeded, once. `warnings` are for its agent. */
  async prepare(session: Session): Promise<{ kept?: KeptLogins; warnings: string[] }> {
    const folder = this.#jarFolder(session)
    if (!folder) return { warnings: [] }
    if (folder.isShared) return { kept: await this.#prepareShared(), warnings: [] }
    const isNew = !this.isSeeded(session.key)
    const kept = await this.#open(folder, session.key)
    if (session.phase !== 'stopped') this.#keptByPath.set(loginsPath(folder), kept)
    if (!isNew) await kept.recover()
    return { kept, warnings: isNew ? await this.#seed(session, kept) : [] }
  }

  /** Gives a jar that has just started what was waiting for it. Returns what could not be set, in words. */
  async restore(session: Session, kept: KeptLogins, jar: LiveJar): Promise<string[]> {
    if (kept.folder.isShared) return this.#attachShared(kept, jar)
    // Before `attach`, which forgets those databases.
    const unkept = unkeptWarnings(kept)
    return [...unkept, ...(await kept.attach(jar, { isRemote: !!remoteOf(session), relay: this.deps.relay }))]
  }

  /**
   * A session's logins as they are now, to read or to change. The caller keeps it from starting or stopping meanwhile.
   * A move is about to write to `origins`, so what only Chrome knows of those is read first.
   */
  async current(session: Session, origins: string[] = []): Promise<KeptLogins> {
    if (usesSharedJar(session)) return this.currentShared(origins)
    const kept = this.running(session.key) ?? (await this.prepare(session)).kept
    if (!kept) throw new Refusal('conflict', `${session.key} has no logins that Tabyard keeps.`)
    const unread = [...kept.logins.values()].flatMap(({ item }) =>
      item.kind === 'database' && item.name === null ? item.origin : [],
    )
    await kept.keep({ isThorough: true, origins: origins.filter((origin) => unread.includes(origin)) })
    return kept
  }

  /** Those of the shared Chrome's profile, which is started for this. */
  async currentShared(origins: string[]): Promise<KeptLogins> {
    const kept = await this.#prepareShared()
    await this.#attachShared(kept, {
      browser: await this.deps.directory.open(SHARED, SHARED),
      context: DEFAULT_CONTEXT,
    })
    await kept.keep({ isThorough: true, origins })
    return kept
  }

  /**
   * Gives the session the items of a `--storage-state` file that have changed since that was last loaded, so that a
   * resumed chat keeps its newer logins. In a session that has never run, the file wins over the template.
   */
  async loadState(session: Session, logins: Logins): Promise<string[]> {
    const hasRun = this.isSeeded(session.key)
    const { kept: prepared, warnings } = this.running(session.key) ? { warnings: [] } : await this.prepare(session)
    const digestOf = (entry: Entry, id: string): string =>
      createHash('sha256')
        .update(JSON.stringify([id, valueOf(entry)]))
        .digest('base64url')
        .slice(0, 22)
    const loaded = new Set((prepared ?? this.running(session.key))?.loaded)
    const renewed = filtered(logins, (entry, id) => !loaded.has(digestOf(entry, id)))
    if (renewed.size === 0) return warnings
    const kept = prepared ?? (await this.current(session))
    const { changes, opaque } = plan(renewed, kept.logins, { sites: null, force: !hasRun })
    kept.loaded = [...logins].map(([id, entry]) => digestOf(entry, id))
    const problems = changes.length > 0 ? await kept.apply(resultsOf({ changes })) : [(await kept.save()) ?? []].flat()
    return [...warnings, ...problems, ...opaqueWarnings(opaque)]
  }

  /** Stops trying to save the logins of a session that is being deleted. */
  forget(key: string): void {
    for (const path of [true, false].map((hasProfile) => loginsPath(this.#folderOf(key, hasProfile)))) {
      this.#keptByPath.get(path)?.detach()
      this.#keptByPath.delete(path)
      this.files.forget(path)
    }
  }

  /** Every jar that is being followed. */
  get allRunning(): KeptLogins[] {
    return [...this.#keptByPath.values()].filter(({ jar }) => jar)
  }

  #folderOf(key: string, hasProfile: boolean): JarFolder {
    const folder = profileFolder(this.deps.home, key)
    return { folder, profile: hasProfile ? join(folder, 'Default') : undefined }
  }

  get #sharedFolder(): JarFolder {
    const folder = inHome(this.deps.home, 'shared-profile')
    return { folder, profile: join(folder, 'Default'), isShared: true }
  }

  /** The person's own Chrome keeps its logins itself. */
  #jarFolder(session: Session): JarFolder | undefined {
    if (usesSharedJar(session)) return this.#sharedFolder
    return hasOwnLogins(session) ? this.#folderOf(session.key, hasOwnChrome(session)) : undefined
  }

  async #open(folder: JarFolder, key: string | null): Promise<KeptLogins> {
    const path = loginsPath(folder)
    const known = this.#keptByPath.get(path)
    if (known) return known
    await this.files.flush(path)
    const subject = `The logins of ${key ?? 'the shared Chrome'}`
    const kept = new KeptLogins(folder, await readLoginsOf(folder, this.deps.log), this.files, subject)
    if (key === null) return kept
    kept.on('changed', (before) => this.emit('changed', key, kept, before))
    kept.on('warning', (text) => this.deps.relay.inbox.note(key, text))
    return kept
  }

  async #release(session: Session): Promise<void> {
    const folder = this.#jarFolder(session)
    if (!folder || folder.isShared) return
    const path = loginsPath(folder)
    this.#keptByPath.get(path)?.detach()
    const isSaved = (await this.files.flush(path)) === null
    if (isSaved && this.deps.store.state.sessions.get(session.key)?.phase === 'stopped') this.#keptByPath.delete(path)
  }

  #prepareShared(): Promise<KeptLogins> {
    return this.#sharedJar.run('', async () => {
      const folder = this.#sharedFolder
      await mkdir(folder.folder, { recursive: true, mode: 0o700 })
      const kept = await this.#open(folder, null)
      this.#keptByPath.set(loginsPath(folder), kept)
      // One that runs for a plain client may have newer logins than Tabyard knows of.
      if (!this.deps.openBrowsers.browsersById.has(SHARED)) await kept.recover()
      return kept
    })
  }

  #attachShared(kept: KeptLogins, jar: LiveJar): Promise<string[]> {
    return this.#sharedJar.run('', async () => (kept.jar?.browser === jar.browser ? [] : kept.attach(jar)))
  }

  async #seed(session: Session, kept: KeptLogins): Promise<string[]> {
    const { home, store, settings } = this.deps
    const { key } = session
    const mayBeSeeded = !session.fresh && mayGetLogins(store.state, session)
    const name = mayBeSeeded ? (session.template ?? (settings.current.defaultTemplate || null)) : null
    if (name === null) return []
    const { logins, warnings } = this.templates.read(name)
    const { folder, profile } = kept.folder
    const keep = async (seed: Logins, inFiles: ReadonlySet<string>): Promise<void> => {
      const problem = await kept.seed(seed, (id) => inFiles.has(id))
      if (problem !== null) throw new Error(problem)
    }
    try {
      if (!profile) await keep(logins, new Set())
      else {
        await withScratch(home, async (copy) => {
          const template = await this.templates.copyTo(name, copy)
          await keep(template.logins, template.inFiles)
          if (existsSync(join(copy, 'Local State')))
            await rename(join(copy, 'Local State'), join(folder, 'Local State'))
          await rename(join(copy, 'Default'), profile)
        })
      }
    } catch (error) {
      throw new Refusal('unavailable', `Cannot seed ${key} from the template "${name}": ${messageOf(error)}`)
    }
    store.dispatch({ type: 'session-changed', key, values: { template: name } })
    return warnings
  }
}
