// "Share this login" in the control API.
import { shareRequest, undoShareRequest } from '../../../shared/share-login'
import { bodyOf, OK, type App } from '../../http/app'
import type { Relay } from '../../relay/relay'
import type { Pool } from '../../sessions/pool'
import type { Store } from '../../state/store'
import { LoginSharing } from './login-sharing'

interface Deps {
  store: Store
  relay: Relay
  http: App
  pool: Pool
}

export function serveLoginSharing({ store, http, pool, relay: { actions } }: Deps): void {
  const sharing = new LoginSharing(pool)
  const path = '/api/tabs/:id/share-login'
  /**
   * What a share of the tab's login would offer.
   * @route GET /api/tabs/:id/share-login
   */
  http.get(path, async (context) => context.json(await sharing.plan(actions.tab(context.req.param('id')))))
  /**
   * Copies the tab's login. Takes `{to, template, sites, answer, force}` as the command does; `answer` is `true` or
   * requests' ids. Answers `{sites, sessions, template}`.
   * @route POST /api/tabs/:id/share-login
   * @stable
   */
  http.post(path, async (context) => {
    const request = await bodyOf(context, shareRequest)
    return context.json(await sharing.share(actions.tab(context.req.param('id')), request))
  })
  /**
   * Dismisses the tab's `loginOffer`.
   * @route DELETE /api/tabs/:id/share-login
   */
  http.delete(path, (context) => {
    store.dispatch({ type: 'login-offered', tab: actions.tab(context.req.param('id')).id, sites: null })
    return context.json(OK)
  })
  /** The share that an undo would take back, as `{id, sites}`, or null. */
  http.get('/api/share-login/undo', (context) => context.json(sharing.last()))
  /** Undoes the last share. With `{id}`, only if that is still the last. */
  http.post('/api/share-login/undo', async (context) =>
    context.json(await sharing.undo((await bodyOf(context, undoShareRequest)).id)),
  )
}
