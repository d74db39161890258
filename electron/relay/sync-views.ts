// Turns changes of the state, and a browser's news of targets, into events for each client's virtual browser.
import type { Browser } from '../browsers/browser'
import type { Target } from '../browsers/browser-tab'
import type { OpenBrowsers } from '../browsers/open-browsers'
import type { State, Tab } from '../state/model'
import { maySee } from '../state/owners'
import type { Change } from '../state/store'
import type { RowChange } from '../state/tables'
import { isAnnounced } from './tab-view'
import type { VirtualBrowser } from './virtual-browser'
import { originOf, sharedWorkers } from './workers'

function syncWorker(virtual: VirtualBrowser, worker: Target): void {
  if (virtual.maySee(worker)) void virtual.present([worker])
  else virtual.withdrawWorker(worker)
}

function syncTab(
  virtual: VirtualBrowser,
  state: State,
  openBrowsers: OpenBrowsers,
  { key, before, after }: RowChange<Tab>,
): void {
  const { owner, views } = virtual
  const now = state.tabs.get(key)
  const isVisible = now !== undefined && maySee(state, now, virtual.client.record)
  // An owner that loses a tab is detached even if it is offered it again: that is what removes its scripts and routes.
  if ((!isVisible || (before?.owner === owner && after?.owner !== owner)) && views.phaseOf(key) !== 'hidden') {
    if (now) virtual.failCommandsOn(key, now.owner)
    views.lose(key)
  }
  const tab = isVisible && openBrowsers.tab(key)
  if (!tab) return

  const { subscriptions } = virtual
  // Playwright attaches to pages, and cannot revive one that crashed. Puppeteer attaches to tabs, and can.
  if (after?.health === 'crashed' && subscriptions.some((each) => each.attaches('page'))) views.send(tab, 'crashed')
  if (before?.health === 'crashed' && after?.health === 'ok') views.send(tab, 'recovered')
  if (subscriptions.length > 0) {
    const isNew = !before && (tab.isPaused || now.openedBy === 'agent')
    const waits = subscriptions.some((each) => each.autoAttach?.wait && (each.attaches('page') || each.attaches('tab')))
    views.send(tab, !isNew ? 'offered' : waits && tab.isPaused && now.owner === owner ? 'opened-paused' : 'opened')
  }
  if (now.owner !== owner) return
  if (before?.controlMode === 'person' && now.controlMode === 'agent')
    for (const session of virtual.sessionsOn(key)) session.replayDialog(now.dialog !== null)
  if (before?.owner !== owner && virtual.ignoresCertificateErrors)
    void virtual.applyCertificateRule(virtual.sessionsOn(key))
}

/** `state` is the newest, which is ahead of `change` where an effect has dispatched. */
export function syncViews(
  virtuals: ReadonlyMap<string, VirtualBrowser>,
  state: State,
  openBrowsers: OpenBrowsers,
  { tabs }: Change,
): void {
  for (const change of tabs) {
    const { before, after } = change
    const sameOwner = before && after && before.owner === after.owner
    const sameCondition =
      sameOwner &&
      before.health === after.health &&
      before.dialog === after.dialog &&
      before.controlMode === after.controlMode
    if (!sameCondition) for (const virtual of virtuals.values()) syncTab(virtual, state, openBrowsers, change)
    if (sameOwner && originOf(before.url) === originOf(after.url)) continue

    const browser = openBrowsers.browsersById.get((after ?? before)?.browser ?? '')
    const workers = sharedWorkers(browser)
    for (const virtual of virtuals.values()) {
      if (virtual.owner === before?.owner || virtual.owner === after?.owner)
        for (const worker of workers) syncWorker(virtual, worker)
      // A tunnel reaches the whole browser, so it lasts only while no other owner has a tab there.
      if (!sameOwner && after?.owner && after.owner !== virtual.owner && virtual.client.browser === browser)
        for (const channel of virtual.channelsById.values()) channel.closeTunnel()
    }
  }
}

export function followTargets(virtuals: ReadonlyMap<string, VirtualBrowser>, browser: Browser): void {
  const subscriptions = () => [...virtuals.values()].flatMap((virtual) => virtual.subscriptions)
  const present = (target: Target): void => {
    for (const virtual of virtuals.values()) {
      if (!target.tab) syncWorker(virtual, target)
      else if (isAnnounced(virtual.views.phaseOf(target.tab.id))) void virtual.present([target])
    }
  }
  browser.on('target-added', present)
  browser.on('target-changed', (target) => {
    for (const subscription of subscriptions()) subscription.changed(target)
    // This may be a prerendered page that has just become the tab's own.
    if (target === target.tab?.page) present(target)
  })
  browser.on('target-removed', (target) => {
    for (const subscription of subscriptions()) subscription.remove(target)
  })
  browser.root.on('Target.targetCrashed', (event) => {
    const target = browser.targetsById.get(event.targetId)
    if (target) for (const subscription of subscriptions()) subscription.crashed(target, event)
  })
}
