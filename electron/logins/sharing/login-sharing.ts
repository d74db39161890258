// "Share this login": copies the login of a tab's sites into other sessions and a template, and undoes that.
import { isHelpedBy } from '../../../shared/help'
import { Refusal } from '../../../shared/refusal'
import type { SharedLogin, SharePlan, ShareRequest } from '../../../shared/share-login'
import type { Pool } from '../../sessions/pool'
import type { Tab } from '../../state/model'
import { usesSharedJar } from '../../state/session-kind'
import { openOrigins, readJar } from '../context-logins'
import { filtered, itemsOf, originsOf, type Logins } from '../logins'
import { nameOf, newerSites, problemsOf, undoWarnings, type Holder, type Outcome } from '../moves'
import { isInScope, type Scope } from '../plan'
import { deviceBoundWarnings } from '../profile-files'
import { unreadWarnings } from '../session-logins'
import { isLoopbackHost, isOriginOfSites, siteNames, siteOfUrl, someOf, webOriginOf } from '../sites'
import { checkTemplateName } from '../templates/templates'
import { answerWaiting } from './answers'
import { checkedRecipients, recipientsFor, sourceSession, waitingOn } from './recipients'
import { SignInTracker } from './sign-in-tracker'

const SLOT = 'share'

const templateIn = (outcomes: Outcome[]): string | null =>
  outcomes.flatMap(({ holder }) => ('template' in holder ? holder.template : []))[0] ?? null

/** Those that have the login now, in whole or in part. */
const reached = (outcomes: Outcome[]): Outcome[] =>
  outcomes.filter(({ hasFailed, changes, newer }) => !hasFailed && (changes.length > 0 || newer.length === 0))

export class LoginSharing {
  readonly #tracker: SignInTracker

  constructor(private readonly pool: Pool) {
    this.#tracker = new SignInTracker(pool.deps.store, pool.deps.openBrowsers)
  }

  /** What a share of this tab's login would offer, and pick by default. */
  async plan(tab: Tab): Promise<SharePlan> {
    const { sites, origins } = await this.#signInOf(tab)
    const { state } = this.pool.deps.store
    const template = sourceSession(state, tab)?.template
    return {
      sites,
      sessions: recipientsFor(state, tab),
      template: template && this.pool.templates.has(template) ? template : null,
      waiting: this.#waitingOn(tab, sites, origins),
    }
  }

  async share(tab: Tab, request: ShareRequest): Promise<SharedLogin> {
    const { store } = this.pool.deps
    const { template = null, answer } = request
    const signIn = await this.#signInOf(tab)
    const sites = request.sites ? siteNames(request.sites) : signIn.sites
    const defaults = recipientsFor(store.state, tab).flatMap(({ key, isDefault }) => (isDefault ? key : []))
    const keys = checkedRecipients(store.state, tab, request.to ?? defaults)
    if (template !== null) checkTemplateName(template)
    if (keys.length === 0 && template === null) {
      const cause = request.to
        ? 'Nobody was named who lacks this login'
        : "No other session came from this tab's template"
      throw new Refusal('conflict', `${cause}. Name sessions with --to, or a template with --template.`)
    }
    const { logins, scope, warnings } = await this.#read(tab, sites, signIn.origins)
    const waiting = this.#waitingOn(tab, sites, scope.origins ?? []).filter(
      (each) => isHelpedBy(each, keys) && (Array.isArray(answer) ? answer.includes(each.id) : answer),
    )

    // Several sessions may use the shared jar.
    const keysByHolder = new Map<string, { holder: Holder; keys: string[] }>()
    for (const key of keys) {
      const session = store.state.sessions.get(key)
      const holder: Holder = !session || usesSharedJar(session) ? { sharedJar: true } : { session: key }
      const id = JSON.stringify(holder)
      keysByHolder.set(id, { holder, keys: [...(keysByHolder.get(id)?.keys ?? []), key] })
    }
    const keysOf = ({ holder }: Outcome): string[] => keysByHolder.get(JSON.stringify(holder))?.keys ?? []
    const targets = [...keysByHolder.values()].map(({ holder, keys: named }) => {
      // What an agent that waits for this login has there is what signed it out, however new that is.
      const isWaiting = waiting.some(({ needs }) => needs?.some((key) => named.includes(key)))
      return { holder, scope: { ...scope, force: request.force || isWaiting } }
    })
    if (template !== null) targets.push({ holder: { template }, scope: { ...scope, force: request.force === true } })
    const { id, outcomes } = await this.pool.moves.move(SLOT, logins, targets)

    warnings.push(...problemsOf(outcomes))
    for (const outcome of outcomes.filter(({ newer }) => newer.length > 0))
      warnings.push(
        `${nameOf(outcome.holder)} keeps what it has for ${newerSites(outcome).join(', ')} where that is newer. --force overwrites it.`,
      )
    if (outcomes.every(({ hasFailed }) => hasFailed)) throw new Refusal('unavailable', warnings.join(' '))
    store.dispatch({ type: 'login-offered', tab: tab.id, sites: null })
    const whole = outcomes.filter(({ problems }) => problems.length === 0).flatMap(keysOf)
    const { answered, unanswered } = await answerWaiting(this.pool, waiting, whole, logins, sites)
    return {
      id,
      sites,
      sessions: reached(outcomes).flatMap(keysOf),
      template: templateIn(reached(outcomes)),
      answered,

      warnings: [...warnings, ...unanswered],
    }
  }

  last(): Pick<SharedLogin, 'id' | 'sites'> | null {
    return this.pool.moves.last(SLOT) ?? null
  }

  /** Puts back what the last share replaced. With `id`, only if that share is the last. */
  async undo(id?: string): Promise<SharedLogin> {
    const undone = await this.pool.moves.undo(SLOT, id)
    if (!undone) throw new Refusal('conflict', 'There is no such share to undo. Only the last one can be, once.')
    const { outcomes, ...move } = undone
    const sessions = reached(outcomes).flatMap(({ holder }) => ('template' in holder ? [] : nameOf(holder)))
    const template = templateIn(reached(outcomes))
    return {
      ...move,
      sessions: sessions.sort(),
      template,
      answered: [],

      warnings: undoWarnings(outcomes),
    }
  }

  /** The sites of the tab's login, and the origins that it went through. */
  async #signInOf(tab: Tab): Promise<{ sites: string[]; origins: string[] }> {
    const own = webOriginOf(tab.url)
    const { sites, origins } = await this.#tracker.signInOf(tab.id)
    // An agent may have gone elsewhere since the sign-in, and that site is not part of the offer.
    if (!own || (tab.loginOffer && !origins.includes(own))) return { sites, origins }
    return { sites: [...new Set([siteOfUrl(own), ...sites])], origins: [...new Set([own, ...origins])] }
  }

  /** On loopback, another port is another app, and this login does not help there. */
  #waitingOn(tab: Tab, sites: string[], origins: readonly string[]): SharePlan['waiting'] {
    const { state } = this.pool.deps.store
    return waitingOn(state, tab, sites).filter(
      (each) =>
        !isLoopbackHost(each.hostname) || origins.includes(webOriginOf(state.tabs.get(each.tab)?.url ?? '') ?? ''),
    )
  }

  async #read(
    tab: Tab,
    sites: string[],
    signedInAt: string[],
  ): Promise<{ logins: Logins; scope: Scope; warnings: string[] }> {
    const { pool } = this
    const { store, openBrowsers } = pool.deps
    const browser = openBrowsers.browsersById.get(tab.browser)
    if (!browser || tab.viewOnly || store.state.browsers.get(tab.browser)?.personal)
      throw new Refusal('conflict', "Tabyard cannot read the logins of this tab's browser. Sign in in a session's tab.")
    if (sites.length === 0) throw new Refusal('conflict', 'This tab is on no site. Name one with --sites.')
    const jar = { browser, context: tab.context }
    const kept = pool.logins.allRunning.find(
      (each) => each.jar?.browser === browser && each.jar.context === tab.context,
    )
    const known = [...openOrigins(jar), ...(kept ? originsOf(kept.logins) : [])]
    // The other origins of a site may be other apps. They count only for a site that the sign-in did not go through.
    const origins = sites.flatMap((site) => {
      const isOfSite = (origin: string): boolean => isOriginOfSites(origin, [site])
      return (signedInAt.some(isOfSite) ? signedInAt : known).filter(isOfSite)
    })
    const scope = { sites, origins, dropsOldCookies: true }
    await kept?.keep({ isThorough: true, origins })
    const logins = filtered(kept?.logins ?? (await readJar(jar, origins)), ({ item }) => isInScope(item, scope))
    if (itemsOf(logins).length === 0)
      throw new Refusal('conflict', `This tab has no login for ${someOf(sites)}, so nothing was shared.`)
    const bound = kept?.folder.profile ? await deviceBoundWarnings(kept.folder.profile, sites) : []
    return { logins, scope, warnings: [...(kept ? unreadWarnings(kept) : []), ...bound] }
  }
}
