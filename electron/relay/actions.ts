import type { HelpAnswer } from '../../shared/api'
import { helpRequestsOf } from '../../shared/help'
import type { Moved } from '../../shared/moves'
import { isName, NAME_RULE, sessionOf } from '../../shared/names'
import { Refusal } from '../../shared/refusal'
import type { BrowserTab } from '../browsers/browser-tab'
import type { OpenBrowsers } from '../browsers/open-browsers'
import { unblock } from '../browsers/unblock'
import type { Tab } from '../state/model'
import { isOwner, isPaused, isPersonal, tabsOf } from '../state/owners'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import type { Client } from './client'
import type { Emit } from './events'
import type { HelpDesk } from './help'

export const KILLED = 4000

/** What a person can do to tabs, clients and owners. Each throws a Refusal that says why not. */
export class Actions {
  constructor(
    private readonly store: Store,
    private readonly openBrowsers: OpenBrowsers,
    private readonly help: HelpDesk,
    private readonly clientsById: ReadonlyMap<string, Client>,
    private readonly emit: Emit,
  ) {}

  /** By its id, or by the target id of the prerendered page that has replaced its first. */
  tab(id: string): Tab {
    const { store, openBrowsers } = this
    const tab = store.state.tabs.get(id) ?? store.state.tabs.get(openBrowsers.target(id)?.tab?.id ?? '')
    if (!tab) throw new Refusal('not-found', `There is no tab ${id}. \`tabyard tabs\` lists them.`)
    return tab
  }

  checkAssign(id: string, owner: string): Tab {
    const tab = this.#drivable(id)
    this.#checkOwner(owner)
    if (this.store.state.clients.get(owner)?.protocol === 'playwright') {
      throw new Refusal(
        'conflict',
        `${owner} speaks Playwright's own protocol, which cannot take a tab. Choose a CDP client or a session.`,
      )
    }
    return tab
  }

  assign(id: string, owner: string, move: string = crypto.randomUUID()): Moved {
    const tab = this.checkAssign(id, owner)
    this.store.dispatch({ type: 'tab-assigned', tab: tab.id, owner, at: Date.now(), move })
    return { move: tab.owner === owner ? null : move }
  }

  release(id: string): Moved {
    const tab = this.#drivable(id)
    const move = crypto.randomUUID()
    this.store.dispatch({ type: 'tab-released', tab: tab.id, move })
    return { move: tab.owner === null ? null : move }
  }

  /** Reverses the named move, or else the tab's last. */
  undo(id: string, move?: string): void {
    const { id: tab, lastMove } = this.tab(id)
    if (move !== undefined && move !== lastMove?.id)
      throw new Refusal('conflict', `Tab ${id} has moved again since, so nothing was undone.`)
    if (!lastMove) throw new Refusal('conflict', `Tab ${id} has no handoff to undo.`)
    if (lastMove.isUndone) throw new Refusal('conflict', `The last move of tab ${id} was undone already.`)
    if (lastMove.from !== null) this.checkAssign(id, lastMove.from)
    this.store.dispatch({ type: 'move-undone', tab })
  }

  close(id: string): Promise<void> {
    return this.#live(id).close()
  }

  /** All but those that the person has taken over, or opened in their own browser. */
  async closeTabsOf(owner: string): Promise<void> {
    const { store, openBrowsers } = this
    const tabs = tabsOf(store.state, owner).filter(
      (tab) => tab.controlMode === 'agent' && !isPersonal(store.state, tab),
    )
    await Promise.all(tabs.map(async ({ id }) => openBrowsers.tab(id)?.close().catch(ignore)))
  }

  takeOver(id: string): void {
    this.store.dispatch({ type: 'tab-taken-over', tab: this.#drivable(id).id })
  }

  handBack(id: string): void {
    this.store.dispatch({ type: 'tab-handed-back', tab: this.tab(id).id })
  }

  answer(id: string, { id: requestId, ...answer }: HelpAnswer & { id?: string }): void {
    const tab = this.tab(id)
    const request = helpRequestsOf(tab).find((each) => each.id === (requestId ?? each.id))
    if (!request && requestId) throw new Refusal('conflict', 'That request was answered already, or has ended.')
    if (!request) throw new Refusal('conflict', `No agent is waiting for an answer on tab ${id}.`)
    this.handBack(id)
    this.help.answer(request.id, answer)
    this.emit('answered', tab.id, answer.outcome)
  }

  async answerDialog(id: string, answer: { accept: boolean; promptText?: string }): Promise<void> {
    if (!this.#drivable(id).dialog) throw new Refusal('conflict', `Tab ${id} shows no dialog.`)
    await this.#live(id).session.send('Page.handleJavaScriptDialog', answer)
  }

  async unblock(id: string): Promise<void> {
    if (await unblock(this.#live(this.#drivable(id).id))) return
    throw new Refusal('conflict', `Tab ${id} still does not answer. Close it instead.`)
  }

  async show(id: string): Promise<void> {
    const { browser, pageId: targetId = id } = this.#live(id)
    if (this.store.state.browsers.get(browser.id)?.headless) {
      throw new Refusal(
        'conflict',
        'This tab has no window: its browser is headless. Take it over in the live view instead.',
      )
    }
    this.openBrowsers.browsersById.get(browser.id)?.windows?.letFocusGo()
    const window = await browser.root.send('Browser.getWindowForTarget', { targetId }).catch(ignore)
    if (window?.bounds.windowState === 'minimized') {
      await browser.root.send('Browser.setWindowBounds', {
        windowId: window.windowId,
        bounds: { windowState: 'normal' },
      })
    }
    await browser.root.send('Target.activateTarget', { targetId })
  }

  async kill(id: string, closeTabs: boolean): Promise<void> {
    const { store, clientsById } = this
    const client = store.state.clients.get(id)
    if (!client) throw new Refusal('not-found', `There is no client ${id}. \`tabyard clients\` lists them.`)
    this.emit('killed', client.owner, closeTabs, id)
    const closing = closeTabs ? this.closeTabsOf(client.owner) : undefined
    clientsById.get(id)?.close(KILLED, 'A person disconnected this client in Tabyard.')
    store.dispatch({ type: 'client-gone', client: id })
    await closing
  }

  pause(owner: string): void {
    this.#checkOwner(owner)
    this.store.dispatch({ type: 'owner-paused', owner })
  }

  resume(owner: string): void {
    const key = sessionOf(owner)
    const { paused, allPaused, subagents } = this.store.state
    // "Pause all" leaves a session paused when one of its subagents is resumed, and the others can follow that one.
    const isOneByOne =
      allPaused || [...subagents.values()].some((each) => each.isResumed && sessionOf(each.owner) === key)
    if (key !== owner && paused.has(key) && !isOneByOne)
      throw new Refusal('conflict', `The whole session is paused. Resume ${key} first.`)
    if (!isPaused(this.store.state, owner)) this.#checkOwner(owner)
    this.store.dispatch({ type: 'owner-resumed', owner })
  }

  checkCanBeTold(owner: string): void {
    this.#checkOwner(owner)
    if (this.store.state.clients.get(owner)?.protocol === 'playwright')
      throw new Refusal('conflict', `${owner} speaks Playwright's own protocol, which carries no messages.`)
  }

  #checkOwner(owner: string): void {
    if (isOwner(this.store.state, owner)) return
    const hint = isName(owner) ? '`tabyard clients` and `tabyard ls` list them.' : `A name is ${NAME_RULE}.`
    throw new Refusal('not-found', `There is no connected client or session named ${JSON.stringify(owner)}. ${hint}`)
  }

  #drivable(id: string): Tab {
    const tab = this.tab(id)
    if (tab.viewOnly)
      throw new Refusal('conflict', `Tab ${id} can only be watched: Playwright's own protocol drives its browser.`)
    return tab
  }

  #live(id: string): BrowserTab {
    const tab = this.openBrowsers.tab(this.tab(id).id)
    if (!tab) throw new Refusal('not-found', `Tab ${id} has closed.`)
    return tab
  }
}
