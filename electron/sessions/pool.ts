import { sessionOf } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { AssignedTabs, SessionRequest } from '../../shared/sessions'
import { count } from '../../shared/words'
import type { Browser } from '../browsers/browser'
import { Moves } from '../logins/moves'
import { SessionLogins } from '../logins/session-logins'
import { Following } from '../logins/templates/following'
import { Templates } from '../logins/templates/templates'
import type { Placement, Session } from '../state/model'
import { isOwner, isPersonal, tabsOf } from '../state/owners'
import { reasonToQueue } from '../state/remote-sessions'
import { tabsOfPlacement } from '../state/saved-tabs'
import { flagOf, hasOwnChrome } from '../state/session-kind'
import type { GoalSet, Step } from '../state/session-life'
import { ignore, settlesWithin } from '../system/deadline'
import { hasDisplay } from '../system/display'
import type { PoolDeps } from './deps'
import { FileSaver } from './file-saver'
import { DelayedLoads } from './pages/delayed-loads'
import { PageKeeper } from './pages/page-keeper'
import { SavedPages } from './pages/saved-pages'
import { Reconciler, type Outcome } from './reconciler'
import { loadRegistry, RegistryWriter } from './registry'
import { emptyScratch } from './scratch'
import { checkKey, SessionRequests, type Origin } from './session-requests'
import { browserIdOf, SessionSteps } from './session-steps'
import { TabSaver } from './tab-saver'

const LOCAL: Origin = { madeFor: null, madeWithAgentToken: false }
const PING_MS = 1000

/** What can be asked of sessions. Each request sets a goal and waits for the reconciler to reach it. */
export class Pool {
  readonly templates: Templates
  readonly logins: SessionLogins
  readonly registry: RegistryWriter
  readonly moves: Moves
  readonly following: Following
  readonly pages: PageKeeper
  readonly #files: FileSaver
  readonly #tabSaver: TabSaver
  readonly delayedLoads = new DelayedLoads()
  readonly #steps: SessionSteps
  readonly #reconciler: Reconciler
  readonly #requests: SessionRequests
  #isClosed = false

  constructor(readonly deps: PoolDeps) {
    const { home, store, settings } = deps
    void emptyScratch(home)
    const { setAside, ...stored } = loadRegistry(home, settings.current.defaultTemplate)
    store.dispatch({ type: 'registry-loaded', ...stored })
    if (setAside) {
      const message = `The list of sessions was damaged. It is kept as ${setAside}, and ${count(stored.sessions.length, 'session')} came back from the profiles on disk, without saved tabs.`
      store.dispatch({ type: 'notice-posted', notice: { id: 'registry-damaged', message, at: Date.now() } })
    }
    this.#files = new FileSaver(store)
    this.registry = new RegistryWriter(home, store, this.#files)
    this.templates = new Templates(home, () => settings.current)
    this.logins = new SessionLogins(deps, this.templates, this.#files)
    const { templates, logins, registry, delayedLoads } = this
    const withProfile = this.withProfile.bind(this)
    this.moves = new Moves({ home, store, files: this.#files, templates, logins, withProfile })
    this.following = new Following({ store, log: deps.log, templates, logins, withProfile })
    this.pages = new PageKeeper(deps, new SavedPages(home, this.#files))
    const tabSaver = (this.#tabSaver = new TabSaver(store, (key) => this.keepSoon(key)))
    deps.relay.on('command', ({ owner }) => this.keepSoon(sessionOf(owner)))
    this.#steps = new SessionSteps(deps, {
      logins,
      following: this.following,
      tabSaver,
      registry,
      pages: this.pages,
      delayedLoads,
    })
    this.#reconciler = new Reconciler(deps, this.#steps)
    this.#requests = new SessionRequests(deps, {
      isSeeded: (key) => this.logins.isSeeded(key),
      settled: (key) => this.settled(key),
      stop: (key) => this.stop(key),
    })
  }

  session(key: string): Session {
    const session = this.deps.store.state.sessions.get(key)
    if (!session)
      throw new Refusal('not-found', `There is no session ${JSON.stringify(key)}. \`tabyard ls\` lists them.`)
    return session
  }

  /** Makes the session, or brings it up to date. `lease` runs in the same tick, before the reaper can see it idle. */
  async ensure(request: SessionRequest, origin = LOCAL, lease: () => void = ignore): Promise<Session> {
    const { key, template } = request
    checkKey(key)
    if (template !== undefined && !this.logins.isSeeded(key)) this.templates.read(template)
    for (;;) {
      this.#checkOpen()
      const wait = this.#requests.clearWayFor(request, origin)
      if (!wait) break
      await wait
    }
    this.#requests.apply(request, origin)
    lease()
    return this.session(key)
  }

  /** Starts its browser unless that runs. The caller has a lease meanwhile. */
  async start(key: string): Promise<{ placement: Placement; browser: Browser; isNew: boolean }> {
    const { openBrowsers } = this.deps
    // A browser that died a moment ago is found out by asking it.
    const known = openBrowsers.browsersById.get(this.session(key).placement?.browser ?? '')
    await known?.root.send('Browser.getVersion', undefined, PING_MS).catch(ignore)
    const session = this.session(key)
    const request = (): Promise<Outcome | undefined> => this.#request({ key, goal: 'running' }, 'start')
    const started = await request().catch((error: unknown) => {
      // The launch that this joined may have been of a Chrome that was dead already.
      if (
        session.phase === 'starting' &&
        hasOwnChrome(session) &&
        error instanceof Refusal &&
        error.code === 'unavailable'
      )
        return request()
      throw error
    })
    const { placement } = this.session(key)
    const browser = placement && openBrowsers.browsersById.get(placement.browser)
    if (!browser) throw new Refusal('unavailable', `The session ${key} was stopped as it started. Try again.`)
    return { placement, browser, isNew: started !== undefined }
  }

  /** Returns what could not be saved, in words. Without `force`, it refuses while a save fails. */
  async stop(key: string, { force = false } = {}): Promise<string[]> {
    const stopped = await this.#request({ key, goal: 'stopped', force }, 'stop')
    await this.registry.flush()
    return stopped?.warnings ?? []
  }

  /** Stops a leased session until its next start. It stays running if it cannot be saved. */
  async park(key: string): Promise<void> {
    await this.#request({ key, goal: 'stopped', park: true }, 'stop')
  }

  /** Stops a leased session, and erases its logins and pages. Its next start is like its first. */
  async erase(key: string): Promise<void> {
    this.deps.store.dispatch({ type: 'session-changed', key, values: { isToBeErased: true } })
    await this.park(key)
  }

  /** Settles when the session has no step under way. */
  settled(key: string): Promise<unknown> {
    return this.#reconciler.settled(key)
  }

  /** Gives a running session a new Chrome, with its tabs. It stays as it is if it cannot be saved. */
  async restart(key: string): Promise<void> {
    const { phase, goal } = this.session(key)
    if (phase === 'running' && goal === 'running') await this.#request({ key, goal, restart: true }, 'stop', 'start')
  }

  async remove(key: string): Promise<void> {
    await this.#request({ key, goal: 'deleted' }, 'delete')
  }

  /** The caller has a lease meanwhile. */
  async reopenHeaded(key: string): Promise<void> {
    const { store } = this.deps
    await this.#reconciler.settled(key)
    const session = this.session(key)
    const { headless, display } = session
    if (!hasOwnChrome(session))
      throw new Refusal('conflict', `${key} has no Chrome of its own to reopen: it runs with ${flagOf(session)}.`)
    if (store.state.browsers.get(browserIdOf(key))?.headless === false) return
    if (!hasDisplay({ ...process.env, ...display }))
      throw new Refusal('conflict', 'The host has no display for a window. Take the tab over in the live view instead.')
    store.dispatch({ type: 'session-changed', key, values: { headless: false } })
    try {
      await this.#request({ key, goal: 'running', restart: true }, 'stop', 'start')
    } catch (error) {
      store.dispatch({ type: 'session-changed', key, values: { headless } })
      await this.start(key).catch(ignore)
      throw error
    }
  }

  /** Hands over all its tabs or none, and lists them. */
  assign(key: string, owner: string): AssignedTabs {
    const { store, relay } = this.deps
    const tabs = tabsOf(store.state, key).map(({ id }) => id)
    if (!isOwner(store.state, owner))
      throw new Refusal('not-found', `There is no connected client or session named ${JSON.stringify(owner)}.`)
    for (const tab of tabs) relay.actions.checkAssign(tab, owner)
    const move = crypto.randomUUID()
    for (const tab of tabs) relay.actions.assign(tab, owner, move)
    return { tabs, move: tabs.length > 0 && owner !== key ? move : null }
  }

  /** Closes the tabs that a session or a subagent owns where its new ones open. Those that it was handed from elsewhere stay. */
  async closeTabs(owner: string): Promise<void> {
    const { store, openBrowsers } = this.deps
    const key = sessionOf(owner)
    const { placement } = this.session(key)
    const closable = (placement ? tabsOfPlacement(store.state, key, placement) : []).filter(
      (tab) => tab.owner === owner && tab.controlMode === 'agent' && !isPersonal(store.state, tab),
    )
    await Promise.all(closable.map(async ({ id }) => openBrowsers.tab(id)?.close().catch(ignore)))
  }

  /** Runs a job on the session's profile or logins while the session neither starts nor stops. */
  withProfile<Result>(key: string, job: () => Promise<Result>): Promise<Result> {
    // A start that waits in a remote's line has the lock for minutes, and reads the logins only after that.
    if (reasonToQueue(this.deps.store.state, key)) return job()
    return this.#reconciler.mutex.run(key, async () => (this.#checkOpen(), job()))
  }

  /** Notes that a session was used. Its logins and pages are saved once it is idle. */
  keepSoon(key: string): void {
    if (this.deps.store.state.sessions.get(key)?.phase !== 'running') return
    this.logins.running(key)?.keepSoon()
    this.pages.keepSoon(key)
  }

  /** Saves every running session's logins now, and lists the files that cannot be written. */
  async saveAll(): Promise<string[]> {
    await settlesWithin(Promise.allSettled(this.logins.allRunning.map((kept) => kept.keep())), PING_MS)
    return this.#files.flushAll()
  }

  /** Saves what the next host needs. The browsers end after this. */
  async close(): Promise<void> {
    this.#isClosed = true
    await this.#reconciler.close()
    const saves = this.#running().map(({ key, placement }) => {
      this.deps.store.dispatch({ type: 'session-stopping', key })
      return this.#steps.save(key, placement)
    })
    await Promise.all(saves)
    for (const kept of this.logins.allRunning) kept.detach()
    this.#tabSaver.close()
    this.registry.close()
    for (const problem of await this.#files.close()) this.deps.log.error({ problem }, 'not saved')
  }

  #running(): { key: string; placement: Placement }[] {
    const sessions = [...this.deps.store.state.sessions.values()]
    return sessions.flatMap(({ key, phase, placement }) => (phase === 'running' && placement ? { key, placement } : []))
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new Refusal('unavailable', 'The host is shutting down.')
  }

  /** Returns the last outcome among the steps that the caller cares for, or throws the error of one that failed. */
  async #request(goal: GoalSet, ...steps: Step['type'][]): Promise<Outcome | undefined> {
    this.#checkOpen()
    const outcomes = await this.#reconciler.request(goal)
    const lasts = steps.flatMap((step) => outcomes.findLast((outcome) => outcome.step === step) ?? [])
    for (const { error } of lasts) if (error) throw error
    return lasts.at(-1)
  }
}
