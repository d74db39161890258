import type { Protocol } from 'devtools-protocol'
import { clip } from '../../shared/words'
import type { Relay } from '../relay/relay'
import { nameOf } from '../state/owner-names'
import { isOwner } from '../state/owners'
import { Redactor } from '../system/redactor'
import type { CameraDeps } from './step-camera'
import { describePauses, describeTabChange } from './store-changes'
import { TabReporter } from './tab-reporter'
import type { Timeline } from './timeline'
import { ToolCalls } from './tool-calls'

/** The same denial of the same client is logged at most this often. */
const DENIAL_MS = 1000
const TIME_OUTS_MS = 100

const APPROVALS = {
  asked: 'Asked first',
  allowed: 'The person allowed',
  denied: 'The person denied',
  unanswered: 'Not answered in time',
  changed: 'Allowed, but the control had gone',
  withdrawn: 'Given up with no answer',
}

/** Feeds the timeline from the store, the relay and the tabs. Returns a function that finds a tab's reporter. */
export function feedTimeline(
  timeline: Timeline,
  relay: Relay,
  camera: CameraDeps,
): (tab: string) => TabReporter | undefined {
  const { store, openBrowsers } = relay
  const reportersByTab = new Map<string, TabReporter>()
  const redactorOf = (tab: string): Redactor => reportersByTab.get(tab)?.redactor ?? new Redactor()
  const lastDenials = new WeakMap<object, { at: number; text: string }>()
  let lastTimeOut = { owner: '', at: 0 }
  const toolCalls = new ToolCalls(timeline, store, (tab) => reportersByTab.get(tab))
  timeline.titleOf = (tab) => reportersByTab.get(tab)?.title()

  openBrowsers.on('tab-opened', (tab) => {
    if (store.state.tabs.has(tab.id))
      reportersByTab.set(tab.id, new TabReporter(tab, timeline, store, openBrowsers, camera))
  })
  openBrowsers.seals.on('began', ({ tab }) => reportersByTab.get(tab.id)?.camera.cancel())
  store.react(({ tabs, before, after }) => {
    for (const note of describePauses(before, after)) timeline.note(note)
    if (before.sessions !== after.sessions || before.subagents !== after.subagents)
      toolCalls.forget((owner) => !isOwner(after, owner))
    for (const change of tabs) {
      const openedOrClosed = change.before && change.after ? undefined : (change.after ?? change.before)
      if (openedOrClosed?.owner && !openedOrClosed.opener) toolCalls.used(openedOrClosed.owner, change.key, true)
      for (const note of describeTabChange(after, change, redactorOf(change.key))) timeline.note(note)
      if (change.after?.owner) reportersByTab.get(change.key)?.startReadingConsole()
      if (!change.after) reportersByTab.get(change.key)?.camera.cancel()
      if (!change.after) reportersByTab.delete(change.key)
    }
  })

  relay.on('command', (client, session, { method, params }) => {
    const { tab } = session
    if (!tab) return
    timeline.touch(tab.id)
    toolCalls.used(client.owner, tab.id, method === 'Page.bringToFront')
    reportersByTab.get(tab.id)?.command(session, method, params)
  })
  relay.traffic.on('Runtime.exceptionThrown', ({ body }, { tab }) =>
    reportersByTab.get(tab?.id ?? '')?.threw(body.params as unknown as Protocol.Runtime.ExceptionThrownEvent),
  )
  relay.traffic.on('Runtime.consoleAPICalled', (message, { tab }) => {
    // Only errors are parsed. Chrome writes a call's type first.
    if (!message.startsWith('{"method":"Runtime.consoleAPICalled","params":{"type":"error"')) return
    reportersByTab
      .get(tab?.id ?? '')
      ?.consoleErrors.addPreviewed(message.body.params as unknown as Protocol.Runtime.ConsoleAPICalledEvent)
  })
  relay.traffic.on('Network.requestWillBeSent', ({ body }, { tab }) =>
    reportersByTab
      .get(tab?.id ?? '')
      ?.requestMethods.add(body.params as unknown as Protocol.Network.RequestWillBeSentEvent),
  )
  relay.on('tool', (owner, tool, facts) => toolCalls.started(owner, { tool, ...facts }))
  relay.on('tool-ended', (owner, end) => toolCalls.ended(owner, end))
  relay.on('killed', (owner, closeTabs) => {
    const name = clip(nameOf(store.state, owner), 128)
    timeline.note({
      kind: 'killed',
      tab: null,
      owner,
      text: `A person killed ${name}${closeTabs ? ' and closed its tabs' : ''}`,
    })
  })
  relay.on('waited-too-long', (owner, tab, what) => {
    // One call of a library is often several commands, which time out together.
    if (lastTimeOut.owner === owner && performance.now() - lastTimeOut.at < TIME_OUTS_MS) return
    lastTimeOut = { owner, at: performance.now() }
    const text = `${clip(what, 80)} failed: it waited too long for the person`
    timeline.note({ kind: 'timed-out', tab: tab ?? null, owner, text })
  })
  relay.on('downloaded', (tab, filename) =>
    timeline.note({ kind: 'downloaded', tab, text: `Downloaded ${redactorOf(tab).text(filename)}` }),
  )
  relay.on('answered', (tab, outcome) =>
    timeline.note({
      kind: 'help',
      tab,
      text: outcome === 'done' ? 'The person helped' : 'The person declined to help',
    }),
  )
  relay.on('approval', ({ tab, owner, kind, what }, outcome) => {
    const redactor = redactorOf(tab ?? '')
    const action =
      kind === 'click' ? redactor.text(what) : what.replace(/ (.*)/, (_, url: string) => ` ${redactor.url(url)}`)
    const text = `${APPROVALS[outcome ?? 'asked']}: ${action}`
    timeline.note({ kind: outcome === null || outcome === 'allowed' ? 'help' : 'denied', tab, owner, text })
  })
  relay.on('denied', (client, tab, method, reason) => {
    const text = `Denied ${method} to ${nameOf(store.state, client.owner)}: ${clip(reason.replace(/^(Session|Target) \S+/, 'the tab'), 200)}`
    const last = lastDenials.get(client)
    if (last?.text === text && performance.now() - last.at < DENIAL_MS) return
    lastDenials.set(client, { at: performance.now(), text })
    timeline.note({ kind: 'denied', tab: tab ?? null, owner: client.owner, text })
  })
  return (tab) => reportersByTab.get(tab)
}
