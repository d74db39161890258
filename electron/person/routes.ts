// What the person does to tabs, clients and owners, in the control API.
import { answerRequest, assignRequest, dialogAnswer, killRequest, type HostView } from '../../shared/api'
import { undoRequest } from '../../shared/moves'
import { Refusal } from '../../shared/refusal'
import { handBackRequest } from '../../shared/steering'
import { bodyOf, OK, type RequestContext, type App } from '../http/app'
import type { Relay } from '../relay/relay'
import type { Pool } from '../sessions/pool'
import type { Store } from '../state/store'
import { diff } from '../state/tables'
import { ignore } from '../system/deadline'
import { startDesktop } from '../system/desktop'
import type { Log } from '../system/log'

interface Deps {
  home: string
  store: Store
  log: Log
  relay: Relay
  http: App
  pool: Pool
}

export function servePersonActions(deps: Deps, kind: HostView['kind'] | undefined): void {
  const { home, store, log, relay, http, pool } = deps
  const { actions } = relay

  const post = (path: string, act: (id: string, context: RequestContext) => unknown): void => {
    /** @internal The calls of `post` describe these routes. */
    http.post(path, async (context) => {
      await act(context.req.param('id') ?? '', context)
      // A pause or a take-over is on disk before it is confirmed, so that it outlives a kill.
      await pool.registry.flush()
      return context.json(OK)
    })
  }
  /**
   * Reverses its last handoff or release, once. With the `{move}` that those answer, it reverses that one or nothing.
   */
  post('/api/tabs/:id/undo', async (id, context) => actions.undo(id, (await bodyOf(context, undoRequest)).move))
  /**
   * Closes the tab.
   * @stable
   */
  post('/api/tabs/:id/close', (id) => actions.close(id))
  /**
   * Gives the tab to the person, so that its agent's commands wait.
   * @stable
   */
  post('/api/tabs/:id/take-over', (id) => actions.takeOver(id))
  /**
   * Gives it back, with `{note}` as a message.
   * @stable
   */
  post('/api/tabs/:id/hand-back', async (id, context) => {
    const { note, element = null } = await bodyOf(context, handBackRequest)
    const { id: tab, owner } = actions.tab(id)
    if (note && owner === null) throw new Refusal('conflict', 'No agent owns this tab, so nobody would get the note.')
    // Before the hand-back, so that a call that waits for it gets the note.
    if (note && owner !== null) relay.inbox.post(owner, { text: note, tab, element })
    actions.handBack(id)
  })
  /**
   * Answers a request for help with `{outcome, note, id}`, and hands the tab back. `outcome` is `done` or `declined`.
   * With no `id`, the oldest is answered.
   * @stable
   */
  post('/api/tabs/:id/answer', async (id, context) => actions.answer(id, await bodyOf(context, answerRequest)))
  /** Answers its JavaScript dialog with `{accept, promptText}`. */
  post('/api/tabs/:id/dialog', async (id, context) => actions.answerDialog(id, await bodyOf(context, dialogAnswer)))
  /** Dismisses a dialog, stops a spinning script, or reloads a crashed page. */
  post('/api/tabs/:id/unblock', (id) => actions.unblock(id))
  /** Raises its window. */
  post('/api/tabs/:id/show', (id) => actions.show(id))
  /**
   * Disconnects the client, which may connect again. Takes `{closeTabs}`.
   * @stable
   */
  post('/api/clients/:id/kill', async (id, context) => actions.kill(id, (await bodyOf(context, killRequest)).closeTabs))
  /**
   * Makes all its commands wait, even if it reconnects.
   * @stable
   */
  post('/api/owners/:id/pause', (id) => actions.pause(id))
  /**
   * Lets its commands run.
   * @stable
   */
  post('/api/owners/:id/resume', (id) => actions.resume(id))
  /** Pauses everyone. */
  post('/api/pause-all', () => store.dispatch({ type: 'all-paused' }))
  /** Ends that. An owner that was paused on its own stays paused. */
  post('/api/resume-all', () => store.dispatch({ type: 'all-resumed' }))
  /**
   * Hands the live tab to `{owner}`; 404 if there is none such.
   * @stable
   */
  http.post('/api/tabs/:id/assign', async (context) => {
    const { owner } = await bodyOf(context, assignRequest)
    return context.json({ ...OK, ...actions.assign(context.req.param('id'), owner) })
  })
  /**
   * Makes the tab unclaimed.
   * @stable
   */
  http.post('/api/tabs/:id/release', (context) => context.json({ ...OK, ...actions.release(context.req.param('id')) }))

  relay.on('denied', (client, tab, method) =>
    log.info({ client: client.id, owner: client.owner, tab, method }, 'denied'),
  )
  store.react(({ before, after }) => {
    const isAsked = diff(before.waits, after.waits).some(({ after: wait }) => wait?.help ?? wait?.approval)
    // A tray that is running already keeps its single-instance lock, and this one exits.
    if (kind === 'serve' && isAsked) startDesktop({ home, tray: true }).catch(ignore)
  })
}
