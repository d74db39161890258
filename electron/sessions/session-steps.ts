import { randomUUID } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { DEFAULT_CONTEXT } from '../../shared/api'
import { isWithin } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { Settings } from '../../shared/settings'
import type { Browser } from '../browsers/browser'
import { SHARED } from '../browsers/chrome/shared'
import { unkeptWarnings, unreadWarnings, type SessionLogins } from '../logins/session-logins'
import type { Following } from '../logins/templates/following'
import { ownerColor } from '../state/colors'
import type { Placement, RestoreProblem, Session } from '../state/model'
import { isPersonal, tabsWithin } from '../state/owners'
import { remoteBrowserId } from '../state/remotes'
import { tabsOfPlacement, tabsToReopen } from '../state/saved-tabs'
import { hasJar, isInPersonsChrome, isInSharedChrome, remoteOf } from '../state/session-kind'
import { hostOf } from '../state/session-usage'
import { lossesOnStop } from '../state/tab-fates'
import { ignore, settlesWithin } from '../system/deadline'
import type { PoolDeps } from './deps'
import { chromeLogPath, profileFolder } from './folders'
import type { DelayedLoads } from './pages/delayed-loads'
import type { PageKeeper } from './pages/page-keeper'
import { reopenTabs } from './pages/reopen-tabs'
import { proxyFlags, proxyParams } from './proxy'
import { writeMarker, type RegistryWriter } from './registry'
import { openRemote, overflow, takeRemoteNotes } from './remote-steps'
import { discard } from './scratch'
import type { TabSaver } from './tab-saver'
import { windowFlags } from './window-flags'

const GOING_AWAY = 1001
const LAST_SAVE_MS = 8000

/** The id of a session's own Chrome. No key can be mistaken for another kind of browser under it. */
export const browserIdOf = (key: string): string => `session:${key}`

/** A session's own channel wins over the host's path, and its flags come after the host's. */
const launchSettings = (host: Settings, { settings: own = {} }: Session): Settings => ({
  ...host,
  ...(own.channel && { chrome: undefined }),
  ...own,
  extraChromeArgs: [...host.extraChromeArgs, ...(own.extraChromeArgs ?? [])],
})

interface Parts {
  logins: SessionLogins
  following: Following
  tabSaver: TabSaver
  registry: RegistryWriter
  pages: PageKeeper
  delayedLoads: DelayedLoads
}

/** What starting, stopping and deleting a session do to browsers and files. The reconciler decides when. */
export class SessionSteps {
  constructor(
    private readonly deps: PoolDeps,
    private readonly parts: Parts,
  ) {}

  /** Gives the session a place in a browser, with its logins and saved tabs. */
  async start(session: Session): Promise<Placement> {
    const { store, relay } = this.deps
    const { logins, following, registry, pages, delayedLoads } = this.parts
    const { key, kind, proxy, isParked: wasParked = false } = session
    // The next host must know who leases it, should this one be killed now.
    await registry.flush()
    const { kept, warnings } = await logins.prepare(session)
    const browser = await this.#browserFor(session)
    try {
      const context = hasJar(store.state, session)
        ? await relay.contexts.jar(browser, key, proxy ? proxyParams(proxy) : {})
        : DEFAULT_CONTEXT
      const jar = { browser, context }
      warnings.push(...takeRemoteNotes(this.deps, session))
      if (kept) warnings.push(...(await following.catchUp(key, kept)), ...(await logins.restore(session, kept, jar)))
      const id = randomUUID()
      const problems: RestoreProblem[] = []
      const report = (problem: RestoreProblem): void => {
        const placement = store.state.sessions.get(key)?.placement
        if (placement?.id !== id) return void problems.push(problem)
        const values = { placement: { ...placement, problems: [...placement.problems, problem] } }
        store.dispatch({ type: 'session-changed', key, values })
      }
      const tabs = tabsToReopen(session)
      const reopened = await reopenTabs(this.deps, { key, jar, tabs, keeper: pages, delays: delayedLoads, report })
      if (browser.root.closed) throw new Refusal('unavailable', 'The browser went away as it started. Try again.')
      return { id, kind, browser: browser.id, context, ...reopened, wasParked, problems, warnings }
    } catch (error) {
      await this.#close(key, null)
      throw error
    }
  }

  /**
   * Saves its tabs and logins, disconnects its clients, and closes what it has open. Returns what was lost, in words.
   * Without `force` it closes nothing while saving fails.
   */
  async stop({ key, placement, goal, isToBeErased }: Session, force: boolean): Promise<string[]> {
    const { unsaved, lost } =
      placement && goal !== 'deleted' && !isToBeErased ? await this.save(key, placement) : { unsaved: [], lost: [] }
    if (unsaved.length > 0 && !force) {
      const remedy = `Stop it again once that is mended, or anyway with \`tabyard stop ${key} --force\`.`
      throw new Refusal(
        'unavailable',
        `${key} was not stopped, as that would lose data. ${unsaved.join(' ')} ${remedy}`,
      )
    }
    if (goal === 'stopped') this.#endTakeOvers(key)
    await this.#close(key, placement)
    if (goal === 'stopped' || goal === 'deleted') this.#returnHandedTabs(key)
    if (isToBeErased) await this.#erase(key)
    return [...unsaved, ...lost]
  }

  /** The last save of a run. `unsaved` is what could not be written, and `lost` what can never be saved. */
  async save(key: string, placement: Placement): Promise<{ unsaved: string[]; lost: string[] }> {
    const { logins, following, tabSaver, registry, pages } = this.parts
    const lost = lossesOnStop(this.deps.store.state, key, placement)
    const kept = logins.running(key)
    const keeping = kept?.keep({ isFinal: true }) ?? Promise.resolve(null)
    const [hasAnswered, pagesProblem] = await Promise.all([
      settlesWithin(keeping, LAST_SAVE_MS),
      pages.keep(key, { isFinal: true }),
    ])
    const loginsProblem = hasAnswered ? await keeping.catch(ignore) : undefined
    if (!this.deps.openBrowsers.browsersById.has(placement.browser))
      lost.push('Its browser ended before it was saved, so the last seconds of its logins and pages may be missing.')
    else if (loginsProblem === undefined) lost.push('Its browser did not answer, so its newest logins may be missing.')
    else if (kept) lost.push(...unreadWarnings(kept), ...unkeptWarnings(kept))
    await settlesWithin(following.settled(), LAST_SAVE_MS)
    tabSaver.saveNow(key)
    const problems = [loginsProblem, await registry.flush(), pagesProblem]
    return { unsaved: problems.filter((problem) => typeof problem === 'string'), lost }
  }

  overflow(session: Session): boolean {
    return overflow(this.deps, this.parts.logins, session)
  }

  async delete(key: string): Promise<void> {
    const { home, store } = this.deps
    this.parts.logins.forget(key)
    await this.parts.pages.saved.discard(key)
    // The profile goes first: one that the registry does not list would be taken for lost, and brought back.
    const erased = discard(home, profileFolder(home, key))
    store.dispatch({ type: 'session-removed', key })
    await Promise.all([
      erased,
      rm(chromeLogPath(home, key), { force: true }).catch(ignore),
      this.parts.registry.flush(),
    ])
  }

  async #erase(key: string): Promise<void> {
    const { home, store } = this.deps
    this.parts.logins.forget(key)
    await this.parts.pages.saved.discard(key)
    await discard(home, profileFolder(home, key))
    store.dispatch({ type: 'session-changed', key, values: { isToBeErased: false, savedTabs: [] } })
    const session = store.state.sessions.get(key)
    if (session) writeMarker(home, session)
  }

  #browserFor(session: Session): Promise<Browser> {
    const { key, name, slot, headless, display, proxy } = session
    const remote = remoteOf(session)
    const { home, directory, settings, launchChrome, isHeadless } = this.deps
    const { defaultBrowser } = settings.current
    if (remote) return openRemote(this.deps, key, remote)
    if (isInPersonsChrome(session))
      return directory.open(defaultBrowser.startsWith('extension:') ? defaultBrowser : 'extension', key)
    if (isInSharedChrome(session)) return directory.open(SHARED, key)
    return launchChrome({
      id: browserIdOf(key),
      kind: 'session',
      name,
      owner: key,
      headless: isHeadless(headless),
      profile: profileFolder(home, key),
      logPath: chromeLogPath(home, key),
      settings: launchSettings(settings.current, session),
      flags: [
        ...windowFlags(ownerColor(this.deps.store.state, key), slot ?? 0, settings.current),
        ...proxyFlags(proxy),
      ],
      env: { ...process.env, ...display },
      untinted: settings.current.profileTheme === false,
    })
  }

  /** A take-over outlives a restart or a crash, but not a stop that was asked for. */
  #endTakeOvers(key: string): void {
    const { store } = this.deps
    const savedTabs = store.state.sessions.get(key)?.savedTabs.map((tab) => ({ ...tab, takenOver: false })) ?? []
    store.dispatch({ type: 'session-changed', key, values: { savedTabs } })
  }

  async #close(key: string, placement: Placement | null): Promise<void> {
    const { store, relay, openBrowsers } = this.deps
    for (const client of relay.clientsById.values())
      if (isWithin(client.owner, key)) client.close(GOING_AWAY, 'The session was stopped.')
    const session = store.state.sessions.get(key)
    const remote = session && remoteOf(session)
    const ownBrowser = remote ? remoteBrowserId(remote, key) : browserIdOf(key)
    const inPlacement = new Set(placement ? tabsOfPlacement(store.state, key, placement) : [])
    const closable = tabsWithin(store.state, key).filter(
      (tab) =>
        tab.browser !== ownBrowser &&
        (inPlacement.has(tab) || hostOf(store.state, tab) === key) &&
        !isPersonal(store.state, tab),
    )
    await Promise.all(closable.map(async ({ id }) => openBrowsers.tab(id)?.close().catch(ignore)))
    for (const { id, kind, owner, abandoned } of store.state.contexts.values())
      if (kind === 'jar' && owner === key && !abandoned) await relay.contexts.dispose(id)
    await openBrowsers.browsersById.get(ownBrowser)?.close()
  }

  /** A tab that the session was handed goes back to the session that hosts it, or becomes unclaimed. */
  #returnHandedTabs(key: string): void {
    const { store, relay } = this.deps
    for (const tab of tabsWithin(store.state, key)) {
      const host = hostOf(store.state, tab)
      if (host === null) relay.actions.release(tab.id)
      else relay.actions.assign(tab.id, host)
    }
  }
}
