// Remote CDP endpoints as browsers.
import { Refusal } from '../../../shared/refusal'
import { addRemoteRequest, shareTabRequest, type RemovedRemote } from '../../../shared/remotes'
import { bodyOf, OK, type App } from '../../http/app'
import type { Relay } from '../../relay/relay'
import type { Reaper } from '../../sessions/reaper'
import { isOwner } from '../../state/owners'
import { remoteViews } from '../../state/remotes'
import type { Store } from '../../state/store'
import type { OnClose } from '../../system/clean-up'
import { inHome } from '../../system/home'
import type { LiveSettings } from '../../system/live-settings'
import type { Directory } from '../directory'
import type { OpenBrowsers } from '../open-browsers'
import { Remotes } from './remotes'
import { personalTabs, shareTab, unshareTab } from './sharing'

interface Deps {
  home: string
  store: Store
  settings: LiveSettings
  openBrowsers: OpenBrowsers
  directory: Directory
  relay: Relay
  http: App
  reaper: Reaper
  listening: Promise<number>
  onClose: OnClose
}

export async function serveRemotes(deps: Deps): Promise<void> {
  const { home, store, settings, openBrowsers, directory, relay, http, reaper, onClose } = deps
  const remotes = new Remotes(inHome(home, 'remotes.json'), { store, openBrowsers, settings })
  directory.add((name, owner, cancel) => remotes.open(name, owner, cancel))
  onClose(() => remotes.close())
  void deps.listening.then(() => remotes.connectAll())

  reaper.browserReapers.set('remote', {
    reason: 'close the connection to it: its owner has left',
    isClaimed: (id) => remotes.isConnecting(id),
    end: async (id) => openBrowsers.browsersById.get(id)?.close(),
  })

  /**
   * `[{name, origin, perOwner, connections, problem}]`; where they apply, also `withLogins`, `isEveryday` and the
   * owners `waiting` in line.
   */
  http.get('/api/remotes', (context) => context.json(remoteViews(store.state)))
  /**
   * Adds `{name, url, headers, perOwner, withLogins}`. One that cannot be reached is kept, with its `problem`.
   * Hanging up first cancels it.
   */
  http.post('/api/remotes', async (context) => {
    const endpoint = await bodyOf(context, addRemoteRequest)
    // The signal fires if the caller hangs up, as the dashboard's Cancel and Ctrl+C do.
    await remotes.add(endpoint, context.req.raw.signal)
    return context.json(remoteViews(store.state).find(({ name }) => name === endpoint.name) ?? OK)
  })
  /** Connects now. Not for a per-owner remote. */
  http.post('/api/remotes/:name/connect', async (context) => {
    await remotes.connect(context.req.param('name'))
    return context.json(OK)
  })
  /**
   * The tabs of the person's own Chrome: `[{id, title, url, sharedAs}]`. `sharedAs` is a shared tab's id in the
   * state.
   */
  http.get('/api/remotes/:name/tabs', async (context) =>
    context.json(await personalTabs(remotes.everydayBrowser(context.req.param('name')))),
  )
  /** Shares that tab with `{owner}`, or else with any agent. */
  http.post('/api/remotes/:name/tabs/:id/share', async (context) => {
    const { owner } = await bodyOf(context, shareTabRequest)
    if (owner !== undefined && !isOwner(store.state, owner))
      throw new Refusal('not-found', `There is no connected client or session named ${JSON.stringify(owner)}.`)
    const tab = await shareTab(remotes.everydayBrowser(context.req.param('name')), context.req.param('id'))
    if (owner !== undefined) relay.actions.assign(tab, owner)
    return context.json({ ...OK, tab })
  })
  /** Makes that tab private again. */
  http.post('/api/remotes/:name/tabs/:id/unshare', async (context) => {
    await unshareTab(remotes.everydayBrowser(context.req.param('name')), context.req.param('id'))
    return context.json(OK)
  })
  /** Removes it and disconnects its clients. Its tabs stay open there. Settings that named it get their defaults. */
  http.delete('/api/remotes/:name', async (context) => {
    const name = context.req.param('name')
    const wasDefault = settings.current.defaultBrowser === name
    await remotes.remove(name)
    if (wasDefault) settings.update({ defaultBrowser: null })
    const wasOverflow = settings.current.overflowRemote === name || undefined
    if (wasOverflow) settings.update({ overflowRemote: null })
    return context.json({ ...OK, wasDefault, wasOverflow } satisfies RemovedRemote)
  })
}
